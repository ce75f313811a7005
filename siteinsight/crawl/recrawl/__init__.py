"""Sparing a crawl what the one before has done, so that the result is still a full crawl's."""

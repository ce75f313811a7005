"""What a crawl keeps: `crawl.db` and the output folder."""

"""Scrapy commands that the project extends."""

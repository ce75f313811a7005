"""SiteInsight: crawl one website, know what each page is, and see what to fix first."""

from siteinsight.reader import read_page

__all__ = ["read_page"]

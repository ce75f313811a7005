"""Bytes to a page item, with no network, crawler or disk."""

from siteinsight.reader.complexity import PageTooComplex
from siteinsight.reader.page import read_document, read_page
from siteinsight.reader.sniffing import is_html, may_be_html

__all__ = ["PageTooComplex", "is_html", "may_be_html", "read_document", "read_page"]

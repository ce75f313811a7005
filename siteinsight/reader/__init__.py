"""Bytes to a page item, with no network, crawler or disk."""

from importlib import import_module
from typing import TYPE_CHECKING

from siteinsight.reader.sniffing import is_html, may_be_html

__all__ = ["PageTooComplex", "is_html", "may_be_html", "read_document", "read_page"]

if TYPE_CHECKING:
    from siteinsight.reader.complexity import PageTooComplex
    from siteinsight.reader.page import read_document, read_page
else:
    # Imported on first use: a crawl's main process sniffs, and leaves the reading to others.
    _MODULES = {"PageTooComplex": "complexity", "read_document": "page", "read_page": "page"}

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

"""A product's name, price and stock: from structured data, and else from the visible page."""

import re

from selectolax.lexbor import LexborNode

from siteinsight.items import PageItem, Product
from siteinsight.reader.document import Document
from siteinsight.reader.product.availability import read_shown_availability
from siteinsight.reader.product.money import currency_code
from siteinsight.reader.product.shown_labels import read_shown_brand, read_shown_sku
from siteinsight.reader.product.shown_price import read_shown_price
from siteinsight.reader.product.stated import read_stated_product
from siteinsight.reader.product.surroundings import Surroundings
from siteinsight.reader.structured_data import PRODUCT_TYPES, StructuredData
from siteinsight.reader.text import text_of

__all__ = ["PRODUCT_TYPES", "read_product"]

_MAX_HEADINGS = 30
_FIRST_LEVEL_BONUS = 0.35
_MIN_HEADING_MERIT = 0.3
_COUNTRY_DOMAIN = re.compile(r"//[^/]*\.(?:com\.(co)|(?!co\b)([a-z]{2}))(?::\d+)?/")


def read_product(document: Document, item: PageItem, data: StructuredData) -> Product:
    title = data.open_graph.get("og:title") or item.title or ""
    heading = _product_heading(document, f"{title} {item.title or ''}")
    name = (text_of(heading) if heading else None) or title
    locales = _locales(document, item)
    product = read_stated_product(data, name, document.url, locales)
    product["name"] = product["name"] or name or None
    product["sku"] = product["sku"] or read_shown_sku(document, name)
    anchor = heading or document.tree.body
    if anchor is None or all(value for key, value in product.items() if key != "sku"):
        return product

    around = Surroundings(anchor)
    if not (product["price"] and product["currency"]) and (money := read_shown_price(around)):
        product["price"] = product["price"] or money.amount
        product["currency"] = product["currency"] or currency_code(money.mark, locales)
    product["brand"] = product["brand"] or read_shown_brand(document, around)
    product["availability"] = product["availability"] or read_shown_availability(document, around)
    return product


def _product_heading(document: Document, title: str) -> LexborNode | None:
    """The heading most like the title: the first `<h1>` is often the shop's logo."""
    title_words = set(re.findall(r"\w+", title.lower()))

    def merit(node: LexborNode) -> float:
        words = set(re.findall(r"\w+", node.text().lower()))
        if not words:
            return 0
        return len(words & title_words) / len(words | title_words) + _FIRST_LEVEL_BONUS * (
            node.tag == "h1"
        )

    selectors = ("h1", ":is(h2, h3, .product-name, .product-title)")
    headings = [node for css in selectors for node in document.tree.css(css)[:_MAX_HEADINGS]]
    best = max(headings, key=merit, default=None)
    return best if best and (merit(best) >= _MIN_HEADING_MERIT or len(headings) == 1) else None


def _locales(document: Document, item: PageItem) -> list[str]:
    """Country and language codes, the most telling first."""
    domain = _COUNTRY_DOMAIN.search(document.url)
    language, *regions = re.split("[-_]", (item.language or "").lower())
    # As languages, these two are Arabic and Catalan, not Argentina and Canada.
    languages = [] if language in ("ar", "ca") else [language]
    return [*filter(None, domain.groups() if domain else ()), *regions, *languages]

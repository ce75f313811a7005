"""A product's name, price, stock and pictures: from structured data, else from the page."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from siteinsight.items import Flaw, PageItem, Product
from siteinsight.reader.document import Document
from siteinsight.reader.product.availability import read_shown_availability
from siteinsight.reader.product.money import currency_code
from siteinsight.reader.product.pictures import read_pictures
from siteinsight.reader.product.price_check import price_mismatch
from siteinsight.reader.product.region import Region, leads_away
from siteinsight.reader.product.shown_labels import read_shown_brand, read_shown_sku
from siteinsight.reader.product.shown_price import read_shown_price
from siteinsight.reader.product.stated import read_stated_product, stated_pictures, stated_prices
from siteinsight.reader.product.surroundings import Surroundings
from siteinsight.reader.structured_data import PRODUCT_TYPES, StructuredData
from siteinsight.reader.text import text_of

__all__ = ["PRODUCT_TYPES", "check_price", "locate_product", "read_product"]

_MAX_HEADINGS = 30
_FIRST_LEVEL_BONUS = 0.35
_MIN_HEADING_MERIT = 0.3
_COUNTRY_DOMAIN = re.compile(r"//[^/]*\.(?:com\.(co)|(?!co\b)([a-z]{2}))(?::\d+)?/")


class ProductPlace(NamedTuple):
    """Where a page presents its product."""

    region: Region
    name: str
    locales: list[str]


def locate_product(document: Document, item: PageItem, data: StructuredData) -> ProductPlace:
    title = data.open_graph.get("og:title") or item.title or ""
    heading = _product_heading(document, f"{title} {item.title or ''}")
    name = (text_of(heading) if heading else None) or title
    anchor = heading or document.tree.body or document.tree.root
    assert anchor is not None, "the parser always makes a root"
    return ProductPlace(Region(document, anchor), name, _locales(document, item))


def check_price(document: Document, data: StructuredData, place: ProductPlace) -> Flaw | None:
    stated = stated_prices(data, place.region, place.name)
    return price_mismatch(document, place.region, stated, place.locales)


def read_product(
    document: Document, item: PageItem, data: StructuredData, place: ProductPlace | None = None
) -> Product:
    region, name, locales = place or locate_product(document, item, data)
    product = read_stated_product(data, region, name, document.url, locales)
    product["name"] = product["name"] or name or None
    product["sku"] = product["sku"] or read_shown_sku(document, region, name)
    product["images"] = read_pictures(document, region, item.images, name, stated_pictures(data))
    # Shops state 0 where a script or a choice sets the price, so one that is shown comes first.
    stated_zero = None
    if product["price"] and not float(product["price"]):
        stated_zero, product["price"] = product["price"], None
    if all(value for key, value in product.items() if key not in ("sku", "images")):
        return product

    around = Surroundings(region.heading)
    is_priced = product["price"] and product["currency"]
    if not is_priced and (money := read_shown_price(document, region, around)):
        product["price"] = product["price"] or money.amount
        product["currency"] = product["currency"] or currency_code(money.mark, locales)
    product["price"] = product["price"] or stated_zero
    product["brand"] = product["brand"] or read_shown_brand(document, region, around)
    if not product["availability"]:
        product["availability"] = read_shown_availability(document, region, around)
    return product


def _product_heading(document: Document, title: str) -> LexborNode | None:
    """The heading most like the title: the first `<h1>` is often the shop's logo."""
    title_words = set(re.findall(r"\w+", title.lower()))

    def merit(node: LexborNode) -> float:
        words = set(re.findall(r"\w+", node.text().lower()))
        if not words:
            return 0
        likeness = len(words & title_words) / len(words | title_words)
        merit = likeness + _FIRST_LEVEL_BONUS * (node.tag == "h1")
        # A heading that leads away is a logo or a card, unless there is no better.
        link = node.css_first("a[href]")
        return min(merit, _MIN_HEADING_MERIT) if link and leads_away(document, link) else merit

    others = document.tree.css(":is(h2, h3, .product-name, .product-title)")
    headings = document.elements.tagged("h1")[:_MAX_HEADINGS] + others[:_MAX_HEADINGS]
    best = max(headings, key=merit, default=None)
    return best if best and (merit(best) >= _MIN_HEADING_MERIT or len(headings) == 1) else None


def _locales(document: Document, item: PageItem) -> list[str]:
    """Country and language codes, the most telling first."""
    domain = _COUNTRY_DOMAIN.search(document.url)
    language, *regions = re.split("[-_]", (item.language or "").lower())
    # As languages, these two are Arabic and Catalan, not Argentina and Canada.
    languages = [] if language in ("ar", "ca") else [language]
    return [*filter(None, domain.groups() if domain else ()), *regions, *languages]

"""A product page's name, price and stock."""

import re

from price_parser import Price

from siteinsight.items import PageItem, Product
from siteinsight.reader.structured_data import Entity, StructuredData, short_name

PRODUCT_TYPES = ("Product", "ProductGroup", "IndividualProduct", "ProductModel")
_AVAILABILITY = {
    name.lower(): name
    for name in (
        *("InStock", "OutOfStock", "SoldOut", "PreOrder", "PreSale", "BackOrder", "Discontinued"),
        *("InStoreOnly", "OnlineOnly", "LimitedAvailability", "MadeToOrder", "Reserved"),
    )
}
_PLAIN_DECIMAL = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_MAX_PRICE_CHARACTERS = 50


def read_product(item: PageItem, data: StructuredData) -> Product:
    product = next(iter(data.of_type(*PRODUCT_TYPES)), {})
    offer = _child(data, product, "offers") or _child(
        data, _child(data, product, "hasVariant"), "offers"
    )
    specification = _child(data, offer, "priceSpecification")

    def stated(name: str, open_graph_name: str) -> str | None:
        values = [entity.get(name) for entity in (product, offer, specification)]
        values += [data.open_graph.get(f"{kind}:{open_graph_name}") for kind in ("product", "og")]
        return next(filter(None, map(data.text, values)), None)

    heading = next((h["text"] for h in item.headings if h["level"] == 1), None)
    currency = stated("priceCurrency", "price:currency")
    return Product(
        name=data.text(product.get("name")) or heading or data.open_graph.get("og:title"),
        price=_decimal(stated("price", "price:amount") or data.text(offer.get("lowPrice"))),
        currency=currency and currency.upper(),
        sku=stated("sku", "retailer_item_id"),
        brand=stated("brand", "brand"),
        availability=_availability(stated("availability", "availability")),
    )


def _child(data: StructuredData, entity: Entity, name: str) -> Entity:
    value = data.follow(entity.get(name))
    return value if isinstance(value, dict) else {}


def _decimal(price: str | None) -> str | None:
    if price is None or _PLAIN_DECIMAL.fullmatch(price):
        return price
    amount = Price.fromstring(price[:_MAX_PRICE_CHARACTERS]).amount
    return None if amount is None else f"{amount:f}"


def _availability(term: str | None) -> str | None:
    return _AVAILABILITY.get(re.sub(r"[\s_-]", "", short_name(term or "")).lower())

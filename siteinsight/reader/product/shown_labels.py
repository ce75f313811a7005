"""A product's code and brand, where the page labels them."""

import re

from siteinsight.reader.document import Document, attribute
from siteinsight.reader.product.surroundings import Surroundings
from siteinsight.reader.text import clean_text

_MAX_SEARCHED_CHARACTERS = 60_000
_MAX_BRAND_CHARACTERS = 40
_MAX_MARKED_ELEMENTS = 5
_CODE = r"(?=[\w./-]{0,30}\d)[A-Za-z0-9][A-Za-z0-9_./-]{1,38}[A-Za-z0-9](?![A-Za-z0-9])"
_SHOP_LABELS = (
    r"sku(?: (?:code|number|id))?|asin|(?:product|item|article|stock|catalog(?:ue)?|listing|art\.?)"
    r" ?(?:code|number|no|nr|id|#)|(?:artikel|bestell|produkt|art\.?)[- ]?(?:nummer|nr)"
    r"|r[ée]f(?:[ée]rence|erencia|erência)?(?: produit)?|code (?:article|produit)"
    r"|num[ée]ro d(?:e l|)['’](?:article|objet)|n[úu]mero de art[ií]culo|numero oggetto"
    r"|c[oó]d(?:ice|igo|\.)(?: d[eo]l?)?(?: (?:articolo|prodotto|producto|produto|art[ií]culo))?"
    r"|k[oó]d (?:produktu|zboží|tovaru)|varenummer|varenr|tuotenumero|cikkszám|cod produs"
    r"|ürün kodu|артикул|код товара|商品番号|商品コード|品番|商品编号|商品編號"
    r"|货号|貨號|상품번호|상품코드"
)
_MAKER_LABELS = (
    r"mpn|(?:part|model|style) ?(?:code|number|no|#)|(?:model|style|code|item)(?= ?[:#])|型番"
)
# Labels are matched in lower case, several times quicker than ignoring case.
_SHOP_LABEL, _MAKER_LABEL = (
    re.compile(rf"(?<![a-zà-ž])(?:{labels})(?![a-zà-ž])")
    for labels in (_SHOP_LABELS, _MAKER_LABELS)
)
_CODE_AFTER_LABEL = re.compile(rf"(?: \w{{2,12}}(?= ?:))?[\s.:：#°º\-\u200e\u200f]{{0,8}}({_CODE})")
_WHOLE_CODE = re.compile(_CODE)
_URL_NUMBER = re.compile(r"(?<![0-9])[0-9]{5,15}(?![0-9])")
_BRAND = re.compile(
    r"[\n\x1f](?:brand|marke|marque|marca|merk|marka|značka|varumärke|mærke|бренд|ブランド|品牌|브랜드"
    r"|manufacturer|hersteller|fabricant|fabricante|produttore|producent|výrobce|メーカー)"
    r"(?:\s*[:：]\s*|\s*[\n\x1f])([^\n\x1f:：]{2,40})(?![^\n\x1f])",
    re.IGNORECASE,
)


def read_shown_sku(document: Document, heading: str) -> str | None:
    """The shop's own code for the product, or else the maker's."""
    body = document.tree.body
    text = " ".join(body.text(separator=" ").replace("\0", " ").split()) if body else ""
    start = max(text.find(heading), 0)
    text = (text[start:] + " " + text[:start])[:_MAX_SEARCHED_CHARACTERS]
    return (
        _labelled_code(text, _SHOP_LABEL)
        or _marked_code(document)
        or _labelled_code(text, _MAKER_LABEL)
        or _number_in_url_and_form(document)
    )


def read_shown_brand(document: Document, around: Surroundings) -> str | None:
    for match in _BRAND.finditer(around.text, around.heading_offset):
        # A bare "Brand" in a link is a menu entry.
        if all(element.tag != "a" for element in around.elements_at(match.start() + 1, limit=3)):
            return clean_text(match[1])
    node = document.tree.css_first(":is(.product-brand, .product__brand, .product__vendor)")
    brand = clean_text(node.text()) if node else None
    return brand if brand and len(brand) <= _MAX_BRAND_CHARACTERS else None


def _labelled_code(text: str, label: re.Pattern[str]) -> str | None:
    # This is the one letter whose lower case is longer, which would shift the offsets.
    for match in label.finditer(text.replace("İ", "i").lower()):
        if code := _CODE_AFTER_LABEL.match(text, match.end()):
            return code[1]
    return None


def _marked_code(document: Document) -> str | None:
    nodes = document.tree.css(
        ":is([itemprop=sku], .sku, .product-sku, [data-product-sku], [data-sku])"
    )
    codes = {
        attribute(node, "content")
        or attribute(node, "data-product-sku")
        or attribute(node, "data-sku")
        or clean_text(node.text())
        for node in nodes[:_MAX_MARKED_ELEMENTS]
    }
    # Several different codes belong to variants or to other products.
    code = codes.pop() if len(codes) == 1 else None
    return code if code and _WHOLE_CODE.fullmatch(code) else None


def _number_in_url_and_form(document: Document) -> str | None:
    """A number that both addresses the page and is sent with an order identifies the product."""
    for number in _URL_NUMBER.findall(document.url.split("/", 3)[-1])[:_MAX_MARKED_ELEMENTS]:
        if document.tree.css_first(f':is(input[value="{number}"], [data-product-id="{number}"])'):
            return str(number)
    return None

"""A product's code and brand, where the page labels them."""

import re
from collections.abc import Iterator
from itertools import islice

from siteinsight.reader.document import Document, attribute
from siteinsight.reader.product.region import Region
from siteinsight.reader.product.surroundings import Surroundings
from siteinsight.reader.text import clean_text

_MAX_SEARCHED_CHARACTERS = 60_000
_MAX_BRAND_CHARACTERS = 40
_MAX_MARKED_ELEMENTS = 5
_MAX_CODES = 30
_CODE = r"(?=[\w./-]{0,30}\d)[A-Za-z0-9][A-Za-z0-9_./-]{1,38}[A-Za-z0-9](?![A-Za-z0-9])"
_SKU_LABELS = r"sku(?: (?:code|number|id))?"
_SHOP_LABELS = (
    r"asin|(?:product|item|article|stock|catalog(?:ue)?|listing|art\.?)"
    r" ?(?:code|number|no|nr|id|#)|(?:artikel|bestell|produkt|art\.?)[- ]?(?:nummer|nr)"
    r"|r[ée]f(?:[ée]rence|erencia|erência)?(?: produit)?|code (?:article|produit)"
    r"|num[ée]ro d(?:e l|)['’](?:article|objet)|n[úu]mero de art[ií]culo|numero oggetto"
    r"|c[oó]d(?:ice|igo|\.)(?: d[eo]l?)?(?: (?:articolo|prodotto|producto|produto|art[ií]culo))?"
    r"|k[oó]d (?:produktu|zboží|tovaru)|varenummer|varenr|tuotenumero|cikkszám|cod produs"
    r"|ürün kodu|артикул|код товара|商品番号|商品コード|品番|商品编号|商品編號"
    r"|货号|貨號|상품번호|상품코드|stok kodu|kode produk|mã (?:sản phẩm|sp|hàng)"
    r"|κωδικός(?: προϊόντος)?|رمز المنتج|מק[\"״]ט|รหัสสินค้า"
)
_MAKER_LABELS = (
    r"mpn|(?:part|model|style) ?(?:code|number|no|#)|(?:model|style|code|item)(?= ?[:#])|型番"
)
_BARCODE_LABELS = (
    r"(?:upc|ean|gtin|isbn|jan(?=コード| code| ?[:：]))(?:[- ]?(?:8|1[0234]|a)\b)?(?: code|コード)?"
    r"|bar ?code|barkod|code[- ]barres?|c[oó]digo de barras|штрих-?код|条形码"
)
# One pass finds them all. They are matched in lower case, several times quicker than ignoring case.
_LABEL = re.compile(
    rf"(?<![a-zà-ž])(?:(?P<sku>{_SKU_LABELS})|(?P<barcode>{_BARCODE_LABELS})"
    rf"|(?P<shop>{_SHOP_LABELS})|(?P<maker>{_MAKER_LABELS}))(?![a-zà-ž])"
)
_CODE_AFTER_LABEL = re.compile(rf"(?: \w{{2,12}}(?= ?:))?[\s.:：#°º\-\u200e\u200f]{{0,8}}({_CODE})")
# Where the markup says that it is the SKU, it needs no digit, if it is not a plain word.
_WHOLE_CODE = re.compile(rf"{_CODE}|[A-Za-z]{{2,20}}(?:[-_][A-Za-z]{{1,20}}){{1,5}}")
_URL_NUMBER = re.compile(r"(?<![0-9])[0-9]{5,15}(?![0-9])")
_BRAND = re.compile(
    r"[\n\x1f](?:brand|marke|marque|marca|merk|marka|značka|varumärke|mærke|бренд|ブランド|品牌|브랜드"
    r"|manufacturer|hersteller|fabricant|fabricante|produttore|producent|výrobce|メーカー)"
    r"(?:\s*[:：]\s*|\s*[\n\x1f])([^\n\x1f:：]{2,40})(?![^\n\x1f])",
    re.IGNORECASE,
)


def read_shown_sku(document: Document, region: Region, heading: str) -> str | None:
    """The shop's own code for the product, or else its barcode, or else the maker's code."""
    body = document.tree.body
    text = " ".join(body.text(separator=" ").replace("\0", " ").split()) if body else ""
    start = max(text.find(heading), 0)
    text = (text[start:] + " " + text[:start])[:_MAX_SEARCHED_CHARACTERS]
    codes: dict[str | None, str] = {}
    for kind, code in islice(_labelled_codes(text), _MAX_CODES):
        if kind not in codes and _is_own_text(document, region, code):
            codes[kind] = code
    return (
        codes.get("sku")
        or codes.get("shop")
        or _marked_code(document, region)
        or _number_in_url_and_form(document)
        or codes.get("barcode")
        or codes.get("maker")
    )


def read_shown_brand(document: Document, region: Region, around: Surroundings) -> str | None:
    for match in _BRAND.finditer(around.text, around.heading_offset):
        # A bare "Brand" in a link is a menu entry.
        elements = around.elements_at(match.start() + 1, limit=3)
        if all(element.tag != "a" for element in elements) and region.owns(elements[0]):
            return clean_text(match[1])
    node = document.tree.css_first(":is(.product-brand, .product__brand, .product__vendor)")
    brand = clean_text(node.text()) if node and region.owns(node) else None
    return brand if brand and len(brand) <= _MAX_BRAND_CHARACTERS else None


def _labelled_codes(text: str) -> Iterator[tuple[str | None, str]]:
    """Each code after a label, with the label's kind."""
    # This is the one letter whose lower case is longer, which would shift the offsets.
    for match in _LABEL.finditer(text.replace("İ", "i").lower()):
        if code := _CODE_AFTER_LABEL.match(text, match.end()):
            yield match.lastgroup, code[1]


def _is_own_text(document: Document, region: Region, code: str) -> bool:
    nodes = document.tree.body.traverse(include_text=True) if document.tree.body else ()
    # Not within a longer code: a neighbour's AB-1 is not the product's AB-12.
    whole = re.compile(rf"(?<![0-9]){re.escape(code)}(?![A-Za-z0-9])")
    holders = (
        node for node in nodes if code in (text := node.text_content or "") and whole.search(text)
    )
    return any(map(region.owns, islice(holders, _MAX_CODES)))


def _marked_code(document: Document, region: Region) -> str | None:
    nodes = document.tree.css(
        ":is([itemprop=sku], .sku, .product-sku, [data-product-sku], [data-sku])"
    )
    codes = {
        attribute(node, "content")
        or attribute(node, "data-product-sku")
        or attribute(node, "data-sku")
        or clean_text(node.text())
        for node in islice(filter(region.owns, nodes[:_MAX_CODES]), _MAX_MARKED_ELEMENTS)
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

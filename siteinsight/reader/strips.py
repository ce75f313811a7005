"""Strips of other products, under a title such as "You may also like".

They make any page look like a listing, and come and go with what the visitor saw before.
"""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from siteinsight.reader.elements import Elements

_MOST_TITLES = 40
_MOST_WRAPPERS = 6
_TITLE = re.compile(
    r"(?:\w+ ){0,3}(?:recently viewed|viewed recently"
    r"|(?:may|might) (?:also )?(?:like|be interested)"
    r"|also (?:bought|viewed|like)|(?:related|similar|recommended) (?:products|items)|we recommend"
    r"|also available in|other (?:colou?rs|sizes|styles)|varia(?:nts|nten|ntes|nti)(?= ?:?$)"
    r"|frequently bought|complete the look|zuletzt angesehen|ähnliche (?:produkte|artikel)"
    r"|auch (?:gefallen|interessieren)|kauften auch|produits (?:similaires|apparentés|associés)"
    r"|aimerez (?:peut-être )?aussi|récemment (?:vus|consultés)|(?:vus|consultés) récemment"
    r"|produ[ct]+os relacionados|puede (?:interesar|gustar)|vistos? recie?ntemente"
    r"|prodotti correlati|visti di recente|gerelateerde producten|recent bekeken|podobne produkty"
    r"|похожие товары|недавно (?:смотрели|просм)|関連商品"
    r"|最近(?:見た|チェック|浏览)|相关(?:商品|产品))"
)


def strips_in(elements: Elements) -> list[LexborNode]:
    """The nodes that make them up. Only a page with a heading of its own has any."""
    if not elements.count("h1"):
        return []
    titles = elements.tagged("h2", "h3", "h4")[:_MOST_TITLES]
    return [node for title in titles if _is_of_strip(title) for node in _under(title)]


def _is_of_strip(title: LexborNode) -> bool:
    return bool(_TITLE.match(" ".join(title.text(separator=" ").lower().split())))


def _under(title: LexborNode) -> Iterator[LexborNode]:
    """The title with its wrappers, and what follows up to the next title of its rank."""
    start = title
    for _ in range(_MOST_WRAPPERS):
        box = start.parent
        if box is None or box.css_first(":is(h1, a img)") or len(box.css("a[href]")) > 1:
            break
        start = box
    yield start
    node = start.next
    while node and node.tag != title.tag and not (node.is_element_node and node.css_first("h1")):
        yield node
        node = node.next

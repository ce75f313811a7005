"""The shape of a page once its navigation is set aside: its heading, and what it repeats."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborNode

from siteinsight.reader.document import Document
from siteinsight.reader.elements import Elements
from siteinsight.reader.strips import strips_in

_FURNITURE_TAGS = ("nav", "aside", "footer", "header", "dialog", "svg", "select")
# Each attribute is asked for once, which spares most elements the rest.
_NAMED_FURNITURE = (
    ":is([role]:is([role=navigation], [role=dialog]),"
    " [id]:is(#nav, #menu, #sidebar, #footer, #header),"
    " [class]:is(.nav, .navbar, .menu, .sidebar, .footer, .header, .navheader, .navfooter))"
)
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif)(?:$|\?)", re.IGNORECASE)
_MAX_LINKS = 150
_MAX_DEPTH = 60
_PATH_STEPS = 4
_MIN_SERIES = 3
_COMPARED_SERIES = 3
_OPENING_CHARACTERS = 1500
_MAX_OPENING_NODES = 300


@dataclass
class Series:
    """Links that are marked up alike, and the element that holds them all."""

    count: int = 0
    text: str = ""
    pictures: int = 0
    label_characters: int = 0


@dataclass
class Layout:
    region: LexborNode
    elements: Elements
    heading: LexborNode | None
    text: str
    opening: str
    links: int
    targets: list[str]
    link_characters: int
    picture_links: int
    pictured_links: int
    series: Series


def read_layout(region: LexborNode, elements: Elements) -> Layout:
    """Of what `without_furniture` gives."""
    heading = next(iter(elements.tagged("h1") or elements.tagged("h2")), None)
    text = plain_text(region)
    links = [node for node in elements.tagged("a") if "href" in node.attrs]
    alike: dict[tuple[str | None, ...], dict[str, LexborNode]] = defaultdict(dict)
    characters = picture_links = 0
    sample = links[:_MAX_LINKS]
    for link in sample:
        attributes = link.attributes
        target = attributes.get("href") or "#"
        if _PICTURE_FILE.search(target):
            picture_links += 1
        elif target[0] != "#":
            characters += len(link.text(strip=True))
            path = _path_to(link)
            if path[0] != "p" or _stands_alone(link):
                alike[(attributes.get("class") or "")[:12], *path].setdefault(target, link)
    largest = sorted(alike.values(), key=len, reverse=True)[:_COMPARED_SERIES]
    # Several series often share one holder, and that is often the whole region.
    holders = {region.mem_id: (text, elements.count("img"))}
    series = [_series([*group.values()], holders) for group in largest if len(group) >= _MIN_SERIES]
    return Layout(
        region=region,
        elements=elements,
        heading=heading,
        text=text,
        opening=_text_after(heading) if heading else text[:_OPENING_CHARACTERS],
        links=len(links),
        targets=[target for group in largest for target in islice(group, _MIN_SERIES)],
        link_characters=characters * len(links) // max(len(sample), 1),
        picture_links=picture_links,
        pictured_links=(elements.count("img") and len(region.css("a img"))) - picture_links,
        series=max(series, key=lambda each: len(each.text), default=Series()),
    )


def plain_text(node: LexborNode, most_words: int | None = None) -> str:
    words = node.text(separator=" ").replace("\0", " ").split(None, most_words or -1)
    return " ".join(words[:most_words] if most_words else words).lower()


def _path_to(link: LexborNode) -> list[str | None]:
    path: list[str | None] = []
    node = link.parent
    while node and len(path) < _PATH_STEPS:
        path.append(node.tag)
        node = node.parent
    return path


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    for _ in range(_MAX_DEPTH):
        if parent is None or not parent.is_element_node:
            return
        yield parent
        parent = parent.parent


@contextmanager
def without_furniture(
    document: Document, body: LexborNode
) -> Iterator[tuple[LexborNode, Elements]]:
    """The page's own region, alone. The tree is put together again after, for later readers.

    That is several times quicker than working on a copy.
    """
    places: list[tuple[LexborNode, LexborNode, LexborNode | None]] = []

    def take_out(node: LexborNode) -> None:
        if parent := node.parent:
            places.append((node, parent, node.next))
            node.decompose(recursive=False)

    mains = document.elements.tagged("main")
    if mains and mains[0].css_first(":is(h1, h2, p, img)"):
        take_out(region := mains[0])
    else:
        region = body
    wrappers = _wrappers(region)

    def take_out_furniture(nodes: list[LexborNode]) -> None:
        for node in nodes:
            if node.mem_id not in wrappers and not _is_card_title(node):
                take_out(node)

    # In this order, the selector has less to search.
    take_out_furniture(document.elements.tagged(*_FURNITURE_TAGS))
    take_out_furniture(region.css(_NAMED_FURNITURE))
    elements = Elements(region)
    for node in (strips := strips_in(elements)):
        take_out(node)
    try:
        yield region, Elements(region) if strips else elements
    finally:
        for node, parent, following in reversed(places):
            if following:
                following.insert_before(node, move=True)
            else:
                parent.insert_child(node, move=True)


def _wrappers(region: LexborNode) -> set[int]:
    """What lies around the content is not furniture, whatever it is called."""
    heading = region.css_first("h1")
    return {region.mem_id, *(node.mem_id for node in (_ancestors(heading) if heading else ()))}


def _is_card_title(node: LexborNode) -> bool:
    return node.tag == "header" and node.parent is not None and node.parent.tag == "article"


def _stands_alone(link: LexborNode) -> bool:
    """Whether a link opens its paragraph, unlike one that is cited within a sentence."""
    return link.prev is None or not link.prev.text().strip("\0 \t\r\n")


def _series(links: list[LexborNode], holders: dict[int, tuple[str, int]]) -> Series:
    """`holders` keeps the text and the number of pictures of each holder that was read."""
    # The outermost links are often lookalikes from elsewhere on the page.
    margin = len(links) // 5
    around_first = {node.mem_id for node in _ancestors(links[margin])}
    holder = next(
        (node for node in _ancestors(links[~margin]) if node.mem_id in around_first), None
    )
    if holder is None:
        return Series()
    label = plain_text(links[len(links) // 2])
    if holder.mem_id not in holders:
        holders[holder.mem_id] = plain_text(holder), len(holder.css("img"))
    return Series(len(links), *holders[holder.mem_id], len(label))


def _text_after(heading: LexborNode) -> str:
    text = ""
    node: LexborNode | None = heading
    for _ in range(_MAX_OPENING_NODES):
        while node and node.next is None:
            node = node.parent
        node = node.next if node else None
        if node is None or len(text) > _OPENING_CHARACTERS:
            break
        if not node.is_comment_node and (words := plain_text(node, _OPENING_CHARACTERS // 2)):
            text += f" {words}"
    return text[:_OPENING_CHARACTERS]

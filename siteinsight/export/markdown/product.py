"""Which lines are a product's own: its name, price, description and attributes."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from siteinsight.action_words import compact
from siteinsight.reader.document import Document
from siteinsight.reader.elements import Elements
from siteinsight.reader.main_text.layout import HEADING_TAGS, Box, Layout
from siteinsight.reader.product.region import Region
from siteinsight.reader.strips import strips_in

_DESCRIPTION_WORDS = frozenset(("description", "desc"))
_ATTRIBUTE_WORDS = frozenset(
    ("<table>", "<dl>", "attributes", "specs", "specification", "specifications", "characteristics")
)
_CONTROL_WORDS = frozenset(
    ("wishlist", "compare", "share", "sharing", "social", "qty", "quantity", "purchase")
)
_COMMAND = re.compile(r"\W*add to (?:\w+ )?(?:cart|basket|bag|wish ?list|compare)\W*", re.I)
_SHORTEST_PROSE = 80
_MOST_CONTROL_LINES, _MOST_PRICE_LINES = 8, 2
# No more than this, below the other products, is the shop's small print.
_LONGEST_SMALL_PRINT = 300


def show_tabs(document: Document) -> None:
    """All but one are hidden until clicked. Call it before the page is laid out."""
    for panel in document.tree.css("[role=tabpanel]"):
        for name in {"hidden", "style"}.intersection(panel.attributes):
            del panel.attrs[name]


class ProductLines:
    """It amends `kept`, the main text, whose scorer knows prose better than shops."""

    def __init__(self, document: Document, layout: Layout, kept: list[bool]) -> None:
        self._document, self._layout, self._kept = document, layout, kept
        self._is_prose = [len(x.text) - x.link_characters >= _SHORTEST_PROSE for x in layout.lines]
        ids = {box.node_id for box in layout.boxes}
        self._nodes = {x.mem_id: x for x in document.tree.css("*") if x.mem_id in ids}

    def amend(self, product: Mapping[str, Any]) -> Box | None:
        """Gives its heading. Without one, nothing tells the product from its neighbours."""
        if not (title := self._title(product.get("name") or "")):
            return None
        others = self._other_products(title)
        for box in others:
            self._set(box.start, box.end, False)
        end = others[0].start if others else len(self._kept)
        if self._size(end, None) <= min(_LONGEST_SMALL_PRINT, self._size(0, end)):
            self._set(end, len(self._kept), False)
        for box in self._details(title, others, has_price=bool(product.get("price"))):
            self._set(box.start, box.end, True)
        self._drop_controls()
        for index in range(title.start):
            self._kept[index] &= self._is_prose[index]
        self._set(title.start, title.end, True)
        return title

    def _title(self, name: str) -> Box | None:
        """A name from the page's title may go on with the shop's."""
        name, lines = compact(name), self._layout.lines
        named = [
            box
            for box in self._layout.boxes
            if box.tag in HEADING_TAGS
            and (text := compact(lines[box.start].text))
            and name
            and (name.startswith(text) or text.startswith(name))
        ]
        return min(named, key=lambda box: box.tag, default=None)

    def _other_products(self, title: Box) -> list[Box]:
        region = Region(self._document, self._nodes[title.node_id])
        strips = {node.mem_id for node in strips_in(Elements(self._layout.main))}
        others: list[Box] = []
        for box in self._layout.boxes:
            if box.start >= (others[-1] if others else title).end:
                node = self._nodes[box.node_id]
                # A review has a linked heading too, and a description may follow a strip.
                is_in_strip = box.node_id in strips and not self._is_detail(box)
                if is_in_strip or (node.css_first("img") and not region.owns(node)):
                    others.append(box)
        return others

    def _details(self, title: Box, others: list[Box], *, has_price: bool) -> Iterator[Box]:
        lines = self._layout.lines
        foreign = {index for box in others for index in range(box.start, box.end)}
        for box in self._layout.boxes:
            is_after_title = title.end <= box.start < self._layout.main_lines.stop
            if not is_after_title or box.start in foreign:
                continue
            if has_price and "price" in box.words and box.end - box.start <= _MOST_PRICE_LINES:
                if any(map(str.isdigit, lines[box.start].text)):
                    has_price = False
                    yield box
            elif self._is_detail(box) and foreign.isdisjoint(range(box.start, box.end)):
                yield box

    def _is_detail(self, box: Box) -> bool:
        """A description or a table of attributes, and not a menu or a form that is so named."""
        is_table = box.end - box.start > 1 and not _ATTRIBUTE_WORDS.isdisjoint(box.words)
        if not is_table and _DESCRIPTION_WORDS.isdisjoint(box.words):
            return False
        lines = self._layout.lines[box.start : box.end]
        is_menu = 2 * sum(x.link_characters for x in lines) > sum(len(x.text) for x in lines)
        return not is_menu and not self._nodes[box.node_id].css_first(":is(form, input)")

    def _drop_controls(self) -> None:
        for box in self._layout.boxes:
            is_tab_bar = box.tag == "ul" and "tabs" in box.words
            if (
                (is_tab_bar or _CONTROL_WORDS.intersection(box.words))
                and box.end - box.start <= _MOST_CONTROL_LINES
                and not any(self._is_prose[box.start : box.end])
            ):
                self._set(box.start, box.end, False)
        for index, line in enumerate(self._layout.lines):
            if _COMMAND.fullmatch(line.text):
                self._kept[index] = False

    def _size(self, start: int, end: int | None) -> int:
        pairs = zip(self._layout.lines[start:end], self._kept[start:end], strict=True)
        return sum(len(line.text) for line, is_kept in pairs if is_kept)

    def _set(self, start: int, end: int, is_kept: bool) -> None:
        self._kept[start:end] = [is_kept] * (end - start)

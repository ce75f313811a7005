"""The visible text around a product's heading, as one string that remembers its elements."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from siteinsight.reader.product.money import BLOCK_EDGE, ELEMENT_EDGE, with_plain_digits

_NODES_BEFORE = 300
_NODES_AFTER = 4_000
_NODES_CLOSE_AFTER = 250
_MAX_PIECE_CHARACTERS = 300
_MAX_CHARACTERS = 8_000
_SKIPPED_TAGS = frozenset(("nav", "select", "svg", "noscript", "textarea", "dialog", "iframe"))
_BLOCK_TAGS = frozenset(("div", "p", "li", "td", "th", "dd", "dt", "br", "h1", "h2", "h3", "tr"))
_DATA_OPENINGS = ('{"', '[{"', "{{")
_HIDING_STYLE = re.compile(r"display: *none|visibility: *hidden")
_HIDING_CLASS = re.compile(r"(?:^| )(?:[a-z]+-)?(?:hidden|hide|d-none)(?: |$)")
_WIDE_SCREEN_CLASS = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid)")
_NAMING = ("class", "id", "data-testid", "data-price-type")
_LONGEST_REMEMBERED_NAMES = 300
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Surroundings:
    def __init__(self, heading: LexborNode, *, brief: bool = False) -> None:
        """`brief` takes only what follows the heading closely, which is far cheaper."""
        before, after = (0, _NODES_CLOSE_AFTER) if brief else (_NODES_BEFORE, _NODES_AFTER)
        self._starts: list[int] = []
        self._nodes: list[LexborNode] = []
        self._pieces: list[str] = []
        self._length = 0
        self._shared = {node.mem_id for node in islice(lineage(heading), 200)}
        self._add(reversed(list(islice(_walk(heading, forward=False), before))))
        self.heading_offset = self._length
        self._add(islice(_walk(heading, forward=True), after))
        self.text = "".join(self._pieces)

    def node_at(self, offset: int) -> LexborNode:
        return self._nodes[bisect_right(self._starts, offset) - 1]

    def elements_at(self, offset: int, limit: int) -> list[LexborNode]:
        """The elements around this text, innermost first, short of those around the heading."""
        elements = list(islice(lineage(self.node_at(offset)), 1, limit + 1))
        return elements[:1] + [e for e in elements[1:] if e.mem_id not in self._shared]

    def _add(self, nodes: Iterator[LexborNode]) -> None:
        edge, space = BLOCK_EDGE, ""
        for node in nodes:
            raw = node.text_content
            if raw is None:
                edge = BLOCK_EDGE if node.tag in _BLOCK_TAGS else edge
                continue
            if raw == "\0":
                edge = BLOCK_EDGE
                continue
            if raw.isspace():
                space = " "
                continue
            words = " ".join(raw.split())[:_MAX_PIECE_CHARACTERS]
            space = " " if raw[:1].isspace() else space
            if words and not words.startswith(_DATA_OPENINGS):
                gap = edge if edge == BLOCK_EDGE else space + edge
                self._starts.append(self._length)
                self._nodes.append(node)
                self._pieces.append(gap + with_plain_digits(words))
                self._length += len(self._pieces[-1])
                edge, space = ELEMENT_EDGE, " " if raw[-1].isspace() else ""
                if self._length > _MAX_CHARACTERS:
                    return


def naming_words(element: LexborNode) -> str:
    """An element's tag and names in lower case: `span old price` for `<span id=oldPrice>`."""
    names = " ".join(filter(None, (element.tag, *map(element.attributes.get, _NAMING))))
    return (_remembered_words if len(names) <= _LONGEST_REMEMBERED_NAMES else _words)(names)


def _words(names: str) -> str:
    return re.sub(r"[\W_]+", " ", _WORD_START.sub(" ", names)).lower()


_remembered_words = lru_cache(maxsize=4096)(_words)


def is_hidden(element: LexborNode) -> bool:
    attributes = element.attributes
    classes = attributes.get("class") or ""
    return bool(
        "hidden" in attributes
        or _HIDING_STYLE.search(attributes.get("style") or "")
        or (_HIDING_CLASS.search(classes) and not _WIDE_SCREEN_CLASS.search(classes))
    )


def lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None:
        yield node
        node = node.parent


def _walk(start: LexborNode, *, forward: bool) -> Iterator[LexborNode]:
    """The nodes from `start` to the body's end, or those before it, nearest first."""
    node: LexborNode | None = start
    enter = forward
    while node is not None:
        child = (node.first_child if forward else node.last_child) if enter else None
        if child is not None and node.tag not in _SKIPPED_TAGS:
            node = child
        else:
            while (sibling := node.next if forward else node.prev) is None:
                if (node := node.parent) is None:
                    return
            node = sibling
        if node.tag == "head":
            return
        enter = True
        yield node

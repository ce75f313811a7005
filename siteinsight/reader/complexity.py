"""Refusing, before it is parsed, markup that would hold the parser for minutes.

HTML parsing searches the open elements at most tags, so time grows with the square of the nesting.
It also compares each attribute with those before it on its tag. This follows just enough of the
parsing rules to estimate both in one linear pass, for the few pages that `worst_case` cannot clear.
A deadline would not do: a parse cannot be interrupted, and fills gigabytes within seconds.
"""

import re
from collections import defaultdict

import numpy as np

from siteinsight.errors import SiteInsightError
from siteinsight.reader.text import tag_names
from siteinsight.reader.worst_case import (
    CHARACTERS_AN_ELEMENT,
    FORMATTING,
    MERGED,
    NESTED_IF_FOREIGN,
    NEVER_NESTED,
    worst_case,
)

MAX_TAGS = 1_000_000
_MAX_ELEMENTS = 500_000
MAX_DEPTH = 5_000
_MAX_SEARCH_STEPS = 200_000_000
_MAX_REOPENED_ELEMENTS = 1_000_000
_MAX_ATTRIBUTES = 20_000
_ALWAYS_CHEAP_TAGS = 2_000
_ALWAYS_CHEAP_BYTES = 100_000
_ALWAYS_CHEAP_ATTRIBUTE_TEXT = 500
# `worst_case` can take many times a page's size in memory.
_MOST_BYTES_AT_ONCE = 4_000_000
_TOO_DEEP = "The page's elements are nested thousands deep; close its open tags."

_ATTRIBUTE = re.compile(
    r"""[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?""", re.ASCII
)
_TAG = re.compile(
    # Highlighted code is mostly runs of closed spans, which change nothing: skip them at once.
    r"""<(?:span class="[^"]*+">[^<]*+</span>(?:[^<]*+<span class="[^"]*+">[^<]*+</span>)*+"""
    r"|!--(?:-?>|.*?(?:--!?>|\Z))"
    r"""|(/?)([a-z][^\s/>]*+)((?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+))""",
    re.DOTALL | re.ASCII,
)

_RAW_TEXT = tag_names("iframe noembed noframes script style textarea title xmp")
_TABLE_PARTS = tag_names("table tbody td th tr")
_BLOCKS = _TABLE_PARTS | tag_names(
    "article aside blockquote button center dd details dir div dl dt fieldset figure footer h1 h2"
    " h3 h4 h5 h6 header li main menu nav object ol p pre section select template ul"
)
_ENDS_FOREIGN = FORMATTING - {"font"} | tag_names(
    "blockquote center dd div dl dt h1 h2 h3 h4 h5 h6 li menu ol p pre span table ul"
)
_LIST_BOUNDS = tuple(_BLOCKS - {"div", "p"})
_CELL_BOUNDS = ("td", "th", "object", "template")
# Start tag -> the open elements that it ends, and those that shield them from it.
_IMPLIED_ENDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "a": (("a",), _CELL_BOUNDS),
    "p": (("p",), (*_CELL_BOUNDS, "button")),
    "li": (("li",), _LIST_BOUNDS),
    **dict.fromkeys(("dd", "dt"), (("dd", "dt"), _LIST_BOUNDS)),
    **dict.fromkeys(("td", "th"), (("td", "th"), ("table", "template"))),
    "tr": (("tr",), ("table", "template")),
    "tbody": (("tbody",), ("table", "template")),
    "option": (("option",), tuple(_BLOCKS)),
}


class PageTooComplex(SiteInsightError):
    """The page is refused because reading it would stall the crawl."""


def check_complexity(html: bytes) -> None:
    """Of a page in UTF-8."""
    tags = int(np.count_nonzero(np.frombuffer(html, np.uint8) == ord("<")))
    if tags > MAX_TAGS:
        raise PageTooComplex(f"The page has over {MAX_TAGS:,} tags; split it into smaller pages.")
    if tags > _MAX_ELEMENTS and tags - html.count(b"</") > _MAX_ELEMENTS:
        raise PageTooComplex(
            f"The page has over {_MAX_ELEMENTS:,} elements; split it into smaller pages."
        )
    is_small = tags <= _ALWAYS_CHEAP_TAGS and len(html) <= _ALWAYS_CHEAP_BYTES
    if not is_small and not _is_cheap_at_worst(html):
        _OpenElements().follow(html.decode().lower())


def _is_cheap_at_worst(html: bytes) -> bool:
    if len(html) > _MOST_BYTES_AT_ONCE:
        return False
    worst = worst_case(html)
    return (
        worst.depth <= MAX_DEPTH
        and worst.search_steps <= _MAX_SEARCH_STEPS
        and worst.reopened <= _MAX_REOPENED_ELEMENTS
        and worst.attribute_comparisons <= _MAX_ATTRIBUTES**2
    )


def _copying_weight(attributes: str) -> int:
    return 1 + len(attributes) // CHARACTERS_AN_ELEMENT


class _OpenElements:
    def __init__(self) -> None:
        self._stack: list[tuple[str, str]] = []
        self._positions: defaultdict[str, list[int]] = defaultdict(list)
        # Formatting left open when its block ended: the parser copies it into each later block.
        self._dangling: defaultdict[str, set[str]] = defaultdict(set)
        self._dangling_weight = self._merged_attributes = self._comparisons = 0

    def follow(self, html: str) -> None:
        stack, positions = self._stack, self._positions
        steps = reopened = offset = 0
        while tag := _TAG.search(html, offset):
            offset = tag.end()
            is_end, name, attributes = tag.groups("")
            steps += len(stack)
            if len(attributes) > _ALWAYS_CHEAP_ATTRIBUTE_TEXT or name in MERGED:
                self._compare_attributes(name, attributes)
            if is_end:
                if stack and stack[-1][0] == name:
                    stack.pop()
                    positions[name].pop()
                else:
                    self._end_out_of_order(name)
                continue
            if not name or name in NEVER_NESTED:
                continue
            if (positions["svg"] or positions["math"]) and self._stays_foreign(name):
                if attributes[-1:] == "/":
                    continue
            elif name in NESTED_IF_FOREIGN:
                continue
            elif name in _RAW_TEXT:
                if (offset := html.find(f"</{name}", offset)) < 0:
                    break
            elif name in _IMPLIED_ENDS:
                self._end_implied(*_IMPLIED_ENDS[name])
            if name in _BLOCKS:
                reopened += self._dangling_weight
            positions[name].append(len(stack))
            stack.append((name, attributes))
            if len(stack) > MAX_DEPTH or reopened > _MAX_REOPENED_ELEMENTS:
                raise PageTooComplex(_TOO_DEEP)
        if steps > _MAX_SEARCH_STEPS:
            raise PageTooComplex(_TOO_DEEP)

    def _compare_attributes(self, name: str, attributes: str) -> None:
        count = _ATTRIBUTE.subn("", attributes, count=_MAX_ATTRIBUTES + 1)[1]
        total = count
        if name in MERGED:
            total = self._merged_attributes = self._merged_attributes + count
        self._comparisons += count * total
        if self._comparisons > _MAX_ATTRIBUTES**2:
            raise PageTooComplex("The page's tags have thousands of attributes; remove most.")

    def _stays_foreign(self, name: str) -> bool:
        """In SVG and MathML no tag implies an end, and none holds raw text."""
        start = max(self._positions["svg"][-1:] + self._positions["math"][-1:])
        if self._is_shielded(start, ("foreignobject",)):
            return False
        if name in _ENDS_FOREIGN:
            self._end_at(start)
            return False
        return True

    def _end_implied(self, ended: tuple[str, ...], bounds: tuple[str, ...]) -> None:
        for name in ended:
            found = self._positions[name]
            if found and not self._is_shielded(found[-1], bounds):
                self._end_at(found[-1])

    def _end_out_of_order(self, name: str) -> None:
        found = self._positions[name]
        if not found:
            if self._dangling.get(name):
                self._dangling_weight -= _copying_weight(self._dangling[name].pop())
        elif name in _BLOCKS or not self._is_shielded(found[-1], _BLOCKS):
            self._end_at(found[-1])

    def _is_shielded(self, position: int, bounds: tuple[str, ...] | frozenset[str]) -> bool:
        if len(self._stack) - position < len(bounds):
            return any(name in bounds for name, _ in self._stack[position + 1 :])
        return any(found[-1] > position for name in bounds if (found := self._positions[name]))

    def _end_at(self, position: int) -> None:
        ends_cell = self._stack[position][0] in _TABLE_PARTS
        while len(self._stack) > position:
            name, attributes = self._stack.pop()
            self._positions[name].pop()
            dangles = name in FORMATTING and not ends_cell and len(self._stack) > position
            if dangles and attributes not in self._dangling[name]:
                self._dangling[name].add(attributes)
                self._dangling_weight += _copying_weight(attributes)

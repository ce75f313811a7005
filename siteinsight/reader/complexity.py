"""Refusing, before it is parsed, markup that would hold the parser for minutes.

HTML parsing searches the open elements at most tags, so time grows with the square of the nesting.
This follows just enough of the parsing rules to estimate that nesting in one linear pass.
"""

import re
from collections import defaultdict

from siteinsight.errors import SiteInsightError

MAX_TAGS = 1_000_000
MAX_DEPTH = 5_000
_MAX_SEARCH_STEPS = 200_000_000
_MAX_REOPENED_ELEMENTS = 1_000_000
_ALWAYS_CHEAP_TAGS = 2_000

_TAG = re.compile(
    r"<(?:!--(?:-?>|.*?(?:--!?>|\Z))|script\b.*?(?:</script|\Z)|style\b.*?(?:</style|\Z)"
    r"|(/?)([a-z][^\s/>]*)([^>]*))",
    re.DOTALL,
)


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_NEVER_NESTED = _names(
    "area base basefont body br col embed frame head hr html img input link meta param source"
    " track wbr"
)
_FORMATTING = _names("b big code em font i nobr s small strike strong tt u")
_TABLE_PARTS = _names("table tbody td th tr")
_BLOCKS = _TABLE_PARTS | _names(
    "article aside blockquote button center dd details dir div dl dt fieldset figure footer h1 h2"
    " h3 h4 h5 h6 header li main menu nav object ol p pre section select template ul"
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


def check_complexity(html: str) -> None:
    tags = html.count("<")
    if tags > MAX_TAGS:
        raise PageTooComplex(f"The page has over {MAX_TAGS:,} tags; split it into smaller pages.")
    if tags > _ALWAYS_CHEAP_TAGS and _OpenElements().overflow_on(html):
        raise PageTooComplex("The page's elements are nested thousands deep; close its open tags.")


class _OpenElements:
    def __init__(self) -> None:
        self._stack: list[tuple[str, str]] = []
        self._positions: defaultdict[str, list[int]] = defaultdict(list)
        # Formatting left open when its block ended: the parser copies it into each later block.
        self._dangling: dict[str, set[str]] = {}

    def overflow_on(self, html: str) -> bool:
        stack, positions = self._stack, self._positions
        steps = reopened = 0
        for is_end, name, attributes in _TAG.findall(html.lower()):
            steps += len(stack)
            if is_end:
                if stack and stack[-1][0] == name:
                    stack.pop()
                    positions[name].pop()
                else:
                    self._end_out_of_order(name)
                continue
            if not name or name in _NEVER_NESTED:
                continue
            if attributes[-1:] == "/" and (positions["svg"] or positions["math"]):
                if name not in _BLOCKS:
                    continue
            elif name in _IMPLIED_ENDS:
                self._end_implied(*_IMPLIED_ENDS[name])
            if self._dangling and name in _BLOCKS:
                reopened += sum(map(len, self._dangling.values()))
            positions[name].append(len(stack))
            stack.append((name, attributes))
            if len(stack) > MAX_DEPTH or reopened > _MAX_REOPENED_ELEMENTS:
                return True
        return steps > _MAX_SEARCH_STEPS

    def _end_implied(self, ended: tuple[str, ...], bounds: tuple[str, ...]) -> None:
        for name in ended:
            found = self._positions[name]
            if found and not self._is_shielded(found[-1], bounds):
                self._end_at(found[-1])

    def _end_out_of_order(self, name: str) -> None:
        found = self._positions[name]
        if not found:
            if self._dangling.get(name):
                self._dangling[name].pop()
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
            if name in _FORMATTING and not ends_cell and len(self._stack) > position:
                self._dangling.setdefault(name, set()).add(attributes)

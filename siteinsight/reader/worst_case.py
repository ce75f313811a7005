"""The most that parsing a page can cost, worked out for all its tags at once.

Every `<` is taken for a tag, even in a comment or a script, and an element is taken to stay open
unless all up to its end tag is plain tags, properly nested. So a doubt only raises a figure.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from siteinsight.reader.text import tag_names

Places = NDArray[np.intp]
Flags = NDArray[np.bool_]

FORMATTING = tag_names("b big code em font i nobr s small strike strong tt u")
NEVER_NESTED = tag_names("body br embed head hr img meta")
# In SVG and MathML these stay open, as any unknown element does.
NESTED_IF_FOREIGN = tag_names("area base basefont col frame html input link param source track wbr")
# A second such tag adds its attributes to the first.
MERGED = tag_names("html body")
# A copy of an element takes its attributes with it; so many characters weigh as a bare element.
CHARACTERS_AN_ELEMENT = 20

_NAME_BYTES = 8
_SPACES = b" \t\n\f\r"
# Lower case, with NUL for what ends a name and for nothing else.
_FOLDED = bytes(0 if byte in _SPACES + b"/>" else byte or 1 for byte in bytes(range(256)).lower())
_BEFORE_AN_ATTRIBUTE = _SPACES + b"/\"'"
_LONG_TAG_BYTES = 2_000
# For the `=` before a quote. If there are only spaces so far back, it is taken to be there.
_LOOK_BACK = 200
_EACH_BYTE = 0x0101_0101_0101_0101


class WorstCase(NamedTuple):
    depth: int
    # Open elements, summed over all tags.
    search_steps: int
    # Copies of formatting elements, in bare elements.
    reopened: int
    attribute_comparisons: int


def worst_case(html: bytes) -> WorstCase:
    # The padding ends the last tag, and leaves room to look a name ahead.
    html += b"<>" + b"." * _NAME_BYTES
    source = np.frombuffer(html, np.uint8)
    starts = np.flatnonzero(source == ord("<"))
    stops = _tag_ends(html)
    stop_of = stops.searchsorted(starts[:-1])
    is_end = source[starts[:-1] + 1] == ord("/")
    names = _names(source, starts[:-1] + 1 + is_end)
    initials = names & 0xFF
    is_tag = (initials >= ord("a")) & (initials <= ord("z"))
    lengths = (stops[stop_of] - starts[:-1]) * is_tag
    is_plain = is_tag & (stops[stop_of] < starts[1:]) & (names >> 8 * (_NAME_BYTES - 1) == 0)

    # Taken to stay open to the end, but left out of the pairing, which they would spoil.
    may_open = _is_among(names, NESTED_IF_FOREIGN)
    opens = is_tag & ~is_end & ~may_open & ~_is_among(names, NEVER_NESTED)
    openers = np.flatnonzero(opens)
    closers = _closers(names, opens, is_end, is_plain)[openers]
    depths = np.cumsum((opens | may_open) - np.bincount(closers, minlength=len(names) + 1)[:-1])
    weights = 1 + lengths[openers] // CHARACTERS_AN_ELEMENT
    copies = (weights * (closers - openers))[_is_among(names[openers], FORMATTING)]

    # What lies before one `>` has no more attributes than if it were all one tag.
    longest = np.zeros(len(stops), np.intp)
    np.maximum.at(longest, stop_of, lengths)
    attributes = longest / 2
    for place in np.flatnonzero(longest > _LONG_TAG_BYTES):
        tag = html[stops[place] - longest[place] : stops[place]]
        attributes[place] = len(tag) - len(tag.translate(None, _BEFORE_AN_ATTRIBUTE))
    merged = lengths[_is_among(names, MERGED)].sum() / 2
    comparisons = np.square(attributes).sum() + merged**2
    return WorstCase(*map(int, (depths.max(initial=0), depths.sum(), copies.sum(), comparisons)))


def _tag_ends(html: bytes) -> Places:
    """Each `>` that cannot be within an attribute's quotes, and the last one in any case."""
    source = np.frombuffer(html, np.uint8)
    ends = np.flatnonzero(source == ord(">"))
    is_quoted = np.zeros(len(ends), bool)
    for mark in b"\"'":
        quotes = np.flatnonzero(source == mark)
        before = source[quotes - 1]
        before = np.where(before <= ord(" "), source[quotes - 2], before)
        may_open = before == ord("=")
        # After several spaces, which is rare.
        spaced = np.flatnonzero(before <= ord(" "))
        may_open[spaced] = [
            html[max(place - _LOOK_BACK, 0) : place].rstrip()[-1:] in b"="
            for place in quotes[spaced].tolist()
        ]
        is_quoted |= np.append(False, may_open)[quotes.searchsorted(ends)]
    is_quoted[-1] = False
    return ends[~is_quoted]


def _names(source: NDArray[np.uint8], places: Places) -> NDArray[np.uint64]:
    """The name at each place as a number, its first byte lowest; a long one is cut short."""
    windows: NDArray[Any] = np.ndarray(len(source) - _NAME_BYTES + 1, "<u8", source, strides=(1,))
    words = np.frombuffer(windows[places].tobytes().translate(_FOLDED), "<u8")
    # The lowest bit of these is the top bit of the first NUL.
    nuls = (words - _EACH_BYTE) & ~words & (0x80 * _EACH_BYTE)
    names: NDArray[np.uint64] = words & (nuls ^ (nuls - 1))
    return names


@cache
def _as_numbers(names: frozenset[str]) -> NDArray[np.uint64]:
    return np.sort(np.array(list(names), f"S{_NAME_BYTES}").view("<u8"))


def _is_among(names: NDArray[np.uint64], wanted: frozenset[str]) -> Flags:
    known = _as_numbers(wanted)
    found: Flags = known.take(known.searchsorted(names), mode="clip") == names
    return found


def _closers(names: NDArray[np.uint64], opens: Flags, is_end: Flags, is_plain: Flags) -> Places:
    """For each start tag, the tag that plainly closes it, or else one past the last."""
    count = len(names)
    levels = np.cumsum(opens.astype(np.intp) - is_end) + is_end
    # Level by level, an end tag comes just after the start tag that it would close.
    # Short numbers sort far quicker, and levels that they confuse only lose pairs.
    paired = np.flatnonzero(opens | is_end)
    paired = paired[levels[paired].astype(np.int16).argsort(kind="stable")]
    first, second = paired[:-1], paired[1:]
    is_pair = opens[first] & is_end[second] & (levels[first] == levels[second])
    first, second = first[is_pair], second[is_pair]
    is_doubtful = ~is_plain
    is_doubtful[second] |= names[first] != names[second]
    doubts = np.cumsum(is_doubtful)
    is_sure = is_plain[first] & (doubts[first] == doubts[second])
    closers = np.full(count, count)
    closers[first[is_sure]] = second[is_sure]
    return closers

"""What is kept of a page so that it can be judged again among its kin: hashes and counts."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from enum import IntFlag
from itertools import accumulate
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from siteinsight.items import PageItem
from siteinsight.reader.classifier import wording
from siteinsight.reader.document import Document, attribute
from siteinsight.reader.main_text import MainContent
from siteinsight.reader.main_text.layout import HEADING_TAGS
from siteinsight.reader.markup import read_markup
from siteinsight.urls import url_key

Numbers = NDArray[np.uint32]

# Raise it with any change here or to the page model's signals; older profiles are passed over.
_VERSION = 1
PROFILE_PREFIX = np.uint32(_VERSION).tobytes()
# The version, and the size of each part.
_HEAD = 8
_MOST_LINES = 600
_MOST_LINKS = 400
_MOST_IMAGES = 200
# A teaser begins as its article does, and is cut off further on.
_OPENING_CHARACTERS = 48
# Prices and dates stand in lines of their own, or nearly.
_LONGEST_LABEL = 100
_WORD_PLACES = ("address", "title", "classes", "buttons")
_WORD = re.compile(r"[^\W\d_]{2,}")
_TITLE_PARTS = re.compile(r" [-|·»\u2013—] ")


class Mark(IntFlag):
    """Of a line or a link."""

    MAIN_TEXT = 1
    HEADING = 2
    PRICE = 4
    DATE = 8
    NAVIGATION = 16
    INTERNAL = 32


class Profile(NamedTuple):
    # The page model's five scores, then its signals.
    signals: NDArray[np.float32]
    # The page's heading, and its title's first part.
    names: Numbers
    # See `markup`.
    markup: Numbers
    # A row a line: its hash, that of its opening, its characters, those in links, and marks.
    lines: Numbers
    # A row a link: the hash of its target, that of its text, and marks.
    links: Numbers
    images: Numbers
    # Each as `place:word`.
    words: Numbers

    def to_bytes(self) -> bytes:
        head = np.array([_VERSION, *(part.size for part in self)], np.uint32)
        return b"".join(part.tobytes() for part in (head, *self))

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        numbers = np.frombuffer(stored, np.uint32)
        sizes = numbers[1:_HEAD].tolist()
        ends = list(accumulate(sizes, initial=_HEAD))
        signals, names, markup, lines, links, images, words = map(
            numbers.__getitem__, map(slice, ends, ends[1:])
        )
        return cls(
            signals.view(np.float32),
            names,
            markup,
            lines.reshape(-1, 5),
            links.reshape(-1, 3),
            images,
            words,
        )


def hash_of(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def profile_of(
    document: Document,
    item: PageItem,
    content: MainContent,
    link_regions: dict[int, str],
    signals: Sequence[float],
    words: dict[str, set[str]],
) -> Profile:
    heading = next((h["text"] for h in item.headings if h["level"] == 1), None)
    names = [heading or "", _TITLE_PARTS.split(item.title or "")[0]]
    return Profile(
        signals=np.array(signals, np.float32),
        names=_numbers([hash_of(name.lower()) if name else 0 for name in names]),
        markup=_distinct_hashes(read_markup(document)),
        lines=_lines(content),
        links=_links(item, link_regions),
        images=_numbers([hash_of(image["url"]) for image in item.images[:_MOST_IMAGES]]),
        words=_words(document, words),
    )


def _numbers(values: Sequence[object]) -> Numbers:
    return np.array(values, np.uint32)


def _hashes(texts: Iterable[str]) -> list[int]:
    """`hash_of` each, with no Python call for any. Parsed text has no surrogate to replace."""
    return list(map(crc32, map(str.encode, texts)))


def _distinct_hashes(texts: Iterable[str]) -> Numbers:
    return _numbers(sorted(set(_hashes(texts))))


def _words(document: Document, found: dict[str, set[str]]) -> Numbers:
    body = document.tree.body
    by_place = {place: found.get(place, set()) for place in _WORD_PLACES}
    by_place["body"] = set(_WORD.findall(attribute(body, "class").lower())) if body else set()
    named = [f"{place}:{word}" for place, words in by_place.items() for word in words]
    return _distinct_hashes(named)


def _lines(content: MainContent) -> Numbers:
    if content.layout is None:
        return _numbers([]).reshape(-1, 5)
    lines, boxes = content.layout.lines[:_MOST_LINES], content.layout.boxes
    main, heading = int(Mark.MAIN_TEXT), int(Mark.HEADING)
    texts = [line.text for line in lines]
    columns = [
        _hashes(texts),
        _hashes([text[:_OPENING_CHARACTERS].lower() for text in texts]),
        list(map(len, texts)),
        [line.link_characters for line in lines],
        [
            is_kept * main | (boxes[line.box].tag in HEADING_TAGS) * heading
            for line, is_kept in zip(lines, content.kept, strict=False)
        ],
    ]
    # One search of them all is far quicker than one for each.
    labels = [text.lower() if len(text) <= _LONGEST_LABEL else "" for text in texts]
    text, ends = "\n".join(labels), list(accumulate([len(label) + 1 for label in labels]))
    for mark, patterns in ((int(Mark.PRICE), wording.PRICES), (int(Mark.DATE), [wording.DATE])):
        for found in (found for pattern in patterns for found in pattern.finditer(text)):
            columns[-1][bisect_right(ends, found.start())] |= mark
    return _numbers(columns).T


def _links(item: PageItem, regions: dict[int, str]) -> Numbers:
    navigation, internal = int(Mark.NAVIGATION), int(Mark.INTERNAL)
    links = item.links[:_MOST_LINKS]
    columns = [
        _hashes([url_key(link["url"]) for link in links]),
        _hashes([(link["text"] or "").lower() for link in links]),
        [(n in regions) * navigation | link["internal"] * internal for n, link in enumerate(links)],
    ]
    return _numbers(columns).T

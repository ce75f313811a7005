"""Making a page's `Profile`."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from zlib import crc32

import numpy as np

from siteinsight.items import PageItem
from siteinsight.reader.classifier import wording
from siteinsight.reader.document import Document, attribute
from siteinsight.reader.main_text import MainContent
from siteinsight.reader.main_text.layout import HEADING_TAGS
from siteinsight.reader.markup import read_markup
from siteinsight.reader.profile import Mark, Numbers, Profile, hash_of
from siteinsight.urls import url_key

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

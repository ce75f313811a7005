"""One pass over a site's pages, for what they have in common."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from siteinsight.items import PAGE_TYPES
from siteinsight.reader.profile import Mark, Numbers, Profile, hash_of

# What stands on more of the pages than this, and on this many at least, is the theme's.
_THEME_SHARE = 1 / 3
_THEME_PAGES = 4
_EVERYWHERE_SHARE = 0.85
_THEME_SAMPLE = 1500
_PARAGRAPH = 80
_CHUNK = 500
_COUNTERS_A_PAGE = 4096
_MOST_COUNTERS = 2**27


class Page(NamedTuple):
    url: str
    profile: Profile


class Thing(IntEnum):
    """What a hash is of. Each value is a salt that keeps its kind apart from the others."""

    LINE = 0
    OPENING = 0x9E3779B9
    TARGET = 0x85EBCA6B
    MENU_TARGET = 0xC2B2AE35
    LINK_TEXT = 0x27D4EB2F
    IMAGE = 0x165667B1
    NAME = 0x61C88647
    WORD = 0x7FEB352D


class Survey:
    def __init__(self, pages: Iterable[Page], count: int) -> None:
        """`pages` must come in URL order, so that nothing depends on how they arrived."""
        self.urls: list[str] = []
        # Sorted and filtered views of one page repeat it, so only the first of them is counted.
        self.is_counted: list[bool] = []
        self.layout_of_page: list[int] = []
        self._layouts: dict[bytes, int] = {}
        self._originals: set[int] = set()
        # Counters that a few hashes share, and that stop at 255: exact ones would not fit.
        self._counters = np.zeros(min(_COUNTERS_A_PAGE * max(count, 256), _MOST_COUNTERS), np.uint8)
        first_types: list[int] = []
        sample: list[Numbers] = []
        stride = -(-count // _THEME_SAMPLE)
        for chunk in in_chunks(pages):
            held = [_things_on(page.profile) for page in chunk if self._add(page)]
            sample += held[::stride]
            first_types += [int(page.profile.signals[: len(PAGE_TYPES)].argmax()) for page in chunk]
            if held:
                slots, times = np.unique(
                    np.concatenate(held) % len(self._counters), return_counts=True
                )
                self._counters[slots] = np.minimum(self._counters[slots] + times, 255)
        things, holders = np.unique(np.concatenate(sample), return_counts=True)
        self._theme = things[holders >= max(_THEME_SHARE * len(sample), _THEME_PAGES)]
        self._everywhere = things[holders >= max(_EVERYWHERE_SHARE * len(sample), _THEME_PAGES)]
        self.url_hashes = np.array([hash_of(url) for url in self.urls], np.uint32)
        self._by_hash = np.argsort(self.url_hashes, kind="stable")
        self._first_types = np.array(first_types)
        self.children = Counter(_parent(url) for url in self.urls if "?" not in url)

    def take_layouts(self) -> list[Numbers]:
        """They are large, so the survey does not keep them."""
        layouts, self._layouts = self._layouts, {}
        return [np.frombuffer(layout, np.uint32) for layout in layouts]

    def pages_with(self, kind: Thing, hashes: Numbers) -> NDArray[np.float64]:
        return self._counters[(hashes ^ np.uint32(kind)) % len(self._counters)].astype(np.float64)

    def is_theme(self, kind: Thing, hashes: Numbers) -> NDArray[np.bool_]:
        return _are_among(hashes ^ np.uint32(kind), self._theme)

    def is_everywhere(self, kind: Thing, hashes: Numbers) -> NDArray[np.bool_]:
        """Stricter than `is_theme`, which also holds for what one large template repeats."""
        return _are_among(hashes ^ np.uint32(kind), self._everywhere)

    def first_type_at(self, url_hashes: Numbers) -> NDArray[np.intp]:
        """The place in `PAGE_TYPES` of what each page seemed alone; -1 where there is no page."""
        places = np.searchsorted(self.url_hashes, url_hashes, sorter=self._by_hash)
        pages = self._by_hash[np.minimum(places, len(self.urls) - 1)]
        return np.where(self.url_hashes[pages] == url_hashes, self._first_types[pages], -1)

    def _add(self, page: Page) -> bool:
        layout = page.profile.markup.tobytes()
        self.layout_of_page.append(self._layouts.setdefault(layout, len(self._layouts)))
        identities = _identities(page)
        self.is_counted.append(self._originals.isdisjoint(identities))
        self._originals.update(identities)
        self.urls.append(page.url)
        return self.is_counted[-1]


def in_chunks(pages: Iterable[Page]) -> Iterator[list[Page]]:
    rest = iter(pages)
    return iter(lambda: list(islice(rest, _CHUNK)), [])


def folder_of(url: str) -> str:
    """The address under which the page's children would be."""
    return url.partition("?")[0].removesuffix("/index.html").rstrip("/")


def _are_among(hashes: Numbers, ascending: Numbers) -> NDArray[np.bool_]:
    """`np.isin` would sort the hashes."""
    if not len(ascending):
        return np.zeros(hashes.shape, np.bool_)
    found: NDArray[np.bool_] = ascending.take(ascending.searchsorted(hashes), mode="clip") == hashes
    return found


def _parent(url: str) -> str:
    return folder_of(url).rpartition("/")[0]


def _identities(page: Page) -> list[int]:
    """Views of one page share its names, and its path or its longest paragraph."""
    names, lines = page.profile.names.tolist(), page.profile.lines
    identities = [hash((page.url.partition("?")[0], *names))]
    main = lines[(lines[:, 4] & int(Mark.MAIN_TEXT) > 0) & (lines[:, 2] >= _PARAGRAPH)]
    if len(main) and all(names):
        identities.append(hash((int(main[main[:, 2].argmax(), 0]), *names)))
    return identities


def _things_on(profile: Profile) -> Numbers:
    lines, links = profile.lines, profile.links
    in_menu = links[:, 2] & int(Mark.NAVIGATION) > 0
    parts = (
        (Thing.LINE, lines[:, 0]),
        (Thing.OPENING, lines[:, 1]),
        (Thing.TARGET, links[:, 0]),
        (Thing.MENU_TARGET, links[in_menu, 0]),
        (Thing.LINK_TEXT, links[:, 1]),
        (Thing.IMAGE, profile.images),
        (Thing.NAME, profile.names),
        (Thing.WORD, profile.words),
    )
    things = np.sort(np.concatenate([hashes ^ np.uint32(kind) for kind, hashes in parts]))
    return np.extract(np.diff(things, prepend=things[:1] + 1), things)

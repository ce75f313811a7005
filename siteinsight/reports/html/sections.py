"""The site cut into sections by the starts of its URLs, for the treemap."""

import heapq
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from os.path import commonprefix
from typing import Any, NamedTuple

from siteinsight.reports.html.catalogue import address

_MOST_SECTIONS = 24
_MOST_SPLITS = 3
# A section with more of the rank than this says little, and is split.
_LARGEST_SHARE = 0.5
# A folder or else, as on a flat site, the first word of a name.
_NEXT_PART = re.compile(r"[^/?]*/+|[^-_.?]+[-_?]")


class _Section(NamedTuple):
    rank: float
    prefix: str
    pages: int
    rank_by_type: dict[str, float]


def sections(db: sqlite3.Connection) -> dict[str, Any]:
    """The largest first, then one tile with no prefix for all the rest."""
    first, last, pages = db.execute("SELECT min(url), max(url), count(*) FROM pages").fetchone()
    if not pages:
        return {"root": "", "tiles": []}
    shared = commonprefix([first, last])  # noqa: RUF071  # These are not file paths.
    root = shared[: shared.rfind("/") + 1]
    split = {root}
    while True:
        top = heapq.nlargest(_MOST_SECTIONS, _sections(db, root, split))
        if top[0].rank <= _LARGEST_SHARE or top[0].pages == 1 or len(split) > _MOST_SPLITS:
            break
        split.add(top[0].prefix)
    tiles = [_tile(section) for section in top]
    if left := pages - sum(section.pages for section in top):
        ranks = Counter(dict(db.execute("SELECT type, sum(pagerank) FROM page GROUP BY type")))
        for section in top:
            ranks.subtract(section.rank_by_type)
        tiles.append(_tile(_Section(ranks.total(), "", left, dict(ranks))))
    return {"root": address(root), "tiles": tiles}


def _sections(db: sqlite3.Connection, root: str, split: set[str]) -> Iterator[_Section]:
    def section_of(url: str) -> str:
        prefix = root
        while prefix in split:
            if not (part := _NEXT_PART.match(url, len(prefix))):
                return url
            prefix = url[: part.end()]
        return prefix

    db.create_function("section_of", 1, section_of)
    rows = db.execute(
        "SELECT section_of(url), type, sum(pagerank), count(*), min(url) FROM pages"
        " GROUP BY 1, 2 ORDER BY 1, 2"
    )
    for prefix, group in groupby(rows, itemgetter(0)):
        _, types, ranks, counts, urls = zip(*group, strict=True)
        name = urls[0] if sum(counts) == 1 else prefix
        yield _Section(sum(ranks), name, sum(counts), dict(zip(types, ranks, strict=True)))


def _tile(section: _Section) -> dict[str, Any]:
    types = {name: round(rank, 6) for name, rank in section.rank_by_type.items() if rank > 1e-6}
    return {
        "prefix": address(section.prefix),
        "pages": section.pages,
        "rank": round(section.rank, 6),
        "types": types,
    }

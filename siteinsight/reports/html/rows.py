"""The rows of the page table: the pages by rank, then the URLs that gave no page.

Every other part names a page by its place here.
"""

import sqlite3
import sys
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

import orjson

from siteinsight.plain_text import clipped
from siteinsight.reports.html.packing import coded
from siteinsight.reports.html.sections import section_names
from siteinsight.reports.html.text import readable, short_url, without_home

MOST_PAGES = 100_000
MOST_OTHERS = 50_000

# The links from other pages to a URL, also by way of redirects.
LINKS_IN = """
(SELECT {id} AS to_id UNION ALL SELECT url_id FROM redirect_target WHERE final_id = {id}) spelling
CROSS JOIN link USING (to_id) CROSS JOIN page source ON source.url_id = from_id
WHERE from_id != {id}
"""
_LINKERS = f"(SELECT count(DISTINCT from_id) FROM {LINKS_IN.format(id='u.id')})"
_PAGES = f"""
SELECT u.id, u.url, u.title, u.type, u.template, iif(u.indexable, 'indexable', u.not_indexable),
       u.status, u.depth, u.pagerank, {_LINKERS}, u.words, d.response_time, p.parent_id,
       u.price, u.currency, u.availability
FROM (SELECT url_id FROM page JOIN url ON id = url_id ORDER BY pagerank DESC, url LIMIT ?) top
CROSS JOIN pages u ON u.id = top.url_id CROSS JOIN page p ON p.url_id = u.id
LEFT JOIN download d ON d.url_id = u.id ORDER BY u.pagerank DESC, u.url
"""
_OTHERS = """
FROM url u LEFT JOIN download d ON d.url_id = u.id WHERE u.outcome IS NOT 'page' AND (
    u.outcome IN ('redirect', 'http_error', 'failed', 'redirect_loop', 'blocked', 'throttled',
                  'too_large') OR u.id IN (SELECT page_id FROM finding_page))
"""
_FEW_VALUES = ("type", "template", "section", "indexing", "status", "currency", "availability")


class Row(NamedTuple):
    id: int
    url: str
    # Of a URL that gave no page, why not.
    title: str | None
    type: str | None = None
    template: str | None = None
    indexing: str | None = None
    status: int | None = None
    depth: int | None = None
    rank: float | None = None
    linkers: int = 0
    words: int | None = None
    time: float | None = None
    parent_id: int | None = None
    price: str | None = None
    currency: str | None = None
    availability: str | None = None


def _page_row(values: Iterable[Any]) -> Row:
    """SQLite gives each row its own copy of a text that thousands share."""
    return Row._make(
        sys.intern(value) if name in _FEW_VALUES and isinstance(value, str) else value
        for name, value in zip(Row._fields, values, strict=True)
    )


class Rows:
    def __init__(self, db: sqlite3.Connection, home: str) -> None:
        self.home = home
        self.pages = list(map(_page_row, db.execute(_PAGES, (MOST_PAGES,))))
        others = db.execute(
            f"SELECT u.id, u.url, u.detail, d.http_code, {_LINKERS}, d.response_time {_OTHERS}"
            " ORDER BY u.url LIMIT ?",
            (MOST_OTHERS,),
        )
        self.all = self.pages + [
            Row(
                url_id,
                url,
                why and readable(without_home(why, home)),
                status=status,
                linkers=linkers,
                time=time,
            )
            for url_id, url, why, status, linkers, time in others
        ]
        self.others_met: int = db.execute(f"SELECT count(*) {_OTHERS}").fetchone()[0]
        self.place_of_id = {row.id: place for place, row in enumerate(self.all)}
        self.place_of_url = {row.url: place for place, row in enumerate(self.all)}

    def places(self, url_ids: Iterable[int]) -> list[int]:
        """In order, of those that are held."""
        return sorted(place for place in map(self.place_of_id.get, url_ids) if place is not None)

    def columns(self) -> dict[str, orjson.Fragment]:
        """Each is JSON before the next is made, which takes a fraction of the memory."""
        return {
            name: orjson.Fragment(
                orjson.dumps(coded(column) if name in _FEW_VALUES else list(column))
            )
            for name, column in self._columns()
        }

    def _columns(self) -> Iterator[tuple[str, Iterable[Any]]]:
        rows = self.all
        urls = [short_url(row.url, self.home) for row in rows]
        yield "url", urls
        sections = section_names(urls[: len(self.pages)], [row.rank or 0 for row in self.pages])
        yield "section", sections + [None] * (len(rows) - len(sections))
        yield "rank", (row.rank and float(f"{row.rank:.4g}") for row in rows)
        yield "time", (row.time and round(row.time) for row in rows)
        yield "parent", map(self.place_of_id.get, map(attrgetter("parent_id"), rows))
        for name in ("title", "template", "price", "currency", "availability"):
            yield name, (text and clipped(text) for text in map(attrgetter(name), rows))
        for name in ("type", "indexing", "status", "depth", "linkers", "words"):
            yield name, map(attrgetter(name), rows)

"""Counts over a whole crawl. None of them needs `analyse`."""

import sqlite3
from collections import Counter

from siteinsight.items import PAGE_TYPES


def pages_by_type(db: sqlite3.Connection) -> dict[str, int]:
    """The types that occur, in their usual order."""
    counts = dict(db.execute("SELECT type, count(*) FROM page GROUP BY type"))
    return {page_type: counts[page_type] for page_type in PAGE_TYPES if page_type in counts}


def urls_by_outcome(db: sqlite3.Connection) -> Counter[str]:
    return Counter(dict(db.execute("SELECT outcome, count(*) FROM urls GROUP BY outcome")))


def images_saved(db: sqlite3.Connection) -> int:
    (count,) = db.execute("SELECT count(*) FROM resource WHERE outcome = 'image'").fetchone()
    return int(count)


def unchanged(db: sqlite3.Connection) -> tuple[int, int]:
    """How many of the pages, and of the saved images, are as in the crawl before."""
    count = "SELECT count(*) FROM {} JOIN download USING (url_id) WHERE unchanged"
    (pages,) = db.execute(count.format("page")).fetchone()
    (images,) = db.execute(f"{count.format('resource')} AND outcome = 'image'").fetchone()
    return pages, images


def bytes_received(db: sqlite3.Connection) -> int:
    return _size_of(db, "not_modified IS NOT 1")


def spared(db: sqlite3.Connection) -> tuple[int, int]:
    """How many answers were 304s, and the bytes that a full crawl would have taken of them."""
    (answers,) = db.execute("SELECT count(*) FROM download WHERE not_modified").fetchone()
    return answers, _size_of(db, "not_modified AND downloaded")


def _size_of(db: sqlite3.Connection, which: str) -> int:
    # A size may be only what a server declared, and `sum` would overflow.
    query = f"SELECT CAST(total(size) AS INTEGER) FROM download WHERE {which}"
    (size,) = db.execute(query).fetchone()
    return int(size)

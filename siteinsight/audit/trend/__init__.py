"""The site's figures from crawl to crawl, and since when each fix has been open.

A crawl copies what the one before it knew, so pruning `history/` takes nothing from the trend.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from siteinsight.audit.comparison.crawl import Crawl
from siteinsight.audit.trend.open_faults import date_fixes, remember_faults
from siteinsight.audit.trend.points import Point, add_point, insert_points, trend_of
from siteinsight.store.db.connection import open_read_only
from siteinsight.store.db.facts import add_note

__all__ = ["Point", "record_trend", "trend_of"]


def record_trend(db: sqlite3.Connection, history: Iterable[Path]) -> None:
    """Needs the audit. `history` has the databases of the site's crawls, the newest first."""
    with db:
        db.execute("DELETE FROM trend_point WHERE crawl = (SELECT max(crawl) FROM trend_point)")
        if not trend_of(db):
            _inherit(db, history)
        crawl = Crawl(db)
        date_fixes(crawl, add_point(db, crawl))


def _inherit(db: sqlite3.Connection, history: Iterable[Path]) -> None:
    """A crawl that was killed, or made by an older release, has no trend; one before it may."""
    newest_first = []
    for path in history:
        newest_first.append(path)
        with _unless_damaged(db), closing(open_read_only(path)) as earlier:
            if points := trend_of(earlier):
                faults = earlier.execute("SELECT * FROM earlier_fault")
                db.executemany("INSERT INTO earlier_fault VALUES (?, ?, ?)", faults)
                insert_points(db, points[:-1])
                break
    for path in reversed(newest_first):
        with _unless_damaged(db), closing(open_read_only(path)) as earlier:
            crawl = Crawl(earlier)
            remember_faults(db, crawl, add_point(db, crawl))


@contextmanager
def _unless_damaged(db: sqlite3.Connection) -> Iterator[None]:
    """A damaged old crawl must not fail this one, nor leave half of its part here."""
    db.execute("SAVEPOINT earlier_crawl")
    try:
        yield
    except sqlite3.DatabaseError:
        if not db.in_transaction:  # Our own file failed, and SQLite has undone it all.
            raise
        db.execute("ROLLBACK TO earlier_crawl")
        add_note(db, "An earlier crawl in history/ could not be read, so the trend lacks it.")
    db.execute("RELEASE earlier_crawl")

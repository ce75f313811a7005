"""One crawl's figures in the trend."""

import hashlib
import json
import sqlite3
from typing import NamedTuple

from siteinsight.audit.comparison.crawl import Crawl
from siteinsight.options.audit import AuditOptions

_FINDING_OPTIONS = AuditOptions.model_fields.keys() - {"xlsx", "suggest_links"}
# A site's folder is built anew for each crawl.
_CHANGE_NO_SCOPE = {"build"}


class Point(NamedTuple):
    """A row of `trend_point`. What a crawl did not find out is None."""

    # From 1, the oldest.
    crawl: int
    started_at: str
    pages: int
    indexable: int | None
    errors: int | None
    warnings: int | None
    complete: bool
    # Digests of the options by which it fetched, and of the rules and their options.
    scope: str
    rules: str

    def compares_with(self, other: "Point") -> bool:
        return (self.scope, self.rules) == (other.scope, other.rules)


def trend_of(db: sqlite3.Connection) -> list[Point]:
    """The last is the crawl's own. Empty until its reports have been written."""
    return list(map(Point._make, db.execute("SELECT * FROM trend_point ORDER BY crawl")))


def add_point(db: sqlite3.Connection, crawl: Crawl) -> int:
    """Give its number."""
    (number,) = db.execute("SELECT count(*) + 1 FROM trend_point").fetchone()
    indexing = dict(crawl.db.execute("SELECT indexable, count(*) FROM pages GROUP BY 1"))
    found = dict(crawl.db.execute("SELECT severity, count(*) FROM finding GROUP BY 1"))
    is_audited = crawl.side["audited"]
    point = Point(
        crawl=number,
        started_at=crawl.facts.started_at,
        pages=crawl.pages,
        indexable=None if None in indexing else indexing.get(1, 0),
        errors=found.get("error", 0) if is_audited else None,
        warnings=found.get("warning", 0) if is_audited else None,
        complete=crawl.side["complete"],
        scope=_scope(crawl),
        rules=_rules(crawl),
    )
    insert_points(db, [point])
    return int(number)


def insert_points(db: sqlite3.Connection, points: list[Point]) -> None:
    db.executemany("INSERT INTO trend_point VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", points)


def _scope(crawl: Crawl) -> str:
    identity = {k: v for k, v in crawl.facts.identity.items() if k not in _CHANGE_NO_SCOPE}
    return _digest(identity, crawl.facts.departures)


def _rules(crawl: Crawl) -> str:
    options = {k: v for k, v in crawl.facts.report_options.items() if k in _FINDING_OPTIONS}
    return _digest(options, sorted(crawl.skipped))


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]

"""The trend over a site's crawls, in words."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from siteinsight.audit.trend import Point, trend_of
from siteinsight.phrases import counted

FIGURES = ("pages", "indexable", "errors", "warnings")
_MOST_ROWS = 8
_AGES = """SELECT fix_id, crawl, new_findings,
    (SELECT count(*) > 1 FROM fix_finding f WHERE f.fix_id = a.fix_id)
FROM fix_age a"""


class Row(NamedTuple):
    started: str
    figures: list[str]
    # Why its figures may differ from those of the row above although the site has not changed.
    remark: str


def trend_section(db: sqlite3.Connection) -> Iterator[str]:
    points = trend_of(db)
    if len(points) < 2:
        return
    yield f"Trend over {counted(len(points), 'crawl')}"
    for row in [Row("started (UTC)", list(FIGURES), ""), *trend_rows(points)]:
        figures = "".join(f"{figure:>11}" for figure in row.figures)
        yield f"{row.started:16}{figures}  {row.remark}".rstrip()
    if left_out := rows_left_out(points):
        yield left_out


def trend_rows(points: Sequence[Point]) -> list[Row]:
    """The first crawl and the latest ones."""
    rows = []
    scope, rules = points[0].scope, None
    for point in [points[0], *points[1:][1 - _MOST_ROWS :]]:
        remarks = [] if point.complete else ["partial"]
        if point.scope != scope:
            remarks.append("scope or options changed")
        scope = point.scope
        if point.errors is None:
            remarks.append("not audited")
        else:
            if rules not in (None, point.rules):
                remarks.append("rules or thresholds changed")
            rules = point.rules
        figures = [figure_text(getattr(point, name)) for name in FIGURES]
        rows.append(Row(_minute(point.started_at), figures, "; ".join(remarks)))
    return rows


def rows_left_out(points: Sequence[Point]) -> str | None:
    if len(points) <= _MOST_ROWS:
        return None
    return f"These are the first and the last {_MOST_ROWS - 1}; crawl.db's trend view has the rest."


def figure_text(figure: int | None) -> str:
    return "unknown" if figure is None else f"{figure:,}"


def ages_of_fixes(db: sqlite3.Connection) -> dict[int, str]:
    """By place, since when each has been open. Nothing for a site's first crawl."""
    points = trend_of(db)
    if len(points) < 2:
        return {}
    return {place: _age(points, *age) for place, *age in db.execute(_AGES)}


def _age(points: Sequence[Point], since: int, new_findings: int, has_several: bool) -> str:
    if since == len(points):
        return "Open since this crawl."
    day = points[since - 1].started_at[:10]
    when = "the first crawl" if since == 1 else f"{counted(len(points) - since, 'crawl')} ago"
    added = f"; {new_findings:,} of its findings only since this one" if new_findings else ""
    # The example that is shown beside it may be newer.
    subject = "Its oldest finding is open" if has_several else "Open"
    return f"{subject} since {day}, {when}{added}."


def _minute(timestamp: str) -> str:
    return timestamp[:16].replace("T", " ")

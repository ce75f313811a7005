"""The summary's card on the trend: a small chart of each figure, above their table."""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from siteinsight.audit.trend import Point, trend_of
from siteinsight.reports.trend import FIGURES, Row, figure_text, rows_left_out, trend_rows

# A year of weekly crawls.
_MOST_CHARTED = 52
# More would run together, and hide where a line is broken.
_MOST_LARGE_DOTS = 16


class Dot(NamedTuple):
    # In percent of the chart, from its top left.
    x: float
    y: float
    point: Point


class Chart(NamedTuple):
    name: str
    latest: str
    unit: str
    radius: float
    dots: list[Dot]
    lines: list[tuple[Dot, Dot]]


class TrendCard(NamedTuple):
    crawls: int
    charted: int
    charts: list[Chart]
    rows: list[Row]
    left_out: str | None
    is_last_partial: bool


def trend_card(db: sqlite3.Connection) -> TrendCard | None:
    points = trend_of(db)
    if len(points) < 2:
        return None
    charted = points[-_MOST_CHARTED:]
    charts = [_chart(name, charted) for name in FIGURES]
    rows, left_out = trend_rows(points), rows_left_out(points)
    return TrendCard(len(points), len(charted), charts, rows, left_out, not points[-1].complete)


def _chart(name: str, points: Sequence[Point]) -> Chart:
    """A line joins only figures that compare, or a crawl cut short would look like a repair."""
    dots = list(_dots(name, points))
    complete = (dot for dot in dots if dot.point.complete)
    lines = [(a, b) for a, b in pairwise(complete) if a.point.compares_with(b.point)]
    latest = getattr(points[-1], name)
    unit = name.removesuffix("s") if latest == 1 else name
    radius = 3 if len(points) <= _MOST_LARGE_DOTS else 1
    return Chart(name, figure_text(latest), unit, radius, dots, lines)


def _dots(name: str, points: Sequence[Point]) -> Iterator[Dot]:
    """The scale begins at zero, so that a small change looks small."""
    figures: list[int | None] = [getattr(point, name) for point in points]
    top = max(filter(None, figures), default=1)
    for place, (point, figure) in enumerate(zip(points, figures, strict=True)):
        if figure is not None:
            x, y = place / (len(points) - 1), 1 - figure / top
            yield Dot(round(100 * x, 1), round(100 * y, 1), point)

"""`links.csv`: the rows of the `links` view, by source URL and then in page order.

This is by far the longest output. Targets and link texts repeat from page to page, so their
cells are made once and cached, and only one page's links are sorted at a time.
"""

import sqlite3
from functools import lru_cache
from typing import TextIO

from siteinsight.reports.tables import csv_cell, write_csv

_COLUMNS = ("url_from", "url_to", "outcome", "status", "text", "count", "nofollow")
_CACHED_CELLS = 200_000

_SOURCES = "SELECT id, url FROM url WHERE outcome IN ('page', 'file') ORDER BY url"
_LINKS = "SELECT to_id, text, count, nofollow FROM link WHERE from_id = ? ORDER BY position"
_TARGET = """
SELECT url, outcome, coalesce(http_code, '') FROM urls LEFT JOIN download ON url_id = id
WHERE id = ?
"""


def write_links_csv(db: sqlite3.Connection, file: TextIO) -> None:
    @lru_cache(_CACHED_CELLS)
    def target_fields(url_id: int) -> str:
        url, outcome, status = db.execute(_TARGET, (url_id,)).fetchone()
        return f"{_field(url)},{outcome},{status}"

    text_field = lru_cache(_CACHED_CELLS)(_field)
    write_csv(file, _COLUMNS, [])
    for source_id, url in db.execute(_SOURCES):
        source = _field(url)
        lines = [
            f"{source},{target_fields(to_id)},{text_field(text)},{count},{nofollow}\r\n"
            for to_id, text, count, nofollow in db.execute(_LINKS, (source_id,))
        ]
        file.write("".join(lines))


def _field(text: str | None) -> str:
    """Quoted as `csv.writer` would; the cell holds no line break."""
    cell = str(csv_cell(text))
    return '"' + cell.replace('"', '""') + '"' if '"' in cell or "," in cell else cell

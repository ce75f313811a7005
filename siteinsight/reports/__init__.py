"""The files written from `crawl.db`: one module an output."""

import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

from siteinsight.analysis import analyse
from siteinsight.plain_text import plain
from siteinsight.reports.pagerank_txt import pagerank_lines
from siteinsight.reports.report_txt import report_lines
from siteinsight.reports.sitemap_txt import sitemap_lines
from siteinsight.store.atomic import replacing

_TEXT_REPORTS: dict[str, Callable[[sqlite3.Connection], Iterator[str]]] = {
    "sitemap.txt": sitemap_lines,
    "pagerank.txt": pagerank_lines,
    "report.txt": report_lines,
}
REPORT_FILES = tuple(_TEXT_REPORTS)


def write_reports(db: sqlite3.Connection, folder: Path) -> None:
    """Analyse the crawl, finished or not, and replace each of `REPORT_FILES` in `folder`."""
    analyse(db)
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in _TEXT_REPORTS.items():
        with (
            replacing(folder / name) as draft,
            draft.open("w", encoding="utf-8", newline="\n") as file,
        ):
            # Every line passes through here, so no section can let a site's text out raw.
            file.writelines(f"{plain(line)}\n" for line in lines(db))

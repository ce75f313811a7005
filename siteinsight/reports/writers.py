"""Which function writes which report."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from siteinsight.plain_text import plain
from siteinsight.reports.assets_txt import assets_lines
from siteinsight.reports.extracted_csv import write_extracted_csv
from siteinsight.reports.findings import write_findings_csv
from siteinsight.reports.fixes import write_fixes_csv
from siteinsight.reports.graphml import write_graphml
from siteinsight.reports.link_suggestions import SUGGESTIONS_FILE, write_link_suggestions_csv
from siteinsight.reports.links_csv import write_links_csv
from siteinsight.reports.old_reports import OldReports
from siteinsight.reports.page_table import write_pages_csv, write_pages_json
from siteinsight.reports.pagerank_txt import pagerank_lines
from siteinsight.reports.report_txt import report_lines
from siteinsight.reports.sitemap_txt import sitemap_lines
from siteinsight.reports.tables import text_file
from siteinsight.store.files.locations import Locations

_Writer = Callable[[sqlite3.Connection, Path], None]
_TextWriter = Callable[[sqlite3.Connection, TextIO], None]

# The option that switches each of these, and what holds for a crawl from before that option.
_OPTIONAL = {
    "graph.graphml": ("graphml", False),
    "report.xlsx": ("xlsx", True),
    "extracted.csv": ("extract", False),
    SUGGESTIONS_FILE: ("suggest_links", True),
}


def names_to_write(report_options: Mapping[str, Any]) -> list[str]:
    return [
        name for name in writers() if name not in _OPTIONAL or report_options.get(*_OPTIONAL[name])
    ]


def writers(where: Locations | None = None) -> dict[str, _Writer]:
    of_text: dict[str, _TextWriter] = {
        "report.html": partial(_write_html, where),
        "sitemap.txt": partial(_write_lines, sitemap_lines),
        "pagerank.txt": partial(_write_lines, pagerank_lines),
        "report.txt": partial(_write_lines, report_lines),
        "assets.txt": partial(_write_lines, assets_lines),
        "fixes.csv": write_fixes_csv,
        "findings.csv": write_findings_csv,
        "pages.csv": write_pages_csv,
        "pages.json": write_pages_json,
        "links.csv": write_links_csv,
        SUGGESTIONS_FILE: write_link_suggestions_csv,
        "extracted.csv": write_extracted_csv,
        "graph.graphml": write_graphml,
    }
    return {
        **{name: partial(_write_text, write) for name, write in of_text.items()},
        "report.xlsx": _write_xlsx,
    }


def write_named(
    db: sqlite3.Connection,
    folder: Path,
    names: Iterable[str],
    old: OldReports,
    where: Locations | None = None,
) -> None:
    every_writer = writers(where)
    for name in names:
        with old.noting():
            every_writer[name](db, folder / name)


def _write_text(write: _TextWriter, db: sqlite3.Connection, path: Path) -> None:
    with text_file(path) as file:
        write(db, file)


def _write_xlsx(db: sqlite3.Connection, path: Path) -> None:
    from siteinsight.reports.xlsx import write_report_xlsx  # Late: XlsxWriter is slow to import.

    write_report_xlsx(db, path)


def _write_html(where: Locations | None, db: sqlite3.Connection, file: TextIO) -> None:
    from siteinsight.reports.html import write_report_html  # Late: Jinja is slow to import.

    write_report_html(db, file, where)


def _write_lines(
    lines: Callable[[sqlite3.Connection], Iterator[str]], db: sqlite3.Connection, file: TextIO
) -> None:
    # Every line passes through here, so no section can let a site's text out raw.
    file.writelines(f"{line if line.isprintable() else plain(line)}\n" for line in lines(db))

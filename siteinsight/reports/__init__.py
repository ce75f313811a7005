"""The files written from `crawl.db`: one module an output."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from siteinsight.analysis import analyse
from siteinsight.analysis.audit import run_audit
from siteinsight.analysis.comparison import record_comparison
from siteinsight.plain_text import plain
from siteinsight.reports.assets_txt import assets_lines
from siteinsight.reports.findings import write_findings_csv
from siteinsight.reports.graphml import write_graphml
from siteinsight.reports.links_csv import write_links_csv
from siteinsight.reports.page_table import write_pages_csv, write_pages_json
from siteinsight.reports.pagerank_txt import pagerank_lines
from siteinsight.reports.report_txt import report_lines
from siteinsight.reports.sitemap_txt import sitemap_lines
from siteinsight.reports.sitemap_xml import SITEMAP_NAME, write_sitemap_xml
from siteinsight.reports.tables import text_file
from siteinsight.store.facts import CrawlFacts
from siteinsight.store.history import last_crawl_of
from siteinsight.store.locations import Locations
from siteinsight.store.written_files import claim_reports

_Writer = Callable[[sqlite3.Connection, TextIO], None]


def report_names(report_options: Mapping[str, Any]) -> list[str]:
    """The files that a crawl with these options writes, less the parts of a split sitemap."""
    return [SITEMAP_NAME, *_writers(report_options), *(report_options.get("sql_reports") or {})]


def write_reports(db: sqlite3.Connection, folder: Path, where: Locations | None = None) -> None:
    """Analyse the crawl, finished or not, and replace each of its reports in `folder`.

    With `where`, they draw on the output folder too: its history and its pictures.
    """
    facts = CrawlFacts.load(db)
    options = facts.report_options
    claim_reports(db, folder, report_names(options))
    analyse(db)
    run_audit(db)
    record_comparison(db, last_crawl_of(where.output, facts) if where else None)
    folder.mkdir(parents=True, exist_ok=True)
    write_sitemap_xml(db, folder)  # First, because report.txt repeats its notes.
    for name, write in _writers(options, where).items():
        with text_file(folder / name) as file:
            write(db, file)
    if queries := options.get("sql_reports"):
        from siteinsight.reports.sql_reports import write_sql_reports

        write_sql_reports(db, folder, queries)


def _writers(
    report_options: Mapping[str, Any], where: Locations | None = None
) -> dict[str, _Writer]:
    writers: dict[str, _Writer] = {
        "report.html": partial(_write_html, where),
        "sitemap.txt": partial(_write_lines, sitemap_lines),
        "pagerank.txt": partial(_write_lines, pagerank_lines),
        "report.txt": partial(_write_lines, report_lines),
        "assets.txt": partial(_write_lines, assets_lines),
        "findings.csv": write_findings_csv,
        "pages.csv": write_pages_csv,
        "pages.json": write_pages_json,
        "links.csv": write_links_csv,
    }
    if report_options.get("graphml"):
        writers["graph.graphml"] = write_graphml
    return writers


def _write_html(where: Locations | None, db: sqlite3.Connection, file: TextIO) -> None:
    from siteinsight.reports.html import write_report_html  # Late: Jinja is slow to import.

    write_report_html(db, file, where)


def _write_lines(
    lines: Callable[[sqlite3.Connection], Iterator[str]], db: sqlite3.Connection, file: TextIO
) -> None:
    # Every line passes through here, so no section can let a site's text out raw.
    file.writelines(f"{line if line.isprintable() else plain(line)}\n" for line in lines(db))

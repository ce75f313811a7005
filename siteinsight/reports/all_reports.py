"""Analysing a crawl, auditing it and writing its reports, in that order."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from siteinsight.analysis import analyse
from siteinsight.analysis.link_positions import record_repeated_links
from siteinsight.analysis.unreached import record_unreached
from siteinsight.audit import run_audit
from siteinsight.audit.comparison import record_comparison
from siteinsight.audit.gate import Gate
from siteinsight.audit.lost_indexability import EarlierPages
from siteinsight.audit.trend import record_trend
from siteinsight.reports.link_suggestions import SUGGESTIONS_FILE
from siteinsight.reports.old_reports import OldReports
from siteinsight.reports.parallel import written_in_parallel
from siteinsight.reports.sitemap_xml import SITEMAP_NAME, write_sitemap_xml
from siteinsight.reports.writers import names_to_write, write_named
from siteinsight.store.db.connection import open_read_only
from siteinsight.store.db.facts import CrawlFacts
from siteinsight.store.files.history import crawls_of, last_crawl_of
from siteinsight.store.files.locations import Locations
from siteinsight.store.files.written_files import claim_reports, remove_report, written

if TYPE_CHECKING:
    from siteinsight.suggestions import Suggester

_NEED_NO_RANKS = ("links.csv",)
_NEED_NO_AUDIT = ("assets.txt", "pages.csv", "pages.json", "sitemap.txt", "pagerank.txt")
_BESIDE_THE_REST = ("report.xlsx",)
_TELL_OF_SUGGESTIONS = (SUGGESTIONS_FILE, "report.html", "report.txt", "report.xlsx")
# Of the values, or of a warning about them.
_TELL_OF_EXTRACTED = ("extracted.csv", "report.html", "report.txt", "report.xlsx")
# From here on, the workbook takes longer than a process takes to start.
_FEWEST_PAGES_FOR_WORKBOOK = 400


def report_names(report_options: Mapping[str, Any]) -> list[str]:
    """The files that a crawl with these options writes, less the parts of a split sitemap."""
    return [
        SITEMAP_NAME,
        *names_to_write(report_options),
        *(report_options.get("sql_reports") or {}),
    ]


def write_reports(
    db: sqlite3.Connection, folder: Path, where: Locations | None = None, gate: Gate | None = None
) -> OldReports:
    """Analyse the crawl, finished or not, and replace each of its reports in `folder`.

    With `where`, they draw on the output folder too: its history and its pictures. The
    `gate` lends its baseline. A file that is held costs no other, and the caller must tell of it.
    """
    facts = CrawlFacts.load(db)
    options = facts.report_options
    claim_reports(db, folder, report_names(options))
    folder.mkdir(parents=True, exist_ok=True)
    previous = last_crawl_of(where.output, facts) if where else None
    # First, because every report says whether the crawl is complete.
    if previous:
        with suppress(sqlite3.DatabaseError), closing(open_read_only(previous)) as earlier:
            record_unreached(db, earlier)
    record_repeated_links(db)
    old, names = OldReports(), names_to_write(options)
    with ExitStack() as beside:
        left = set(names)

        def share(these: Sequence[str]) -> None:
            wanted = [name for name in these if name in left]
            left.difference_update(
                beside.enter_context(written_in_parallel(db, folder, wanted, old))
            )

        suggester = beside.enter_context(_suggester(db, where, is_wanted=SUGGESTIONS_FILE in names))
        # Suggesting outlasts all that is done meanwhile, so more processes would only take memory.
        is_core_free = not (suggester and suggester.has_a_process)
        share(_NEED_NO_RANKS if is_core_free else ())
        analyse(db)
        share(_NEED_NO_AUDIT if is_core_free else ())
        if suggester:
            suggester.begin()
            if options.get("custom_rules"):  # They may read the suggestions.
                suggester.record()
        run_audit(
            db, _earlier_pages(previous, gate), crawls_of(where.output, facts) if where else ()
        )
        record_comparison(db, previous)
        record_trend(db, crawls_of(where.output, facts) if where else ())
        sitemaps = write_sitemap_xml(db, folder, old)  # First: report.txt repeats its notes.
        write_named(db, folder, sorted(left.difference(_TELL_OF_SUGGESTIONS)), old, where)
        if suggester:
            suggester.record()
        db.execute("PRAGMA shrink_memory")  # The peak of a large crawl comes next.
        share(_BESIDE_THE_REST)
        write_named(db, folder, sorted(left.intersection(_TELL_OF_SUGGESTIONS)), old, where)
    queries = options.get("sql_reports") or {}
    _write_queries(db, folder, queries, old)
    # What an earlier run wrote and this one did not would pass for this one's.
    for name in set(written(db, "reports")).difference(names, sitemaps, queries):
        with old.noting():
            remove_report(db, folder, name)
    return old


@contextmanager
def renewing_extracted(db: sqlite3.Connection, where: Locations) -> Iterator[OldReports]:
    """Replace the reports that tell of extracted values, partly while the block runs.

    For an audited crawl whose findings do not depend on those values.
    """
    options, folder, old = CrawlFacts.load(db).report_options, where.reports, OldReports()
    names = [name for name in names_to_write(options) if name in _TELL_OF_EXTRACTED]
    queries = options.get("sql_reports") or {}
    claim_reports(db, folder, [*names, *queries])
    folder.mkdir(parents=True, exist_ok=True)
    beside = [name for name in names if name in _BESIDE_THE_REST]
    with written_in_parallel(db, folder, beside, old, _FEWEST_PAGES_FOR_WORKBOOK) as shared:
        yield old
        write_named(db, folder, [name for name in names if name not in shared], old, where)
    _write_queries(db, folder, queries, old)
    for name in set(written(db, "reports")).intersection(_TELL_OF_EXTRACTED) - {*names, *queries}:
        with old.noting():
            remove_report(db, folder, name)


@contextmanager
def _suggester(
    db: sqlite3.Connection, where: Locations | None, *, is_wanted: bool
) -> Iterator["Suggester | None"]:
    if is_wanted:
        from siteinsight.suggestions import Suggester

        with closing(Suggester(db, where.output if where else None)) as suggester:
            yield suggester
    else:
        with db:
            db.execute("DELETE FROM link_suggestion")
            db.execute("DELETE FROM suggestion_run")
        yield None


def _write_queries(
    db: sqlite3.Connection, folder: Path, queries: Mapping[str, str], old: OldReports
) -> None:
    if queries:
        from siteinsight.reports.sql_reports import write_sql_reports

        write_sql_reports(db, folder, queries, old)


def _earlier_pages(previous: Path | None, gate: Gate | None) -> Iterator[EarlierPages]:
    if gate and gate.baseline:
        yield EarlierPages.load(gate.baseline.db)
    # A damaged old crawl must not fail this one; the comparison says so.
    if previous:
        with suppress(sqlite3.DatabaseError), closing(open_read_only(previous)) as db:
            yield EarlierPages.load(db)

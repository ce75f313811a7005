"""`report.xlsx`: the fixes as tickets, and the tables behind them."""

import sqlite3
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile

from siteinsight.analysis.coverage import is_complete
from siteinsight.atomic import replacing
from siteinsight.plain_text import plain
from siteinsight.reports.link_suggestions import suggestions_summary
from siteinsight.reports.wording import heading
from siteinsight.reports.xlsx.audit_tables import checks, findings, fixes
from siteinsight.reports.xlsx.package import write_package
from siteinsight.reports.xlsx.sheet import Sheet
from siteinsight.reports.xlsx.site_tables import link_suggestions, pages, products, redirects
from siteinsight.reports.xlsx.table import Table
from siteinsight.store.db.facts import CrawlFacts


def write_report_xlsx(db: sqlite3.Connection, path: Path) -> None:
    title, _ = map(plain, heading("Audit", db))
    started = datetime.fromisoformat(CrawlFacts.load(db).started_at)
    caption, is_partial = f"{title}, {started:%Y-%m-%d}", not is_complete(db)
    with replacing(path) as draft, ExitStack() as scratch_files:

        def sheet_of(table: Table) -> Sheet:
            # Beside the report, as /tmp may be memory.
            scratch = scratch_files.enter_context(
                TemporaryFile("w+", encoding="utf-8", newline="", dir=path.parent)
            )
            return Sheet(table, scratch, caption, is_partial=is_partial)

        tables = [fixes, findings, pages, redirects, products]
        tables += [link_suggestions] if suggestions_summary(db) else []
        sheets = [sheet_of(table(db)) for table in tables]
        cuts = [(sheet.name, cut) for sheet in sheets for cut in sheet.cuts]
        lacks_something = is_partial or any(sheet.lacks_rows for sheet in sheets)
        sheets.append(sheet_of(checks(db, caption, cuts)))
        write_package(draft, sheets, sheets[-1 if lacks_something else 0], title, started)

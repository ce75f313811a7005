"""`report.xlsx`: the fixes as tickets, and the tables behind them."""

import shutil
import sqlite3
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from io import BytesIO
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from siteinsight.analysis.coverage import is_complete
from siteinsight.atomic import replacing
from siteinsight.plain_text import plain
from siteinsight.reports.link_suggestions import suggestions_summary
from siteinsight.reports.wording import heading
from siteinsight.reports.xlsx.audit_tables import checks, findings, fixes
from siteinsight.reports.xlsx.cells import Formats
from siteinsight.reports.xlsx.sheet import Sheet
from siteinsight.reports.xlsx.site_tables import link_suggestions, pages, products, redirects
from siteinsight.store.db.facts import CrawlFacts

_OPTIONS = {
    "constant_memory": True,
    "strings_to_formulas": False,
    "strings_to_urls": False,
    "use_zip64": True,
}


def write_report_xlsx(db: sqlite3.Connection, path: Path) -> None:
    title, _ = map(plain, heading("Audit", db))
    started = datetime.fromisoformat(CrawlFacts.load(db).started_at)
    caption, is_partial = f"{title}, {started:%Y-%m-%d}", not is_complete(db)
    with _workbook(path) as book:
        # The crawl's time and not the clock's, so that one crawl always gives the same bytes.
        book.set_properties({"title": title, "author": "SiteInsight", "created": started})
        formats = Formats(book)
        tables = [fixes, findings, pages, redirects, products]
        tables += [link_suggestions] if suggestions_summary(db) else []
        sheets = [
            Sheet(book, formats, table(db), caption, is_partial=is_partial) for table in tables
        ]
        cuts = [(sheet.name, cut) for sheet in sheets for cut in sheet.cuts]
        last = Sheet(book, formats, checks(db, caption, cuts), caption, is_partial=is_partial)
        if is_partial or any(sheet.lacks_rows for sheet in sheets):
            last.show_first()


@contextmanager
def _workbook(path: Path) -> Iterator[Workbook]:
    """It replaces `path` if the block ends well."""
    with replacing(path) as draft:
        # Rows wait here, as /tmp may be memory. The next write sweeps up what a kill leaves.
        parts = draft.with_name(f"{draft.name}-parts")
        parts.mkdir(exist_ok=True)
        # A ZipFile that is left open on a full disk would print a traceback as it is collected.
        zipped = BytesIO()
        try:
            with Workbook(zipped, _OPTIONS | {"tmpdir": parts}) as book:
                yield book
        except FileCreateError as error:
            (cause,) = error.args
            traceback.clear_frames(cause.__traceback__)  # Closes the ZipFile before its buffer.
            raise cause from None
        finally:
            shutil.rmtree(parts, ignore_errors=True)
        draft.write_bytes(zipped.getbuffer())

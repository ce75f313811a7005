"""Writing a saved crawl's reports again, in its own report folder or in another."""

import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from siteinsight.errors import SiteInsightError
from siteinsight.reports import report_names, write_reports
from siteinsight.reports.summary import summary_lines
from siteinsight.store.database import DATABASE_NAME, close_database, open_database, open_read_only
from siteinsight.store.facts import CrawlFacts
from siteinsight.store.locations import Locations, database_of
from siteinsight.store.output import lock_folder
from siteinsight.store.page_folders import WORK_FOLDER, candidate_folders
from siteinsight.store.written_files import refuse_to_replace

# A crawl's database lists our files in its own report folder; in any other, this file does.
_LIST_FILE = ".siteinsight-reports"


def rewrite_reports(database: Path, folder: Path | None) -> tuple[Path, list[str]]:
    """Return the folder written to and the summary. The crawl's facts and queue are not changed."""
    with closing(open_read_only(database)) as db:
        facts = CrawlFacts.load(db)
    where = Locations.of(database, facts)
    if _is_in_its_folder(where) and (folder is None or folder.resolve() == where.reports):
        return where.reports, _write_in_place(where, facts)
    folder = folder or database.parent
    return folder, _write_elsewhere(database, facts, folder)


def _is_in_its_folder(where: Locations) -> bool:
    """False for a database copied out alone, whose new neighbours are not ours to replace."""
    return database_of(where.output).resolve() == where.database.resolve() and (
        (where.output / WORK_FOLDER).is_dir() or any(candidate_folders(where.output))
    )


def _write_in_place(where: Locations, facts: CrawlFacts) -> list[str]:
    with ExitStack() as held:
        # No crawl runs in `history/`, and a lock file there would outlast pruning.
        if facts.history_name != where.output.name:
            try:
                held.enter_context(lock_folder(where.output))
            except SiteInsightError:
                raise SiteInsightError(
                    f"A crawl is using {where.output}; wait for it to end, or give another "
                    "folder with --report-dir."
                ) from None
        db = open_database(where.database)
        held.callback(close_database, db)
        write_reports(db, where.reports)
        return summary_lines(db)


def _write_elsewhere(database: Path, facts: CrawlFacts, folder: Path) -> list[str]:
    """Work on a copy, since the analysis writes and the crawl may be running or read-only."""
    listing = folder / _LIST_FILE
    ours = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []
    refuse_to_replace(folder, report_names(facts.report_options), ours)
    folder.mkdir(parents=True, exist_ok=True)
    with (
        TemporaryDirectory(prefix=f"{WORK_FOLDER}-", dir=folder) as work,
        closing(open_read_only(database)) as db,
        closing(sqlite3.connect(Path(work, DATABASE_NAME))) as copy,
    ):
        db.backup(copy)
        drafts = Path(work, "reports")
        write_reports(copy, drafts)
        names = {draft.name for draft in drafts.iterdir()}
        refuse_to_replace(folder, names, ours)
        for stale in {path.name for path in folder.iterdir()}.intersection(ours) - names:
            (folder / stale).unlink()
        listing.write_text("".join(f"{name}\n" for name in sorted(names)), encoding="utf-8")
        for name in names:
            (drafts / name).replace(folder / name)
        return summary_lines(copy)

"""Taking over an output folder: resume the crawl in it, or put that away and start anew."""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from siteinsight.errors import SiteInsightError
from siteinsight.options.definition import Options
from siteinsight.outcomes import Ending
from siteinsight.store.db.connection import (
    DATABASE_NAME,
    close_database,
    create_database,
    open_as_stored,
    open_database,
)
from siteinsight.store.db.facts import CrawlFacts
from siteinsight.store.errors import storage_error
from siteinsight.store.files import history
from siteinsight.store.files.locations import POINTER_FILE, Locations, database_of, relative_path
from siteinsight.store.files.locks import forget_reports_if_taken, lock_crawl, take_report_folder
from siteinsight.store.files.page_folders import WORK_FOLDER, PageFolders
from siteinsight.store.files.refiling import finish_moves
from siteinsight.store.files.written_files import (
    adopt_reports,
    claim_reports,
    refuse_to_replace,
    written,
)


class OutputFolder:
    """Held by one crawl at a time, from construction until `close`."""

    def __init__(
        self, where: Locations, wanted: CrawlFacts, reports: Sequence[str], *, fresh: bool
    ) -> None:
        self.where = where
        self.root = where.output
        self.archived_to: Path | None = None
        # The `report_options` of the last run here, if it had the same start.
        self.earlier_options: dict[str, Any] = {}
        # Reports of the crawl before that could not be put away, and are now this one's to replace.
        self._inherited: list[str] = []
        try:
            with ExitStack() as held:
                for folder in (where.output, where.reports, where.database.parent):
                    folder.mkdir(parents=True, exist_ok=True)
                held.enter_context(lock_crawl(where))
                where.note_in(wanted)
                earlier = self._resume_or_put_away(wanted, reports, held, fresh=fresh)
                self.resumed = earlier is not None
                self.db, self.facts = earlier or (self._create(wanted), wanted)
                held.callback(close_database, self.db)
                adopt_reports(self.db, self._inherited)
                claim_reports(self.db, where.reports, reports)
                take_report_folder(where)
                self.pages = PageFolders(self.root, self.db)
                self._held = held.pop_all()
        except (OSError, sqlite3.Error) as error:
            raise storage_error(error, self.root) from error

    def commit(self) -> None:
        self.facts.save(self.db)
        self.db.commit()

    def close(self) -> None:
        with self._held:
            if self.facts.ending == Ending.FINISHED and self.facts.reported:
                shutil.rmtree(self.root / WORK_FOLDER, ignore_errors=True)

    def _resume_or_put_away(
        self, wanted: CrawlFacts, reports: Sequence[str], held: ExitStack, *, fresh: bool
    ) -> tuple[sqlite3.Connection, CrawlFacts] | None:
        path = database_of(self.root).resolve()
        if self.where.database.exists() and self.where.database.resolve() != path:
            raise SiteInsightError(
                f"{self.where.database} is not the database of a crawl in {self.root} and would "
                "be replaced; move it or choose another database."
            )
        if not path.exists():
            refuse_to_replace(self.where.reports, reports, ours=())
            return None
        db = open_database(path)
        held.callback(db.close)
        earlier = CrawlFacts.load(db)
        was = Locations.of(path, earlier)
        if was.output != self.root.resolve():
            raise SiteInsightError(
                f"{path} belongs to the crawl in {was.output}; choose another output_dir."
            )
        if earlier.start_urls == wanted.start_urls:
            self.earlier_options = earlier.report_options
        finish_moves(db, self.root)
        forget_reports_if_taken(db, was)
        same_reports = was.reports == self.where.reports.resolve()
        ours = written(db, "reports") if same_reports else []
        refuse_to_replace(self.where.reports, reports, ours)
        if earlier.ending == Ending.FAILED and not db.execute("SELECT 1 FROM page").fetchone():
            left = history.discard(was, db)
        elif not fresh and _can_resume(earlier, wanted, was, self.where):
            earlier.limits, earlier.limits_hit = wanted.limits, []
            earlier.ending, earlier.failure, earlier.reported = None, None, False
            earlier.report_options, earlier.departures = wanted.report_options, wanted.departures
            return db, earlier
        else:
            archived_to, left = history.archive(was, db, earlier)
            self.archived_to = self.root / archived_to.relative_to(was.output)
        self._inherited = left if same_reports else []
        return None

    def _create(self, facts: CrawlFacts) -> sqlite3.Connection:
        way = relative_path(self.where.database, self.root)
        if way == DATABASE_NAME:
            (self.root / POINTER_FILE).unlink(missing_ok=True)
        else:
            (self.root / POINTER_FILE).write_text(way, encoding="utf-8")
        return create_database(self.where.database, facts)


def would_resume(where: Locations, wanted: CrawlFacts) -> bool:
    """Whether a crawl in the folder would be carried on, unless `fresh`. It changes nothing."""
    path = database_of(where.output)
    if not path.is_file():
        return False
    with closing(open_as_stored(path)) as db:
        earlier = CrawlFacts.load(db)
    return _can_resume(earlier, wanted, Locations.of(path, earlier), where)


def _can_resume(earlier: CrawlFacts, wanted: CrawlFacts, was: Locations, where: Locations) -> bool:
    if (was.reports, was.database.resolve()) != (where.reports.resolve(), where.database.resolve()):
        return False
    # A crawl from before an option was there ran as with its default.
    defaults = Options().model_dump(include=set(wanted.identity))
    if earlier.history_name or defaults | earlier.identity != wanted.identity:
        return False
    if earlier.is_concluded:
        return any(
            _is_raised(earlier.limits.get(name), wanted.limits.get(name))
            for name in earlier.limits_hit
        )
    return True


def _is_raised(old: float | str | None, new: float | str | None) -> bool:
    if isinstance(old, int | float) and isinstance(new, int | float):
        return new > old
    return old is not None and new != old

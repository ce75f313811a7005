"""Taking over an output folder: resume the crawl in it, or put that away and start anew."""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout

from siteinsight.errors import SiteInsightError
from siteinsight.store import history
from siteinsight.store.database import DATABASE_NAME, close_database, create_database, open_database
from siteinsight.store.facts import CrawlFacts
from siteinsight.store.outcomes import Ending
from siteinsight.store.page_folders import WORK_FOLDER, PageFolders

_LOCK_FILE = ".siteinsight-lock"


class OutputFolder:
    """Held by one crawl at a time, from construction until `close`."""

    def __init__(
        self, root: Path, wanted: CrawlFacts, reports: Sequence[str], *, fresh: bool
    ) -> None:
        self.root = root
        self._fresh = fresh
        self.resumed = False
        self.archived_to: Path | None = None
        try:
            with ExitStack() as held:
                self._lock(held)
                self.db, self.facts = self._open(wanted, reports, held)
                held.callback(close_database, self.db)
                self.pages = PageFolders(root, self.db)
                self._held = held.pop_all()
        except (OSError, sqlite3.Error) as error:
            raise SiteInsightError(self.write_failure(error)) from error

    def commit(self) -> None:
        self.facts.save(self.db)
        self.db.commit()

    def close(self) -> None:
        with self._held:
            if self.facts.ending == Ending.FINISHED and self.facts.reported:
                shutil.rmtree(self.root / WORK_FOLDER, ignore_errors=True)

    def write_failure(self, error: OSError | sqlite3.Error) -> str:
        cause = (error.strerror if isinstance(error, OSError) else None) or str(error)
        return (
            f"Cannot write to the output folder {self.root} ({cause}); free some space or make it "
            "writable and run the same command again, or choose another output_dir."
        )

    def _lock(self, held: ExitStack) -> None:
        self.root.mkdir(parents=True, exist_ok=True)
        try:
            held.enter_context(FileLock(self.root / _LOCK_FILE, blocking=False))
        except Timeout:
            raise SiteInsightError(
                f"Another crawl is using {self.root}; wait for it or choose another output_dir."
            ) from None

    def _open(
        self, wanted: CrawlFacts, reports: Sequence[str], held: ExitStack
    ) -> tuple[sqlite3.Connection, CrawlFacts]:
        path = self.root / DATABASE_NAME
        if not path.exists():
            self._refuse_to_replace(reports, ours=())
        else:
            db = open_database(path)
            held.callback(db.close)
            earlier = CrawlFacts.load(db)
            self._refuse_to_replace(reports, ours=earlier.report_files)
            if earlier.ending == Ending.FAILED and not db.execute("SELECT 1 FROM page").fetchone():
                history.discard(self.root, db, earlier)
            elif not self._fresh and _can_resume(earlier, wanted):
                self.resumed = True
                earlier.limits, earlier.limits_hit = wanted.limits, []
                earlier.ending, earlier.failure, earlier.reported = None, None, False
                earlier.report_files = sorted({*earlier.report_files, *reports})
                return db, earlier
            else:
                self.archived_to = history.archive(self.root, db, earlier)
        wanted.report_files = list(reports)
        return create_database(path, wanted), wanted

    def _refuse_to_replace(self, reports: Sequence[str], ours: Sequence[str]) -> None:
        for name in reports:
            if name not in ours and (self.root / name).exists():
                raise SiteInsightError(
                    f"{self.root / name} is not from a crawl in this folder and would be replaced; "
                    "move it or choose another output_dir."
                )


def _can_resume(earlier: CrawlFacts, wanted: CrawlFacts) -> bool:
    if earlier.history_name or earlier.identity != wanted.identity:
        return False
    if earlier.ending in {Ending.FINISHED, Ending.LIMIT} and earlier.reported:
        return any(
            _is_raised(earlier.limits[name], wanted.limits[name])
            for name in earlier.limits_hit
            if name in earlier.limits
        )
    return True


def _is_raised(old: float | None, new: float | None) -> bool:
    return old is not None and (new is None or new > old)

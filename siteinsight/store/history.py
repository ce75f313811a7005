"""Moving an earlier crawl, whole, into `history/`."""

import itertools
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from siteinsight.errors import SiteInsightError
from siteinsight.store.database import DATABASE_NAME, close_database, open_read_only
from siteinsight.store.facts import CrawlFacts
from siteinsight.store.page_folders import WORK_FOLDER, candidate_folders, move_page, remove_page

HISTORY_FOLDER = "history"
_DATABASE_FILES = [f"{DATABASE_NAME}{suffix}" for suffix in ("", "-wal", "-shm")]


def archive(root: Path, db: sqlite3.Connection, facts: CrawlFacts) -> Path:
    """Move the crawl and close its database, which goes last: a broken move is carried on."""
    facts.history_name = facts.history_name or _free_name(root, facts.started_at)
    facts.save(db)
    db.commit()
    destination = root / HISTORY_FOLDER / facts.history_name
    destination.mkdir(parents=True, exist_ok=True)
    for folder in candidate_folders(root):
        move_page(folder, destination / folder.relative_to(root))
    for name in facts.report_files:
        if (root / name).exists():
            (root / name).replace(destination / name)
    shutil.rmtree(root / WORK_FOLDER, ignore_errors=True)
    close_database(db)
    for name in _DATABASE_FILES:
        if (root / name).exists():
            (root / name).replace(destination / name)
    return destination


def discard(root: Path, db: sqlite3.Connection, facts: CrawlFacts) -> None:
    """Remove what a crawl wrote, and close its database."""
    for folder in candidate_folders(root):
        remove_page(folder)
    close_database(db)
    for name in (*facts.report_files, *_DATABASE_FILES):
        (root / name).unlink(missing_ok=True)


def prune(root: Path, keep: int) -> None:
    """Remove all but the newest crawls. What is not a readable crawl of ours stays."""
    crawls = earlier_crawls(root)
    for folder in crawls[: max(len(crawls) - keep, 0)]:
        db = open_read_only(folder / DATABASE_NAME)
        discard(folder, db, CrawlFacts.load(db))
        with suppress(OSError):
            folder.rmdir()


def earlier_crawls(root: Path) -> list[Path]:
    """The folders in `history/` into which we moved a crawl, oldest first."""
    crawls = []
    for path in (root / HISTORY_FOLDER).glob(f"*/{DATABASE_NAME}"):
        with suppress(SiteInsightError, sqlite3.Error), closing(open_read_only(path)) as db:
            if CrawlFacts.load(db).history_name == path.parent.name:
                crawls.append(path.parent)
    return sorted(crawls)


def _free_name(root: Path, started_at: str) -> str:
    name = started_at.replace(":", "-")
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(name for name in names if not (root / HISTORY_FOLDER / name).exists())

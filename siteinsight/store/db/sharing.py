"""Letting another process read `crawl.db` while this one writes it."""

import sqlite3
from pathlib import Path

from siteinsight.child_process import IS_WINDOWS
from siteinsight.store.db.connection import open_read_only


def file_worth_sharing(db: sqlite3.Connection, fewest_pages: int) -> str | None:
    """Only with a write-ahead log can one process read while another writes."""
    (pages,) = db.execute("SELECT count(*) FROM page").fetchone()
    has_log = db.execute("PRAGMA journal_mode").fetchone() == ("wal",)
    # On Windows, a thread that waits on the standard input can block the process's other I/O.
    if pages < fewest_pages or not has_log or IS_WINDOWS:
        return None
    return str(db.execute("PRAGMA database_list").fetchone()[2])


def open_shared(file: str) -> sqlite3.Connection:
    db = open_read_only(Path(file))
    db.execute("PRAGMA cache_size = -32768")
    return db

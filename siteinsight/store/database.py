"""Creating and opening `crawl.db`."""

import os
import sqlite3
from contextlib import closing
from importlib.resources import files
from pathlib import Path

from siteinsight.errors import SiteInsightError
from siteinsight.items import FORMAT_VERSION
from siteinsight.store.atomic import replacing
from siteinsight.store.facts import CrawlFacts

DATABASE_NAME = "crawl.db"
_APPLICATION_ID = int.from_bytes(b"SiIn")


def create_database(path: Path, facts: CrawlFacts) -> sqlite3.Connection:
    # Built aside, so that a kill never leaves half a schema under the real name.
    with replacing(path) as draft, closing(sqlite3.connect(draft)) as db:
        db.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
            + files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
        )
        facts.save(db)
        db.commit()
    return _connect_for_writing(path)


def open_database(path: Path) -> sqlite3.Connection:
    """Open for writing. A file that is damaged, foreign or too new is refused untouched."""
    with closing(open_read_only(path)) as db:
        try:
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
        except sqlite3.DatabaseError as error:
            raise _damaged(path, str(error)) from error
    if verdict != "ok":
        raise _damaged(path, verdict.splitlines()[-1])
    return _connect_for_writing(path)


def open_read_only(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(read_only_uri(path), uri=True)
    try:
        _check_format(db, path)
    except SiteInsightError:
        db.close()
        raise
    return db


def read_only_uri(path: Path) -> str:
    path = path.resolve()
    # SQLite would create its log beside the file; where it cannot, no crawl is writing either.
    is_frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    return f"{path.as_uri()}?mode=ro{'&immutable=1' if is_frozen else ''}"


def close_database(db: sqlite3.Connection) -> None:
    """Leave one plain file, which opens on read-only media too."""
    with closing(db):
        try:
            db.rollback()
            db.execute("PRAGMA busy_timeout = 0")
            db.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError:
            pass  # A reader is connected or the disk is full; the log beside the file stays valid.


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    try:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        (application,) = db.execute("PRAGMA application_id").fetchone()
    except sqlite3.DatabaseError as error:
        raise _damaged(path, str(error)) from error
    if application != _APPLICATION_ID:
        raise SiteInsightError(
            f"{path} is not a SiteInsight database; move it away or use another folder."
        )
    if version > FORMAT_VERSION:
        raise SiteInsightError(
            f"{path} has the newer format {version}, and this SiteInsight reads up to "
            f"{FORMAT_VERSION}; upgrade SiteInsight or use another folder."
        )


def _damaged(path: Path, cause: str) -> SiteInsightError:
    return SiteInsightError(
        f"{path} is damaged ({cause}); restore it from a backup or use another folder."
    )


def _connect_for_writing(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path)
    # WAL lets users query a running crawl; NORMAL survives a kill and a power cut uncorrupted.
    db.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32768;"
        # For the analysis of a large crawl: its sorts, and its scratch tables.
        "PRAGMA threads = 2; PRAGMA temp.cache_size = -32768;"
    )
    return db

"""Creating and opening `crawl.db`. Whoever opens one sees the current format."""

import os
import sqlite3
from collections import deque
from contextlib import ExitStack, closing
from pathlib import Path

from siteinsight.atomic import replacing
from siteinsight.errors import SiteInsightError
from siteinsight.store.db.facts import CrawlFacts
from siteinsight.store.db.schema import FORMAT, create_schema, format_of, migrate
from siteinsight.store.errors import primary_code, storage_error

DATABASE_NAME = "crawl.db"
_OLDEST_SQLITE = (3, 35)
_APPLICATION_ID = int.from_bytes(b"SiIn")


def require_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise SiteInsightError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and SiteInsight needs "
            f"{'.'.join(map(str, _OLDEST_SQLITE))} or later; use a Python with a newer one, such "
            "as uv's or conda's."
        )


def create_database(path: Path, facts: CrawlFacts) -> sqlite3.Connection:
    # Built under another name, so that a kill never leaves half a schema under the real one.
    with replacing(path) as draft, closing(sqlite3.connect(draft)) as db:
        db.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            f"PRAGMA application_id = {_APPLICATION_ID};"
        )
        create_schema(db)
        facts.save(db)
        db.commit()
    return _connect_for_writing(path)


def open_database(path: Path) -> sqlite3.Connection:
    """Open for writing, which migrates it. A damaged, foreign or newer file is left untouched."""
    with closing(open_as_stored(path)) as db:
        _check_structure(db, path, "quick_check")
    with ExitStack() as on_error:
        db = on_error.enter_context(closing(_connect_for_writing(path)))
        migrate(db)
        on_error.pop_all()
    return db


def open_read_only(path: Path) -> sqlite3.Connection:
    """The file is never changed: an older one is read through a temporary, migrated copy."""
    db = open_as_stored(path)
    if format_of(db) == FORMAT:
        return db
    with closing(db), ExitStack() as on_error:
        copy = on_error.enter_context(closing(sqlite3.connect("")))
        db.backup(copy)
        migrate(copy)
        on_error.pop_all()
    return copy


def open_as_stored(path: Path) -> sqlite3.Connection:
    """Read-only and in the file's own format, so only for the tables that every format has."""
    require_sqlite()
    with ExitStack() as on_error:
        db = on_error.enter_context(closing(sqlite3.connect(_read_only_uri(path), uri=True)))
        _check_format(db, path)
        on_error.pop_all()
    return db


def refuse_if_damaged(db: sqlite3.Connection, path: Path) -> None:
    """Reads all of it. SQLite's own check passes garbage in the middle of a text."""
    _check_structure(db, path, "integrity_check")
    with closing(sqlite3.connect(":memory:")) as sound:
        create_schema(sound)
        tables = sound.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    for (table,) in tables:
        try:
            deque(db.execute(f"SELECT * FROM {table}"), maxlen=0)
        except sqlite3.OperationalError as error:
            raise _damaged(path, f"its table `{table}` cannot be read") from error


def close_database(db: sqlite3.Connection) -> None:
    """Leave one plain file, which opens on read-only media too."""
    with closing(db):
        try:
            db.rollback()
            db.execute("PRAGMA busy_timeout = 0")
            db.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError:
            pass  # A reader is connected or the disk is full; the log beside the file stays valid.


def _read_only_uri(path: Path) -> str:
    path = path.resolve()
    # SQLite would create its log beside the file; where it cannot, no crawl is writing either.
    is_frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    return f"{path.as_uri()}?mode=ro{'&immutable=1' if is_frozen else ''}"


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    try:
        version = format_of(db)
        (application,) = db.execute("PRAGMA application_id").fetchone()
    except sqlite3.DatabaseError as error:
        raise _unreadable(path, error) from error
    if application != _APPLICATION_ID or version < 1:
        raise SiteInsightError(
            f"{path} is not a SiteInsight database; move it away or use another folder."
        )
    if version > FORMAT:
        raise SiteInsightError(
            f"{path} has the newer format {version}, and this SiteInsight reads up to "
            f"{FORMAT}; upgrade SiteInsight or use another folder."
        )


def _check_structure(db: sqlite3.Connection, path: Path, pragma: str) -> None:
    try:
        (verdict,) = db.execute(f"PRAGMA {pragma}(1)").fetchone()
    except sqlite3.DatabaseError as error:
        raise _unreadable(path, error) from error
    if verdict != "ok":
        raise _damaged(path, verdict.splitlines()[-1])


def _unreadable(path: Path, error: sqlite3.DatabaseError) -> SiteInsightError:
    if primary_code(error) in {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}:
        return _damaged(path, str(error))
    return storage_error(error, path, "read")


def _damaged(path: Path, cause: str) -> SiteInsightError:
    return SiteInsightError(
        f"{path} is damaged ({cause}); restore it from a backup or use another folder."
    )


def _connect_for_writing(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path)
    # WAL lets users query a running crawl; NORMAL survives a kill and a power cut uncorrupted.
    db.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32768;"
        # A large crawl dirties its indexes all over, and each checkpoint waits for the disk.
        "PRAGMA wal_autocheckpoint = 8000;"
        # For the analysis of a large crawl: its sorts, and its scratch tables.
        "PRAGMA threads = 2; PRAGMA temp.cache_size = -32768;"
    )
    return db

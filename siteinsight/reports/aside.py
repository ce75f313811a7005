"""Writing a large crawl's longest reports on another core."""

import os
import sqlite3
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from siteinsight.reports.tables import text_file
from siteinsight.reports.writers import writers
from siteinsight.store.database import open_read_only

# Below this, starting a process costs more than it saves.
FEWEST_PAGES = 5_000


@contextmanager
def written_aside(db: sqlite3.Connection, folder: Path, names: Sequence[str]) -> Iterator[None]:
    """These reports are there when the block ends. They must not depend on what it does."""
    is_written = False
    if database := _file_worth_sharing(db):
        db.commit()
        db.execute("PRAGMA wal_checkpoint(FULL)")  # In a long log, pages are slow to find.
        with subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-c",
                f"import {__name__} as m; m.main()",
                database,
                folder,
                *names,
            ],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},  # It may hold an egg.
            process_group=0,  # Ctrl-C is the main process's to deal with.
        ) as helper:
            yield
            is_written = helper.wait() == 0
    else:
        yield
    if not is_written:  # Whatever stopped the other process is raised here, and so is told.
        _write(db, folder, names)


def main() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.nice(10)  # The main process has the most to do.
    database, folder, *names = sys.argv[1:]
    with closing(open_read_only(Path(database))) as db:
        db.execute("PRAGMA cache_size = -32768")
        _write(db, Path(folder), names)


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def _file_worth_sharing(db: sqlite3.Connection) -> str | None:
    """Only with a write-ahead log can one process read while another writes."""
    (pages,) = db.execute("SELECT count(*) FROM page").fetchone()
    has_log = db.execute("PRAGMA journal_mode").fetchone() == ("wal",)
    if pages < FEWEST_PAGES or not has_log or os.name != "posix":
        return None
    return str(db.execute("PRAGMA database_list").fetchone()[2])


def _write(db: sqlite3.Connection, folder: Path, names: Sequence[str]) -> None:
    for name in names:
        with text_file(folder / name) as file:
            writers({})[name](db, file)

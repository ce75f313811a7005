"""Writing a large crawl's longest reports on another core."""

import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

from siteinsight.child_process import end_with_parent, start_child, yield_to_parent
from siteinsight.reports.old_reports import OldReports
from siteinsight.reports.writers import write_named
from siteinsight.store.db.sharing import file_worth_sharing, open_shared

# Below this, starting a process costs more than it saves.
FEWEST_PAGES = 5_000


@contextmanager
def written_in_parallel(
    db: sqlite3.Connection,
    folder: Path,
    names: Sequence[str],
    old: OldReports,
    fewest_pages: int | None = None,
) -> Iterator[set[str]]:
    """Yields the reports that it takes on: all of these, or none if that would not pay.

    They are there when the block ends, and must not depend on what it does.
    """
    child = None
    if names and (database := file_worth_sharing(db, fewest_pages or FEWEST_PAGES)):
        db.commit()
        db.execute("PRAGMA wal_checkpoint(FULL)")  # In a long log, pages are slow to find.
        with suppress(OSError):
            child = start_child(__name__, database, str(folder), *names, stdin=PIPE, stderr=DEVNULL)
    with child or nullcontext():
        yield set(names if child else ())
        has_failed = child is not None and child.wait() != 0
    if has_failed:  # Whatever stopped the other process is raised here, and so is told.
        write_named(db, folder, names, old)


def main() -> None:
    end_with_parent()
    yield_to_parent()
    database, folder, *names = sys.argv[1:]
    old = OldReports()
    with closing(open_shared(database)) as db:
        write_named(db, Path(folder), names, old)
    sys.exit(bool(old.paths))


if __name__ == "__main__":
    main()

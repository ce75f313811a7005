"""Links worth adding: where a page's text names another page that few link to."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

import orjson

from siteinsight.child_process import start_child
from siteinsight.kept_pages import has_kept_html
from siteinsight.store.db.sharing import file_worth_sharing
from siteinsight.store.files.page_folders import candidate_folders
from siteinsight.store.files.warc_file import WARC_FILE

# Below this, starting a process costs more than it saves.
FEWEST_PAGES_TO_SHARE = 400
_INSERT = "INSERT INTO link_suggestion VALUES (?, ?, ?, ?, 0)"


class Suggester:
    """Fills `link_suggestion` from the output folder `root`; for a large site, on another core.

    Made before the analysis, so that the other process loads meanwhile. It must be closed.
    """

    def __init__(self, db: sqlite3.Connection, root: Path | None) -> None:
        self._db, self._root = db, root
        self._is_recorded = False
        self._child: Popen[bytes] | None = None
        if not _obstacle(db, root) and (file := file_worth_sharing(db, FEWEST_PAGES_TO_SHARE)):
            streams = {"stdin": PIPE, "stdout": PIPE, "stderr": DEVNULL}
            with suppress(OSError):
                self._child = start_child(f"{__name__}.process", file, str(root), **streams)

    @property
    def has_a_process(self) -> bool:
        return self._child is not None

    def begin(self) -> None:
        """Call once the analysis is committed."""
        if self._child and self._child.stdin:
            with suppress(OSError):
                os.write(self._child.stdin.fileno(), b"\n")

    def record(self) -> None:
        """Wait for them, and commit. Only the first call does anything."""
        if not self._is_recorded:
            self._is_recorded = True
            with self._db:
                self._record()

    def close(self) -> None:
        if self._child:
            with self._child:
                self._child.kill()

    def _record(self) -> None:
        db, obstacle = self._db, _obstacle(self._db, self._root)
        if self._root is None or obstacle:
            # A database that was copied out alone keeps those that it has.
            if not db.execute("SELECT 1 FROM suggestion_run WHERE obstacle IS NULL").fetchone():
                _record_run(db, obstacle, 0)
            return
        db.execute("DELETE FROM link_suggestion")
        unread = self._take_from_child()
        if unread is None:  # Whatever stopped the other process is raised here, and so is told.
            from siteinsight.suggestions.site_links import choose_site_links

            db.execute("DELETE FROM link_suggestion")
            links, unread = choose_site_links(db, self._root)
            db.executemany(_INSERT, links)
        _record_gains(db)
        _record_run(db, None, unread)

    def _take_from_child(self) -> int | None:
        """Give the number of pages unread, which comes last."""
        if self._child and self._child.stdout:
            with suppress(orjson.JSONDecodeError):
                for line in map(orjson.loads, self._child.stdout):
                    if isinstance(line, int):
                        return line
                    self._db.execute(_INSERT, line)
        return None


def _record_gains(db: sqlite3.Connection) -> None:
    if pairs := db.execute("SELECT from_id, to_id FROM link_suggestion").fetchall():
        from siteinsight.suggestions.gain import Gains  # Late: the other process needs no SciPy.

        gains = Gains(db)
        db.executemany(
            "UPDATE link_suggestion SET gain = ? WHERE from_id = ? AND to_id = ?",
            ((gains.of(*pair), *pair) for pair in pairs),
        )


def _record_run(db: sqlite3.Connection, obstacle: str | None, unread: int) -> None:
    db.execute("DELETE FROM suggestion_run")
    db.execute("INSERT INTO suggestion_run VALUES (?, ?)", (obstacle, unread))


def _obstacle(db: sqlite3.Connection, root: Path | None) -> str | None:
    if not db.execute("SELECT 1 FROM page").fetchone():
        return "no page was stored"
    if not has_kept_html(db):
        return (
            "the crawl has no kept HTML, as it ran with keep_html=false or in an older release; "
            "crawl the site again, with keep_html left on"
        )
    if db.execute(
        "SELECT 1 FROM page WHERE coalesce(not_indexable, search_noindex) ISNULL"
    ).fetchone():
        return "an older release did not record which pages are indexable; crawl the site again"
    if root is None or not (root / WARC_FILE).is_file() or not any(candidate_folders(root)):
        return (
            f"they need the pages' folders and {WARC_FILE}; "
            "run `siteinsight report` on the crawl's whole output folder"
        )
    return None

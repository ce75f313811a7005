"""Bringing pages' folders in line with their final verdicts, so that a kill loses nothing.

Each step is committed before its files are touched, and all can be done again.
"""

import itertools
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from siteinsight.atomic import replacing
from siteinsight.store.db.profiles import Verdict, set_verdicts
from siteinsight.store.files.content_fields import ContentFields
from siteinsight.store.files.names import collision_key, folder_names
from siteinsight.store.files.page_folders import CONTENT_FILE

# A page's text and its paragraphs.
Text = tuple[Any, Any]


class Refiler:
    """A file that the user has removed or spoilt is left as it is."""

    def __init__(self, db: sqlite3.Connection, root: Path) -> None:
        self._db, self._root = db, root
        finish_moves(db, root)

    def text_of(self, page_id: int) -> Text | None:
        with suppress(FileNotFoundError, ValueError):
            if _has_text(content := ContentFields(self._file_of(page_id).read_bytes())):
                return content.get("text"), content.get("paragraphs")
        return None

    def write(self, verdicts: list[Verdict], texts: Mapping[int, Text]) -> None:
        """`texts` has those that change, by page."""
        set_verdicts(self._db, verdicts)
        self._db.commit()
        for verdict in verdicts:
            _revise(self._file_of(verdict.page_id), verdict, texts.get(verdict.page_id))

    def _file_of(self, page_id: int) -> Path:
        query = "SELECT folder FROM page WHERE url_id = ?"
        return Path(self._root, self._db.execute(query, (page_id,)).fetchone()[0], CONTENT_FILE)

    def move_to_their_types(self) -> None:
        moved = self._db.execute(
            "SELECT url_id, url, type FROM page JOIN url ON id = url_id"
            " WHERE instr(folder, type || '/') != 1 ORDER BY url"
        ).fetchall()
        claimed: set[str] = set()
        for page_id, url, kind in moved:
            plain, hashed = (f"{kind}/{name}" for name in folder_names(url))
            numbered = (f"{hashed}-{number}" for number in itertools.count(2))
            folder = next(
                name
                for name in itertools.chain([plain, hashed], numbered)
                if collision_key(name) not in claimed and not (self._root / name).exists()
            )
            claimed.add(collision_key(folder))
            self._db.execute(
                "UPDATE page SET next_folder = ?, folder_key = ? WHERE url_id = ?",
                (folder, collision_key(plain), page_id),
            )
        self._db.commit()
        finish_moves(self._db, self._root)


def _has_text(content: ContentFields) -> bool:
    return "text" in content and "paragraphs" in content


def _revise(path: Path, verdict: Verdict, text: Text | None) -> None:
    try:
        revised = _revised(stored := path.read_bytes(), verdict, text)
    except (FileNotFoundError, ValueError):
        return
    if revised != stored:
        with replacing(path) as draft:
            draft.write_bytes(revised)


def _revised(stored: bytes, verdict: Verdict, text: Text | None) -> bytes:
    content, fields = ContentFields(stored), verdict._asdict()
    del fields["page_id"]
    if content.get("type") == verdict.type:  # A pipeline may have left these out.
        del fields["product"], fields["article"]
    if text:
        fields["text"], fields["paragraphs"] = text
    return content.updated(fields) if _has_text(content) else stored


def finish_moves(db: sqlite3.Connection, root: Path) -> None:
    """A folder moves in one step, with anything that the user has put in it."""
    moves = db.execute("SELECT folder, next_folder FROM page WHERE next_folder NOTNULL").fetchall()
    for old, new in ((root / old, root / new) for old, new in moves):
        if old.exists() and not new.exists():
            new.parent.mkdir(exist_ok=True)
            old.rename(new)
    for emptied in {(root / old).parent for old, _ in moves}:
        with suppress(OSError):
            emptied.rmdir()
    if moves:
        db.execute(
            "UPDATE page SET folder = next_folder, next_folder = NULL WHERE next_folder NOTNULL"
        )
        db.commit()

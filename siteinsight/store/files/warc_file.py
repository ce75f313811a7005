"""`pages.warc.gz` as bytes: whose it is, adding to it, and mending it after a kill."""

import gzip
import os
import sqlite3
import zlib
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from siteinsight.store.db.connection import open_as_stored
from siteinsight.store.db.facts import CrawlFacts
from siteinsight.store.files.locations import database_of
from siteinsight.store.files.written_files import claim_output, refuse_to_replace, written

WARC_FILE = "pages.warc.gz"
# A power cut spoils only what was written last, so a resume need not unpack the whole file.
_CHECKED_BYTES = 64 * 1024 * 1024
# A gzip member up to the end of its MTIME field: RFC 1952 section 2.3.
_MARK_BYTES = 8


class PackedPage(NamedTuple):
    """Each is one gzip member."""

    response: bytes
    rendered: bytes = b""


def refuse_foreign_warc(root: Path) -> None:
    """It only reads, so call it before the last crawl in the folder is put away."""
    database, is_ours = database_of(root), False
    # Taking over the folder meets the same errors, and tells them.
    with suppress(OSError, sqlite3.Error):
        if (root / WARC_FILE).exists() and database.exists():
            with closing(open_as_stored(database)) as db:
                is_ours = is_our_warc(root, db)
        refuse_to_replace(root, [WARC_FILE], ours=[WARC_FILE] if is_ours else [])


def is_our_warc(root: Path, db: sqlite3.Connection) -> bool:
    """The claim is not enough: the user may have put an archive of their own in its place."""
    if WARC_FILE not in written(db, "output") or not (root / WARC_FILE).is_file():
        return False
    head = _head(root)
    return _mark(db).startswith(head) or not any(head)  # As a power cut may have left it.


def start_warc(root: Path, db: sqlite3.Connection, warcinfo: bytes) -> None:
    """Create the file, unless a resumed crawl has it."""
    if is_our_warc(root, db):
        return
    refuse_to_replace(root, [WARC_FILE], ours=())
    claim_output(db, WARC_FILE)
    db.commit()
    with (root / WARC_FILE).open("xb") as file:
        file.write(_first_member(db, warcinfo))


def append_page(root: Path, db: sqlite3.Connection, url_id: int, page: PackedPage) -> None:
    """The file is closed before its row is written, so no commit can come before its bytes."""
    path = root / WARC_FILE
    start = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(page.response + page.rendered)
    except OSError:
        with suppress(OSError):
            os.truncate(path, start)  # Other tools stop at half a record.
        raise
    db.execute(
        "REPLACE INTO kept_html VALUES (?, ?, ?, ?)",
        (url_id, start, len(page.response), len(page.rendered)),
    )


def forget_lost_records(root: Path, db: sqlite3.Connection) -> list[int]:
    """Gives the stored pages whose records the file no longer has."""
    db.execute("DELETE FROM kept_html WHERE page_id NOT IN (SELECT url_id FROM page)")
    is_there = is_our_warc(root, db) and _head(root) == _mark(db)
    end = _end_of_sound_records(root, db) if is_there else 0
    lost = db.execute("SELECT page_id FROM kept_html WHERE start >= ?", (end,)).fetchall()
    db.execute("DELETE FROM kept_html WHERE start >= ?", (end,))
    return [url_id for (url_id,) in lost]


def cut_back(root: Path, db: sqlite3.Connection) -> None:
    """Remove what follows the last record that a row refers to."""
    db.commit()  # First, or a kill would bring back rows that point into later records.
    if not is_our_warc(root, db):
        return
    if end := _end_of_rows(db):
        os.truncate(root / WARC_FILE, end)
    else:
        (root / WARC_FILE).unlink()


def _end_of_rows(db: sqlite3.Connection) -> int:
    (end,) = db.execute(
        "SELECT max(start + response_size + rendered_size) FROM kept_html"
    ).fetchone()
    return int(end or 0)


def _end_of_sound_records(root: Path, db: sqlite3.Connection) -> int:
    path, end = root / WARC_FILE, _end_of_rows(db)
    last_rows = db.execute(
        "SELECT start, response_size + rendered_size AS size FROM kept_html"
        " WHERE start + size > ? ORDER BY start",
        (min(end, path.stat().st_size) - _CHECKED_BYTES,),
    )
    with path.open("rb") as file:
        for start, size in last_rows.fetchall():
            file.seek(start)
            if not _is_whole(file.read(size), size):
                return int(start)
    return end


def _is_whole(members: bytes, size: int) -> bool:
    if len(members) < size:
        return False
    # Not `gzip.decompress`, which takes zeros after a member for padding.
    while members:
        unpacker = zlib.decompressobj(wbits=31)
        try:
            unpacker.decompress(members)
        except zlib.error:
            return False
        if not unpacker.eof:
            return False
        members = unpacker.unused_data
    return True


def _first_member(db: sqlite3.Connection, record: bytes) -> bytes:
    """Dated with the crawl's start, by which the file is known again."""
    started = datetime.fromisoformat(CrawlFacts.load(db).started_at)
    return gzip.compress(record, mtime=started.timestamp())


def _mark(db: sqlite3.Connection) -> bytes:
    return _first_member(db, b"")[:_MARK_BYTES]


def _head(root: Path) -> bytes:
    with (root / WARC_FILE).open("rb") as file:
        return file.read(_MARK_BYTES)

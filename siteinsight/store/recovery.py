"""Putting an unfinished crawl in order before it goes on."""

from pathlib import Path

from siteinsight.store.output import OutputFolder
from siteinsight.store.page_folders import CONTENT_FILE


def recover(output: OutputFolder) -> None:
    db = output.db
    output.pages.settle_collisions()
    output.pages.remove_unrecorded()
    _forget_lost_files(output)
    db.execute("UPDATE url SET taken = 0 WHERE taken")
    # Whatever stopped the crawl may have caused these.
    db.execute("UPDATE url SET outcome = 'queued' WHERE outcome IN ('failed', 'throttled')")
    # These pages are read again, and may have changed.
    db.execute("DELETE FROM link WHERE from_id IN (SELECT id FROM url WHERE outcome = 'queued')")


def _forget_lost_files(output: OutputFolder) -> None:
    """A power cut can leave a record whose file never reached the disk."""
    db = output.db
    for url_id, folder in db.execute("SELECT url_id, folder FROM page").fetchall():
        if _is_lost(output.root / folder / CONTENT_FILE):
            output.pages.remove_remains(folder)
            db.execute("DELETE FROM page WHERE url_id = ?", (url_id,))
            db.execute("DELETE FROM asset WHERE page_id = ?", (url_id,))
            db.execute("UPDATE url SET outcome = 'queued' WHERE id = ?", (url_id,))
    for url_id, file in db.execute("SELECT url_id, file FROM image WHERE file NOTNULL").fetchall():
        if _is_lost(output.pages.image_pool / file):
            db.execute("DELETE FROM image WHERE url_id = ?", (url_id,))


def _is_lost(path: Path) -> bool:
    return not path.is_file() or path.stat().st_size == 0

"""Putting an unfinished crawl in order before it goes on."""

from siteinsight.store.output import OutputFolder


def recover(output: OutputFolder) -> None:
    db = output.db
    output.pages.settle_collisions()
    output.pages.remove_unrecorded()
    db.execute("UPDATE url SET taken = 0 WHERE taken")
    # These pages are read again, and may have changed.
    db.execute("DELETE FROM link WHERE from_id IN (SELECT id FROM url WHERE outcome = 'queued')")

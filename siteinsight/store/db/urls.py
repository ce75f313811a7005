"""The table of every URL met."""

import sqlite3
from functools import lru_cache

from siteinsight.outcomes import Outcome
from siteinsight.urls import page_key, url_key, without_fragment

# Depths from here up count clicks from an entry of the sitemap: no start page leads there.
NO_CLICK_PATH = 1_000_000
# `data:` and `javascript:` links can run to megabytes; their start is enough to record.
MAX_RECORDED_URL = 8192
_REMEMBERED_IDS = 100_000
_REMEMBERED_OTHERS = 4096


class UrlTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.id_of_key = lru_cache(maxsize=_REMEMBERED_IDS)(self._find_or_add)
        # Apart, or images that are each shown once would push out the pages that links lead to.
        self._id_of_other = lru_cache(maxsize=_REMEMBERED_OTHERS)(self._find_or_add)

    def id_of(self, url: str) -> int:
        """Adds a row for a URL that is new."""
        return self._id_of_other(url_key(url), without_fragment(url))

    def id_of_page(self, url: str) -> int:
        """Likewise, for a URL whose only fragment is a route that counts."""
        return self.id_of_key(page_key(url), url)

    def settle(self, url_id: int, outcome: Outcome, detail: str | None) -> None:
        self._db.execute(
            "UPDATE url SET outcome = ?, detail = ?, taken = 0 WHERE id = ?",
            (outcome, detail, url_id),
        )

    def postpone(self, url_id: int, detail: str) -> None:
        """Leave it queued for the next run; this one passes over it."""
        self._db.execute(
            "UPDATE url SET outcome = 'queued', detail = ?, taken = 1 WHERE id = ?",
            (detail, url_id),
        )

    def _find_or_add(self, key: str, linked_as: str) -> int:
        row = self._db.execute("SELECT id FROM url WHERE url = ?", (key,)).fetchone()
        if row is None:
            spelling = None if linked_as == key else linked_as
            added = self._db.execute(
                "INSERT INTO url (url, linked_as) VALUES (?, ?)", (key, spelling)
            )
            row = (added.lastrowid,)
        return int(row[0])

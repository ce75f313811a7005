"""Writing what was downloaded and stored to `crawl.db`."""

import sqlite3
import time
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from siteinsight.outcomes import BROKEN, Outcome, Verdict
from siteinsight.store.db.extracted import add_matches
from siteinsight.store.db.page_rows import PageRows
from siteinsight.store.db.urls import UrlTable
from siteinsight.store.json_text import as_json

_OF_A_PAGE = (
    "page_text",
    "page_profile",
    "page_entities",
    "text_as_read",
    "asset",
    "alternate",
    "head_link",
    "flaw",
    "extraction_page",
    "extracted_value",
)


class ResourceResult(NamedTuple):
    """A row of `resource`."""

    outcome: Outcome
    detail: str | None = None
    file: str | None = None
    width: int | None = None
    height: int | None = None
    store_path: str | None = None
    checksum: str | None = None


def timestamp(moment: datetime | None = None) -> str:
    when = time.gmtime() if moment is None else moment.utctimetuple()
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", when)


class Records:
    def __init__(self, db: sqlite3.Connection, urls: UrlTable) -> None:
        self._db = db
        self._urls = urls
        self.pages = self.images = 0
        # Broken URLs met in this run.
        self.errors = 0

    def recount(self) -> None:
        (self.pages,) = self._db.execute("SELECT count(*) FROM page").fetchone()
        (self.images,) = self._db.execute("SELECT count(file) FROM resource").fetchone()

    def add_download(
        self,
        url_id: int,
        http_code: int | None = None,
        content_type: str | None = None,
        milliseconds: float | None = None,
        size: int | None = None,
        *,
        downloaded: bool = False,
        unchanged: bool = False,
        not_modified: bool = False,
    ) -> None:
        self._db.execute(
            "REPLACE INTO download VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                url_id,
                http_code,
                content_type,
                milliseconds,
                timestamp(),
                downloaded,
                size,
                unchanged,
                not_modified,
            ),
        )

    def add_headers(self, url_id: int, headers: Iterable[tuple[str, str]]) -> None:
        pairs = as_json([(name.lower(), value) for name, value in headers]).decode()
        self._db.execute("REPLACE INTO response_headers VALUES (?, ?)", (url_id, pairs))

    def content_type(self, url_id: int) -> str | None:
        query = "SELECT (SELECT content_type FROM download WHERE url_id = ?)"
        found: str | None = self._db.execute(query, (url_id,)).fetchone()[0]
        return found

    def add_outcome(self, url_id: int, verdict: Verdict) -> None:
        self.errors += verdict[0] in BROKEN
        self._urls.settle(url_id, *verdict)

    def add_page(self, url_id: int, rows: PageRows, folder: str, folder_key: str) -> None:
        id_of = self._urls.id_of
        columns = {
            **rows.page,
            "url_id": url_id,
            "canonical_id": id_of(rows.canonical) if rows.canonical else None,
            "folder": folder,
            "folder_key": folder_key,
        }
        self._db.execute(
            f"INSERT INTO page ({', '.join(columns)}) VALUES (:{', :'.join(columns)})", columns
        )
        self._db.execute("INSERT INTO page_text VALUES (?, ?, ?, ?, ?)", (url_id, *rows.text))
        self._db.execute("INSERT INTO page_entities VALUES (?, ?, ?)", (url_id, *rows.entities))
        self._db.executemany(
            "INSERT OR IGNORE INTO asset VALUES (?, ?, ?, ?, ?)",
            [(url_id, id_of(url), *rest) for url, *rest in rows.assets],
        )
        add_alternates(self._db, self._urls, url_id, rows.alternates)
        self._db.executemany(
            "INSERT OR IGNORE INTO head_link VALUES (?, ?)",
            [(url_id, id_of(url)) for url in rows.head_links],
        )
        self._db.executemany(
            "INSERT INTO flaw VALUES (?, ?, ?, ?)",
            [(url_id, kind, url and id_of(url), detail) for kind, detail, url in rows.flaws],
        )
        add_matches(self._db, url_id, rows.extracted)
        if rows.profile:
            query = "INSERT INTO page_profile VALUES (?1, substr(?3, 1, 4), ?2, ?3)"
            self._db.execute(query, (url_id, *rows.profile))
        self._urls.settle(url_id, Outcome.PAGE, rows.detail)
        self.pages += 1

    def remove_page(self, url_id: int) -> None:
        forget_page(self._db, url_id)
        self.pages -= 1

    def a_page_on(self, origin: str) -> str | None:
        row = self._db.execute(
            "SELECT url FROM url WHERE url >= ? || '/' AND url < ? || '0'"
            " AND outcome = 'page' LIMIT 1",
            (origin, origin),
        ).fetchone()
        return row[0] if row else None

    def add_resource(self, url_id: int, result: ResourceResult) -> None:
        self._db.execute("REPLACE INTO resource VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (url_id, *result))
        self.images += result.file is not None
        self.errors += result.outcome in BROKEN

    def add_image_copies(self, page_id: int, files: Mapping[str, str]) -> None:
        """`files` maps paths in the page's folder to files of the pool."""
        rows = [(file, page_id, path) for path, file in files.items()]
        self._db.executemany("INSERT OR IGNORE INTO image_copy VALUES (?, ?, ?)", rows)

    def resource(self, url_id: int) -> ResourceResult | None:
        row = self._db.execute("SELECT * FROM resource WHERE url_id = ?", (url_id,)).fetchone()
        return ResourceResult(Outcome(row[1]), *row[2:]) if row else None


def add_alternates(
    db: sqlite3.Connection, urls: UrlTable, page_id: int, alternates: Iterable[tuple[str, str]]
) -> None:
    rows = [(page_id, urls.id_of(url), language) for url, language in alternates]
    db.executemany("INSERT OR IGNORE INTO alternate VALUES (?, ?, ?)", rows)


def forget_page(db: sqlite3.Connection, url_id: int) -> None:
    db.execute("DELETE FROM page WHERE url_id = ?", (url_id,))
    for table in _OF_A_PAGE:
        db.execute(f"DELETE FROM {table} WHERE page_id = ?", (url_id,))

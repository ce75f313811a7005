"""Writing what was downloaded and stored to `crawl.db`."""

import json
import sqlite3
import time
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from siteinsight.items import PageItem, Reading
from siteinsight.store.frontier import Frontier
from siteinsight.store.outcomes import Outcome
from siteinsight.store.page_folders import PageFolder
from siteinsight.urls import is_web_url, url_key, without_fragment

_SMALLEST_PICTURE = 100
_DETAIL_COLUMNS = ("price", "currency", "sku", "brand", "availability", "author", "published")


class ResourceResult(NamedTuple):
    outcome: Outcome
    detail: str | None = None
    file: str | None = None
    width: int | None = None
    height: int | None = None


def timestamp(moment: datetime | None = None) -> str:
    when = time.gmtime() if moment is None else moment.utctimetuple()
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", when)


class Records:
    def __init__(self, db: sqlite3.Connection, frontier: Frontier) -> None:
        self._db = db
        self._frontier = frontier
        self.pages: int = db.execute("SELECT count(*) FROM page").fetchone()[0]
        self.images: int = db.execute("SELECT count(file) FROM resource").fetchone()[0]

    def add_download(
        self,
        url_id: int,
        http_code: int | None = None,
        content_type: str | None = None,
        milliseconds: float | None = None,
        size: int | None = None,
        *,
        downloaded: bool = False,
    ) -> None:
        self._db.execute(
            "REPLACE INTO download VALUES (?, ?, ?, ?, ?, ?, ?)",
            (url_id, http_code, content_type, milliseconds, timestamp(), downloaded, size),
        )

    def add_page(
        self,
        url_id: int,
        reading: Reading,
        body_hash: str,
        last_modified: str | None,
        folder: PageFolder,
    ) -> None:
        item = reading.item
        details: dict[str, object] = {**(item.product or {}), **(item.article or {})}
        canonical = item.canonical or ""
        columns = {
            "url_id": url_id,
            "type": item.type,
            "confidence": item.confidence,
            "evidence": json.dumps(item.evidence, ensure_ascii=False),
            "title": item.title,
            "description": item.description,
            "canonical": item.canonical,
            "language": item.language,
            "noindex": "noindex" in item.robots,
            "words": _count_words(item.text),
            "script_shell": reading.is_script_shell,
            **{name: details.get(name) for name in _DETAIL_COLUMNS},
            "last_modified": last_modified,
            "canonical_id": self._id_of(canonical) if is_web_url(canonical) else None,
            "h1_count": reading.h1_count,
            "has_product_data": reading.has_product_data,
            "body_hash": body_hash,
            "folder": folder.path,
            "folder_key": folder.key,
        }
        self._db.execute(
            f"INSERT INTO page ({', '.join(columns)}) VALUES (:{', :'.join(columns)})", columns
        )
        self._db.execute(
            "INSERT INTO page_text VALUES (?, ?, ?, ?, ?)",
            (url_id, reading.text_hash, reading.sketch, _picture(item), "\n".join(reading.anchors)),
        )
        without_alt = {image["url"] for image in item.images if image["alt"] is None}
        self._db.executemany(
            "INSERT OR IGNORE INTO asset VALUES (?, ?, ?, ?)",
            [
                (url_id, self._id_of(url), kind, kind == "image" and url in without_alt)
                for kind, url in _assets(item)
            ],
        )
        self._db.executemany(
            "INSERT OR IGNORE INTO alternate VALUES (?, ?, ?)",
            [(url_id, self._id_of(url), language) for url, language in reading.alternates],
        )
        lack = f", not rendered: {reading.not_rendered}" if reading.not_rendered else ""
        self._frontier.settle(url_id, Outcome.PAGE, f"stored as {item.type}{lack}")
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
        self._db.execute("REPLACE INTO resource VALUES (?, ?, ?, ?, ?, ?)", (url_id, *result))
        self.images += result.file is not None

    def resource(self, url_id: int) -> ResourceResult | None:
        row = self._db.execute(
            "SELECT outcome, detail, file, width, height FROM resource WHERE url_id = ?", (url_id,)
        ).fetchone()
        return ResourceResult(Outcome(row[0]), *row[1:]) if row else None

    def _id_of(self, url: str) -> int:
        return self._frontier.url_id(url_key(url), without_fragment(url))


def forget_page(db: sqlite3.Connection, url_id: int) -> None:
    db.execute("DELETE FROM page WHERE url_id = ?", (url_id,))
    for table in ("page_text", "asset", "alternate"):
        db.execute(f"DELETE FROM {table} WHERE page_id = ?", (url_id,))


def _count_words(text: str | None) -> int:
    """The reader leaves one space or line break between words, and splitting is slow."""
    return text.count(" ") + text.count("\n") + 1 if text else 0


def _picture(item: PageItem) -> str | None:
    """The first saved image that is no logo, icon or strip."""
    for image in item.images:
        shorter, longer = sorted((image.get("width") or 0, image.get("height") or 0))
        is_logo = "logo" in image.get("path", "").lower()
        if shorter >= _SMALLEST_PICTURE and longer < 3 * shorter and not is_logo:
            return image["path"]
    return None


def _assets(item: PageItem) -> Iterator[tuple[str, str]]:
    yield from (("image", image["url"]) for image in item.images)
    yield from (("stylesheet", url) for url in item.assets["stylesheets"])
    yield from (("script", url) for url in item.assets["scripts"])
    yield from (("font", url) for url in item.assets["fonts"])
    yield from (("media", url) for url in item.assets["media"])
    yield from (("icon", url) for url in item.assets["icons"])

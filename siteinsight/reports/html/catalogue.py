"""The pages that the report mentions, and the limits that keep it small."""

import sqlite3
from collections.abc import Iterable
from typing import TypeVar

import orjson

from siteinsight.plain_text import plain

_LONGEST_URL = 500
_Entry = TypeVar("_Entry")


def clipped(text: str | None, longest: int = 160) -> str:
    """One printable line. It ends in an ellipsis if it was cut."""
    text = text or ""
    line = text[:longest]
    return (line if line.isprintable() else plain(line)) + ("…" if len(text) > longest else "")


def address(url: str) -> str:
    """The report does not link to one that was cut."""
    return clipped(url, _LONGEST_URL)


def as_json(value: object) -> bytes:
    """Safe inside a script element, which only `<` can end."""
    return orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS).replace(b"<", rb"\u003c")


class Catalogue:
    """Holds each mentioned page once, by id, as URL, title, type and the id of its parent."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._bytes = 0
        self.entries: dict[int, tuple[str, str, str, int | None]] = {}

    def mention(self, page_id: int) -> int:
        if page_id not in self.entries:
            url, title, page_type, parent_id = self._db.execute(
                "SELECT url, title, type, parent_id FROM url LEFT JOIN page ON url_id = id"
                " WHERE id = ?",
                (page_id,),
            ).fetchone()
            entry = address(url), clipped(title), page_type or "other", parent_id
            self.entries[page_id] = entry
            self._bytes += len(as_json({page_id: entry}))
        return page_id

    def mention_path(self, page_id: int, most_clicks: int) -> None:
        """The page, and those before it on its shortest click path."""
        step: int | None = page_id
        for _ in range(most_clicks + 1):
            if step is None:
                break
            *_, step = self.entries[self.mention(step)]

    def fit(self, candidates: Iterable[_Entry], budget: int) -> list[_Entry]:
        """The first candidates that fit in `budget` bytes, with the pages that they mention.

        `candidates` must be lazy, so that each is charged for its own mentions.
        """
        kept: list[_Entry] = []
        budget += self._bytes
        known = len(self.entries)
        for candidate in candidates:
            budget -= len(as_json(candidate)) + 1
            if self._bytes > budget:
                break
            kept.append(candidate)
            known = len(self.entries)
        while len(self.entries) > known:
            self.entries.popitem()
        return kept

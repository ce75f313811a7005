"""The crawls in `history/` that this one draws on.

They are only read, and never trusted: what is missing or damaged is as if it had not been kept.
"""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from siteinsight.crawl.recrawl.answers import Answer, hash_of, last
from siteinsight.download.content_types import media_type
from siteinsight.errors import SiteInsightError
from siteinsight.outcomes import Ending
from siteinsight.store.db.connection import DATABASE_NAME, open_as_stored
from siteinsight.store.db.facts import CrawlFacts
from siteinsight.store.files.cache_file import CACHE_FILE, find_entry, is_listed, unpack_entry
from siteinsight.store.files.history import earlier_crawls
from siteinsight.store.files.raw_copies import raw_copy_name
from siteinsight.store.files.warc_file import WARC_FILE, PackedPage
from siteinsight.urls import url_key

_MOST_CRAWLS = 3
_OF_THE_MOMENT = {"Date", "Expires", "Age"}
_DAMAGE = (OSError, ValueError, IndexError, sqlite3.Error, zlib.error, SiteInsightError)
# A duplicate's HTML and images are with the page that it gave way to.
_STORED_AS = "iif(u.outcome = 'duplicate', u.target_id, u.id)"
_KEPT_HTML = f"""SELECT start, response_size
FROM url u JOIN kept_html ON page_id = {_STORED_AS} WHERE u.id = ?"""
_SAVED_IMAGE = f"""SELECT folder || '/' || path, file, width, height, checksum
FROM resource r JOIN image_copy USING (file) JOIN url u ON u.id = page_id
JOIN page p ON p.url_id = {_STORED_AS} WHERE r.url_id = ?"""


class SavedImage(NamedTuple):
    path: Path
    extension: str
    width: int | None
    height: int | None
    checksum: str


class EarlierCrawl:
    def __init__(self, folder: Path, held: ExitStack) -> None:
        self.folder = folder
        self._db = held.enter_context(closing(open_as_stored(folder / DATABASE_NAME)))
        self.facts = CrawlFacts.load(self._db)
        self._cache = _if_there(folder / CACHE_FILE, held)
        self._warc = _if_there(folder / WARC_FILE, held)

    def entry(self, key: bytes) -> tuple[bytes, bytes] | None:
        """As it is packed, and its value."""
        with suppress(*_DAMAGE):
            entry = self._cache and find_entry(self._db, self._cache, key)
            if entry and (value := unpack_entry(entry)):
                return entry, value
        return None

    def once_had(self, key: bytes) -> bool:
        with suppress(*_DAMAGE):
            return is_listed(self._db, key)
        return False

    def saved_image(self, answer: Answer) -> SavedImage | None:
        if (row := self._row(_SAVED_IMAGE, answer)) is None:
            return None
        path, file, *facts = row
        return SavedImage(self.folder / path, file.rpartition(".")[2], *facts)

    def raw_copy(self, answer: Answer) -> Path | None:
        if (row := self._row("SELECT url FROM url WHERE id = ?", answer)) is None:
            return None
        kind = media_type(last(answer.headers, "Content-Type"))
        return self.folder / raw_copy_name(url_key(row[0]), kind)

    def kept_html(self, answer: Answer) -> tuple[int, int] | None:
        """The start and size of its record."""
        return self._row(_KEPT_HTML, answer) if self._warc else None

    def record_at(self, start: int, size: int) -> PackedPage:
        assert self._warc
        self._warc.seek(start)
        return PackedPage(self._warc.read(size))

    def _row(self, query: str, answer: Answer) -> Any:
        with suppress(*_DAMAGE):
            return self._db.execute(query, (answer.url_id,)).fetchone()
        return None


class Earlier:
    """An answer of an earlier crawl, with the way to its body."""

    def __init__(self, crawl: EarlierCrawl, answer: Answer, *, is_image: bool) -> None:
        self.crawl, self.answer = crawl, answer
        self.image = crawl.saved_image(answer) if is_image else None
        self._place = None if is_image else crawl.kept_html(answer)
        self._record: tuple[PackedPage, str, list[tuple[str, str]]] | None = None
        # The file that has the body and nothing else.
        self._file = self.image.path if self.image else None
        if not (is_image or self._place):
            self._file = crawl.raw_copy(answer)
        self._is_file_sound: bool | None = None

    @property
    def has_body(self) -> bool:
        """As far as can be told without reading it."""
        if self.answer.body is not None or self._place:
            return True
        with suppress(*_DAMAGE):
            return self._file is not None and self._file.stat().st_size == self.answer.size
        return False

    def body(self) -> bytes | None:
        """None unless it is the very one that was served."""
        if self.answer.body is not None:
            return self.answer.body
        if self._place is None:
            return self._body_in_file()
        from siteinsight.store.files.warc_records import unpack  # Late: it needs warcio.

        with suppress(*_DAMAGE):
            packed = self.crawl.record_at(*self._place)
            page = unpack(packed)
            if (body := self._if_same(page.body)) is not None:
                self._record = packed, page.url, _lasting(page.headers)
            return body
        return None

    def record_if_same(self, url: str, headers: list[tuple[str, str]]) -> PackedPage | None:
        """The one that `body` came from, if a new one would differ only in its dates."""
        if self._record and self._record[1:] == (url, _lasting(headers)):
            return self._record[0]
        return None

    def sound_file(self) -> Path | None:
        """One to link to, which nobody has edited."""
        if self._is_file_sound is None:
            self._body_in_file()
        return self._file if self._is_file_sound else None

    def _body_in_file(self) -> bytes | None:
        body = None
        with suppress(*_DAMAGE):
            if self._file and not self._file.is_symlink():
                body = self._if_same(self._file.read_bytes())
        self._is_file_sound = body is not None
        return body

    def _if_same(self, body: bytes) -> bytes | None:
        return body if hash_of(body) == self.answer.body_hash else None


class EarlierCrawls:
    """The last crawl of the site, and if that was cut short, those before it."""

    def __init__(self, root: Path, facts: CrawlFacts, *, are_wanted: bool) -> None:
        self._held = ExitStack()
        self._crawls: list[EarlierCrawl] = []
        for folder in reversed(earlier_crawls(root)) if are_wanted else ():
            if crawl := self._opened(folder, facts):
                self._crawls.append(crawl)
                if crawl.facts.ending == Ending.FINISHED or len(self._crawls) == _MOST_CRAWLS:
                    break

    def __iter__(self) -> Iterator[EarlierCrawl]:
        return iter(self._crawls)

    def answer(self, key: bytes, *, is_image: bool) -> Earlier | None:
        for crawl in self._crawls:
            if found := crawl.entry(key):
                with suppress(TypeError):  # A release with other fields wrote it.
                    return Earlier(crawl, Answer.decode(found[1]), is_image=is_image)
            if crawl.once_had(key):  # To equal an older answer is not to be unchanged.
                break
        return None

    def close(self) -> None:
        self._crawls = []
        self._held.close()

    def _opened(self, folder: Path, facts: CrawlFacts) -> EarlierCrawl | None:
        with suppress(*_DAMAGE), ExitStack() as held:
            crawl = EarlierCrawl(folder, held)
            # `sites` alone will not do: a start URL's redirect has yet to settle ours.
            has_same_start = crawl.facts.identity.get("starts") == facts.identity["starts"]
            if has_same_start or set(crawl.facts.sites) & set(facts.sites):
                self._held.push(held.pop_all())
                return crawl
        return None


def _if_there(path: Path, held: ExitStack) -> BinaryIO | None:
    with suppress(OSError):
        return held.enter_context(path.open("rb", buffering=0))
    return None


def _lasting(headers: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers if name not in _OF_THE_MOMENT]

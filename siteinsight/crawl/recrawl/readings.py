"""The reader's answers, kept for as long as the page, the options and the reader stay the same."""

import asyncio
from functools import cache

from siteinsight.crawl.recrawl.earlier import EarlierCrawl, EarlierCrawls
from siteinsight.crawl.storage import Storage
from siteinsight.reader.identity import reader_identity
from siteinsight.reader.jobs import Job
from siteinsight.store.files.cache_file import LARGE_ENTRY, cache_key, pack_entry


class Readings:
    def __init__(self, earlier: EarlierCrawls, storage: Storage) -> None:
        self._storage = storage
        self._sources = [crawl for crawl in earlier if crawl.entry(_reader_key())]

    @property
    def may_suffice(self) -> bool:
        return bool(self._sources)

    def sign(self) -> None:
        """Tell the next crawl which reader this one had."""
        self._storage.add_to_cache(pack_entry(_reader_key(), reader_identity().encode()))

    def is_by_our_reader(self, crawl: EarlierCrawl) -> bool:
        return crawl in self._sources

    def holds(self, key: bytes) -> bool:
        return any(crawl.entry(key) for crawl in self._sources)

    def reuse(self, key: bytes) -> bytes | None:
        """An earlier crawl's answer, which is then this one's too."""
        for crawl in self._sources:
            if found := crawl.entry(key):
                self._storage.add_to_cache(found[0])
                return found[1]
        return None

    async def keep(self, key: bytes, answer: bytes) -> None:
        # Compressing releases the GIL, but a small entry costs less than the handover.
        if len(answer) < LARGE_ENTRY:
            self._storage.add_to_cache(pack_entry(key, answer))
        else:
            self._storage.add_to_cache(await asyncio.to_thread(pack_entry, key, answer))


def reading_key(job: Job, body_hash: str, content_type: str | None) -> bytes:
    return cache_key("reading", reader_identity(), job, body_hash, content_type)


@cache
def _reader_key() -> bytes:
    return cache_key("reader", reader_identity())

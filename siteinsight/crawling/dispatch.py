"""Letting URLs out of the frontier: this is where the limit on page requests is held."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scrapy import Request, signals
from scrapy.crawler import Crawler

from siteinsight.crawling.run import CrawlRun
from siteinsight.store.frontier import Entry
from siteinsight.store.outcomes import Outcome
from siteinsight.store.paths import Lane

# With this many pages waiting for as many images, new pages wait too: all of them would be
# fetched again after a kill. One slow logo, however many pages wait for it, stops nothing.
_IMAGE_BACKLOG = 64
_PAGE_ENDINGS = (
    signals.item_scraped,
    signals.item_dropped,
    signals.item_error,
    signals.spider_error,
)


class Dispatcher:
    def __init__(
        self, crawler: Crawler, run: CrawlRun, request_for: Callable[[Entry], Request]
    ) -> None:
        self._crawler = crawler
        self._run = run
        self._request_for = request_for
        # Requested and not yet dealt with, and those of them that are answered and being read.
        self._fetching: set[Entry] = set()
        self._answered: set[Entry] = set()
        self._is_drained = asyncio.Event()
        for signal in _PAGE_ENDINGS:
            crawler.signals.connect(self._refill_soon, signal)

    async def drain(self) -> None:
        """Crawl until the frontier is empty, a limit is met or the crawl stops."""
        self._is_drained.clear()
        self._refill()
        await self._is_drained.wait()

    @contextmanager
    def visiting(self, entry: Entry) -> Iterator[None]:
        """Deal with the answer to a request, while its place goes to the next."""
        self._answered.add(entry)
        self._refill()
        try:
            with self._run.storing():
                yield
        finally:
            self._fetching.discard(entry)
            self._answered.discard(entry)
            self._refill()

    def _refill_soon(self) -> None:
        # After the signal's other receivers have closed the page.
        asyncio.get_running_loop().call_soon(self._refill)

    def _refill(self) -> None:
        run = self._run
        with run.storing():
            while self._has_room() and (entry := run.frontier.peek()) and self._is_due(entry):
                image = run.records.resource(entry.id)
                if image and image.file:
                    run.frontier.settle(entry.id, Outcome.IMAGE, image.detail)
                    continue
                if self._might_pass_max_pages():
                    break
                run.frontier.take(entry)
                self._fetching.add(entry)
                self._crawler.engine.crawl(self._request_for(entry))
        if not self._fetching and not run.open_pages:
            self._is_drained.set()

    def _might_pass_max_pages(self) -> bool:
        run = self._run
        promised = run.records.pages + len(run.open_pages) + len(self._fetching)
        return run.options.max_pages is not None and promised >= run.options.max_pages

    def _has_room(self) -> bool:
        run = self._run
        return (
            not run.is_stopping
            and not run.limits.is_out_of_requests
            and len(self._fetching) - len(self._answered) < run.options.threads_count
            and len(self._answered) < run.options.threads_count
            and min(len(run.open_pages), run.images_waiting) < _IMAGE_BACKLOG
        )

    def _is_due(self, entry: Entry) -> bool:
        if any(other.lane < entry.lane for other in self._fetching):
            return False
        return entry.lane <= Lane.LINKED or all(
            page.entry.lane >= entry.lane for page in self._run.open_pages.values()
        )

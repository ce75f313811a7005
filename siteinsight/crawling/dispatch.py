"""Letting URLs out of the frontier: this is where the limit on page requests is held."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider

from siteinsight.crawling.run import CrawlRun
from siteinsight.store.frontier import Entry, Lane
from siteinsight.store.outcomes import Outcome

# With this many pages waiting for as many images, new pages wait too: all of them would be
# fetched again after a kill. One slow logo, however many pages wait for it, stops nothing.
_IMAGE_BACKLOG = 64


class Dispatcher:
    def __init__(
        self, crawler: Crawler, run: CrawlRun, request_for: Callable[[Entry], Request]
    ) -> None:
        self._crawler = crawler
        self._run = run
        self._request_for = request_for
        self._fetching: set[Entry] = set()
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            crawler.signals.connect(self._refill, signal)
        crawler.signals.connect(self._on_idle, signals.spider_idle)

    def next_requests(self) -> list[Request]:
        run = self._run
        requests = []
        with run.storing():
            while self._has_room() and (entry := run.frontier.peek()) and self._is_due(entry):
                image = run.records.image(entry.id)
                if image and image.file:
                    run.frontier.settle(entry.id, Outcome.IMAGE, image.detail)
                    continue
                run.frontier.take(entry)
                self._fetching.add(entry)
                requests.append(self._request_for(entry))
        return requests

    @contextmanager
    def visiting(self, entry: Entry) -> Iterator[None]:
        """Deal with the answer to a request; then its place goes to the next."""
        try:
            with self._run.storing():
                yield
        finally:
            self._fetching.discard(entry)
            self._refill()

    def _refill(self) -> bool:
        requests = self.next_requests()
        for request in requests:
            self._crawler.engine.crawl(request)
        return bool(requests)

    def _on_idle(self) -> None:
        if self._refill():
            raise DontCloseSpider
        if self._run.facts.ending:
            raise CloseSpider(self._run.facts.ending)

    def _has_room(self) -> bool:
        run = self._run
        return (
            not run.is_stopping
            and len(self._fetching) < run.options.threads_count
            and min(len(run.open_pages), run.images_waiting) < _IMAGE_BACKLOG
        )

    def _is_due(self, entry: Entry) -> bool:
        if any(other.lane < entry.lane for other in self._fetching):
            return False
        return entry.lane <= Lane.LINKED or all(
            page.entry.lane >= entry.lane for page in self._run.open_pages.values()
        )

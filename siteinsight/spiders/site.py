"""The spider. Its queue is the frontier in `crawl.db`, so links go there and not into requests."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.spiders import CrawlSpider, Rule
from twisted.python.failure import Failure

from siteinsight.config import resolve_options
from siteinsight.crawling.dispatch import Dispatcher
from siteinsight.crawling.edges import PageLinkExtractor
from siteinsight.crawling.fetch import build_request
from siteinsight.crawling.renders import Renders
from siteinsight.crawling.run import CrawlRun
from siteinsight.crawling.scrapy_settings import apply_options
from siteinsight.crawling.stages import crawl_in_stages
from siteinsight.crawling.visits import Visits
from siteinsight.items import PageItem
from siteinsight.signals import links_found
from siteinsight.store.frontier import Edge, Entry
from siteinsight.store.paths import Lane


class SiteSpider(CrawlSpider):
    name = "site"
    rules = (Rule(PageLinkExtractor(), process_links="queue_links", follow=True),)  # type: ignore[arg-type]

    run: CrawlRun
    _dispatcher: Dispatcher
    _visits: Visits

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        options = resolve_options(kwargs, crawler.settings)
        spider = super().from_crawler(
            crawler, *args, **{name: kwargs[name] for name in kwargs if name.startswith("_")}
        )
        spider.run = CrawlRun(crawler, options)
        apply_options(spider.run, crawler.settings)
        spider._dispatcher = Dispatcher(crawler, spider.run, spider._request_for)
        spider._visits = Visits(spider.run, Renders(crawler, spider.run))
        return spider

    @property
    def allowed_domains(self) -> list[str]:
        return self.run.policy.scope.hostnames

    async def start(self) -> AsyncIterator[Any]:
        await crawl_in_stages(self.crawler, self._dispatcher)
        return
        yield  # Scrapy wants a generator; the dispatcher gives the engine its requests directly.

    async def parse_page(self, response: Response, entry: Entry) -> AsyncIterator[PageItem]:
        page = None
        with self._dispatcher.visiting(entry):
            page = await self._visits.answered(entry, response)
            if page:
                # The rule runs first: a page's links must not wait for its images.
                html = HtmlResponse(response.url, request=response.request)
                async for _ in self.parse_with_rules(html, None, {}):
                    pass
        if page:
            yield page.reading.item

    def queue_links(self, edges: list[Edge]) -> list[Edge]:
        self.crawler.signals.send_catch_log(links_found, edges=edges)
        return []

    async def on_failure(self, failure: Failure) -> None:
        entry = failure.request.meta["entry"]  # type: ignore[attr-defined]
        with self._dispatcher.visiting(entry):
            await self._visits.failed(entry, failure.value)

    def _request_for(self, entry: Entry) -> Request:
        return build_request(
            self.crawler,
            entry.url,
            # A start URL may redirect anywhere, and settles the scope where it lands.
            {"entry": entry, "url_id": entry.id, "allow_offsite": entry.lane == Lane.START},
            callback=self.parse_page,
            errback=self.on_failure,
            cb_kwargs={"entry": entry},
        )

"""The last stop before the network."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext

from scrapy import Request, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response

from siteinsight.crawling.content_types import is_among, is_worth_draining
from siteinsight.crawling.failures import OutOfRequests
from siteinsight.crawling.fetch import header
from siteinsight.crawling.run import run_of
from siteinsight.reader import may_be_html

# A signal, sent with `request` when its wait is over and its headers can still be changed.
request_leaving = object()


class PoliteDownloadHandler(HTTP11DownloadHandler):
    """Holds each request until its host may be asked, and lets go of it when the crawl stops."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._run = run_of(crawler)
        cap = self._run.total_requests_cap
        self._room: AbstractAsyncContextManager[None] = (
            asyncio.Semaphore(cap) if cap else nullcontext()
        )
        self._signals = crawler.signals
        crawler.signals.connect(self._headers_received, signals.headers_received)

    async def download_request(self, request: Request) -> Response:
        waits = request.meta.get("waits")  # Of the page whose script asks.
        while_wanted = waits.abandonable() if waits else nullcontext()
        async with self._run.abandonable(), while_wanted, self._room:
            return await self._exchange(request)

    async def _exchange(self, request: Request) -> Response:
        async with self._turn(request):
            pass
        return await super().download_request(request)

    @asynccontextmanager
    async def _turn(self, request: Request) -> AsyncIterator[None]:
        if not self._run.limits.spend_request():
            raise OutOfRequests
        async with self._run.pace(request.url).turn():
            self._signals.send_catch_log(request_leaving, request=request)
            yield

    def _headers_received(self, headers: Headers, body_length: int | str, request: Request) -> None:
        self._run.pace(request.url).restart_gap()
        if request.meta.get("status_is_enough") and request.method != "HEAD":
            raise StopDownload(fail=False)
        is_sized = isinstance(body_length, int)
        if is_worth_draining(body_length):
            return
        options, content_type = self._run.options, header(headers, "Content-Type")
        if "entry" in request.meta:
            is_wanted = may_be_html(content_type) or is_among(content_type, options.extract_types)
        else:
            is_wanted = not (is_sized and request.meta.get("size_is_enough"))
        if not is_wanted and not is_among(content_type, options.store_types):
            raise StopDownload(fail=False)

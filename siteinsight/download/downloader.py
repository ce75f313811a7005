"""Scrapy's DOWNLOADER, which keeps a request ours when a middleware puts a new one in its place."""

import asyncio
from collections import defaultdict
from typing import Any

from scrapy import Request, signals
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from siteinsight.download.meta import VISIT


class VisitDownloader(Downloader):
    def fetch(self, request: Request) -> Deferred[Response | Request]:  # type: ignore[override]
        fetching: Deferred[Any] = super().fetch(request)
        return fetching.addCallback(_keep_visit, request) if VISIT in request.meta else fetching


class SlotlessDownloader(VisitDownloader):
    """For a crawl with no component that uses Scrapy's slots, which cost each request a task."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._room: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(self.domain_concurrency)
        )

    def fetch(self, request: Request) -> Deferred[Response | Request]:  # type: ignore[override]
        self.active.add(request)
        return deferred_from_coro(self._through_middlewares(request))

    async def _through_middlewares(self, request: Request) -> Response | Request:
        try:
            result = await self.middleware.download_async(self._through_handler, request)
        finally:
            self.active.remove(request)
        return _keep_visit(result, request) if VISIT in request.meta else result

    async def _through_handler(self, request: Request) -> Response:
        async with self._room[self.get_slot_key(request)]:
            response = await self.handlers.download_request_async(request)
        self.signals.send_catch_log(
            signals.response_downloaded,
            response=response,
            request=request,
            spider=self.crawler.spider,
        )
        return response


def _keep_visit(result: Response | Request, request: Request) -> Response | Request:
    """Or the dispatcher would wait for ever for an answer that goes elsewhere."""
    if isinstance(result, Response) or (
        VISIT in result.meta and result.callback == request.callback
    ):
        return result
    return result.replace(
        meta=request.meta | result.meta,
        callback=request.callback,
        errback=request.errback,
        dont_filter=True,
    )

"""A worker's one request, made by the very code that makes a crawl's, so both see the same."""

import asyncio
from contextlib import suppress

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.resolver import CachingHostnameResolver, dnscache
from scrapy.settings import Settings
from scrapy.statscollectors import DummyStatsCollector

from siteinsight.download.addresses import refuse_if_off_limits
from siteinsight.download.bodies import stop_unwanted_body
from siteinsight.download.compression import unpacked
from siteinsight.download.failures import verdict_of_error
from siteinsight.download.headers import header
from siteinsight.download.http_handler import HttpHandler
from siteinsight.download.meta import WANTED_TYPES
from siteinsight.reader import is_html
from siteinsight.reader.identity import code_digest
from siteinsight.reader.jobs import is_unread
from siteinsight.reader.pool import ReaderPool
from siteinsight.urls import hostname_of
from siteinsight.workers.messages import Fetched, FetchFailed, FetchTask, header_lines, headers_of


class Downloader:
    def __init__(self, readers: ReaderPool, connections: int) -> None:
        from twisted.internet import reactor

        crawlers = {verifies: _crawler(verifies, connections) for verifies in (True, False)}
        self._handlers = {key: HttpHandler(crawler) for key, crawler in crawlers.items()}
        CachingHostnameResolver.from_crawler(crawlers[True], reactor).install_on_reactor()
        self._readers = readers
        self._last_crawl = ""
        self._under_way = 0

    async def fetch(self, task: FetchTask) -> Fetched | FetchFailed:
        try:
            request = _request(task)
            response = await self._download(task, request)
        except Exception as error:
            outcome, detail = verdict_of_error(error)
            return FetchFailed(outcome=outcome, detail=detail)
        return Fetched(
            status=response.status,
            headers=header_lines(response.headers),
            body=response.body,
            flags=response.flags,
            latency=request.meta.get("download_latency"),
            answer=await self._read(task, response),
            reader=code_digest(),
        )

    async def _download(self, task: FetchTask, request: Request) -> Response:
        # The cache never expires, but between a guard and its request it must not change.
        if task.sender != self._last_crawl and not self._under_way:
            self._last_crawl = task.sender
            dnscache.clear()
        self._under_way += 1
        try:
            if task.site_is_private is not None:
                hostname = hostname_of(task.url)
                async with asyncio.timeout(task.timeout):
                    await refuse_if_off_limits(hostname, task.site_is_private)
            return await self._handlers[task.verify_certificates].download_request(request)
        finally:
            self._under_way -= 1

    async def _read(self, task: FetchTask, response: Response) -> str | None:
        if not 200 <= response.status < 300:
            return None
        # Without an answer the coordinator reads the same bytes, and meets any fault of theirs.
        with suppress(Exception):
            body = unpacked(response, task.max_size).body
            content_type = header(response.headers, "Content-Type")
            if is_html(content_type, body):
                answer = await self._readers.answer(task.job, body, content_type)
                return None if is_unread(answer) else answer.decode()
        return None


def _crawler(verifies_certificates: bool, connections: int) -> Crawler:
    """Never started: it only gives Scrapy's components their settings and signals."""
    settings = Settings()
    settings.setmodule("siteinsight.settings")
    settings["DOWNLOAD_VERIFY_CERTIFICATES"] = verifies_certificates
    settings["CONCURRENT_REQUESTS_PER_DOMAIN"] = connections
    crawler = Crawler(Spider, settings)
    crawler.stats = DummyStatsCollector(crawler)
    crawler.signals.connect(stop_unwanted_body, signals.headers_received)
    return crawler


def _request(task: FetchTask) -> Request:
    meta = {
        "verbatim_url": True,
        "proxy": task.proxy,
        "download_timeout": task.timeout,
        "download_maxsize": task.max_size,
        WANTED_TYPES: task.other_types,
    }
    return Request(task.url, headers=headers_of(task.headers), meta=meta)

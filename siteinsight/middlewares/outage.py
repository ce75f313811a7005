"""Telling one failing URL from a site that has gone away, before the URL is called broken."""

import asyncio
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from siteinsight.crawling.failures import THROTTLING, Abandoned, verdict_of_error, verdict_of_status
from siteinsight.crawling.fetch import build_request
from siteinsight.crawling.run import run_of
from siteinsight.store.outcomes import Ending, Outcome, Verdict
from siteinsight.urls import origin_of

# What a gateway or a CDN answers for a server that is not there.
_DOWN_STATUSES = {*THROTTLING, 502, 504, *range(520, 525)}
_PATIENCE_SECONDS = {Outcome.THROTTLED: 60}
_DEFAULT_PATIENCE_SECONDS = 8
_MAX_OUTAGES_PER_REQUEST = 3


class OutageMiddleware:
    """Sees a failure once its retries are spent, and asks for a page that is known to work."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = run_of(crawler)
        self._checks: dict[str, asyncio.Task[bool]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status not in _DOWN_STATUSES:
            return response
        return await self._again_after_outage(request) or response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if verdict_of_error(exception)[0] != Outcome.FAILED:
            return None
        return await self._again_after_outage(request)

    async def _again_after_outage(self, request: Request) -> Request | None:
        origin, outages = origin_of(request.url), request.meta.get("outages", 0)
        if "url_id" not in request.meta or outages >= _MAX_OUTAGES_PER_REQUEST:
            return None
        if origin not in self._checks or self._checks[origin].done():
            if (witness := self._run.a_page_on(origin)) is None:
                return None
            self._checks[origin] = asyncio.create_task(self._was_down(witness))
        if not await self._checks[origin]:
            return None
        meta = {**request.meta, "outages": outages + 1, "retry_times": 0}
        meta.pop("throttle_retries", None)
        return request.replace(meta=meta)

    async def _was_down(self, witness: str) -> bool:
        """Wait for the site to answer, and stop the crawl if it does not."""
        started = monotonic()
        was_down = False
        while verdict := await self._fault_of(witness):
            outcome, cause = verdict
            patience = _PATIENCE_SECONDS.get(outcome, _DEFAULT_PATIENCE_SECONDS)
            if was_down and monotonic() - started > patience:
                self._run.stop(
                    Ending.FAILED,
                    f"{origin_of(witness)} stopped answering ({cause}); the queue is kept, so run "
                    "the same command again when the site is back.",
                )
            was_down = True
            async with self._run.abandonable():
                await asyncio.sleep(1)
        return was_down

    async def _fault_of(self, url: str) -> Verdict | None:
        meta = {"dont_retry": True, "throttle_retries": 0, "dont_obey_robotstxt": True}
        request = build_request(self._crawler, url, {**meta, "dont_cache": True}, method="HEAD")
        try:
            response = await self._crawler.engine.download_async(request)
        except Abandoned:
            raise
        except Exception as error:
            return verdict_of_error(error)
        return verdict_of_status(response.status) if response.status in _DOWN_STATUSES else None

"""429 and 503: the whole host pauses and slows, and the request is made again."""

import logging
from datetime import UTC, datetime
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from siteinsight.crawling.failures import THROTTLING
from siteinsight.crawling.fetch import date_header, header
from siteinsight.crawling.run import run_of
from siteinsight.urls import host_of

logger = logging.getLogger(__name__)

_RETRIES = 4
_PAUSE_WORTH_TELLING = 10


class BackOffMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats
        self._run = run_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        run, host = self._run, host_of(request.url)
        pace = run.pace(request.url)
        if response.status not in THROTTLING:
            pace.recover()
            return response
        self._stats.inc_value("backoff/refusals")
        pause = pace.back_off(_retry_after(response), run.options.max_pause)
        if pause >= _PAUSE_WORTH_TELLING:
            logger.info("%s answered %d; pausing for %.0f s.", host, response.status, pause)
        if "url_id" in request.meta and not request.meta.get("status_is_enough"):
            run.note(f"{host} asked for fewer requests, so the crawl slowed down.", logging.INFO)
        left = request.meta.get("throttle_retries", _RETRIES)
        if not left:
            return response
        return request.replace(meta={**request.meta, "throttle_retries": left - 1})


def _retry_after(response: Response) -> float | None:
    """RFC 9110 section 10.2.3: seconds, or a date, which is read by the server's own clock."""
    value = (header(response.headers, "Retry-After") or "").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    if (until := date_header(response.headers, "Retry-After")) is None:
        return None
    now = date_header(response.headers, "Date") or datetime.now(UTC)
    return max((until - now).total_seconds(), 0)

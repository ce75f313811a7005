"""Decompression, in which a body that is cut short is a failed download like any other."""

import re
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.http import Response

from siteinsight.crawl.addon import session_of
from siteinsight.crawl.components import INNER_HANDLERS
from siteinsight.download.compression import DamagedBody, unpacked
from siteinsight.download.failures import Refused
from siteinsight.download.headers import header
from siteinsight.download.meta import CAME_UNCOMPRESSED, REVIVED_HEADERS, SERVED_HEADERS, UNALTERED
from siteinsight.outcomes import Outcome

_CODING = re.compile(r"gzip|deflate|br|zstd", re.IGNORECASE)


class CompressionMiddleware(HttpCompressionMiddleware):
    _crawler: Crawler
    # A user's own download handler, such as a browser, may unpack a body and leave no sign of it.
    _sees_the_wire = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        session_of(crawler)
        middleware = super().from_crawler(crawler)
        middleware._crawler = crawler
        scrapys = crawler.settings.getdict("DOWNLOAD_HANDLERS_BASE")
        handlers = crawler.settings.getdict(INNER_HANDLERS)
        middleware._sees_the_wire = handlers.items() <= scrapys.items()
        return middleware

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        # Only here is it known: the header goes once the body is unpacked.
        served = request.meta[SERVED_HEADERS] = request.meta.pop(REVIVED_HEADERS, response.headers)
        request.meta[CAME_UNCOMPRESSED] = (
            self._sees_the_wire
            and bool(_CODING.search(header(request.headers, "Accept-Encoding") or ""))
            and (header(served, "Content-Encoding") or "identity").lower() == "identity"
        )
        try:
            return response if request.method == "HEAD" else self._unpacked(request, response)
        except DamagedBody as error:
            if retry := self._retry(request, error):
                return retry
            raise Refused(Outcome.FAILED, str(error)) from error

    def _unpacked(self, request: Request, response: Response) -> Response:
        meta, settings, stats = request.meta, self._crawler.settings, self._crawler.stats
        max_size = meta.get("download_maxsize", settings.getint("DOWNLOAD_MAXSIZE"))
        must_be_whole = meta.get(
            "download_fail_on_dataloss", settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS")
        )
        plain = unpacked(response, max_size, may_be_cut=not must_be_whole)
        if meta.get(UNALTERED) is response:
            meta[UNALTERED] = plain
        if plain is not response:
            stats.inc_value("httpcompression/response_bytes", len(plain.body))
            stats.inc_value("httpcompression/response_count")
        return plain

    def _retry(self, request: Request, error: DamagedBody) -> Request | None:
        """Scrapy's RetryMiddleware is not told of what another middleware raises."""
        spider = self._crawler.spider
        assert spider
        if request.meta.get("dont_retry") or not spider.settings.getbool("RETRY_ENABLED"):
            return None
        uncached = request.replace(meta={**request.meta, "dont_cache": True})
        return get_retry_request(uncached, spider=spider, reason=error)

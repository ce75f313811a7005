"""The coordinator's download handler: a worker makes each page request."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from siteinsight.crawling.addresses import any_is_private
from siteinsight.crawling.failures import FailedElsewhere, Refused
from siteinsight.crawling.handler import PoliteDownloadHandler
from siteinsight.reading.jobs import job_for
from siteinsight.urls import hostname_of
from siteinsight.workers.messages import Fetched, FetchFailed, FetchTask, header_lines, headers_of


class WorkerDownloadHandler(PoliteDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._site_is_private: bool | None = None

    async def _exchange(self, request: Request) -> Response:
        run = self._run
        if "entry" not in request.meta or not run.workers:
            return await super()._exchange(request)
        request.meta.pop("worker_answer", None)
        if self._site_is_private is None and not run.options.allow_private_addresses:
            self._site_is_private = await any_is_private({hostname_of(s.url) for s in run.starts})
        result = await run.workers.fetch(partial(self._task, request), partial(self._pace, request))
        run.pace(request.url).restart_gap()
        if isinstance(result, FetchFailed):
            failure = FailedElsewhere if result.is_worth_a_retry else Refused
            raise failure(result.outcome, result.detail)
        if not isinstance(result, Fetched):  # It is too large for the broker.
            return await super()._exchange(request)
        request.meta.update(download_latency=result.latency, worker_answer=result.answer)
        headers = headers_of(result.headers)
        kind = responsetypes.from_args(headers=headers, url=request.url, body=result.body)
        return kind(request.url, result.status, headers, result.body, result.flags)

    @asynccontextmanager
    async def _pace(self, request: Request) -> AsyncIterator[bool]:
        """With a delay, tasks must not pile up in the queue and then reach the site together."""
        async with self._turn(request):
            yield self._run.pace(request.url).gap > 0

    def _task(self, request: Request) -> FetchTask:
        options = self._run.options
        return FetchTask(
            url=request.url,
            headers=header_lines(request.headers),
            proxy=request.meta.get("proxy"),
            timeout=options.timeout,
            max_size=options.max_size or 0,
            verify_certificates=options.verify_certificates,
            site_is_private=self._site_is_private,
            other_types=[*options.extract_types, *options.store_types],
            job=job_for(request.meta["entry"].url, options),
        )

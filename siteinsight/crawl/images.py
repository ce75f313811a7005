"""Downloading each image once in a crawl, however many pages show it."""

import asyncio
from collections.abc import Awaitable, Callable

from scrapy import Request
from scrapy.http import Response

from siteinsight.crawl.recording_fetcher import RecordingFetcher
from siteinsight.crawl.recrawl.downloads import IMAGE
from siteinsight.crawl.storage import Storage
from siteinsight.download.failures import Abandoned, OutOfRequests, verdict_of_status
from siteinsight.download.meta import FETCHED_AS, THROTTLE_RETRIES, without_ours
from siteinsight.download.waits import Waits
from siteinsight.frontier.policy import FetchPolicy
from siteinsight.options.definition import Options
from siteinsight.outcomes import Outcome
from siteinsight.store.db.records import ResourceResult
from siteinsight.urls import resolve

# More than a page gets, since an image has no second round at the end of the crawl.
_THROTTLE_RETRIES = 6
_META = {FETCHED_AS: IMAGE, THROTTLE_RETRIES: _THROTTLE_RETRIES}
_NOT_YET = ResourceResult(Outcome.QUEUED)

# Stores the body of a 2xx answer.
Keep = Callable[[Request, Response], Awaitable[ResourceResult]]


class ImageDownloads:
    def __init__(
        self,
        options: Options,
        policy: FetchPolicy,
        downloads: RecordingFetcher,
        storage: Storage,
        waits: Waits,
    ) -> None:
        self._options, self._policy, self._downloads = options, policy, downloads
        self._storage, self._waits = storage, waits
        # Images wait here and not inside the downloader, where they would starve pages.
        self._room = asyncio.Semaphore(options.image_threads_count)
        self._under_way: dict[int, asyncio.Task[ResourceResult]] = {}

    def waiting(self) -> int:
        return len(self._under_way)

    async def get(
        self, requests: list[Request], headers: dict[str, str], keep: Keep
    ) -> list[ResourceResult]:
        """`headers` are sent where a request does not have its own. Raises `Abandoned`."""
        started: list[ResourceResult | asyncio.Task[ResourceResult]] = []
        with self._storage.storing():
            started = [self._known_or_started(request, headers, keep) for request in requests]
        results = [entry if isinstance(entry, ResourceResult) else await entry for entry in started]
        if self._waits.are_abandoned:
            raise Abandoned
        return results

    def _known_or_started(
        self, request: Request, headers: dict[str, str], keep: Keep
    ) -> ResourceResult | asyncio.Task[ResourceResult]:
        url = (
            request.url if request.meta.get("verbatim_url") else resolve(request.url) or request.url
        )
        url_id = self._storage.urls.id_of(url)
        known = self._under_way.get(url_id) or self._storage.records.resource(url_id)
        # An asset was only measured, not kept.
        if known is None or (isinstance(known, ResourceResult) and known.outcome == Outcome.FILE):
            getting = self._download_and_record(url_id, url, request, headers, keep)
            known = self._under_way[url_id] = asyncio.create_task(getting)
        return known

    async def _download_and_record(
        self, url_id: int, url: str, request: Request, headers: dict[str, str], keep: Keep
    ) -> ResourceResult:
        try:
            answer = await self._download(url_id, url, request, headers)
            with self._storage.storing():
                result = await keep(request, answer) if isinstance(answer, Response) else answer
                self._storage.records.add_resource(url_id, result)
                return result
        except Abandoned:
            pass
        finally:
            del self._under_way[url_id]
        return _NOT_YET

    async def _download(
        self, url_id: int, url: str, request: Request, headers: dict[str, str]
    ) -> Response | ResourceResult:
        own_headers = {name.decode(): values for name, values in request.headers.items()}
        try:
            async with self._room:
                if self._waits.are_abandoned:
                    raise Abandoned
                answer = await self._downloads.fetch_recorded(
                    url_id,
                    url,
                    without_ours(request.meta) | _META,
                    refusal=self._policy.image_refusal,
                    headers=headers | own_headers,
                    follow=self._options.follow_redirects,
                )
        except OutOfRequests:
            # The page is stored without it, and fetched again if the limit is raised.
            return ResourceResult(Outcome.UNCHECKED, "not requested: max_requests was reached")
        if not isinstance(answer, Response):
            return ResourceResult(*answer)
        if not 200 <= answer.status < 300:
            return ResourceResult(*verdict_of_status(answer.status))
        return answer

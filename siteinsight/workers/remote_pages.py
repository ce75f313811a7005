"""The crawl's side of a page request that a worker makes."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial

from scrapy import Request
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from siteinsight.download.addresses import AddressGuard
from siteinsight.download.failures import Refused
from siteinsight.download.meta import (
    NOT_FOR_WORKERS,
    OTHER_READER,
    PAGE_URL,
    WANTED_TYPES,
    WORKER_ANSWER,
)
from siteinsight.download.politeness import Politeness
from siteinsight.options.definition import Options
from siteinsight.outcomes import Outcome
from siteinsight.reader.identity import code_digest
from siteinsight.reader.jobs import job_for
from siteinsight.workers.coordinator import Coordinator
from siteinsight.workers.messages import Fetched, FetchFailed, FetchTask, header_lines, headers_of

logger = logging.getLogger(__name__)


class RemotePages:
    def __init__(
        self, workers: Coordinator, options: Options, politeness: Politeness, guard: AddressGuard
    ) -> None:
        self._workers, self._options, self._politeness, self._guard = (
            workers,
            options,
            politeness,
            guard,
        )
        self._has_warned = False

    async def download(
        self, request: Request, here: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        """`here` makes what a worker cannot: its network may be at fault, and not the site."""
        request.meta.pop(WORKER_ANSWER, None)
        if request.meta.get(NOT_FOR_WORKERS):
            return await here(request)
        is_guarded = not self._options.allow_private_addresses
        site_is_private = await self._guard.site_is_private() if is_guarded else None
        result = await self._workers.fetch(
            partial(self._task, request, site_is_private), partial(self._politeness.turn, request)
        )
        self._politeness.answered(request)
        if isinstance(result, FetchFailed):
            if result.outcome != Outcome.FAILED:
                raise Refused(result.outcome, result.detail)
            # It counts as a retry, so that a page that does fail is asked for no more often.
            request.meta["retry_times"] = request.meta.get("retry_times", 0) + 1
            request.meta[NOT_FOR_WORKERS] = True
            response = await here(request)
            self._warn_once(request, result.detail)
            return response
        if not isinstance(result, Fetched):  # Too large for the broker.
            return await here(request)
        request.meta.update({"download_latency": result.latency, WORKER_ANSWER: result.answer})
        request.meta[OTHER_READER] = result.reader != code_digest()
        headers = headers_of(result.headers)
        kind = responsetypes.from_args(headers=headers, url=request.url, body=result.body)
        return kind(request.url, result.status, headers, result.body, result.flags)

    def _warn_once(self, request: Request, cause: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            logger.warning(
                "A worker could not fetch %s (%s), though this machine could, as it will any "
                "other such page; check the workers' network.",
                request.url,
                cause,
            )

    def _task(self, request: Request, site_is_private: bool | None) -> FetchTask:
        options = self._options
        return FetchTask(
            url=request.url,
            headers=header_lines(request.headers),
            proxy=request.meta.get("proxy"),
            timeout=request.meta.get("download_timeout", options.timeout),
            max_size=request.meta.get("download_maxsize", options.max_size or 0),
            verify_certificates=options.verify_certificates,
            site_is_private=site_is_private,
            other_types=request.meta[WANTED_TYPES],
            job=job_for(request.meta[PAGE_URL], options),
        )

"""Scrapy's DOWNLOADER, which keeps a request ours when a middleware puts a new one in its place."""

from typing import Any

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.http import Response
from twisted.internet.defer import Deferred

from siteinsight.download.meta import VISIT


class VisitDownloader(Downloader):
    def fetch(self, request: Request) -> Deferred[Response | Request]:  # type: ignore[override]
        fetching: Deferred[Any] = super().fetch(request)
        return fetching.addCallback(_keep_visit, request) if VISIT in request.meta else fetching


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

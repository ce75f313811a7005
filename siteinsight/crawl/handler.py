"""The download handler: a request gets its turn, then goes to a worker, a folder or the net."""

from typing import TYPE_CHECKING, ClassVar

from scrapy import Request, signals
from scrapy.core.downloader.handlers import DownloadHandlerProtocol
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.misc import build_from_crawler, load_object

from siteinsight.crawl.addon import session_of
from siteinsight.crawl.components import INNER_HANDLERS
from siteinsight.download.bodies import stop_unwanted_body
from siteinsight.download.folder_handler import FolderHandler
from siteinsight.download.http_handler import HttpHandler
from siteinsight.download.meta import HANDLER_ERROR, PAGE_URL

if TYPE_CHECKING:
    from siteinsight.workers.remote_pages import RemotePages


class PoliteHttpHandler(BaseDownloadHandler):
    scheme: ClassVar[str] = "http"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        session = session_of(crawler)
        self._politeness = session.politeness
        inner = load_object(crawler.settings[INNER_HANDLERS][self.scheme])
        if inner is HTTP11DownloadHandler:
            inner = HttpHandler
        self._revalidator = session.revalidator
        # A user's handler may be a browser, and Scrapy's cache would keep what we make of a 304.
        self._may_ask = inner is HttpHandler and not crawler.settings.getbool("HTTPCACHE_ENABLED")
        self._inner: DownloadHandlerProtocol = build_from_crawler(inner, crawler)
        self._files = session.folder and FolderHandler(
            session.folder, session.options.max_size, session.stopper.fail
        )
        self._remote: RemotePages | None = None
        if session.workers:
            from siteinsight.workers import remote_pages

            self._remote = remote_pages.RemotePages(
                session.workers, session.options, session.politeness, session.address_guard
            )
        crawler.signals.connect(stop_unwanted_body, signals.headers_received)

    async def download_request(self, request: Request) -> Response:
        try:
            async with self._politeness.under_way(request):
                return await self._revalidator.download(
                    request, self._download, may_ask=self._may_ask
                )
        except Exception as error:
            request.meta[HANDLER_ERROR] = error
            raise

    async def _download(self, request: Request) -> Response:
        if self._remote and PAGE_URL in request.meta:
            return await self._remote.download(request, self._download_here)
        return await self._download_here(request)

    async def _download_here(self, request: Request) -> Response:
        async with self._politeness.turn(request):
            pass
        if self._files and self._files.folder.stands_for(request.url):
            return self._files.answer(request)
        return await self._inner.download_request(request)

    async def close(self) -> None:
        await self._inner.close()


class PoliteHttpsHandler(PoliteHttpHandler):
    scheme = "https"

"""Scrapy's HTTP handler, made to reach what a browser reaches. Crawls and workers share it."""

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.web._newclient import HTTPClientParser

from siteinsight.download.http1.client import Client, as_plain
from siteinsight.download.http1.connections import Connections
from siteinsight.download.http1.framing import LONGEST_HEAD
from siteinsight.download.trusted_roots import ensure_trusted_roots
from siteinsight.download.tunnels import TunnelHandler

# Idle connections are kept for this many hosts' worth of requests.
_HOSTS_KEPT_OPEN = 4


class HttpHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        ensure_trusted_roots()
        # Twisted hangs up on a header of over 16 KiB, and has no setting for that.
        HTTPClientParser.MAX_LENGTH = LONGEST_HEAD
        super().__init__(crawler)
        self._tunnels: dict[tuple[str, bytes | None], TunnelHandler] = {}
        settings = crawler.settings
        most_idle = _HOSTS_KEPT_OPEN * settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        connections = Connections(
            self._contextFactory, settings["DOWNLOAD_BIND_ADDRESS"], most_idle
        )
        self._client = Client(crawler, connections)
        # What only Scrapy's client does.
        self._needs_scrapys = bool(
            settings.getint("DOWNLOAD_WARNSIZE")
            or settings.getbool("DOWNLOADER_CLIENT_TLS_VERBOSE_LOGGING")
            or hasattr(crawler.spider, "download_maxsize")
        )

    async def download_request(self, request: Request) -> Response:
        needs_scrapys = self._needs_scrapys or request.meta.get("download_warnsize")
        if not needs_scrapys and (plain := as_plain(request)):
            return await self._client.download(plain)
        if not _needs_other_tunnel(request):
            return await super().download_request(request)
        proxy = request.meta["proxy"], request.headers.get("Proxy-Authorization")
        if proxy not in self._tunnels:
            self._tunnels[proxy] = TunnelHandler(self.crawler, *proxy)
        return await self._tunnels[proxy].download_request(request)

    async def close(self) -> None:
        self._client.close()
        for handler in self._tunnels.values():
            await handler.close()
        await super().close()


def _needs_other_tunnel(request: Request) -> bool:
    """Scrapy's own cannot pass through an https:// proxy, and misspells an IPv6 address."""
    proxy: str | None = request.meta.get("proxy")
    if not proxy or not request.url.startswith("https:"):
        return False
    return proxy.lower().startswith("https:") or request.url.startswith("https://[")

"""Scrapy's HTTP handler, made to reach what a browser reaches. Crawls and workers share it."""

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.web._newclient import HTTPClientParser
from twisted.web.client import HostnameCachingHTTPSPolicy

from siteinsight.download.trusted_roots import ensure_trusted_roots
from siteinsight.download.tunnels import TunnelHandler

# Chromium allows this much for all headers together.
_LONGEST_HEADER = 256 * 1024


class HttpHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        ensure_trusted_roots()
        # Twisted hangs up on a header of over 16 KiB, and has no setting for that.
        HTTPClientParser.MAX_LENGTH = _LONGEST_HEADER
        super().__init__(crawler)
        # Or each connection would load every trusted root again.
        self._contextFactory = HostnameCachingHTTPSPolicy(self._contextFactory)  # type: ignore[assignment]
        self._tunnels: dict[tuple[str, bytes | None], TunnelHandler] = {}

    async def download_request(self, request: Request) -> Response:
        if not _needs_other_tunnel(request):
            return await super().download_request(request)
        proxy = request.meta["proxy"], request.headers.get("Proxy-Authorization")
        if proxy not in self._tunnels:
            self._tunnels[proxy] = TunnelHandler(self.crawler, *proxy)
        return await self._tunnels[proxy].download_request(request)

    async def close(self) -> None:
        for handler in self._tunnels.values():
            await handler.close()
        await super().close()


def _needs_other_tunnel(request: Request) -> bool:
    """Scrapy's own cannot pass through an https:// proxy, and misspells an IPv6 address."""
    proxy: str | None = request.meta.get("proxy")
    if not proxy or not request.url.startswith("https:"):
        return False
    return proxy.lower().startswith("https:") or request.url.startswith("https://[")

"""Making a plain request, with the same results and errors as Scrapy's own handler."""

import asyncio
import re
from functools import partial
from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError, DownloadTimeoutError
from scrapy.http import Response

from siteinsight.download.http1.connections import Connection, Connections, Origin
from siteinsight.download.http1.exchange import Exchange

_URL = re.compile(
    r"(?P<url>http(?P<tls>s)?://"
    r"(?P<host>(?:(?P<name>[a-z0-9._-]+)|\[(?P<ipv6>[0-9a-f:]+)\])(?::(?P<port>\d{1,5}))?)"
    r'(?P<path>/[!"$->@-~]*+)(?:(?P<query>\?[!"$-~]++)|\?)?)(?:#.*)?',
    re.ASCII,
)
_FIELDS = re.compile(rb"(?:[\w-]++: [^\r\n]*+\r\n)*+")
_ROUTING = ("proxy", "bindaddress")
_DEFAULT_SECONDS = 10


class PlainRequest(NamedTuple):
    request: Request
    url: str
    origin: Origin
    message: bytes


def as_plain(request: Request) -> PlainRequest | None:
    """None for any request that needs more than a line and its headers, sent to its own host."""
    if (
        request.method not in {"GET", "HEAD"}
        or request.body
        or any(map(request.meta.get, _ROUTING))
    ):
        return None
    lines = [
        b"%b: %b\r\n" % (name, v) for name, values in dict.items(request.headers) for v in values
    ]
    fields, parts = b"".join(lines), _URL.fullmatch(request.url)
    if not (parts and _FIELDS.fullmatch(fields) and fields.count(b"\n") == len(lines)):
        return None
    usual_port = 443 if parts["tls"] else 80
    origin = Origin(
        bool(parts["tls"]), parts["name"] or parts["ipv6"], int(parts["port"] or usual_port)
    )
    if b"Host" not in request.headers:
        fields += f"Host: {parts['host'].removesuffix(f':{usual_port}')}\r\n".encode()
    line = f"{request.method} {parts['path']}{parts['query'] or ''} HTTP/1.1\r\n"
    return PlainRequest(request, parts["url"], origin, line.encode() + fields + b"\r\n")


class Client:
    def __init__(self, crawler: Crawler, connections: Connections) -> None:
        self._crawler, self._connections = crawler, connections
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._must_be_whole = crawler.settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS")

    async def download(self, plain: PlainRequest) -> Response:
        seconds = plain.request.meta.get("download_timeout") or _DEFAULT_SECONDS
        try:
            async with asyncio.timeout(seconds):
                return await self._download(plain, seconds)
        except TimeoutError:
            message = f"Getting {plain.url} took longer than {seconds} seconds."
            raise DownloadTimeoutError(message) from None

    def close(self) -> None:
        self._connections.close()

    async def _download(self, plain: PlainRequest, seconds: float) -> Response:
        meta = plain.request.meta
        new_exchange = partial(
            Exchange,
            self._crawler,
            plain.request,
            meta.get("download_maxsize", self._max_size),
            must_be_whole=meta.get("download_fail_on_dataloss", self._must_be_whole),
        )
        if connection := self._connections.take_idle(plain.origin):
            exchange = new_exchange()
            try:
                return await self._over(connection, plain, exchange)
            except DownloadFailedError:
                # RFC 9112 section 9.3.1: the server may just have closed it for being idle.
                if exchange.has_begun:
                    raise
        exchange = new_exchange()
        return await self._over(
            await self._connections.open(plain.origin, seconds), plain, exchange
        )

    async def _over(
        self, connection: Connection, plain: PlainRequest, exchange: Exchange
    ) -> Response:
        await connection.send(plain.message, exchange)
        self._connections.give_back(connection)
        return exchange.response(plain.url, **connection.peer)

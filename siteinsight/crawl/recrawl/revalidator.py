"""Asking whether a file has changed, and turning a 304 back into the answer that it stands for.

It works inside the download handler, so no middleware, spider or pipeline sees either.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress

from scrapy import Request
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from siteinsight.crawl.recrawl.answers import Answer, Fields, fields_of, hash_of, headers_of, last
from siteinsight.crawl.recrawl.downloads import IMAGE, PAGE, Download, kind_of, needs_body
from siteinsight.crawl.recrawl.earlier import EarlierCrawls
from siteinsight.crawl.recrawl.readings import Readings, reading_key
from siteinsight.crawl.recrawl.validators import conditions, tell_the_same, updated
from siteinsight.crawl.recrawl.visitors import Visitors, cookies_digest
from siteinsight.download.compression import WORTH_COMPRESSING, DamagedBody, unpacked
from siteinsight.download.content_types import is_among
from siteinsight.download.meta import DOWNLOAD, PAGE_URL, REVIVED_HEADERS, UNALTERED, WANTED_TYPES
from siteinsight.options.definition import Options
from siteinsight.reader import is_html
from siteinsight.reader.jobs import job_for
from siteinsight.store.files.cache_file import cache_key
from siteinsight.urls import origin_of

logger = logging.getLogger(__name__)

Send = Callable[[Request], Awaitable[Response]]

# With one of these, the request is someone else's way of asking for less than the whole.
_ALREADY_CONDITIONAL = {b"If-None-Match", b"If-Modified-Since", b"Range"}


class Revalidator:
    def __init__(
        self,
        options: Options,
        earlier: EarlierCrawls,
        visitors: Visitors,
        readings: Readings | None,
    ) -> None:
        """With `readings`, a page whose reading is among them needs no body."""
        self._readings = readings
        self._options, self._earlier, self._visitors = options, earlier, visitors
        # By origin: whether its 304s tell all, once one has been held against the full answer.
        self._is_trusted: dict[str, bool] = {}
        self._trials: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def download(self, request: Request, send: Send, *, may_ask: bool) -> Response:
        """Without `may_ask`, no validator is sent, and only the same body shows as unchanged."""
        for stale in (DOWNLOAD, REVIVED_HEADERS, UNALTERED):  # Of a try before this one.
            request.meta.pop(stale, None)
        kind = kind_of(request)
        if kind is None or not _ALREADY_CONDITIONAL.isdisjoint(request.headers):
            return await send(request)
        key = cache_key("answer", kind, request.url)
        download = Download(kind, key, self._earlier.answer(key, is_image=kind == IMAGE), {})
        asked = self._conditions(request, download) if may_ask else {}
        response = await _send_with(asked, request, send)
        if response.status == 304 and asked:
            response = await self._in_full(request, response, download, send)
        elif response.status == 304:  # From a cache on the way that has mixed up its clients.
            response = await _send_with({"Cache-Control": "no-cache"}, request, send)
        if not download.is_revived:
            download.headers = fields_of(response.headers)
        request.meta.update({DOWNLOAD: download, UNALTERED: response})
        return response

    def _conditions(self, request: Request, download: Download) -> dict[str, str]:
        earlier, is_page = download.earlier, download.kind == PAGE
        if earlier is None or not self._is_trusted.get(origin_of(request.url), True):
            return {}
        answer = earlier.answer
        if answer.visitor is None or answer.visitor != self._visitors.digest(
            request, answer.headers
        ):
            return {}
        # A 304 would hide that it is too large by now, or that it is slow no longer.
        if 0 < self._max_size(request) < (answer.size or 0):
            return {}
        if is_page and 1000 * (answer.latency or 0) > self._options.slow_ms:
            return {}
        # A cookie may choose a page's language or currency, of which its date knows nothing.
        trusts_dates = not is_page or answer.cookies == cookies_digest(request)
        if not (asked := conditions(answer, trusts_dates=trusts_dates)):
            return {}
        download.needs_body = self._needs_body(request, answer)
        return asked if not download.needs_body or earlier.has_body else {}

    def _needs_body(self, request: Request, answer: Answer) -> bool:
        content_type, meta = last(answer.headers, "Content-Type") or None, request.meta
        if not needs_body(request, content_type):
            return False
        if not (
            self._readings and PAGE_URL in meta and answer.body_hash and is_html(content_type, b"")
        ):
            return True
        key = reading_key(job_for(meta[PAGE_URL], self._options), answer.body_hash, content_type)
        return is_among(content_type, meta[WANTED_TYPES]) or not self._readings.holds(key)

    async def _in_full(
        self, request: Request, not_modified: Response, download: Download, send: Send
    ) -> Response:
        earlier = download.earlier
        assert earlier
        headers = updated(earlier.answer, fields_of(not_modified.headers))
        revived = headers and _revived(request, not_modified, download, headers)
        if not (headers and revived):
            return await send(request)
        origin = origin_of(request.url)
        is_page = download.kind == PAGE and is_html(last(headers, "Content-Type"), revived.body)
        if is_page and (earlier.answer.size or 0) > WORTH_COMPRESSING:
            async with self._trials[origin]:
                if origin not in self._is_trusted:
                    return await self._put_on_trial(request, earlier.answer, headers, send)
        if not self._is_trusted.get(origin, True):
            return await send(request)
        download.headers, download.is_revived = headers, True
        if "Content-Encoding" in headers:
            request.meta[REVIVED_HEADERS] = headers_of(headers)
        # A 304 is no measure of the page, unless even that was slower.
        latencies = earlier.answer.latency, request.meta.get("download_latency")
        request.meta["download_latency"] = max(filter(None, latencies), default=None)
        return revived

    async def _put_on_trial(
        self, request: Request, answer: Answer, headers: Fields, send: Send
    ) -> Response:
        """No 304 shows that a server has begun to compress, or to send another header."""
        full, origin = await send(request), origin_of(request.url)
        if full.status != 200:
            return full
        with suppress(DamagedBody):
            is_same = hash_of(unpacked(full, self._max_size(request)).body) == answer.body_hash
            self._is_trusted[origin] = is_same and tell_the_same(headers, fields_of(full.headers))
            if not self._is_trusted[origin]:
                logger.info("%s has changed more than its 304s say, so all is fetched.", origin)
        return full

    def _max_size(self, request: Request) -> int:
        return int(request.meta.get("download_maxsize", self._options.max_size) or 0)


async def _send_with(headers: dict[str, str], request: Request, send: Send) -> Response:
    """They are taken off again, or a retry, a redirect or a callback's request would have them."""
    added = [name for name in headers if name not in request.headers]
    for name in added:
        request.headers[name] = headers[name].encode("latin-1")
    try:
        return await send(request)
    finally:
        for name in added:
            del request.headers[name]


def _revived(
    request: Request, not_modified: Response, download: Download, fields: Fields
) -> Response | None:
    """As it would be once unpacked. None if the body is wanted and lost."""
    assert download.earlier
    body = download.earlier.body() if download.needs_body else b""
    if body is None:
        return None
    headers = headers_of(fields)
    headers.pop("Content-Encoding", None)
    return responsetypes.from_args(headers=headers, url=request.url, body=body)(
        request.url,
        headers=headers,
        body=body,
        flags=[] if download.needs_body else ["download_stopped"],
        certificate=not_modified.certificate,
        ip_address=not_modified.ip_address,
        protocol=not_modified.protocol,
    )

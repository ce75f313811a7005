"""One request's answer as it arrives: Scrapy's signals and limits for it, and its errors."""

import asyncio
from io import BytesIO
from time import monotonic
from typing import Any

from scrapy import Request, exceptions, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.responsetypes import responsetypes
from twisted.python.failure import Failure
from twisted.web.iweb import UNKNOWN_LENGTH

from siteinsight.download.http1.framing import BadResponse, Head, ResponseParser


class Exchange:
    def __init__(
        self, crawler: Crawler, request: Request, max_size: int, *, must_be_whole: bool
    ) -> None:
        self._crawler, self._request = crawler, request
        self._max_size, self._must_be_whole = max_size, must_be_whole
        self._started = monotonic()
        self._parser, self._body = ResponseParser(request.method), BytesIO()
        self._flags: list[str] = []
        self._stop: exceptions.StopDownload | None = None
        self.has_begun = False
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    @property
    def leaves_connection_clean(self) -> bool:
        parser = self._parser
        return bool(
            parser.is_done and parser.head and parser.head.keeps_alive and not parser.unread
        )

    def receive(self, data: bytes) -> None:
        self.has_begun = True
        try:
            self._receive(data)
        except BadResponse as error:
            self.break_off(error)
        except Exception as error:
            self.ended.set_exception(error)

    def break_off(self, cause: BaseException | None) -> None:
        """No more will come."""
        head = self._parser.head
        if head and head.length is None and not head.is_chunked:
            self._end("partial")  # Nothing tells whether this is its end.
        elif head and not self._must_be_whole:
            self._end("dataloss")
        else:
            error = (
                exceptions.ResponseDataLossError()
                if head
                else exceptions.DownloadFailedError(cause)
            )
            error.__cause__ = cause
            self.ended.set_exception(error)

    def response(self, url: str, **of_the_peer: Any) -> Response:
        head, body = self._parser.head, self._body.getvalue()
        assert head
        kind = responsetypes.from_args(headers=head.headers, url=url, body=body)
        response = kind(
            url, head.status, None, body, self._flags, protocol=head.protocol, **of_the_peer
        )
        response.headers = head.headers  # As an argument they would be copied.
        if self._stop and self._stop.fail:
            self._stop.response = response
            raise self._stop
        return response

    def _receive(self, data: bytes) -> None:
        parser = self._parser
        if parser.head is None:
            data = parser.feed_head(data)
            if parser.head is None or not self._wants_body(parser.head):
                return
        if part := parser.feed_body(data):
            self._body.write(part)
            if not self._announce(signals.bytes_received, data=part):
                return
            self._check_size(self._body.tell())
        if parser.is_done:
            self._end()

    def _wants_body(self, head: Head) -> bool:
        self._request.meta["download_latency"] = monotonic() - self._started
        length = UNKNOWN_LENGTH if head.length is None else head.length
        if not self._announce(signals.headers_received, headers=head.headers, body_length=length):
            return False
        self._check_size(head.length or 0)
        return True

    def _announce(self, signal: object, **what: Any) -> bool:
        """False if a receiver has stopped the download."""
        crawler = self._crawler
        for _, result in crawler.signals.send_catch_log(
            signal, request=self._request, spider=crawler.spider, **what
        ):
            if isinstance(result, Failure) and isinstance(result.value, exceptions.StopDownload):
                self._stop = result.value
                self._end("download_stopped")
                return False
        return True

    def _check_size(self, size: int) -> None:
        if self._max_size and size > self._max_size:
            message = f"{self._request} has more than the {self._max_size} bytes allowed."
            raise exceptions.DownloadCancelledError(message)

    def _end(self, *flags: str) -> None:
        self._flags += flags
        self.ended.set_result(None)

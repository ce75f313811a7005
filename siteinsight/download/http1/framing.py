"""A response's bytes as a head and a body (RFC 9112), with the slack that servers need."""

import re
from typing import NamedTuple

from scrapy.http import Headers

from siteinsight.download.headers import as_headers

# Chromium allows this much for all headers together.
LONGEST_HEAD = 256 * 1024
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_STATUS_LINE = re.compile(rb"[\r\n]*(HTTP/\d\.\d) +(\d{3})(?!\d)")
_FOLD = re.compile(rb"\r?\n(?=[ \t])")
# A line that is no field is skipped, as browsers do.
_FIELD = re.compile(rb"\n([\w!#$%&'*+.^`|~-]++)[ \t]*+:([^\n]*+)")
_LENGTH = re.compile(rb"(\d{1,20})(?:[ \t]*+,[ \t]*+\1)*+")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;.*)?\r?\n")
_OF_THE_CONNECTION = (b"Keep-Alive", b"Proxy-Connection", b"Te", b"Trailers", b"Upgrade")


class BadResponse(Exception):
    pass


class Head(NamedTuple):
    protocol: str
    status: int
    # Without those that are only about the connection.
    headers: Headers
    # Of the body. None if it comes in chunks, or ends with the connection.
    length: int | None
    is_chunked: bool
    keeps_alive: bool


class ResponseParser:
    """Of one response. Raises `BadResponse`."""

    def __init__(self, method: str) -> None:
        self._method = method
        self.head: Head | None = None
        self.is_done = False
        # A head or a line that is not yet whole; at the end, what came after the response.
        self.unread = bytearray()
        self._searched = 0
        # Bytes to come, of the body or of a chunk.
        self._left = 0
        self._is_after_chunk = self._is_in_trailer = False

    def feed_head(self, data: bytes) -> bytes:
        """Until `head` is set. Gives the bytes that follow it."""
        self.unread += data
        while end := _END_OF_HEAD.search(self.unread, self._searched, LONGEST_HEAD):
            head = _parse_head(bytes(self.unread[: end.start()]), self._method)
            del self.unread[: end.end()]
            self._searched = 0
            if not 100 <= head.status < 200:
                self.head, self._left = head, head.length or 0
                rest, self.unread = self.unread, bytearray()
                return bytes(rest)
        if not b"HTTP/".startswith(self.unread[:16].lstrip()[:5]):
            raise BadResponse("it has no status line")
        self._wait_for_more()
        return b""

    def feed_body(self, data: bytes) -> bytes:
        """Gives the part of the body that is in these bytes."""
        assert self.head
        if self.head.is_chunked:
            return self._dechunked(data)
        if self.head.length is None:
            return data
        part = data[: self._left]
        self.unread += data[self._left :]
        self._left -= len(part)
        self.is_done = not self._left
        return part

    def _dechunked(self, data: bytes) -> bytes:
        unread, parts = self.unread, []
        unread += data
        while unread and not self.is_done:
            if self._left:
                parts.append(unread[: self._left])
                del unread[: self._left]
                self._left -= len(parts[-1])
            elif end := unread.find(b"\n", self._searched) + 1:
                self._read_line(bytes(unread[:end]))
                del unread[:end]
                self._searched = 0
            else:
                self._wait_for_more()
                break
        return b"".join(parts)

    def _read_line(self, line: bytes) -> None:
        if self._is_in_trailer:
            self.is_done = line.isspace()
        elif self._is_after_chunk:
            if not line.isspace():
                raise BadResponse("a chunk is longer than it says")
            self._is_after_chunk = False
        elif size := _CHUNK_SIZE.fullmatch(line):
            self._left = int(size[1], 16)
            self._is_after_chunk, self._is_in_trailer = True, not self._left
        else:
            raise BadResponse("a chunk has no size")

    def _wait_for_more(self) -> None:
        if len(self.unread) > LONGEST_HEAD:
            raise BadResponse("its headers do not end")
        self._searched = max(len(self.unread) - 2, 0)


def _parse_head(text: bytes, method: str) -> Head:
    if not (start := _STATUS_LINE.match(text)):
        raise BadResponse("it has no status line")
    protocol, status = start[1].decode(), int(start[2])
    if b"\n " in text or b"\n\t" in text:
        text = _FOLD.sub(b"", text)
    fields: dict[bytes, list[bytes]] = {b"Content-Length": []}
    for name, value in _FIELD.findall(text, start.end()):
        fields.setdefault(name.title(), []).append(value.strip().replace(b"\r", b" "))
    for name in _OF_THE_CONNECTION:
        fields.pop(name, None)
    connection = b",".join(fields.pop(b"Connection", ())).lower()
    keeps_alive = b"keep-alive" in connection or protocol != "HTTP/1.0"
    coding, declared = fields.pop(b"Transfer-Encoding", None), fields[b"Content-Length"]
    length: int | None = None
    if method == "HEAD" or status < 200 or status in {204, 304}:
        length, coding = 0, None
    elif not coding:
        length = _length(declared)
    elif coding[0].lower() != b"chunked":
        raise BadResponse("its Transfer-Encoding is unknown")
    if length is None:
        del fields[b"Content-Length"]
    elif not (method == "HEAD" and declared):
        fields[b"Content-Length"] = [b"%d" % length]
    headers = as_headers(fields)
    return Head(
        protocol, status, headers, length, bool(coding), keeps_alive and b"close" not in connection
    )


def _length(declared: list[bytes]) -> int | None:
    """RFC 9110 section 8.6: it may be repeated."""
    if not declared:
        return None
    if not (length := _LENGTH.fullmatch(b",".join(declared))):
        raise BadResponse("its Content-Length is not one number")
    return int(length[1])

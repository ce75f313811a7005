"""Unpacking a body. Scrapy's own decoders pass off the start of a cut one as the whole."""

import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from io import SEEK_CUR, BytesIO

import brotli
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from siteinsight.download.failures import TOO_LARGE, Refused
from siteinsight.download.headers import as_headers

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GZIP_MAGIC = b"\x1f\x8b"
# Below this, compression saves less than a round trip.
WORTH_COMPRESSING = 10_000
_OUTPUT_STEP = 64 * 1024
# Deflate expands at most a thousandfold, so this bounds how far one step can pass the limit.
_INPUT_STEP = 4 * 1024


class DamagedBody(Exception):
    """A compressed body that is cut short or corrupt."""


def unpacked(response: Response, max_size: int, *, may_be_cut: bool = False) -> Response:
    """With its Content-Encoding undone, as far as that names codings which we know."""
    values = response.headers.getlist("Content-Encoding")
    if not values:
        return response
    codings = [coding.strip().lower() for value in values for coding in value.split(b",")]
    body = response.body
    # Of a redirect or an error, the status is all that counts.
    may_be_cut |= "download_stopped" in response.flags or not 200 <= response.status < 300
    while codings and codings[-1] in _DECODERS:
        body = unpack(body, codings.pop(), max_size, may_be_cut=may_be_cut)
    headers = as_headers({name: [*values] for name, values in dict.items(response.headers)})
    headers["Content-Encoding"] = codings
    if not codings:
        del headers["Content-Encoding"]
    kind = responsetypes.from_args(headers=headers, url=response.url, body=body)
    # Not `replace`, which would spend milliseconds on guessing the packed bytes' charset.
    same = {name: getattr(response, name) for name in Response.attributes}
    same.update(headers=headers, body=body)
    return kind(**same)


def unpack(body: bytes, coding: bytes, max_size: int, *, may_be_cut: bool = False) -> bytes:
    """Raises `DamagedBody`, and `Refused` past `max_size`, unless that is 0."""
    output = BytesIO()
    try:
        # Servers label an empty file as compressed too.
        for chunk in _DECODERS[coding](body) if body else ():
            output.write(chunk)
            if 0 < max_size < output.tell():
                raise Refused(*TOO_LARGE)
    except (EOFError, zlib.error, brotli.error, zstd.ZstdError) as error:
        if not may_be_cut:
            fault = "cut short" if isinstance(error, EOFError) else "damaged"
            raise DamagedBody(f"its compressed body is {fault}") from error
    return output.getvalue()


def _gzip(body: bytes) -> Iterator[bytes]:
    """There may be several members. What follows the last is ignored, as browsers do."""
    stream = BytesIO(body)
    while not stream.tell() or body.startswith(GZIP_MAGIC, stream.tell()):
        yield from _inflate(stream, zlib.MAX_WBITS + 16)


def _deflate(body: bytes) -> Iterator[bytes]:
    """Some servers leave out the zlib header (RFC 9110 section 8.4.1.2)."""
    has_header = body[0] & 0x0F == zlib.DEFLATED and int.from_bytes(body[:2]) % 31 == 0
    return _inflate(BytesIO(body), zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)


def _inflate(stream: BytesIO, window_bits: int) -> Iterator[bytes]:
    decoder = zlib.decompressobj(window_bits)
    while not decoder.eof:
        if not (data := stream.read(_INPUT_STEP)):
            raise EOFError
        yield decoder.decompress(data)
    stream.seek(-len(decoder.unused_data), SEEK_CUR)


def _brotli(body: bytes) -> Iterator[bytes]:
    decoder = brotli.Decompressor()
    yield decoder.process(body, output_buffer_limit=_OUTPUT_STEP)
    while not decoder.is_finished():
        chunk = decoder.process(b"", output_buffer_limit=_OUTPUT_STEP)
        if not chunk and not decoder.is_finished():
            raise EOFError
        yield chunk


def _zstd(body: bytes) -> Iterator[bytes]:
    with zstd.ZstdFile(BytesIO(body)) as file:
        yield from iter(partial(file.read1, _OUTPUT_STEP), b"")


_DECODERS: dict[bytes, Callable[[bytes], Iterator[bytes]]] = {
    b"gzip": _gzip,
    b"x-gzip": _gzip,
    b"deflate": _deflate,
    b"br": _brotli,
    b"zstd": _zstd,
}

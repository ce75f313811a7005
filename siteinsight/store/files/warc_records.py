"""A page as WARC records, and back."""

import zlib
from http.client import responses
from io import BytesIO
from typing import Any, NamedTuple

from isal import isal_zlib
from warcio import ArchiveIterator, StatusAndHeaders, WARCWriter

from siteinsight.store.files.warc_file import WARC_FILE, PackedPage

# ISA-L's. On HTML, 2 is as fast as 1; 3 takes twice as long to save a twentieth.
_LEVEL = 2
_GZIP = 31


class KeptPage(NamedTuple):
    url: str
    status: int
    # Decoded as Latin-1, so each character is one byte as it was sent.
    headers: list[tuple[str, str]]
    # Unpacked, and in the character encoding in which it was served.
    body: bytes
    # The DOM after its scripts ran, as UTF-8 whatever its <meta> says. None if not rendered.
    rendered: bytes | None = None

    def header(self, name: str) -> str | None:
        """The last of that name, which is the one that the crawl went by."""
        return {key.lower(): value for key, value in self.headers}.get(name.lower())


class _RawHeaders(StatusAndHeaders):  # type: ignore[misc]
    """warcio would percent-encode a value that is not ASCII, and so change its meaning."""

    def compute_headers_buffer(self, header_filter: object = None) -> None:
        self.headers_buff = self.to_bytes(encoding="latin-1")


def warcinfo() -> bytes:
    """The file's first record, not yet compressed."""
    fields = {
        "software": "SiteInsight",
        "format": "WARC File Format 1.0",
        "description": "Bodies are stored unpacked. Cookies and credentials are left out.",
    }
    out = BytesIO()
    writer = WARCWriter(out, gzip=False)
    writer.write_record(writer.create_warcinfo_record(WARC_FILE, fields))
    return out.getvalue()


def pack(page: KeptPage, fetched_at: str) -> PackedPage:
    status = f"{page.status} {responses.get(page.status, '')}"
    record_id, response = _member(
        page.url,
        "response",
        page.body,
        {"WARC-Date": fetched_at},
        _RawHeaders(status, page.headers, protocol="HTTP/1.1"),
    )
    if page.rendered is None:
        return PackedPage(response)
    fields = {
        "WARC-Date": fetched_at,
        "WARC-Refers-To": record_id,
        "Content-Type": "text/html; charset=utf-8",
    }
    return PackedPage(response, _member(page.url, "conversion", page.rendered, fields)[1])


def unpack(packed: PackedPage) -> KeptPage:
    """Raises `zlib.error` if the bytes are damaged."""
    url, message = _content(packed.response)
    head, _, body = message.partition(b"\r\n\r\n")
    status_line, *lines = head.decode("latin-1").split("\r\n")
    headers = [(name, value) for name, _, value in (line.partition(": ") for line in lines)]
    rendered = _content(packed.rendered)[1] if packed.rendered else None
    return KeptPage(url, int(status_line.split()[1]), headers, body, rendered)


def _member(
    url: str, kind: str, body: bytes, fields: dict[str, str], http_headers: Any = None
) -> tuple[str, bytes]:
    """The record's id, and the record. warcio's own gzip is fixed at the slowest level."""
    out = BytesIO()
    writer = WARCWriter(out, gzip=False)
    record = writer.create_warc_record(
        url, kind, BytesIO(body), len(body), warc_headers_dict=fields, http_headers=http_headers
    )
    writer.write_record(record)
    member = isal_zlib.compress(out.getvalue(), _LEVEL, _GZIP)
    return record.rec_headers.get_header("WARC-Record-ID"), member


def _content(member: bytes) -> tuple[str, bytes]:
    # Unpacked here, since warcio lets a wrong checksum pass.
    try:
        unpacked = isal_zlib.decompress(member, _GZIP)
    except isal_zlib.error as error:  # type: ignore[misc]
        raise zlib.error(error) from error
    record = next(ArchiveIterator(BytesIO(unpacked), no_record_parse=True))
    return record.rec_headers.get_header("WARC-Target-URI"), record.raw_stream.read()

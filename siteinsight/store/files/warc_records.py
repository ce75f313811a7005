"""A page as WARC records, and back."""

import hashlib
import zlib
from base64 import b32encode
from http.client import responses
from typing import NamedTuple
from uuid import uuid4

from isal import isal_zlib

from siteinsight.store.db.records import timestamp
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


def warcinfo() -> bytes:
    """The file's first record, not yet compressed."""
    block = _lines(
        ("software", "SiteInsight"),
        ("format", "WARC File Format 1.0"),
        ("description", "Bodies are stored unpacked. Cookies and credentials are left out."),
    )
    fields = {
        "WARC-Record-ID": _new_id(),
        "WARC-Filename": WARC_FILE,
        "WARC-Date": timestamp(),
        "Content-Type": "application/warc-fields",
    }
    return _record("warcinfo", fields, block.encode())


def pack(page: KeptPage, fetched_at: str) -> PackedPage:
    head = f"HTTP/1.1 {page.status} {responses.get(page.status, '')}\r\n{_lines(*page.headers)}\r\n"
    # A space, which a route may hold, would end the URI.
    of_the_page = {"WARC-Date": fetched_at, "WARC-Target-URI": page.url.replace(" ", "%20")}
    fields = {
        **of_the_page,
        "WARC-Record-ID": _new_id(),
        "Content-Type": "application/http; msgtype=response",
    }
    response = _member("response", fields, head.encode("latin-1"), page.body)
    if page.rendered is None:
        return PackedPage(response)
    fields = {
        **of_the_page,
        "WARC-Record-ID": _new_id(),
        "WARC-Refers-To": fields["WARC-Record-ID"],
        "Content-Type": "text/html; charset=utf-8",
    }
    return PackedPage(response, _member("conversion", fields, b"", page.rendered))


def unpack(packed: PackedPage) -> KeptPage:
    """Raises `zlib.error` if the bytes are damaged."""
    url, message = _content(packed.response)
    head, _, body = message.partition(b"\r\n\r\n")
    status_line, *lines = head.decode("latin-1").split("\r\n")
    headers = [(name, value) for name, _, value in (line.partition(": ") for line in lines)]
    rendered = _content(packed.rendered)[1] if packed.rendered else None
    return KeptPage(url, int(status_line.split()[1]), headers, body, rendered)


def _member(kind: str, fields: dict[str, str], head: bytes, payload: bytes) -> bytes:
    record = _record(kind, {**fields, "WARC-Payload-Digest": _digest(payload)}, head + payload)
    return isal_zlib.compress(record, _LEVEL, _GZIP)


def _record(kind: str, fields: dict[str, str], block: bytes) -> bytes:
    """ISO 28500, section 4. warcio takes longer to write one than ISA-L takes to compress it."""
    head = _lines(
        ("WARC-Type", kind),
        *fields.items(),
        ("WARC-Block-Digest", _digest(block)),
        ("Content-Length", str(len(block))),
    )
    return b"".join((f"WARC/1.0\r\n{head}\r\n".encode(), block, b"\r\n\r\n"))


def _lines(*fields: tuple[str, str]) -> str:
    return "".join([f"{name}: {value}\r\n" for name, value in fields])


def _digest(content: bytes) -> str:
    return f"sha1:{b32encode(hashlib.sha1(content).digest()).decode()}"


def _new_id() -> str:
    return f"<{uuid4().urn}>"


def _content(member: bytes) -> tuple[str, bytes]:
    """The URL and the block of a record that `_member` made."""
    try:
        record = isal_zlib.decompress(member, _GZIP)
    except isal_zlib.error as error:  # type: ignore[misc]
        raise zlib.error(error) from error
    head, _, rest = record.partition(b"\r\n\r\n")
    url = head.partition(b"\r\nWARC-Target-URI: ")[2].partition(b"\r\n")[0]
    return url.decode(), rest.removesuffix(b"\r\n\r\n")

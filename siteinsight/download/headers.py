"""Reading a response's headers."""

from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import lru_cache
from urllib.parse import quote

from scrapy.http import Headers, Response

from siteinsight.reader.directives import header_directives
from siteinsight.reader.refresh import prompt_target
from siteinsight.urls import resolve, url_key

_REDIRECTS = {301, 302, 303, 307, 308}
_PRINTABLE_ASCII = bytes(range(0x21, 0x7F))
_SAME_MOMENT = timedelta(seconds=2)


def redirect_target(response: Response) -> str | None:
    """Where a redirect leads; as written, if that is no URL."""
    raw = response.headers.get("Location")
    if response.status not in _REDIRECTS or not raw:
        return None
    location = escaped_bytes(raw)
    return resolve(location, response.url) or location


def refresh_target(response: Response) -> str | None:
    """Where a prompt `Refresh` header leads, if to another page."""
    written = prompt_target(v.decode("latin-1") for v in response.headers.getlist("Refresh"))
    url = resolve(escaped_bytes(written.encode("latin-1")), response.url) if written else None
    return url if url and url_key(url) != url_key(response.url) else None


def escaped_bytes(address: bytes) -> str:
    """Browsers escape the bytes of an address in a header as they are, whatever their encoding."""
    return quote(address.strip(), safe=_PRINTABLE_ASCII)


def as_headers(fields: dict[bytes, list[bytes]]) -> Headers:
    """Of names in title case, which `Headers` would spend long on putting in that form again."""
    headers = Headers()
    dict.update(headers, fields)
    return headers


def header(headers: Headers, name: str) -> str | None:
    value = headers.get(name)
    return value.decode("latin-1") if value else None


def date_header(headers: Headers, name: str) -> datetime | None:
    return _date(header(headers, name) or "")


@lru_cache(maxsize=16)  # The answers of one second have one Date.
def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def last_modified(headers: Headers) -> datetime | None:
    """None where it is only the time of the answer, as on a page that is made for each request."""
    modified, now = date_header(headers, "Last-Modified"), date_header(headers, "Date")
    return None if modified and now and abs(now - modified) <= _SAME_MOMENT else modified


def robots_directives(response: Response, robot: str) -> list[str]:
    """The directives of `X-Robots-Tag` that are for every robot, or for this one."""
    values = response.headers.getlist("X-Robots-Tag")
    return header_directives((v.decode("latin-1") for v in values), robot) if values else []

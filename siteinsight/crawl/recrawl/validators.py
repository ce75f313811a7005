"""The rules of a conditional request: what to send, and what a 304 then says."""

import re
from email.utils import mktime_tz, parsedate_tz

from siteinsight.crawl.recrawl.answers import Answer, Fields, last
from siteinsight.download.content_types import media_type

# Apache adds the coding to an ETag, and then matches only the bare one.
_CODING_SUFFIX = re.compile(r'-(?:gzip|br|deflate|zstd)(?="$)')
# These describe a body, which a 304 has not: RFC 9111 section 3.2.
_NOT_UPDATED = {
    *("Content-Length", "Content-Encoding", "Content-Range", "Content-Type"),
    "Transfer-Encoding",
}
# A 304 that lacks one cannot tell us whether it was dropped or is only not repeated.
_DIRECTIVES = ("X-Robots-Tag", "Link", "Refresh")
# What a server labels any answer that its application has not.
_DEFAULT_TYPES = {"", "text/html", "text/plain"}
# A proxy or a cache on the way sends these with some answers and not with others.
_COME_AND_GO = re.compile(
    r"^(?:age|via|cf-.*|x-varnish)$|cache|connection|keep-alive|length|transfer|ranges|timing|cookie",
    re.IGNORECASE,
)


def conditions(answer: Answer, *, trusts_dates: bool) -> dict[str, str]:
    """The headers that ask whether it has changed; none if a 304 would not prove that."""
    headers = answer.headers
    if "no-store" in ",".join(headers.get("Cache-Control", ())).lower():
        return {}
    etag, written = last(headers, "Etag"), last(headers, "Last-Modified")
    modified, sent = _seconds(written), _seconds(last(headers, "Date")) or answer.received_at
    # It may have changed again within that second: RFC 9110 section 8.8.2.2.
    is_settled = modified is not None and sent - modified > 1
    found = {}
    # nginx makes its ETag of that same second.
    if etag and (is_settled or modified is None or f'"{modified:x}-' not in etag):
        found["If-None-Match"] = ", ".join(dict.fromkeys([etag, _CODING_SUFFIX.sub("", etag)]))
    if is_settled and trusts_dates:
        found["If-Modified-Since"] = written
    return found


def updated(answer: Answer, news: Fields) -> Fields | None:
    """Its headers after a 304 with these. None if only a full answer can tell what they are."""
    old = answer.headers
    awaited = (*answer.withheld, *(name for name in _DIRECTIVES if name in old))
    if not all(name in news for name in awaited) or not _is_about(old, news):
        return None
    merged = old | {name: values for name, values in news.items() if name not in _NOT_UPDATED}
    if "Etag" in old:  # With the mark of its coding, which a 304 leaves off.
        merged["Etag"] = old["Etag"]
    return merged


def tell_the_same(revived: Fields, full: Fields) -> bool:
    """Whether a 304 hid nothing that the full answer's headers show."""
    if any(not _COME_AND_GO.search(name) for name in revived.keys() ^ full.keys()):
        return False
    return all(revived.get(name) == full.get(name) for name in ("Content-Type", *_DIRECTIVES))


def _is_about(old: Fields, news: Fields) -> bool:
    """Whether the 304 is of the stored answer and not of another: RFC 9111 section 4.3.4."""
    if _names_another_type(last(old, "Content-Type"), last(news, "Content-Type")):
        return False
    if "Etag" in old and "Etag" in news:
        return _opaque(last(old, "Etag")) == _opaque(last(news, "Etag"))
    dates = {_seconds(last(fields, "Last-Modified")) for fields in (old, news)}
    return len(dates - {None}) < 2


def _names_another_type(old: str, new: str) -> bool:
    if media_type(new) != media_type(old):
        return media_type(new) not in _DEFAULT_TYPES
    return ";" in new and new.lower() != old.lower()


def _opaque(etag: str) -> str:
    return _CODING_SUFFIX.sub("", etag).removeprefix("W/")


def _seconds(date: str) -> int | None:
    try:
        parts = parsedate_tz(date)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None

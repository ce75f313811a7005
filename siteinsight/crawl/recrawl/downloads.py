"""One download that a later crawl may be spared, from its request until it is recorded."""

from dataclasses import dataclass
from pathlib import Path

from scrapy import Request
from scrapy.http import Response

from siteinsight.crawl.recrawl.answers import Fields, hash_of
from siteinsight.crawl.recrawl.earlier import Earlier
from siteinsight.download.content_types import is_among
from siteinsight.download.meta import (
    DOWNLOAD,
    FETCHED_AS,
    PAGE_URL,
    SIZE_IS_ENOUGH,
    WANTED_TYPES,
)
from siteinsight.reader import may_be_html

# One URL may be asked for as several of these, and answer each in another way.
PAGE, IMAGE, STYLESHEET, ASSET = "page", "image", "stylesheet", "asset"


@dataclass
class Download:
    kind: str
    key: bytes
    earlier: Earlier | None
    # As they were before any middleware had them, and after a 304 as the 200 would have them.
    headers: Fields
    # False if the earlier answer will do without its body.
    needs_body: bool = True
    # Whether the answer is the earlier one, in place of a 304.
    is_revived: bool = False
    # These are settled once the middlewares have had the answer.
    body_hash: str | None = None
    is_unchanged: bool = False


def kind_of(request: Request) -> str | None:
    if request.method != "GET":
        return None
    return PAGE if PAGE_URL in request.meta else request.meta.get(FETCHED_AS)


def needs_body(request: Request, content_type: str | None) -> bool:
    """As against its size and type alone."""
    meta = request.meta
    if WANTED_TYPES not in meta or is_among(content_type, meta[WANTED_TYPES]):
        return True
    return not meta.get(SIZE_IS_ENOUGH) and may_be_html(content_type)


def was_not_modified(request: Request) -> bool:
    """Whether the server's answer was a 304."""
    download: Download | None = request.meta.get(DOWNLOAD)
    return download is not None and download.is_revived


def body_hash_of(response: Response) -> str:
    download: Download | None = response.meta.get(DOWNLOAD)
    return (download and download.body_hash) or hash_of(response.body)


def body_size_of(response: Response) -> int:
    """A page comes without its body where nothing needs that: see `body_readers`."""
    earlier = same_as_earlier(response)
    return (earlier and earlier.answer.size) or len(response.body)


def same_as_earlier(response: Response) -> Earlier | None:
    download: Download | None = response.meta.get(DOWNLOAD)
    return download.earlier if download and download.is_unchanged else None


def earlier_file(response: Response) -> Path | None:
    """An earlier crawl's file with the same bytes."""
    earlier = same_as_earlier(response)
    return earlier.sound_file() if earlier else None

"""Judging whether an answer is the earlier crawl's, and keeping it for the next crawl."""

import time
from dataclasses import replace

from scrapy import Request
from scrapy.http import Response

from siteinsight.crawl.kept_headers import public_headers
from siteinsight.crawl.recrawl.answers import Answer, Fields, hash_of, headers_of, last
from siteinsight.crawl.recrawl.downloads import IMAGE, PAGE, Download, needs_body
from siteinsight.crawl.recrawl.visitors import Visitors, cookies_digest
from siteinsight.crawl.storage import Storage
from siteinsight.download.content_types import is_among
from siteinsight.download.meta import DOWNLOAD, UNALTERED, URL_ID
from siteinsight.options.definition import Options
from siteinsight.reader.sniffing import is_html, is_html_document
from siteinsight.store.files.cache_file import pack_entry

_LARGEST_BODY = 4 * 1024 * 1024


class AnswerLog:
    def __init__(self, options: Options, visitors: Visitors, storage: Storage) -> None:
        self._options, self._visitors, self._storage = options, visitors, storage

    def add(self, request: Request, response: Response, size: int | None) -> Answer | None:
        """Once the middlewares have had it. Gives the earlier answer, if this is the same."""
        is_unaltered = request.meta.pop(UNALTERED, None) is response
        download: Download | None = request.meta.get(DOWNLOAD)
        if download is None or response.status != 200:
            return None
        old = download.earlier.answer if download.earlier else None
        has_body = "download_stopped" not in response.flags
        if old and download.is_revived and (is_unaltered or not has_body):
            download.body_hash, download.is_unchanged, size = old.body_hash, True, old.size
        elif has_body:
            download.body_hash = hash_of(response.body)
            download.is_unchanged = old is not None and old.body_hash == download.body_hash
        headers, withheld = self._storable(download.headers) if is_unaltered else ({}, [])
        answer = Answer(
            url_id=request.meta[URL_ID],
            headers=headers,
            withheld=withheld,
            visitor=None,
            cookies="",
            body_hash=download.body_hash,
            size=size,
            latency=old.latency
            if old and download.is_revived
            else request.meta.get("download_latency"),
            received_at=time.time(),
        )
        if _can_be_revived(request, response, headers):
            answer = replace(
                answer,
                visitor=self._visitors.digest(request, headers),
                cookies=cookies_digest(request),
                body=response.body if self._is_kept_here(download, request, response) else None,
            )
        self._storage.add_to_cache(pack_entry(download.key, answer.encode()))
        return old if download.is_unchanged else None

    def _storable(self, served: Fields) -> tuple[Fields, list[str]]:
        """Those that may be stored as they are, and the names of the rest."""
        public: Fields = {}
        for name, value in public_headers(headers_of(served), self._options.headers):
            public.setdefault(name, []).append(value)
        withheld = [name for name, values in served.items() if public.get(name) != values]
        return {name: public[name] for name in served if name not in withheld}, withheld

    def _is_kept_here(self, download: Download, request: Request, response: Response) -> bool:
        """Images, pages and raw copies have their own places, or are not to be kept at all."""
        content_type, body = last(download.headers, "Content-Type"), response.body
        return (
            download.kind != IMAGE
            and "download_stopped" not in response.flags
            and len(body) <= _LARGEST_BODY
            and needs_body(request, content_type)
            and not is_among(content_type, self._options.store_types)
            and not (download.kind == PAGE and is_html(content_type, body))
        )


def _can_be_revived(request: Request, response: Response, headers: Fields) -> bool:
    if not ("Etag" in headers or "Last-Modified" in headers):
        return False
    if "Content-Encoding" in response.headers or "dataloss" in response.flags:
        return False
    # Without its body, an error page in place of an asset would pass for the asset.
    is_measured = not needs_body(request, last(headers, "Content-Type"))
    return not (is_measured and is_html_document(response.body))

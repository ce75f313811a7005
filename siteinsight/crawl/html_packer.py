"""Making a page's answer ready for `pages.warc.gz`. Imported only under `keep_html`."""

import asyncio
from collections.abc import Mapping

from scrapy.http import Response

from siteinsight.crawl.kept_headers import kept_headers
from siteinsight.crawl.recrawl.downloads import same_as_earlier
from siteinsight.items import PageItem
from siteinsight.store.files.warc_file import PackedPage
from siteinsight.store.files.warc_records import KeptPage, pack

# Hashing and compressing release the GIL. Below this size they cost less than the handover.
_WORTH_A_THREAD = 1024 * 1024


async def pack_page(
    sent_headers: Mapping[str, str], item: PageItem, served: Response, rendered: bytes | None
) -> PackedPage:
    assert item.fetched_at
    headers = kept_headers(served, sent_headers)
    earlier = None if rendered is not None else same_as_earlier(served)
    if earlier and (record := earlier.record_if_same(item.url, headers)):
        return record
    page = KeptPage(item.url, served.status, headers, served.body, rendered)
    if len(served.body) + len(rendered or b"") < _WORTH_A_THREAD:
        return pack(page, item.fetched_at)
    return await asyncio.to_thread(pack, page, item.fetched_at)

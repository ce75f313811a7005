"""The link extractor of the spider's rule: it takes its links from the page as already read."""

from collections import Counter

from scrapy.http import Response

from siteinsight.crawling.run import OpenPage
from siteinsight.store.frontier import Edge
from siteinsight.urls import url_key, without_fragment

_MAX_TEXT = 200
# `data:` and `javascript:` links can run to megabytes; their start is enough to record.
_MAX_RECORDED_URL = 8192


class PageLinkExtractor:
    def extract_links(self, response: Response) -> list[Edge]:
        page: OpenPage = response.meta.pop("page")
        item = page.reading.item
        page_is_nofollow = "nofollow" in item.robots
        images = {url_key(image["url"]) for image in item.images}

        times: Counter[str] = Counter()
        first: dict[str, tuple[str, str | None]] = {}
        followed: set[str] = set()
        for link in item.links:
            url = without_fragment(link["url"])[:_MAX_RECORDED_URL]
            key = url_key(url)
            times[key] += 1
            if key not in first or not first[key][1]:
                first[key] = (first[key][0] if key in first else url, link["text"])
            if not page_is_nofollow and not (link["rel"] and "nofollow" in link["rel"]):
                followed.add(key)
        for written in page.reading.invalid_urls:
            key = written[:_MAX_RECORDED_URL]
            times[key] += 1
            first.setdefault(key, (key, None))
        return [
            Edge(
                page.entry.id,
                key,
                url,
                times[key],
                key not in followed,
                text and text[:_MAX_TEXT],
                key in images,
            )
            for key, (url, text) in first.items()
        ]

"""What only the crawl knows of a page that has been read: its headers, and the site's extent."""

from datetime import UTC, datetime

from scrapy.http import Response

from siteinsight.crawl.recrawl.downloads import body_size_of
from siteinsight.download.compression import WORTH_COMPRESSING
from siteinsight.download.headers import robots_directives
from siteinsight.download.link_headers import header_alternates, header_canonicals, header_pages
from siteinsight.download.meta import CAME_UNCOMPRESSED
from siteinsight.items import Flaw, Reading
from siteinsight.reader.directives import (
    IGNORED_CANONICAL,
    OUR_NAME,
    SEARCH_ENGINE,
    has_expired,
    ignored_canonical,
)
from siteinsight.urls import has_campaign_parameters, url_key, without_fragment


def add_headers(reading: Reading, served: Response) -> None:
    item = reading.item
    item.robots = list(dict.fromkeys([*item.robots, *robots_directives(served, OUR_NAME)]))
    reading.search_robots += robots_directives(served, SEARCH_ENGINE)
    if has_expired(reading.search_robots, datetime.now(UTC)):
        reading.search_robots.append("noindex")
    reading.alternates += header_alternates(served)
    reading.head_links += header_pages(served)
    _settle_canonical(reading, header_canonicals(served))
    if served.meta.get(CAME_UNCOMPRESSED) and body_size_of(served) > WORTH_COMPRESSING:
        reading.flaws.append(Flaw("uncompressed_page", "is served without compression"))


def add_tracked_links(reading: Reading, page_url: str) -> None:
    """Needs each link's `internal` to be final."""
    tracked: dict[str, str] = {}
    queries = [x["url"] for x in reading.item.links if "?" in x["url"] and x["internal"]]
    for address in dict.fromkeys(map(without_fragment, queries)):
        # A bare `#fragment` repeats whatever query the page was reached with.
        if address != page_url and has_campaign_parameters(address):
            tracked.setdefault(url_key(address), address)
    reading.flaws += [Flaw("tracked_internal_link", url, url) for url in tracked.values()]


def _settle_canonical(reading: Reading, in_headers: list[tuple[str, set[str]]]) -> None:
    """Google obeys none of two that differ, and none outside the head."""
    declared: dict[str, str] = {}
    for url, parameters in (*((url, ()) for url in reading.canonicals), *in_headers):
        if flaw := ignored_canonical(parameters):
            reading.flaws.append(flaw)
            reading.item.canonical = reading.item.canonical or url
        else:
            declared.setdefault(url_key(url), url)
    urls = list(declared.values())
    reading.is_canonical_ignored = len(urls) > 1 or (not urls and bool(reading.item.canonical))
    if urls:
        reading.item.canonical = urls[0]
        reading.flaws = [flaw for flaw in reading.flaws if flaw.kind != IGNORED_CANONICAL]
    if len(urls) > 1:
        detail = f"names both {urls[0]} and {urls[1]} as its canonical"
        reading.flaws.append(Flaw("conflicting_canonical", detail))

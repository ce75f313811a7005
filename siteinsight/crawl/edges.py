"""A page's links as edges: one for all that lead to the same URL."""

from collections import defaultdict
from itertools import chain, count, repeat

from siteinsight.crawl.routes import route_behind
from siteinsight.frontier.queue import Edge
from siteinsight.items import Placement, Reading
from siteinsight.store.db.urls import MAX_RECORDED_URL
from siteinsight.urls import is_web_url, page_key, url_key

_MAX_TEXT = 200


def edges_of(page_id: int, reading: Reading, *, with_routes: bool) -> list[Edge]:
    """No web address among them is followed until one of the spider's rules says so."""
    item = reading.item
    page_is_nofollow = "nofollow" in item.robots
    images = {url_key(image["url"]) for image in item.images}
    scripted = set(reading.scripted_links)
    regions = reading.link_regions | dict.fromkeys(reading.frames, "frame")
    placements = chain(reading.link_placements, repeat(Placement.OTHER))
    by_key: dict[str, Edge] = {}
    by_address: dict[str, Edge] = {}
    fragments: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def edge_to(key: str, url: str, region: str | None, placement: int) -> Edge:
        is_image, followed = key in images, not is_web_url(key)
        edge = Edge(page_id, key, url, 0, True, None, is_image, region, None, followed, placement)
        return by_key.setdefault(key, edge)

    for position, link, placement in zip(count(), item.links, placements):
        address, mark, fragment = link["url"].partition("#")
        is_routed = with_routes and mark and link["internal"]
        if is_routed and (route := route_behind(link["url"], reading)):
            address, fragment = route, ""
        region = regions.get(position)
        edge = by_address.get(address)
        if edge is None:
            url = address[:MAX_RECORDED_URL]
            edge = by_address[address] = edge_to(page_key(url), url, region, placement)
        edge.times += 1
        if placement < edge.placement:
            edge.placement = placement
        if not edge.text:
            edge.text = link["text"] and link["text"][:_MAX_TEXT]
        if edge.region and (not region or (region == "frame") != (edge.region == "frame")):
            edge.region = None
        if edge.nofollow and not (link["rel"] and _says_nofollow(link["rel"])):
            edge.nofollow = page_is_nofollow
        # Also of a link to another host, which may be an old name that redirects to the site.
        if fragment and not edge.followed and position not in scripted:
            fragments[edge.key][fragment[:MAX_RECORDED_URL]] = None
    for key, named in fragments.items():
        by_key[key].fragments = "\n".join(named)
    for written in reading.invalid_urls:
        key = written[:MAX_RECORDED_URL]
        edge = edge_to(key, key, None, Placement.OTHER)
        edge.times += 1
        edge.followed = True
    return list(by_key.values())


def _says_nofollow(rel: str) -> bool:
    """Google also takes a comma between relations."""
    return "nofollow" in rel.replace(",", " ").split()

"""A rendered page's `#/routes`: where its links lead, and where its router has taken it."""

from urllib.parse import unquote

from siteinsight.items import Reading
from siteinsight.urls import route_of, url_key, with_route_only


def linked_routes(reading: Reading) -> set[str]:
    """The documents whose routes the page links to."""
    return {
        url_key(url)
        for link in reading.item.links
        if ("#/" in (url := link["url"]) or "#!/" in url) and link["internal"] and route_of(url)
    }


def route_behind(link: str, reading: Reading) -> str | None:
    """The page that a link with a `#` leads to. None if it names a place in a document."""
    page, route = reading.item.url, route_of(link)
    if url_key(link) == url_key(page):
        fragment = link.partition("#")[2]
        if route_of(page) and not fragment.startswith(("/", "!/")):
            return page
        # Docsify and its like name a heading so, the fragment being taken.
        path, mark, anchor = route.partition("?id=")
        if mark and _path(path) == _path(route_of(page)) and unquote(anchor) in reading.anchors:
            return page
    return with_route_only(link) if route else None


def has_moved(url: str, ends_at: str) -> bool:
    """Whether a router showed another route for this one. Many only add their defaults."""
    return bool(route := route_of(url)) and _path(route) != _path(route_of(ends_at))


def _path(route: str) -> str:
    return route.partition("?")[0].strip("#!/")

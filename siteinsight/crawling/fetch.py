"""Building requests, and fetching what does not go through the frontier."""

from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.http.request import NO_CALLBACK

from siteinsight.crawling.failures import Refused
from siteinsight.crawling.policy import scheme_refusal
from siteinsight.crawling.run import run_of
from siteinsight.store.outcomes import Outcome, Verdict
from siteinsight.urls import origin_of, resolve, without_fragment

_REDIRECTS = {301, 302, 303, 307, 308}
_PRINTABLE_ASCII = bytes(range(0x21, 0x7F))


def build_request(crawler: Crawler, url: str, meta: dict[str, Any], **arguments: Any) -> Request:
    """A request for the URL exactly as it was linked, through the user's proxy."""
    proxy = run_of(crawler).options.proxy_url
    meta = {"verbatim_url": True, **({"proxy": proxy} if proxy else {}), **meta}
    return Request(without_fragment(url), meta=meta, **arguments)


async def fetch(
    crawler: Crawler,
    url: str,
    *,
    refusal: Callable[[str], Verdict | None] = scheme_refusal,
    headers: dict[str, str] | None = None,
    follow: bool = True,
    method: str = "GET",
    body: bytes = b"",
    **meta: Any,
) -> Response:
    """The response at the end of any redirects. `refusal` is asked at every hop."""
    max_hops = run_of(crawler).policy.max_hops
    for hop in range(max_hops + 1):
        if verdict := refusal(url):
            outcome, detail = verdict
            raise Refused(outcome, f"redirects to {url}: {detail}" if hop else detail)
        request = build_request(
            crawler,
            url,
            {"allow_offsite": True, **meta},
            method=method,
            headers=headers,
            body=body,
            callback=NO_CALLBACK,
        )
        response = await crawler.engine.download_async(request)
        location = redirect_target(response)
        if location is None or not follow:
            return response
        # Fetch Standard, "HTTP-redirect fetch".
        if method == "POST" and response.status not in {307, 308}:
            method, body = "GET", b""
        if headers and not location.startswith(f"{origin_of(url)}/"):
            headers = {k: v for k, v in headers.items() if k.lower() != "authorization"}
        url = location
    raise Refused(Outcome.REDIRECT_LOOP, f"more than {max_hops} redirects")


def redirect_target(response: Response) -> str | None:
    """Where a redirect leads; as written, if that is no URL."""
    raw = response.headers.get("Location")
    if response.status not in _REDIRECTS or not raw:
        return None
    # Browsers escape a Location's bytes as they are, whatever their encoding.
    location = quote(raw.strip(), safe=_PRINTABLE_ASCII)
    return resolve(location, response.url) or location


def header(headers: Headers, name: str) -> str | None:
    value = headers.get(name)
    return value.decode("latin-1") if value else None


def date_header(headers: Headers, name: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(header(headers, name) or "")
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None

"""The User-Agent: the user's own, or desktop browsers in turn."""

import itertools
import re
from collections.abc import Iterator
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from siteinsight.crawl.addon import session_of
from siteinsight.signals import request_leaving
from siteinsight.urls import host_of

_POOL_SIZE = 5
_MAX_DRAWS = 200
_DESKTOP = re.compile(r"\((Windows NT|Macintosh|X11)(?!.*Mobile)")
_REFUSALS = {401, 403, 429, 503}


class UserAgentMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        options = session_of(crawler).options
        agents = [options.user_agent] if options.user_agent else _desktop_agents(crawler.settings)
        # Many sites end a session whose browser changes.
        self._agents = itertools.cycle(itertools.islice(agents, 1 if options.signs_in else None))
        self._kept_for_host: dict[str, bytes | None] = {}
        # The few that were already under way, with another agent, at their host's first refusal.
        self._kept_for_url: dict[str, bytes | None] = {}
        crawler.signals.connect(self._keep_refused_agent, request_leaving)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if "User-Agent" not in request.headers:
            request.headers["User-Agent"] = next(self._agents)

    async def process_response(self, request: Request, response: Response) -> Response:
        if response.status in _REFUSALS:
            agent = request.headers.get("User-Agent")
            if self._kept_for_host.setdefault(host_of(request.url), agent) != agent:
                self._kept_for_url[request.url] = agent
        return response

    def _keep_refused_agent(self, request: Request) -> None:
        """A refusal is never answered with another identity, even by a request that waited."""
        url = request.url
        if kept := self._kept_for_url.get(url) or self._kept_for_host.get(host_of(url)):
            request.headers["User-Agent"] = kept


def _desktop_agents(settings: BaseSettings) -> Iterator[str]:
    """A small pool, because one draw costs more than all the rest of a request."""
    from scrapy_fake_useragent.providers import FakeUserAgentProvider

    provider = FakeUserAgentProvider(settings)
    # Each draw goes through its whole list, in which most browsers are those of phones.
    browsers = provider._ua.data_browsers
    browsers[:] = [browser for browser in browsers if browser["type"] == "desktop"]
    pool: set[str] = set()
    for _ in range(_MAX_DRAWS):
        agent = provider.get_random_ua()
        if _DESKTOP.search(agent) and agent not in pool:
            pool.add(agent)
            yield agent
        if len(pool) == _POOL_SIZE:
            return
    yield settings["FAKEUSERAGENT_FALLBACK"]

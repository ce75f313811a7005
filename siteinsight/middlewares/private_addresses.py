"""Keeping a site from sending the crawler into networks that are more private than its own."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from siteinsight.crawling.addresses import any_is_private, refuse_if_off_limits
from siteinsight.crawling.run import run_of
from siteinsight.urls import hostname_of


class PrivateAddressMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._run = run_of(crawler)
        if self._run.options.allow_private_addresses:
            raise NotConfigured
        self._start_hosts = {hostname_of(start.url) for start in self._run.starts}
        self._site_is_private: bool | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        hostname = hostname_of(request.url)
        if hostname in self._start_hosts:
            return
        async with self._run.abandonable():
            if self._site_is_private is None:
                self._site_is_private = await any_is_private(self._start_hosts)
            await refuse_if_off_limits(hostname, site_is_private=self._site_is_private)

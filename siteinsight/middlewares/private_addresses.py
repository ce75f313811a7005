"""Keeping a site from sending the crawler into networks that are more private than its own."""

import asyncio
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from siteinsight.crawling.failures import Refused
from siteinsight.crawling.run import run_of
from siteinsight.store.outcomes import Outcome
from siteinsight.urls import hostname_of

Address = IPv4Address | IPv6Address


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
                own = [address for host in self._start_hosts for address in await _resolve(host)]
                self._site_is_private = any(not address.is_global for address in own)
            addresses = await _resolve(hostname)
        if any(is_off_limits(a, site_is_private=self._site_is_private) for a in addresses):
            raise Refused(
                Outcome.PRIVATE_ADDRESS,
                f"{hostname} is a private address (see allow_private_addresses)",
            )


def is_off_limits(address: Address, *, site_is_private: bool) -> bool:
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    # Cloud machines keep their secrets at a link-local address, which no site has a use for.
    return address.is_link_local or not (site_is_private or address.is_global)


async def _resolve(hostname: str) -> Iterable[Address]:
    """Through the reactor, whose cache then gives the connection these very addresses."""
    from twisted.internet import reactor

    try:
        return [ip_address(hostname)]
    except ValueError:
        pass
    if f".{hostname}".rstrip(".").endswith(".localhost"):  # RFC 6761, whatever a proxy thinks.
        return [ip_address("127.0.0.1")]
    receiver = _Receiver()
    reactor.nameResolver.resolveHostName(receiver, hostname)
    await receiver.is_complete.wait()
    return receiver.addresses


class _Receiver:
    """Twisted's `IResolutionReceiver`."""

    def __init__(self) -> None:
        self.addresses: list[Address] = []
        self.is_complete = asyncio.Event()

    def resolutionBegan(self, resolution: object) -> None:
        pass

    def addressResolved(self, address: Any) -> None:
        self.addresses.append(ip_address(address.host))

    def resolutionComplete(self) -> None:
        self.is_complete.set()

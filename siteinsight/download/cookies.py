"""The crawl's cookie jar: Scrapy's, with IPv6 hosts and a browser's view of loopback."""

from http.cookiejar import Cookie, DefaultCookiePolicy
from ipaddress import ip_address
from typing import Any

from scrapy import Request
from scrapy.http import cookies

from siteinsight.urls import hostname_of


class CookieJar(cookies.CookieJar):
    def __init__(self, *, holds_secrets: bool = False) -> None:
        """Scrapy also sends a host's own cookies to its subdomains, where a sign-in must not go."""
        strictness = DefaultCookiePolicy.DomainStrictNonDomain if holds_secrets else 0
        super().__init__(_BrowserPolicy(strict_ns_domain=strictness))

    def add_cookie_header(self, request: Request) -> None:
        if next(iter(self), None) is None:
            return
        if ":" in hostname_of(request.url):  # Scrapy looks these up without their brackets.
            self.jar.add_cookie_header(cookies.WrappedRequest(request))  # type: ignore[arg-type]
        else:
            super().add_cookie_header(request)


class _BrowserPolicy(DefaultCookiePolicy):
    def return_ok_secure(self, cookie: Cookie, request: Any) -> bool:
        """Browsers count loopback as secure, so a staging copy's Secure cookies work there."""
        is_secure = request.type == "https" or _is_loopback(request.origin_req_host)
        return is_secure or not cookie.secure


def stored_cookie(
    name: str,
    value: str,
    hostname: str,
    path: str,
    *,
    with_subdomains: bool,
    secure: bool,
    expires: int | None,
    http_only: bool = False,
) -> Cookie:
    """A cookie as a browser describes it, under the domain by which `http.cookiejar` finds it."""
    with_subdomains = with_subdomains and "." in hostname and not _is_address(hostname)
    domain = f"[{hostname}]" if ":" in hostname else hostname
    if with_subdomains:
        domain = f".{domain}"
    elif "." not in domain:
        domain += ".local"
    return Cookie(
        version=0,
        name=name,
        value=value,
        port=None,
        port_specified=False,
        domain=domain,
        domain_specified=with_subdomains,
        domain_initial_dot=with_subdomains,
        path=path,
        path_specified=True,
        secure=secure,
        expires=expires,
        discard=expires is None,
        comment=None,
        comment_url=None,
        rest={"HttpOnly": ""} if http_only else {},
    )


def is_http_only(cookie: Cookie) -> bool:
    return any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "HTTPOnly", "Httponly")))


def _is_address(hostname: str) -> bool:
    try:
        ip_address(hostname)
    except ValueError:
        return False
    return True


def _is_loopback(hostname: str) -> bool:
    if _is_address(hostname):
        return ip_address(hostname).is_loopback
    return f".{hostname}".endswith(".localhost")

"""Whether a URL may be fetched: the one place that decides."""

from protego import Protego
from scrapy.settings import BaseSettings

from siteinsight.options import Options
from siteinsight.store.facts import CrawlFacts
from siteinsight.store.frontier import Verdict
from siteinsight.store.outcomes import Outcome
from siteinsight.urls import hostname_of, is_web_url, origin_of, resolve, site_of


class FetchPolicy:
    def __init__(self, options: Options, settings: BaseSettings, facts: CrawlFacts) -> None:
        self._options = options
        self._facts = facts
        self.robots_name: str = settings["ROBOTSTXT_USER_AGENT"]
        self.robots: dict[str, Protego] = {}
        self.follow_nofollow = False
        self.max_links = options.max_links_per_page
        self.max_hops = settings.getint("REDIRECT_MAX_TIMES")

    @property
    def hostnames(self) -> list[str]:
        return [hostname_of(f"http://{site}/") for site in self._facts.sites]

    def in_scope(self, url: str) -> bool:
        return is_web_url(url) and site_of(url) in self._facts.sites

    def refusal(self, url: str, *, is_start: bool = False) -> Verdict | None:
        """Why this URL is not to be fetched as a page. A start URL may lead anywhere."""
        if refusal := scheme_refusal(url):
            return refusal
        if not is_start and not self.in_scope(url):
            return Outcome.EXTERNAL, "on another site"
        return self.robots_refusal(url)

    def image_refusal(self, url: str) -> Verdict | None:
        if refusal := scheme_refusal(url):
            return refusal
        if not self._options.offsite_images and not self.in_scope(url):
            return Outcome.EXTERNAL, "on another site, and offsite_images is off"
        return self.robots_refusal(url)

    def robots_refusal(self, url: str) -> Verdict | None:
        """By the rules known so far; `RobotsMiddleware` asks again once it has the origin's."""
        rules = self.robots.get(origin_of(url))
        if rules and not rules.can_fetch(url, self.robots_name):
            return Outcome.ROBOTS, "robots.txt forbids it"
        return None

    def depth_refusal(self, depth: int) -> Verdict | None:
        limit = self._options.max_depth
        if limit is not None and depth > limit:
            return Outcome.TOO_DEEP, f"more than max_depth={limit} clicks from the start"
        return None


def scheme_refusal(url: str) -> Verdict | None:
    if resolve(url) is None:
        return Outcome.INVALID, "not a URL that a browser can parse"
    if not is_web_url(url):
        return Outcome.NOT_HTTP, f"a {url.partition(':')[0]}: address"
    return None

"""One run of a crawl: the state that its components share, and how it stops."""

import asyncio
import logging
import sqlite3
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from time import monotonic

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings

from siteinsight.crawling.failures import Abandoned
from siteinsight.crawling.pacing import HostPace
from siteinsight.crawling.policy import FetchPolicy
from siteinsight.items import Reading
from siteinsight.option_types import parse_typed_url
from siteinsight.options import Options
from siteinsight.plain_text import plain
from siteinsight.reports import REPORT_FILES
from siteinsight.store import history
from siteinsight.store.budgets import Budgets
from siteinsight.store.facts import CrawlFacts, add_note
from siteinsight.store.frontier import Entry, Frontier
from siteinsight.store.outcomes import Ending, Outcome
from siteinsight.store.output import OutputFolder
from siteinsight.store.records import Records, timestamp
from siteinsight.store.recovery import recover
from siteinsight.urls import host_of, site_of, url_key

logger = logging.getLogger(__name__)

# With the start URLs, these make a crawl the same crawl.
_SCOPE = ("subdomains", "allowed_domains", "follow_nofollow", "follow_redirects")
# Raising one of these resumes the crawl that it cut short.
_LIMITS = ("max_pages", "max_depth", "max_links_per_page")
_SCRAPY_LIMITS = ("CLOSESPIDER_ITEMCOUNT", "CLOSESPIDER_PAGECOUNT", "CLOSESPIDER_TIMEOUT")


@dataclass
class OpenPage:
    """A page that has been read, on its way through the pipelines."""

    entry: Entry
    reading: Reading
    body_hash: str
    # Path in the page's folder -> file in the image pool.
    image_files: dict[str, str] = field(default_factory=dict)


class CrawlRun:
    def __init__(self, crawler: Crawler, options: Options) -> None:
        self.options = options
        self.starts = [parse_typed_url(typed) for typed in options.start_url]
        self.output = OutputFolder(
            options.output_dir,
            self._wanted_facts(crawler.settings),
            REPORT_FILES,
            fresh=options.fresh,
        )
        self.facts = self.output.facts
        self.policy = FetchPolicy(
            options,
            self.facts.sites,
            crawler.settings["ROBOTSTXT_USER_AGENT"],
            Budgets(self.output.db),
        )
        self.frontier = Frontier(self.output.db, self.policy)

        is_set = crawler.settings.getpriority("CONCURRENT_REQUESTS")  # Defaults have priority 0.
        self.total_requests_cap = crawler.settings.getint("CONCURRENT_REQUESTS") if is_set else 0
        self.open_pages: dict[str, OpenPage] = {}
        self.images_waiting = 0
        self.errors = 0
        self.is_stopping = False
        self._can_commit = True
        self._clock = monotonic()
        self._paces: defaultdict[str, HostPace] = defaultdict(lambda: HostPace(options.delay))
        self._waits: set[asyncio.Timeout] = set()

        with self.storing():
            if self.output.resumed:
                recover(self.output)
                self.frontier.reconsider(Outcome.TOO_DEEP, Outcome.LINK_CAP, Outcome.TRAP)
            if options.keep_history is not None:
                history.prune(options.output_dir, options.keep_history)
        self.records = Records(self.output.db, self.frontier)

    def pace(self, url: str) -> HostPace:
        return self._paces[host_of(url)]

    def a_page_on(self, origin: str) -> str | None:
        """Some URL there that has answered with a page."""
        read = (key for key in self.open_pages if key.startswith(f"{origin}/"))
        return self.records.a_page_on(origin) or next(read, None)

    def note(self, text: str, level: int = logging.WARNING) -> None:
        """Tell the user now, and again in the report."""
        with self.storing():
            if add_note(self.output.db, text):
                logger.log(level, plain(text))

    def commit(self) -> None:
        now = monotonic()
        self.facts.seconds += now - self._clock
        self._clock = now
        if not self._can_commit:
            self.output.db.rollback()
        with self.storing():
            self.output.commit()

    def stop(self, ending: Ending, failure: str | None = None) -> None:
        """End the crawl now. What is under way is let go, and stays queued."""
        if self.is_stopping:
            return
        self.is_stopping = True
        self.facts.ending, self.facts.failure = ending, failure
        for wait in self._waits:
            wait.reschedule(0)

    @contextmanager
    def storing(self) -> Iterator[None]:
        """Turn a full disk or the like into a stop that names the cause."""
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self.stop(Ending.FAILED)
            self.facts.ending = Ending.FAILED
            self.facts.failure = self.output.write_failure(error)
            # The transaction may hold half of a step, so none of it may be kept.
            self._can_commit = False
        except Exception:
            # What is still under way then stumbles over rows that were rolled back.
            if self._can_commit:
                raise

    @asynccontextmanager
    async def abandonable(self) -> AsyncIterator[None]:
        """Raise `Abandoned` out of the block as soon as the crawl stops."""
        if self.is_stopping:
            raise Abandoned
        try:
            async with asyncio.timeout(None) as wait:
                self._waits.add(wait)
                try:
                    yield
                finally:
                    self._waits.remove(wait)
        except Exception:
            if self.is_stopping:
                raise Abandoned from None
            raise

    def _wanted_facts(self, settings: BaseSettings) -> CrawlFacts:
        urls = [url_key(start.url) for start in self.starts]
        return CrawlFacts(
            start_urls=urls,
            started_at=timestamp(),
            identity={"start_url": sorted(urls), **self.options.model_dump(include=set(_SCOPE))},
            limits={name: getattr(self.options, name) for name in _LIMITS}
            | {name: settings.getfloat(name) or None for name in _SCRAPY_LIMITS},
            sites=sorted({site_of(url) for url in urls}),
        )


def run_of(crawler: Crawler) -> CrawlRun:
    run = getattr(crawler.spider, "run", None)
    if not isinstance(run, CrawlRun):
        raise NotConfigured  # Our components stand aside for `scrapy shell` and other spiders.
    return run

"""One run of a crawl: the state that its components share, and how it stops."""

import logging
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from siteinsight.analysis.gate import Gate
from siteinsight.crawling.failures import verdict_of_error
from siteinsight.crawling.limits import CrawlState, Limits, load_stop_function
from siteinsight.crawling.pacing import HostPace
from siteinsight.crawling.plan import plan_crawl
from siteinsight.crawling.policy import FetchPolicy
from siteinsight.crawling.waits import Waits
from siteinsight.errors import SiteInsightError
from siteinsight.extras import require_extra
from siteinsight.items import PageItem, Reading
from siteinsight.options import Options
from siteinsight.plain_text import plain
from siteinsight.reading.pool import ReaderPool
from siteinsight.rendering import find_browser
from siteinsight.store import history
from siteinsight.store.budgets import Budgets
from siteinsight.store.facts import add_note
from siteinsight.store.frontier import Entry, Frontier
from siteinsight.store.outcomes import Ending, Outcome, Verdict
from siteinsight.store.output import OutputFolder
from siteinsight.store.records import Records
from siteinsight.store.recovery import recover
from siteinsight.urls import host_of

if TYPE_CHECKING:
    from siteinsight.workers.coordinator import Coordinator

logger = logging.getLogger(__name__)


@dataclass
class OpenPage:
    """A page that has been read, on its way through the pipelines."""

    entry: Entry
    reading: Reading
    body_hash: str
    last_modified: str | None
    # Path in the page's folder -> file in the image pool.
    image_files: dict[str, str] = field(default_factory=dict)


class CrawlRun:
    def __init__(self, crawler: Crawler, options: Options) -> None:
        self.options = options
        plan = plan_crawl(options, crawler.settings)
        self.starts = plan.starts
        self._stop_when = load_stop_function(options.stop_when) if options.stop_when else None
        self.gate = Gate(options)
        self.objections: list[str] = []
        # Before the folder is touched, so that a missing part leaves the last crawl in place.
        self.workers = _coordinator(options, self.stop) if options.broker_url else None
        renders_here = options.render and not self.workers
        self.browser_program = find_browser(options.browser) if renders_here else None
        self.output = OutputFolder(plan.where, plan.facts, plan.reports, fresh=options.fresh)
        self.readers = ReaderPool(options.reader_processes)
        if not self.workers:
            self.readers.start()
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
        self.limits = Limits(options, self.facts)
        self.open_pages: dict[str, OpenPage] = {}
        self.images_waiting = 0
        self.errors = 0
        self.is_stopping = False
        self._can_commit = True
        self._clock = monotonic()
        self._paces: defaultdict[str, HostPace] = defaultdict(lambda: HostPace(options.delay))
        self._waits = Waits()
        self.abandonable = self._waits.abandonable

        with self.storing():
            if self.output.resumed:
                recover(self.output)
                self.frontier.reconsider(Outcome.TOO_DEEP, Outcome.LINK_CAP, Outcome.TRAP)
            if options.keep_history is not None:
                history.prune(options.output_dir, options.keep_history)
        self.records = Records(self.output.db, self.frontier)
        for complaint in plan.complaints:
            self.note(complaint)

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

    def record_failure(self, url_id: int, error: BaseException) -> Verdict:
        verdict = verdict_of_error(error)
        if verdict[0] in {Outcome.FAILED, Outcome.TOO_LARGE}:  # The rest were never sent.
            self.records.add_download(url_id)
        return verdict

    def after_page(self, item: PageItem) -> None:
        self.limits.note_progress()
        if self._stop_when is None:
            return
        records, facts = self.records, self.facts
        seconds = facts.seconds + monotonic() - self._clock
        state = CrawlState(
            records.pages, facts.requests, records.images, self.errors, seconds, item
        )
        try:
            if self._stop_when(state):
                self.stop_at_limit("stop_when")
        except Exception as error:
            self.stop(Ending.FAILED, f"stop_when raised {error!r}; mend it and run this again.")

    def stop_at_limit(self, option: str) -> None:
        if not self.is_stopping:
            self.facts.limits_hit.append(option)
            self.stop(Ending.LIMIT)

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
        self._waits.abandon()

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
        except SiteInsightError as error:
            self.stop(Ending.FAILED)
            self.facts.ending, self.facts.failure = Ending.FAILED, str(error)
        except Exception:
            # What is still under way then stumbles over rows that were rolled back.
            if self._can_commit:
                raise


def _coordinator(options: Options, stop: Callable[[Ending, str], None]) -> "Coordinator":
    require_extra("workers", "broker_url")
    from siteinsight.workers.coordinator import Coordinator

    return Coordinator(options, partial(stop, Ending.FAILED))


def run_of(crawler: Crawler) -> CrawlRun:
    run = getattr(crawler.spider, "run", None)
    if not isinstance(run, CrawlRun):
        raise NotConfigured  # Our components stand aside for `scrapy shell` and other spiders.
    return run

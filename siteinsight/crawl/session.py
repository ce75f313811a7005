"""One run of a crawl: putting its parts together, keeping it committed, and ending it."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware

from siteinsight.browser import find_browser
from siteinsight.crawl.callbacks import Callbacks
from siteinsight.crawl.dispatcher import Dispatcher
from siteinsight.crawl.extracting import start_extracting
from siteinsight.crawl.folder_files import count_files
from siteinsight.crawl.images import ImageDownloads
from siteinsight.crawl.page_reader import PageReader, Render
from siteinsight.crawl.pages import PackHtml, Pages
from siteinsight.crawl.plan import Plan
from siteinsight.crawl.recording_fetcher import RecordingFetcher
from siteinsight.crawl.recrawl.answer_log import AnswerLog
from siteinsight.crawl.recrawl.body_readers import may_need_html
from siteinsight.crawl.recrawl.earlier import EarlierCrawls
from siteinsight.crawl.recrawl.readings import Readings
from siteinsight.crawl.recrawl.revalidator import Revalidator
from siteinsight.crawl.recrawl.visitors import Visitors
from siteinsight.crawl.responses import Responses
from siteinsight.crawl.script_cookies import ScriptCookies
from siteinsight.crawl.script_requests import ScriptRequests
from siteinsight.crawl.spider_requests import SpiderRequests
from siteinsight.crawl.start import StartUrls
from siteinsight.crawl.stop_when import stop_if_asked
from siteinsight.crawl.stopper import Stopper
from siteinsight.crawl.storage import Storage
from siteinsight.crawl.visit import OpenPage
from siteinsight.crawl.visit_log import VisitLog
from siteinsight.download.addresses import AddressGuard
from siteinsight.download.cookies import CookieJar
from siteinsight.download.politeness import Politeness
from siteinsight.extras import require_extra
from siteinsight.frontier.limits import Limits
from siteinsight.frontier.pacing import Pacing
from siteinsight.frontier.policy import FetchPolicy
from siteinsight.frontier.queue import Frontier
from siteinsight.outcomes import Ending, Outcome
from siteinsight.phrases import counted
from siteinsight.reader.pool import ReaderPool
from siteinsight.signals import page_saved
from siteinsight.store.db.budgets import Budgets
from siteinsight.store.files.output import OutputFolder
from siteinsight.store.files.warc_file import refuse_foreign_warc
from siteinsight.urls import hostname_of

if TYPE_CHECKING:
    from siteinsight.crawl.sign_in import SignIn
    from siteinsight.workers.coordinator import Coordinator

# The most work that a kill can undo, and the longest that Ctrl-C goes unnoticed.
_COMMIT_SECONDS = 0.25
_LIMIT_BEHIND = {Outcome.TOO_DEEP: "max_depth", Outcome.LINK_CAP: "max_links_per_page"}


class Session:
    """Scrapy's components each take the parts that they use from here, and keep no more."""

    def __init__(self, crawler: Crawler, plan: Plan) -> None:
        self._crawler, self._stop_when = crawler, plan.stop_when
        self.options = options = plan.options
        self.gate, self.folder = plan.gate, plan.folder
        # Before the folder is touched, so that a missing part leaves the last crawl in place.
        self.workers = self._coordinator() if options.broker_url else None
        browser = find_browser(options.browser) if options.render and not self.workers else None
        if options.keep_html:
            refuse_foreign_warc(plan.where.output)
        output = OutputFolder(plan.where, plan.facts, plan.reports, fresh=options.fresh)
        self._readers = ReaderPool(options.reader_processes)
        self.stopper = stopper = Stopper(output.facts)
        self.storage = storage = Storage(output, stopper)
        self._earlier = EarlierCrawls(output.root, output.facts, are_wanted=options.revalidate)
        self.readings = Readings(self._earlier, storage)
        if not (self.workers or self.readings.may_suffice):
            self._readers.start()

        visitors = Visitors(plan)
        in_place_of_html = None if may_need_html(crawler, options) else self.readings
        self.revalidator = Revalidator(options, self._earlier, visitors, in_place_of_html)
        self.limits = limits = Limits(options, output.facts)
        self.pacing = Pacing(options.delay, plan.jitter)
        self.politeness = Politeness(
            crawler.signals, plan.most_at_once, self.pacing, limits, stopper.waits
        )
        self.cookies = CookieJar(holds_secrets=options.signs_in)
        for cookie in plan.cookies:
            self.cookies.set_cookie(cookie)
        self.address_guard = AddressGuard([start.url for start in plan.starts], plan.folder)
        robots_name = crawler.settings["ROBOTSTXT_USER_AGENT"]
        policy = FetchPolicy(options, output.facts.sites, robots_name, Budgets(output.db))
        self.frontier = frontier = Frontier(output.db, storage.urls, policy)
        self.starts = StartUrls(plan.starts, options, frontier, storage)
        answers = AnswerLog(options, visitors, storage)
        self.downloads = downloads = RecordingFetcher(crawler, storage, options, answers)
        self.sign_in = self._sign_in(plan) if options.signs_in else None
        self.images = ImageDownloads(options, policy, downloads, storage, stopper.waits)

        self.requests = requests = SpiderRequests(output.db, storage.urls, frontier)
        self.dispatcher = dispatcher = Dispatcher(
            options, frontier, requests, storage, limits, stopper, self.images.waiting
        )
        self._visits = visits = VisitLog(
            frontier, requests, dispatcher, storage, stopper, crawler.signals
        )
        script_requests = partial(ScriptRequests, options, policy, downloads, storage.note)
        cookies = ScriptCookies(self.cookies) if options.cookies else None
        render = self._renderer(browser)
        mask = self.sign_in.without_secrets if self.sign_in else None
        reader = PageReader(
            options,
            self._readers,
            self.readings,
            render,
            self.pacing,
            script_requests,
            cookies,
            mask,
        )
        self.pages = Pages(
            crawler, reader, visits, self.starts, frontier, storage, stopper, self._html_packer()
        )
        responses = Responses(options, visits, self.pages, self.starts, downloads, storage)
        dispatcher.send = Callbacks(crawler, options, responses, visits, self.pages).send

        if storage.prepare(options):
            with storage.storing():
                frontier.reconsider(Outcome.TOO_DEEP, Outcome.LINK_CAP, Outcome.TRAP)
                if self.sign_in:
                    frontier.requeue(Outcome.BLOCKED)
                frontier.hold_back_actions()
        with storage.storing():
            start_extracting(storage, options.extract)
        self.readings.sign()
        for complaint in plan.complaints:
            storage.note(complaint)
        # Each is cancelled at the end, before the database closes.
        self.tasks: list[asyncio.Task[None]] = []
        crawler.signals.connect(self._lend_cookie_jar, signals.spider_opened)
        crawler.signals.connect(self._engine_started, signals.engine_started)
        crawler.signals.connect(self._page_saved, page_saved)

    def end(self, reason: str) -> None:
        """Stop all work, and commit how the crawl ended. `reason` is Scrapy's."""
        for task in self.tasks:
            task.cancel()
        self._readers.close()
        if self.workers:
            self.workers.close()
        with self.storage.storing():
            self._settle_ending(reason)
        self.storage.commit()
        self._earlier.close()
        self.storage.close_cache()

    def _coordinator(self) -> "Coordinator":
        require_extra("workers", "broker_url")
        from siteinsight.workers.coordinator import Coordinator

        return Coordinator(self.options, lambda cause: self.stopper.fail(cause))

    def _sign_in(self, plan: Plan) -> "SignIn":
        from siteinsight.crawl.sign_in import SignIn
        from siteinsight.download.signing_in.form import form_address

        if login := self.options.login:  # The user chose its host too.
            self.address_guard.start_hosts.add(hostname_of(form_address(login, plan.starts[0]).url))
        actions = self.frontier.policy.actions
        return SignIn(plan, self.cookies, self.downloads, actions, self.storage, self.stopper)

    def _renderer(self, browser: str | None) -> Render | None:
        if browser is None:
            return self.workers.render if self.workers and self.options.render else None
        from siteinsight.browser.chromium import Chromium

        chromium = Chromium(browser, self._crawler.settings, self._readers)
        self._crawler.signals.connect(chromium.close, signals.spider_closed)
        return chromium.render

    def _html_packer(self) -> PackHtml | None:
        if not self.options.keep_html:
            return None
        from siteinsight.crawl.html_packer import pack_page

        return partial(pack_page, self.options.headers)

    def _lend_cookie_jar(self) -> None:
        """To Scrapy's own middleware, so that a user's subclass of it keeps its place."""
        if middleware := self._crawler.get_downloader_middleware(CookiesMiddleware):
            middleware.jars[None] = self.cookies

    def _engine_started(self) -> None:
        self.tasks.append(asyncio.create_task(self._keep_committing()))

    def _page_saved(self, page: OpenPage) -> None:
        self.limits.note_progress()
        with self.storage.storing():
            self.storage.records.add_image_copies(page.entry.id, page.image_files)
        if self._stop_when:
            stop_if_asked(self._stop_when, page.reading.item, self.storage, self.stopper)

    async def _keep_committing(self) -> None:
        while True:
            await asyncio.sleep(_COMMIT_SECONDS)
            # Scrapy has no signal for the start of a shutdown, and waits for every download.
            if not self._crawler.engine.running:
                self.stopper.stop(Ending.INTERRUPTED)
            self.storage.commit()
            if option := self.limits.overdue():
                self.stopper.stop_at_limit(option)

    def _settle_ending(self, reason: str) -> None:
        stopper, facts = self.stopper, self.storage.output.facts
        if reason == "shutdown":
            stopper.stop(Ending.INTERRUPTED)
        elif reason == "start_error":
            stopper.fail("The error logged above ended it; run it again to resume.")
        elif reason != "finished":
            stopper.stop_at_limit(reason.upper())
        elif self.limits.is_out_of_requests:
            stopper.stop_at_limit("max_requests")
        elif self.frontier.peek():
            stopper.stop_at_limit("max_pages")
        facts.limits_hit += [name for cut, name in _LIMIT_BEHIND.items() if self.frontier.has(cut)]
        if self.requests.was_too_deep and "max_depth" not in facts.limits_hit:
            facts.limits_hit.append("max_depth")
        if self.folder:
            facts.folder_files = count_files(self.folder, self.storage.db)
        stopper.stop(Ending.LIMIT if facts.limits_hit else Ending.FINISHED)
        if facts.ending not in {Ending.LIMIT, Ending.FINISHED}:
            return
        if self._visits.unprocessed:
            stopper.fail(
                f"{counted(self._visits.unprocessed, 'page')} could not be processed, for errors "
                f"that are logged above and are not the site's ({self._visits.first_error}); "
                "mend that, and run the same command again to fetch what is missing."
            )
        elif not self.storage.records.pages:
            stopper.fail(self.starts.why_no_page())

"""Gathering pages and link edges in `crawl.db`, and writing the reports when the spider closes."""

import asyncio
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from siteinsight.crawling.fetch import header
from siteinsight.crawling.run import OpenPage, run_of
from siteinsight.crawling.start import why_no_page
from siteinsight.reports import write_reports
from siteinsight.reports.summary import summary_lines
from siteinsight.signals import crawl_ended, links_found, page_saved
from siteinsight.store.frontier import Edge
from siteinsight.store.outcomes import Ending, Outcome
from siteinsight.store.page_folders import PageFolder

# The most work that a kill can undo, and the longest that Ctrl-C goes unnoticed.
_COMMIT_SECONDS = 0.25
_LIMIT_BEHIND = {Outcome.TOO_DEEP: "max_depth", Outcome.LINK_CAP: "max_links_per_page"}


class SiteGraphExtension:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = run_of(crawler)
        self._committer: asyncio.Task[None] | None = None
        connect = crawler.signals.connect
        connect(self.engine_started, signals.engine_started)
        connect(self.response_received, signals.response_received)
        connect(self.links_found, links_found)
        connect(self.page_saved, page_saved)
        connect(self.item_dropped, signals.item_dropped)
        connect(self.page_failed, signals.item_error)
        connect(self.page_failed, signals.spider_error)
        connect(self.spider_closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def engine_started(self) -> None:
        self._committer = asyncio.create_task(self._keep_committing())

    def response_received(self, response: Response, request: Request) -> None:
        if (url_id := request.meta.get("url_id")) is None:
            return
        is_whole = "download_stopped" not in response.flags and request.method != "HEAD"
        length = header(response.headers, "Content-Length") or ""
        latency = request.meta.get("download_latency")
        with self._run.storing():
            self._run.records.add_download(
                url_id,
                response.status,
                header(response.headers, "Content-Type"),
                None if latency is None else round(1000 * latency, 1),
                len(response.body)
                if is_whole
                else int(length[:18])
                if length.isdecimal()
                else None,
                downloaded=is_whole and 200 <= response.status < 300,
            )

    def links_found(self, edges: list[Edge]) -> None:
        with self._run.storing():
            self._run.frontier.add_links(edges)

    def page_saved(self, page: OpenPage, folder: PageFolder) -> None:
        with self._run.storing():
            self._run.records.add_page(
                page.entry.id, page.reading, page.body_hash, page.last_modified, folder
            )
        del self._run.open_pages[page.entry.key]
        self._run.after_page(page.reading.item)

    def item_dropped(self, response: Response, exception: Exception) -> None:
        page = self._run.open_pages.pop(response.meta["entry"].key, None)
        if page and not self._run.is_stopping:
            with self._run.storing():
                detail = f"an item pipeline dropped it: {exception}"
                self._run.frontier.settle(page.entry.id, Outcome.EXCLUDED, detail)

    def page_failed(self, response: Response | None, failure: Failure) -> None:
        """An error in our own code or the user's costs one page, and Scrapy has logged it."""
        if not isinstance(response, Response):
            return
        entry = response.meta["entry"]
        self._run.open_pages.pop(entry.key, None)
        with self._run.storing():
            detail = f"it could not be processed ({failure.value!r})"
            self._run.frontier.settle(entry.id, Outcome.FAILED, detail)

    def spider_closed(self, reason: str) -> None:
        run = self._run
        if self._committer:
            self._committer.cancel()
        run.readers.close()
        if run.workers:
            run.workers.close()
        summary: list[str] = []
        with run.storing():
            self._settle_ending(reason)
            run.commit()
            run.output.pages.settle_collisions()
            write_reports(run.output.db, run.output.where.reports, run.output.where)
            run.facts.reported = True
            run.output.commit()
            summary = summary_lines(run.output.db)
            run.objections = run.gate.objections(run.output.db)
        run.output.close()
        self._crawler.signals.send_catch_log(crawl_ended, summary=summary)

    async def _keep_committing(self) -> None:
        while True:
            await asyncio.sleep(_COMMIT_SECONDS)
            # Scrapy has no signal for the start of a shutdown, and waits for every download.
            if not self._crawler.engine.running:
                self._run.stop(Ending.INTERRUPTED)
            self._run.commit()
            if option := self._run.limits.overdue():
                self._run.stop_at_limit(option)

    def _settle_ending(self, reason: str) -> None:
        run, facts = self._run, self._run.facts
        if reason == "shutdown":
            run.stop(Ending.INTERRUPTED)
        elif reason == "start_error":
            run.stop(Ending.FAILED, "The error logged above ended it; run it again to resume.")
        elif reason != "finished":
            run.stop_at_limit(reason.upper())
        elif run.limits.is_out_of_requests:
            run.stop_at_limit("max_requests")
        elif run.frontier.peek():
            run.stop_at_limit("max_pages")
        facts.limits_hit += [name for cut, name in _LIMIT_BEHIND.items() if run.frontier.has(cut)]
        run.stop(Ending.LIMIT if facts.limits_hit else Ending.FINISHED)
        if not run.records.pages and facts.ending in {Ending.LIMIT, Ending.FINISHED}:
            facts.ending, facts.failure = Ending.FAILED, why_no_page(run)

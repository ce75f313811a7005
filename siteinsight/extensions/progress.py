"""Telling the user how it goes: a live line on a terminal, log lines anywhere else."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.log import get_scrapy_root_handler

from siteinsight.crawling.run import run_of
from siteinsight.items import PageItem
from siteinsight.plain_text import plain
from siteinsight.signals import crawl_ended
from siteinsight.store.outcomes import Ending

logger = logging.getLogger(__name__)

_REDRAW_SECONDS = 0.25


class ProgressExtension:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._run = run_of(crawler)
        self._log_seconds = settings.getfloat("LOGSTATS_INTERVAL")
        self._is_live = (
            sys.stderr.isatty() and settings.getbool("LOG_ENABLED") and not settings["LOG_FILE"]
        )
        self._started = monotonic()
        self._pages_before = self._run.records.pages
        self._live_line = ExitStack()
        self._ticker: asyncio.Task[None] | None = None
        crawler.signals.connect(self.spider_opened, signals.spider_opened)
        crawler.signals.connect(self.crawl_ended, crawl_ended)
        if self._run.options.print_pages:
            crawler.signals.connect(self.item_scraped, signals.item_scraped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def spider_opened(self) -> None:
        run = self._run
        output = run.output
        start = (
            f"the URLs in {run.options.url_file}"
            if run.options.url_file
            else run.facts.start_urls[0]
        )
        if output.archived_to:
            logger.info("Moved the earlier crawl to %s.", plain(str(output.archived_to)))
        if output.resumed:
            logger.info(
                "Resuming the crawl of %s, which has %s pages so far (fresh=true starts anew).",
                start,
                self._pages_before,
            )
        else:
            logger.info("Crawling %s", start)
        self._ticker = asyncio.create_task(self._draw() if self._is_live else self._log())

    def item_scraped(self, item: PageItem) -> None:
        with suppress(BrokenPipeError):
            print(f"{item.type}\t{item.url}", flush=True)

    def crawl_ended(self, summary: list[str]) -> None:
        if self._ticker:
            self._ticker.cancel()
        self._live_line.close()
        run = self._run
        if run.facts.ending == Ending.FAILED:
            return  # The command tells the cause, and nothing should distract from it.
        for line in summary:
            logger.info("%s", line)
        logger.info("Report: %s", plain(str(run.output.where.reports / "report.html")))

    async def _log(self) -> None:
        while self._log_seconds:
            await asyncio.sleep(self._log_seconds)
            logger.info("%s", self._line())

    async def _draw(self) -> None:
        from rich.console import Console

        console = Console(file=sys.stderr)
        status = self._live_line.enter_context(console.status(""))
        self._live_line.enter_context(_logging_to_current_stderr())
        while True:
            status.update(self._line())
            await asyncio.sleep(_REDRAW_SECONDS)

    def _line(self) -> str:
        run = self._run
        rate = (run.records.pages - self._pages_before) / (monotonic() - self._started)
        return (
            f"{run.records.pages:,} pages, {run.frontier.queued():,} queued, "
            f"{run.records.images:,} images, {run.errors:,} errors, {rate:,.1f} pages/s"
        )


@contextmanager
def _logging_to_current_stderr() -> Iterator[None]:
    """Rich swaps `sys.stderr` for a stream that prints above its live line; let logs use that."""
    handler = get_scrapy_root_handler()
    assert isinstance(handler, logging.StreamHandler)
    original = handler.setStream(sys.stderr)
    try:
        yield
    finally:
        handler.setStream(original or handler.stream)

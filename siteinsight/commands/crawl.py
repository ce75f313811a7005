"""`scrapy crawl`, with quiet logs, one sentence for a mistake, and our exit statuses."""

import argparse
import asyncio
import gc
import logging
import sys

from scrapy import signals
from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES

from siteinsight.crawling.run import run_of
from siteinsight.errors import ExitStatus, SiteInsightError
from siteinsight.plain_text import plain
from siteinsight.spiders.site import SiteSpider
from siteinsight.store.outcomes import Ending

logger = logging.getLogger(__name__)


class Command(crawl.Command):
    requires_project = False  # The installed command runs it from any folder.

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if args != [SiteSpider.name]:
            super().run(args, opts)
            return
        assert self.crawler_process
        self._show_our_log_lines_only()
        crawler = self._create_crawler(SiteSpider.name)
        task = self.crawler_process.crawl(crawler, **opts.spargs)
        assert isinstance(task, asyncio.Task)
        crawler.signals.connect(_calm_the_collector, signals.engine_started)
        self.crawler_process.start()
        gc.freeze()  # Or the interpreter's exit walks every object once more.
        try:
            self.exitcode = _exit_status(task, crawler)
        except SiteInsightError as error:
            self._tell(plain(str(error)))
            self.exitcode = error.exit_status
        if self.exitcode == ExitStatus.FINDINGS:
            self._tell("\n".join(map(plain, run_of(crawler).objections)))

    def _show_our_log_lines_only(self) -> None:
        """Unless the user has chosen a log level."""
        assert self.settings is not None
        if self.settings.getpriority("LOG_LEVEL") != SETTINGS_PRIORITIES["project"]:
            return
        self.settings.set("LOG_LEVEL", "INFO", "project")
        for noisy in ("scrapy", "scrapy_fake_useragent", "fake_useragent", "PIL", "protego"):
            logging.getLogger(noisy).setLevel(logging.WARNING)
        # These warn of single URLs, each of which gets its outcome in the report.
        for noisy in ("scrapy.core.downloader", "scrapy.downloadermiddlewares"):
            logging.getLogger(noisy).setLevel(logging.ERROR)
        if sys.stderr.isatty() and not self.settings["LOG_FILE"]:
            self.settings.set("LOG_FORMAT", "%(message)s", "project")

    def _tell(self, message: str) -> None:
        assert self.settings is not None
        if self.settings["LOG_FILE"]:
            logger.error("%s", message)
        print(message, file=sys.stderr)


def _calm_the_collector() -> None:
    """Left alone, it takes a seventh of a crawl's time, mostly to look at modules and links."""
    gc.freeze()
    gc.set_threshold(10_000, 10, 10)
    gc.enable()


def _exit_status(task: asyncio.Task[None], crawler: Crawler) -> ExitStatus:
    if task.done() and not task.cancelled():
        task.result()
    facts = run_of(crawler).facts if crawler.spider else None
    if facts is None or facts.ending in {None, Ending.INTERRUPTED}:
        return ExitStatus.INTERRUPTED
    if facts.failure:
        raise SiteInsightError(facts.failure)
    return ExitStatus.FINDINGS if run_of(crawler).objections else ExitStatus.DONE

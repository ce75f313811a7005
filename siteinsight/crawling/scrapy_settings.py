"""Passing the options on to Scrapy's own components."""

from collections.abc import Mapping

from scrapy.settings import BaseSettings

from siteinsight import settings as project
from siteinsight.crawling.run import CrawlRun

_HANDLER = "siteinsight.crawling.handler.PoliteDownloadHandler"
_WORKER_HANDLER = "siteinsight.workers.handler.WorkerDownloadHandler"
_COMPONENTS: dict[str, Mapping[str, object]] = {
    "ITEM_PIPELINES": project.ITEM_PIPELINES,
    "EXTENSIONS": project.EXTENSIONS,
    "DOWNLOADER_MIDDLEWARES": project.DOWNLOADER_MIDDLEWARES,
    "SPIDER_MIDDLEWARES": project.SPIDER_MIDDLEWARES,
}
# Scrapy imports an extension even to find that it is switched off.
_SLOW_TO_IMPORT = {
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.RemoteControl",
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.TelnetConsole",
}


def apply_options(run: CrawlRun, settings: BaseSettings) -> None:
    options = run.options
    _keep_our_components(settings, _WORKER_HANDLER if run.workers else _HANDLER)
    for switch, extension in _SLOW_TO_IMPORT.items():
        if not settings.getbool(switch):
            settings["EXTENSIONS_BASE"].pop(extension, None)
    settings.setdict(
        {
            "DOWNLOAD_TIMEOUT": options.timeout,
            "DOWNLOAD_MAXSIZE": options.max_size or 0,
            "DOWNLOAD_VERIFY_CERTIFICATES": options.verify_certificates,
            "COOKIES_ENABLED": options.cookies,
            "IMAGES_STORE": str(run.output.pages.image_pool.resolve()),
            # Scrapy's slots do not hold their limits and jitter their delays, so they are left
            # wide open: the dispatcher, the images pipeline and `HostPace` hold ours.
            "CONCURRENT_REQUESTS": 0,
            "CONCURRENT_REQUESTS_PER_DOMAIN": options.threads_count + options.image_threads_count,
            "DOWNLOAD_DELAY": 0,
            # `crawl.db` is the saved queue; a second one would replay stale requests.
            "JOBDIR": None,
            # Scrapy's way of stopping waits for every download; `Limits` has these two.
            "CLOSESPIDER_TIMEOUT": 0,
            "CLOSESPIDER_TIMEOUT_NO_ITEM": 0,
        },
        priority="cmdline",
    )


def _keep_our_components(settings: BaseSettings, handler: str) -> None:
    """`-s EXTENSIONS=...` replaces the whole mapping, where the user means to add to it."""
    handlers = {**project.DOWNLOAD_HANDLERS, "http": handler, "https": handler}
    for name, ours in {**_COMPONENTS, "DOWNLOAD_HANDLERS": handlers}.items():
        settings.set(name, {**ours, **settings.getdict(name)}, priority="cmdline")

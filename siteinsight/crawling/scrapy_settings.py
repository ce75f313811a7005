"""Passing the options on to Scrapy's own components."""

from scrapy.settings import BaseSettings

from siteinsight.crawling.run import CrawlRun


def apply_options(run: CrawlRun, settings: BaseSettings) -> None:
    options = run.options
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
        },
        priority="cmdline",
    )

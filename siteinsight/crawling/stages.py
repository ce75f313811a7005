"""The order of a crawl."""

from scrapy.crawler import Crawler

from siteinsight.crawling.assets import check_assets
from siteinsight.crawling.dispatch import Dispatcher
from siteinsight.crawling.external import check_external_links
from siteinsight.crawling.run import run_of
from siteinsight.crawling.sitemaps import read_sitemaps
from siteinsight.store.outcomes import Outcome

# A page that a canonical or hreflang link names may name another, and so on for ever.
_ROUNDS_OF_NAMED_PAGES = 3


async def crawl_in_stages(crawler: Crawler, dispatcher: Dispatcher) -> None:
    run = run_of(crawler)
    options = run.options

    def is_over() -> bool:
        return run.is_stopping or run.limits.is_out_of_requests

    def may_go_on() -> bool:
        return run.records.pages > 0 and not is_over() and run.frontier.peek() is None

    with run.storing():
        for start in run.starts:
            run.frontier.add_start(start.url)
        await dispatcher.drain()
        if may_go_on():
            run.frontier.requeue_gated()
            await dispatcher.drain()
        may_widen = options.max_depth != 0 and not options.url_file
        if may_go_on() and may_widen and options.sitemaps:
            await read_sitemaps(crawler)
            await dispatcher.drain()
        if may_widen and not run.frontier.was_cut():
            for _ in range(_ROUNDS_OF_NAMED_PAGES):
                if may_go_on() and run.frontier.add_named_pages():
                    await dispatcher.drain()
        if may_go_on():
            # The site has had time to recover, and there is nothing else left to ask of it.
            run.frontier.requeue(Outcome.THROTTLED)
            await dispatcher.drain()
        if not is_over():
            await check_assets(crawler)
        if not is_over() and options.check_external:
            await check_external_links(crawler)

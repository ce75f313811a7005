"""Reading the site's own sitemaps, once its links have all been followed."""

import asyncio
from collections import deque
from collections.abc import Iterable

from scrapy.crawler import Crawler

from siteinsight.crawling.failures import Abandoned, verdict_of_error, verdict_of_status
from siteinsight.crawling.fetch import fetch
from siteinsight.crawling.policy import scheme_refusal
from siteinsight.crawling.run import CrawlRun, run_of
from siteinsight.crawling.sitemap_files import MAX_BYTES, SitemapEntry, read_sitemap
from siteinsight.store.outcomes import Outcome, Verdict
from siteinsight.urls import is_web_url, origin_of, resolve

_MAX_SITEMAPS = 1_000
_ENTRIES_AT_A_TIME = 1_000


async def read_sitemaps(crawler: Crawler) -> None:
    run = run_of(crawler)
    # Pages that a limit kept out must not come back in through the sitemap.
    may_fetch = not run.frontier.was_cut()
    declared, guessed = _sitemap_urls(run)
    pending = deque([*declared, *guessed])
    seen = set(pending)
    named_origins = {origin_of(url) for url in declared if is_web_url(url)}
    while pending and not run.is_stopping:
        url = pending.popleft()
        entries = await _entries(crawler, url, named_origins, is_guess=url in guessed)
        for count, entry in enumerate(entries, 1):
            if count % _ENTRIES_AT_A_TIME == 0:
                await asyncio.sleep(0)  # Commits and Ctrl-C must not wait for a long list.
                if run.is_stopping:
                    return
            if not entry.is_sitemap:
                run.frontier.add_from_sitemap(entry.url, entry.lastmod, may_fetch=may_fetch)
            elif len(seen) >= _MAX_SITEMAPS:
                run.note(f"The site has over {_MAX_SITEMAPS:,} sitemaps; the rest were not read.")
            elif entry.url not in seen:
                seen.add(entry.url)
                pending.append(entry.url)


def _sitemap_urls(run: CrawlRun) -> tuple[list[str], list[str]]:
    """Those that robots.txt names, and the usual address where it names none."""
    landings = (run.frontier.end_of(start) for start in run.facts.start_urls)
    origins = {origin_of(url) for url, outcome, _ in landings if outcome == Outcome.PAGE}
    origins.update(origin for origin in run.policy.robots if f"{origin}/" in run.policy.scope)
    declared, guessed = {}, []
    for origin in sorted(origins):
        rules = run.policy.robots.get(origin)
        named = [
            url for line in (rules.sitemaps if rules else ()) if (url := resolve(line, origin))
        ]
        declared.update(dict.fromkeys(named))
        if not named and run.a_page_on(origin):
            guessed.append(f"{origin}/sitemap.xml")
    return list(declared), guessed


async def _entries(
    crawler: Crawler, url: str, named_origins: set[str], *, is_guess: bool
) -> Iterable[SitemapEntry]:
    def refusal(hop: str) -> Verdict | None:
        if verdict := scheme_refusal(hop):
            return verdict
        # Only robots.txt can vouch for a sitemap that is kept on another host.
        if hop in run_of(crawler).policy.scope or origin_of(hop) in named_origins:
            return None
        return Outcome.EXTERNAL, "it is on another site"

    try:
        response = await fetch(crawler, url, refusal=refusal, download_maxsize=MAX_BYTES)
        if response.status == 200:
            return read_sitemap(response.url, response.body)
        _, cause = verdict_of_status(response.status)
    except Abandoned:
        return []
    except Exception as error:
        _, cause = verdict_of_error(error)
    if not is_guess:
        run_of(crawler).note(f"The sitemap {url} could not be read: {cause}.")
    return []

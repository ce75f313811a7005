"""`check_external`: asking once for each link to another site, one at a time on each host."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from scrapy.crawler import Crawler

from siteinsight.crawling.failures import TIMED_OUT, Abandoned, verdict_of_status
from siteinsight.crawling.fetch import fetch
from siteinsight.crawling.run import run_of
from siteinsight.store.asset_queue import add_external_check, unchecked_external_links
from siteinsight.store.outcomes import Outcome, Verdict
from siteinsight.urls import host_of

_MAX_TIMEOUTS_IN_A_ROW = 2
# Sites turn robots away with all sorts of statuses; only these say that the page is not there.
_GONE = {404, 410, 500, 502, 504}


async def check_external_links(crawler: Crawler) -> None:
    run = run_of(crawler)
    by_host = defaultdict(list)
    for url_id, url in unchecked_external_links(run.output.db):
        by_host[host_of(url)].append((url_id, url))

    async def work(hosts: Iterator[list[tuple[int, str]]]) -> None:
        with suppress(Abandoned), run.storing():
            for links in hosts:
                await _check_host(crawler, links)

    hosts = iter(by_host.values())
    await asyncio.gather(*(work(hosts) for _ in range(run.options.threads_count)))


async def _check_host(crawler: Crawler, links: list[tuple[int, str]]) -> None:
    run = run_of(crawler)
    given_up: Verdict | None = None
    timeouts = 0
    for url_id, url in links:
        outcome, detail = given_up or await _ask(crawler, url_id, url, "HEAD")
        # Many servers mishandle HEAD.
        if outcome in {Outcome.HTTP_ERROR, Outcome.FAILED, Outcome.BLOCKED, Outcome.REDIRECT_LOOP}:
            outcome, detail = await _ask(crawler, url_id, url, "GET")
        add_external_check(run.output.db, url_id, (outcome, detail))
        run.limits.note_progress()
        timeouts = timeouts + 1 if detail == TIMED_OUT else 0
        if outcome == Outcome.THROTTLED:
            given_up = Outcome.UNCHECKED, "not checked, as its host asked for fewer requests"
        elif timeouts == _MAX_TIMEOUTS_IN_A_ROW:
            given_up = Outcome.UNCHECKED, "not checked, as its host kept timing out"


async def _ask(crawler: Crawler, url_id: int, url: str, method: str) -> Verdict:
    try:
        response = await fetch(
            crawler,
            url,
            method=method,
            url_id=url_id,
            dont_retry=True,
            throttle_retries=0,
            status_is_enough=True,
        )
    except Abandoned:
        raise
    except Exception as error:
        return run_of(crawler).record_failure(url_id, error)
    if response.status < 400:
        return Outcome.FILE, f"HTTP {response.status}"
    outcome, detail = verdict_of_status(response.status)
    if outcome == Outcome.HTTP_ERROR and response.status not in _GONE:
        outcome = Outcome.BLOCKED
    return outcome, detail

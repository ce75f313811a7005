"""Asking once for each of the site's own assets, for its status and size."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from scrapy.crawler import Crawler

from siteinsight.crawling.content_types import is_among, media_type, stylesheet_references
from siteinsight.crawling.failures import Abandoned, verdict_of_status
from siteinsight.crawling.fetch import fetch, header
from siteinsight.crawling.run import run_of
from siteinsight.store.asset_queue import add_pulled_in, follow_imports, unchecked_assets
from siteinsight.store.outcomes import BROKEN, Outcome, Verdict
from siteinsight.store.raw_copies import keep_raw_copy
from siteinsight.store.records import ResourceResult
from siteinsight.urls import url_key

# Each round reads the stylesheets that the one before found imported.
_MAX_ROUNDS = 5


async def check_assets(crawler: Crawler) -> None:
    run = run_of(crawler)

    async def work(assets: Iterator[tuple[int, str, bool]]) -> bool:
        """True if a stylesheet was among them."""
        read_a_sheet = False
        with suppress(Abandoned), run.storing():
            for url_id, url, is_sheet in assets:
                verdict = run.policy.asset_refusal(url)
                if verdict is None:
                    verdict = await _check(crawler, url_id, url, is_sheet=is_sheet)
                    read_a_sheet |= is_sheet
                run.records.add_resource(url_id, ResourceResult(*verdict))
                run.errors += verdict[0] in BROKEN
                run.limits.note_progress()
        return read_a_sheet

    for _ in range(_MAX_ROUNDS):
        assets = unchecked_assets(run.output.db, with_images=run.options.download_images)
        if not any(await asyncio.gather(*(work(assets) for _ in range(run.options.threads_count)))):
            break
    follow_imports(run.output.db)


async def _check(crawler: Crawler, url_id: int, url: str, *, is_sheet: bool) -> Verdict:
    run = run_of(crawler)
    try:
        response = await fetch(
            crawler,
            url,
            refusal=run.policy.asset_refusal,
            headers={"Accept": "text/css,*/*;q=0.1" if is_sheet else "*/*"},
            follow=run.options.follow_redirects,
            url_id=url_id,
            size_is_enough=not is_sheet,
        )
    except Abandoned:
        raise
    except Exception as error:
        return run.record_failure(url_id, error)
    if not 200 <= response.status < 300:
        return verdict_of_status(response.status)
    content_type = header(response.headers, "Content-Type")
    if is_among(content_type, run.options.store_types):
        keep_raw_copy(run.output, url_key(url), media_type(content_type), response.body)
    if is_sheet:
        found = stylesheet_references(response.url, response.body).items()
        ids = [(run.frontier.url_id(url_key(target), target), kind) for target, kind in found]
        add_pulled_in(run.output.db, url_id, ids)
    return Outcome.FILE, "requested as an asset"

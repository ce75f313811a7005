"""What becomes of a URL from the frontier once its request is answered, or fails."""

import hashlib

from scrapy.http import Response

from siteinsight.crawling.content_types import is_among, links_by_pattern, media_type
from siteinsight.crawling.failures import Abandoned, verdict_of_error, verdict_of_status
from siteinsight.crawling.fetch import date_header, header, redirect_target
from siteinsight.crawling.renders import Renders
from siteinsight.crawling.run import CrawlRun, OpenPage
from siteinsight.crawling.start import fall_back_to_http, settle_scope
from siteinsight.items import Reading
from siteinsight.reader import is_html
from siteinsight.reading.jobs import from_answer, job_for
from siteinsight.store.frontier import Entry
from siteinsight.store.outcomes import BROKEN, Outcome, Verdict
from siteinsight.store.paths import Lane
from siteinsight.store.raw_copies import keep_raw_copy
from siteinsight.store.records import timestamp
from siteinsight.urls import is_web_url, site_of


class Visits:
    def __init__(self, run: CrawlRun, renders: Renders) -> None:
        self._run = run
        self._renders = renders

    async def answered(self, entry: Entry, response: Response) -> OpenPage | None:
        """The page, if the response is one; any other outcome is recorded here."""
        content_type = header(response.headers, "Content-Type")
        if location := redirect_target(response):
            if self._run.options.follow_redirects:
                self._run.frontier.add_redirect(entry, location)
            else:
                self._settle(entry, (Outcome.REDIRECT, f"redirects to {location}, not followed"))
        elif not 200 <= response.status < 300:
            self._settle(entry, verdict_of_status(response.status))
        elif not is_html(content_type, response.body):
            self._keep_if_wanted(entry, response, content_type)
            if is_among(content_type, self._run.options.extract_types):
                pattern = self._run.options.link_pattern
                edges = links_by_pattern(entry.id, entry.url, response.body, content_type, pattern)
                self._run.frontier.add_links(edges)
            self._settle(entry, (Outcome.FILE, f"not HTML (served as {content_type or 'no type'})"))
        else:
            self._keep_if_wanted(entry, response, content_type or "text/html")
            return await self._read(entry, response, content_type)
        return None

    async def failed(self, entry: Entry, error: BaseException | None) -> None:
        if error is None or isinstance(error, Abandoned):
            return
        outcome, cause = verdict_of_error(error)
        if outcome != Outcome.FAILED or not fall_back_to_http(self._run, entry, cause):
            self._settle(entry, self._run.record_failure(entry.id, error))

    def _keep_if_wanted(self, entry: Entry, response: Response, content_type: str | None) -> None:
        if is_among(content_type, self._run.options.store_types):
            keep_raw_copy(self._run.output, entry.key, media_type(content_type), response.body)

    async def _read(
        self, entry: Entry, response: Response, content_type: str | None
    ) -> OpenPage | None:
        run, job, body = self._run, job_for(entry.url, self._run.options), response.body
        try:
            async with run.abandonable():
                answer = response.meta.pop("worker_answer", None)
                reading = from_answer(answer or await run.readers.answer(job, body, content_type))
                if not isinstance(reading, Reading):
                    self._settle(entry, reading)
                    return None
                if self._follow_refresh(entry, reading):
                    return None
                if entry.lane == Lane.START:
                    settle_scope(run, entry)
                if self._renders.is_wanted_for(reading):
                    reading, body = await self._renders.render(response, job, reading)
                    if self._follow_refresh(entry, reading):
                        return None
        except Abandoned:
            return None
        self._add_what_the_crawl_knows(reading, entry, response)
        modified = date_header(response.headers, "Last-Modified")
        body_hash = hashlib.sha1(body).hexdigest()
        page = OpenPage(entry, reading, body_hash, timestamp(modified) if modified else None)
        response.meta["page"] = run.open_pages[entry.key] = page
        return page

    def _follow_refresh(self, entry: Entry, reading: Reading) -> bool:
        target = reading.refresh_url
        if not (self._run.options.follow_redirects and target and is_web_url(target)):
            return False
        self._run.frontier.add_redirect(entry, target)
        return True

    def _add_what_the_crawl_knows(self, reading: Reading, entry: Entry, response: Response) -> None:
        item = reading.item
        item.url, item.status, item.fetched_at = entry.key, response.status, timestamp()
        scope = self._run.policy.scope
        if not scope.is_only(site_of(entry.url)):  # Which is what the reader has assumed.
            for link in item.links:
                link["internal"] = link["url"] in scope
        item.robots = list(dict.fromkeys([*item.robots, *_robots_header(response)]))

    def _settle(self, entry: Entry, verdict: Verdict) -> None:
        self._run.errors += verdict[0] in BROKEN
        self._run.frontier.settle(entry.id, *verdict)


def _robots_header(response: Response) -> list[str]:
    """The directives of `X-Robots-Tag` that are for every robot, or for us."""
    directives = []
    for value in response.headers.getlist("X-Robots-Tag"):
        text = value.decode("latin-1").lower().removeprefix("siteinsight:")
        robot, colon, _ = text.partition(":")
        if colon and "," not in robot and not robot.startswith(("max-", "unavailable_after")):
            continue
        for directive in filter(None, map(str.strip, text.split(","))):
            directives += ["noindex", "nofollow"] if directive == "none" else [directive]
    return directives

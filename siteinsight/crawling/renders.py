"""Which pages are rendered, and what the crawl makes of the result."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import NamedTuple
from uuid import uuid4

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from w3lib.encoding import html_to_unicode

from siteinsight.crawling.failures import Abandoned
from siteinsight.crawling.fetch import header
from siteinsight.crawling.run import CrawlRun
from siteinsight.crawling.script_requests import ScriptRequests
from siteinsight.items import Reading
from siteinsight.reading.jobs import Job, from_answer
from siteinsight.rendering.jobs import HTML_TYPE, Load, Rendered, RenderJob
from siteinsight.urls import url_key

# Gives the reader's answer too, if there is HTML.
_Render = Callable[[RenderJob, Job, Load], Awaitable[tuple[Rendered, bytes | str | None]]]


class ReadPage(NamedTuple):
    reading: Reading
    body: bytes


class Renders:
    def __init__(self, crawler: Crawler, run: CrawlRun) -> None:
        self._crawler = crawler
        self._run = run
        self._crawl = uuid4().hex
        self._room = asyncio.Semaphore(run.options.threads_count)
        self._render: _Render = run.workers.render if run.workers else self._render_here
        if run.browser_program:
            from siteinsight.rendering.browser import Browser

            self._browser = Browser(run.browser_program, crawler.settings)
            crawler.signals.connect(self._browser.close, signals.spider_closed)

    def is_wanted_for(self, served: Reading) -> bool:
        render = self._run.options.render
        return render is True or (render == "auto" and served.is_script_shell)

    async def render(self, response: Response, job: Job, served: Reading) -> ReadPage:
        """The page after its scripts have run; as it was served, if they cannot be run."""
        with closing(ScriptRequests(self._crawler)) as requests:
            async with self._room:
                rendered, answer = await self._render(self._job(response, job), job, requests.load)
        if requests.were_cut_short:
            raise Abandoned
        reading = from_answer(answer) if answer else None
        if not isinstance(reading, Reading):
            served.not_rendered = reading[1] if reading else rendered.fault
            self._run.note(
                "Some pages could not be rendered, and are stored as they were served; "
                "`detail` in the table `urls` says which, and why."
            )
            return ReadPage(served, response.body)
        if rendered.leaves_to and url_key(rendered.leaves_to) != url_key(job.url):
            self._note_departure(reading, rendered.leaves_to)
        return ReadPage(reading, (rendered.html or "").encode())

    def _note_departure(self, reading: Reading, target: str) -> None:
        """It is a redirect if the crawl may go there, and otherwise a link."""
        if self._run.options.follow_redirects and self._run.policy.refusal(target) is None:
            reading.refresh_url = target
        else:
            is_internal = target in self._run.policy.scope
            reading.item.links.append(
                {"url": target, "text": None, "rel": None, "internal": is_internal}
            )

    def _job(self, response: Response, job: Job) -> RenderJob:
        options = self._run.options
        assert response.request
        cookies = response.headers.getlist("Set-Cookie") if options.cookies else []
        others_in_line = 3 * options.threads_count + options.image_threads_count
        return RenderJob(
            crawl=self._crawl,
            url=job.url,
            html=html_to_unicode(header(response.headers, "Content-Type"), response.body)[1],
            set_cookies=[cookie.decode("latin-1") for cookie in cookies],
            user_agent=header(response.request.headers, "User-Agent") or "",
            timeout=options.timeout,
            allowance=self._run.pace(job.url).gap * others_in_line,
            quiet_seconds=options.render_wait,
            max_size=options.max_size,
        )

    async def _render_here(
        self, page: RenderJob, job: Job, load: Load
    ) -> tuple[Rendered, bytes | None]:
        rendered = await self._browser.render(page, load)
        if rendered.html is None:
            return rendered, None
        return rendered, await self._run.readers.answer(job, rendered.html.encode(), HTML_TYPE)

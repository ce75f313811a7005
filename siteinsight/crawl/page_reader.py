"""Having a response read: by a worker or a process of ours, and if need be after a browser."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from uuid import uuid4

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from w3lib.encoding import html_to_unicode

from siteinsight.browser.jobs import HTML_TYPE, Load, Rendered, RenderJob, Resource, ScriptRequest
from siteinsight.crawl.recrawl.downloads import body_hash_of, body_size_of
from siteinsight.crawl.recrawl.readings import Readings, reading_key
from siteinsight.crawl.routes import linked_routes
from siteinsight.crawl.script_cookies import ScriptCookies
from siteinsight.crawl.script_requests import ScriptRequests
from siteinsight.download.failures import Abandoned
from siteinsight.download.headers import header
from siteinsight.download.meta import OTHER_READER, WORKER_ANSWER
from siteinsight.frontier.pacing import Pacing
from siteinsight.items import Reading
from siteinsight.options.definition import Options
from siteinsight.outcomes import Verdict
from siteinsight.reader.jobs import Job, Unread, from_answer, job_for
from siteinsight.reader.pool import ReaderPool
from siteinsight.urls import route_of, url_key

# Gives the reader's answer too, if there is HTML.
Render = Callable[[RenderJob, Job, Load], Awaitable[tuple[Rendered, str | None]]]


class RenderedPage(NamedTuple):
    reading: Reading
    html: str
    # Where a script tried to send the visitor.
    leaves_to: str | None
    ends_at: str
    # Whether the server might now answer otherwise.
    has_new_cookies: bool
    is_still_growing: bool


class PageReader:
    def __init__(
        self,
        options: Options,
        readers: ReaderPool,
        readings: Readings,
        render: Render | None,
        pacing: Pacing,
        script_requests: Callable[[], ScriptRequests],
        cookies: ScriptCookies | None,
        mask: Callable[[Request, Response], Response] | None,
    ) -> None:
        self._cookies, self._mask, self._readings = cookies, mask, readings
        self._options, self._readers, self._render = options, readers, render
        self._pacing, self._script_requests = pacing, script_requests
        self._crawl = uuid4().hex
        self._room = asyncio.Semaphore(options.threads_count)

    @property
    def renders(self) -> bool:
        return self._render is not None

    async def read(self, url: str, response: Response) -> Reading | Verdict:
        job, content_type = job_for(url, self._options), header(response.headers, "Content-Type")
        key = reading_key(job, body_hash_of(response), content_type)
        of_worker: str | None = response.meta.pop(WORKER_ANSWER, None)
        if kept := self._readings.reuse(key):
            return from_answer(kept)
        if body_size_of(response) != len(response.body):
            raise Unread("its reading was lost from history/ while the crawl ran")
        if of_worker:
            answer = of_worker.encode()
        else:
            answer = await self._readers.answer(job, response.body, content_type)
        reading = from_answer(answer)
        if _lasts(reading) and not (of_worker and response.meta.get(OTHER_READER)):
            await self._readings.keep(key, answer)
        return reading

    async def render(self, url: str, response: Response, served: Reading) -> RenderedPage | None:
        """None if it is not to be rendered, or could not be, as `served.not_rendered` says."""
        mode = self._options.render
        if self._render is None or (mode == "auto" and not _needs_scripts(url, served)):
            return None
        page, job = self._render_job(url, response), job_for(url, self._options)
        with closing(self._script_requests()) as requests:
            async with self._room:
                rendered, answer = await self._render(page, job, partial(self._load, url, requests))
        if requests.too_slow:
            raise requests.too_slow
        if requests.were_cut_short:
            raise Abandoned
        if self._cookies:
            self._cookies.keep(url, rendered.cookies)
        if (masked := self._without_secrets(rendered, response)) != rendered:
            rendered, html = masked, (masked.html or "").encode()
            answer = (await self._readers.answer(job, html, HTML_TYPE)).decode()
        reading = from_answer(answer) if answer else None
        if isinstance(reading, Reading):
            assert response.request
            return RenderedPage(
                reading,
                rendered.html or "",
                rendered.leaves_to,
                rendered.ends_at,
                bool(self._cookies and self._cookies.differ_from(response.request)),
                rendered.is_still_growing,
            )
        served.not_rendered = reading[1] if reading else rendered.fault
        return None

    def _without_secrets(self, rendered: Rendered, served: Response) -> Rendered:
        """A script can read a session's cookie, and put it on the page or in an address."""
        mask, request = self._mask, served.request
        if not (mask and request and rendered.html):
            return rendered

        def masked(text: str) -> str:
            return mask(request, HtmlResponse(served.url, body=text, encoding="utf-8")).text

        return replace(
            rendered,
            html=masked(rendered.html),
            leaves_to=rendered.leaves_to and masked(rendered.leaves_to),
            ends_at=masked(rendered.ends_at),
        )

    async def _load(
        self, page_url: str, requests: ScriptRequests, request: ScriptRequest
    ) -> Resource | None:
        if self._cookies:
            self._cookies.keep(page_url, request.cookies)
        return await requests.load(request)

    def _render_job(self, url: str, response: Response) -> RenderJob:
        options = self._options
        assert response.request
        others_in_line = 3 * options.threads_count + options.image_threads_count
        return RenderJob(
            crawl=self._crawl,
            url=url,
            html=html_to_unicode(header(response.headers, "Content-Type"), response.body)[1],
            cookies=self._cookies.shown_to(response.request) if self._cookies else [],
            user_agent=header(response.request.headers, "User-Agent") or "",
            timeout=options.timeout,
            allowance=self._pacing.of(url).gap * others_in_line,
            quiet_seconds=options.render_wait,
            scrolls=options.render_scrolls,
            max_size=options.max_size,
        )


def _lasts(reading: Reading | Verdict) -> bool:
    """What ran out of time may not on another day."""
    return isinstance(reading, Reading) and not any(m.problem for m in reading.extracted.values())


def _needs_scripts(url: str, served: Reading) -> bool:
    return served.is_script_shell or bool(route_of(url)) or url_key(url) in linked_routes(served)

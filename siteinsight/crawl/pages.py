"""A page's life from its answer to its commit, wherever it is read.

    read ─► (the spider's callback and rules) ─► sort_output ─► in_pipelines ─► store

Its URL stays queued until `store` has written its folder and its rows.
"""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import HtmlResponse, Response

from siteinsight.crawl.duplicate_urls import Twins
from siteinsight.crawl.edges import edges_of
from siteinsight.crawl.page_facts import add_headers, add_tracked_links
from siteinsight.crawl.page_items import is_item_of, results_of_pipelines
from siteinsight.crawl.page_reader import PageReader, RenderedPage
from siteinsight.crawl.recrawl.answers import hash_of
from siteinsight.crawl.recrawl.downloads import body_hash_of
from siteinsight.crawl.routes import has_moved, linked_routes
from siteinsight.crawl.start import StartUrls
from siteinsight.crawl.stopper import Stopper
from siteinsight.crawl.storage import Storage
from siteinsight.crawl.visit import OpenPage, Visit
from siteinsight.crawl.visit_log import VisitLog
from siteinsight.download.failures import Abandoned
from siteinsight.download.headers import last_modified
from siteinsight.errors import SiteInsightError
from siteinsight.frontier.queue import Entry, Frontier
from siteinsight.items import PageItem, Reading
from siteinsight.patterns import PatternTooSlow
from siteinsight.plain_text import plain
from siteinsight.reader.jobs import Unread
from siteinsight.signals import page_saved
from siteinsight.store.db.page_rows import page_rows
from siteinsight.store.db.records import timestamp
from siteinsight.store.files.page_folders import content_json, image_paths
from siteinsight.store.files.warc_file import PackedPage, append_page
from siteinsight.urls import is_web_url, route_of, site_of, url_key, without_fragment

logger = logging.getLogger(__name__)

# Of the response as it was served, and the rendered DOM if any.
PackHtml = Callable[[PageItem, Response, bytes | None], Awaitable[PackedPage]]

STOPPING = "the crawl is stopping, so the page stays queued"
# A pipeline may return any other item, so the page is known by the task that carries it.
_in_pipelines: ContextVar[Visit | None] = ContextVar("in_pipelines", default=None)


def page_in_pipelines() -> OpenPage | None:
    """For a pipeline: the page that its item stands for. None for an item of the user's own."""
    visit = _in_pipelines.get()
    return visit.page if visit else None


class Pages:
    def __init__(
        self,
        crawler: Crawler,
        reader: PageReader,
        visits: VisitLog,
        starts: StartUrls,
        frontier: Frontier,
        storage: Storage,
        stopper: Stopper,
        pack_html: PackHtml | None,
    ) -> None:
        self._signals, self._settings = crawler.signals, crawler.settings
        self._reader, self._visits, self._starts = reader, visits, starts
        self._frontier, self._storage, self._stopper = frontier, storage, stopper
        self._pack_html = pack_html
        self._twins = Twins(storage, frontier)
        self._visit_of_item: dict[int, Visit] = {}

    async def read(self, visit: Visit, response: Response) -> Response | None:
        """Open the page, and give its HTML as it was read. None if it turns out to be no page."""
        try:
            async with self._stopper.waits.abandonable():
                return await self._read(visit, response)
        except Abandoned:
            visit.is_postponed = True
        except Unread as error:
            logger.error("%s could not be read: %s.", response.url, plain(str(error)))
            self._visits.leave_unprocessed(visit, str(error))
        except SiteInsightError as error:  # Such as a browser that does not start.
            self._stopper.fail(str(error))
        return None

    async def sort_output(self, visit: Visit, outputs: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Requests go to the frontier, and then the page's item to the pipelines."""
        if visit.has_output:  # This is what a spider middleware made of an exception.
            async for output in outputs:
                if isinstance(output, Request):
                    self._visits.add_late(visit, output)
                else:
                    yield output
            return
        visit.has_output = True
        requests: list[Request] = []
        item = error = None
        try:
            async for output in outputs:
                if isinstance(output, Request):
                    requests.append(output)
                    continue
                if visit.page and is_item_of(visit.page, output):
                    item, output = output, item  # Ours is the last of any that look like it.
                if output is not None:
                    yield output
        except PatternTooSlow as too_slow:
            self._stopper.fail(str(too_slow))
        except Exception as raised:
            error = raised
        try:
            # The links must not wait for the page's images.
            if item is not None or visit.page is None or error is None:
                self._visits.follow(visit, requests)
        except Exception as raised:
            item, error = None, raised
        if item is not None and not self._stopper.is_stopping:
            self._visit_of_item[id(item)] = visit
            self._visits.entered_pipelines(visit)
            yield item
        elif error is None or isinstance(error, IgnoreRequest):
            self._visits.drop(visit, "a spider middleware dropped it")
            return
        else:
            self._visits.fail(visit, error)
        if error:
            raise error

    @contextmanager
    def in_pipelines(self, item: Any) -> Iterator[None]:
        """Around an item's whole way through the pipelines."""
        visit = self._visit_of_item.pop(id(item), None)
        token = _in_pipelines.set(visit)
        detail = "no item pipeline stored it"
        try:
            yield
        except DropItem as reason:
            detail = f"an item pipeline dropped it: {reason}"
            raise
        except Exception as error:
            if visit:
                self._visits.fail(visit, error)
            raise
        finally:
            _in_pipelines.reset(token)
            if visit:
                self._visits.drop(visit, detail)

    def store(self, item: Any) -> None:
        """Commit the page that is in the pipelines, as they have left it."""
        visit = _in_pipelines.get()
        if visit is None or visit.page is None:
            return
        if self._stopper.is_stopping:
            raise DropItem(STOPPING)
        page, storage = visit.page, self._storage
        published, page.reading = results_of_pipelines(item, page, storage.note)
        content = content_json(published)
        rows = page_rows(page.reading, page.body_hash, page.last_modified)
        wanted = set(image_paths(published.images))
        images = {path: file for path, file in page.image_files.items() if path in wanted}
        with storage.storing():
            if self._twins.merge(page.entry, page.body_hash):
                visit.is_recorded = True
                raise DropItem("it is stored under another URL")
            folder = storage.output.pages.write(published, content, images)
            storage.records.add_page(page.entry.id, rows, *folder)
            if page.html:
                append_page(storage.output.root, storage.db, page.entry.id, page.html)
            visit.is_recorded = True
        if not visit.is_recorded:
            raise DropItem(STOPPING)
        self._signals.send_catch_log(page_saved, page=page, folder=folder)

    async def _read(self, visit: Visit, response: Response) -> Response | None:
        entry = visit.entry
        assert entry
        reading = await self._reader.read(entry.url, response)
        if not isinstance(reading, Reading):
            visit.verdict = reading
            return None
        if self.follows_refresh(visit, reading.refresh_url):
            return None
        if visit.is_start:
            self._starts.settle_scope(entry.key)
        served = response
        if rendered := await self._reader.render(entry.url, response, reading):
            # Google does not render a page that is served as noindex, so no script can undo that.
            if "noindex" in reading.search_robots:
                rendered.reading.search_robots.append("noindex")
            reading = rendered.reading
            if self._follows_script(visit, entry, rendered):
                return None
            if self.follows_refresh(visit, reading.refresh_url):
                return None
            if rendered.is_still_growing:
                self._storage.note(
                    "Some pages were still growing after their last scroll, so links further down "
                    "were not seen; raise render_scrolls for more."
                )
            response = response.replace(cls=HtmlResponse, body=rendered.html, encoding="utf-8")
        elif reading.not_rendered:
            self._storage.note(
                "Some pages could not be rendered, and are stored as they were served; "
                "`detail` in the table `urls` says which, and why."
            )
        add_headers(reading, served)
        body_hash = hash_of(response.body) if rendered else body_hash_of(served)
        page = self._opened(entry, reading, response, body_hash)
        if self._pack_html:
            dom = response.body if rendered else None
            page.html = await self._pack_html(reading.item, served, dom)
        visit.page = page
        return (
            response if isinstance(response, HtmlResponse) else response.replace(cls=HtmlResponse)
        )

    def follows_refresh(self, visit: Visit, target: str | None) -> bool:
        if not (target and is_web_url(target) and self._is_on("METAREFRESH_ENABLED")):
            return False
        self._visits.redirect(visit, target)
        return True

    def _follows_script(self, visit: Visit, entry: Entry, rendered: RenderedPage) -> bool:
        """Where a script leads is a redirect if the crawl may go there, and otherwise a link."""
        reading, target = rendered.reading, rendered.leaves_to
        if not target and has_moved(entry.url, rendered.ends_at) and self._is_on():
            self._visits.redirect(visit, rendered.ends_at)
            return True
        if not target:
            return False
        if url_key(target) == url_key(entry.url):  # A reload, for what lies behind a cookie.
            is_gate = rendered.has_new_cookies and self._frontier.may_revisit(entry.id)
            if is_gate:
                self._visits.redirect(visit, entry.url)
            return is_gate
        policy = self._frontier.policy
        if self._is_on() and policy.refusal(target) is None:
            self._visits.redirect(visit, target)
            return True
        is_internal = target in policy.scope
        reading.item.links.append(
            {"url": target, "text": None, "rel": None, "internal": is_internal}
        )
        return False

    def _is_on(self, *kinds_of_redirect: str) -> bool:
        return all(map(self._settings.getbool, ("REDIRECT_ENABLED", *kinds_of_redirect)))

    def _opened(
        self, entry: Entry, reading: Reading, response: Response, body_hash: str
    ) -> OpenPage:
        """With what only the crawl knows."""
        item = reading.item
        item.url, item.status, item.fetched_at = entry.key, response.status, timestamp()
        scope = self._frontier.policy.scope
        if not scope.is_only(site_of(entry.url)):  # Which is what the reader has assumed.
            for link in item.links:
                link["internal"] = link["url"] in scope
        add_tracked_links(reading, without_fragment(entry.url))
        if route_of(entry.key):  # What its head tells search engines is said of the document.
            reading.is_canonical_ignored, reading.alternates = True, []
        facts = self._storage.output.facts
        facts.has_routes = facts.has_routes or bool(linked_routes(reading))
        modified = last_modified(response.headers)
        return OpenPage(
            entry=entry,
            reading=reading,
            as_read=replace(item),
            edges=edges_of(entry.id, reading, with_routes=self._reader.renders),
            body_hash=body_hash,
            last_modified=timestamp(modified) if modified else None,
        )

"""What becomes of a URL once its request is answered or fails. A page goes on to `Pages`."""

from scrapy.http import Response

from siteinsight.crawl.pages import Pages
from siteinsight.crawl.recording_fetcher import RecordingFetcher
from siteinsight.crawl.recrawl.downloads import earlier_file
from siteinsight.crawl.start import StartUrls
from siteinsight.crawl.storage import Storage
from siteinsight.crawl.visit import Visit
from siteinsight.crawl.visit_log import VisitLog
from siteinsight.download.content_types import is_among, links_by_pattern, media_type
from siteinsight.download.failures import Abandoned, verdict_of_error, verdict_of_status
from siteinsight.download.headers import header, redirect_target, refresh_target
from siteinsight.frontier.queue import Entry
from siteinsight.frontier.sitemap_files import is_sitemap
from siteinsight.options.definition import Options
from siteinsight.outcomes import Outcome
from siteinsight.reader import is_html
from siteinsight.store.files.raw_copies import keep_raw_copy


class Responses:
    def __init__(
        self,
        options: Options,
        visits: VisitLog,
        pages: Pages,
        starts: StartUrls,
        downloads: RecordingFetcher,
        storage: Storage,
    ) -> None:
        self._options, self._pages, self._starts = options, pages, starts
        self._visits, self._downloads, self._storage = visits, downloads, storage

    async def received(
        self, visit: Visit, response: Response, keeps_redirect: bool
    ) -> Response | None:
        """The response as the spider is to see it; None if it is not for the spider."""
        if not self._visits.answered(visit):
            return None
        entry, content_type = visit.entry, header(response.headers, "Content-Type")
        if entry is None:
            return response
        if location := redirect_target(response):
            if self._options.follow_redirects and not keeps_redirect:
                self._visits.redirect(visit, location, keeps_fragment="#" not in location)
                return None
            visit.verdict = Outcome.REDIRECT, f"redirects to {location}, not followed"
        elif not 200 <= response.status < 300:
            visit.verdict = verdict_of_status(response.status)
        elif self._pages.follows_refresh(visit, refresh_target(response)):
            return None
        elif is_html(content_type, response.body) and not (
            visit.is_start and is_sitemap(response.body)
        ):
            self._keep_if_wanted(entry, response, content_type or "text/html")
            return await self._pages.read(visit, response)
        else:
            self._keep_if_wanted(entry, response, content_type)
            if is_among(content_type, self._options.extract_types):
                pattern = self._options.link_pattern
                self._visits.add_links(
                    links_by_pattern(entry.id, entry.url, response.body, content_type, pattern)
                )
            detail = f"not HTML (served as {content_type or 'no type'})"
            visit.verdict = Outcome.FILE, detail
        return response

    def failed(self, visit: Visit, error: BaseException) -> bool:
        """False if that is not the last word on the request."""
        if not self._visits.answered(visit) or isinstance(error, Abandoned):
            visit.is_postponed = True
            return False
        if visit.entry is None:
            return True
        outcome, cause = verdict_of_error(error)
        if outcome == Outcome.FAILED and self._starts.fall_back_to_http(visit.entry, cause):
            visit.is_recorded = True
            return False
        visit.verdict = self._downloads.record_failure(visit.entry.id, error)
        return True

    def _keep_if_wanted(self, entry: Entry, response: Response, content_type: str | None) -> None:
        if is_among(content_type, self._options.store_types):
            with self._storage.storing():
                output, kind = self._storage.output, media_type(content_type)
                keep_raw_copy(output, entry.key, kind, response.body, earlier_file(response))

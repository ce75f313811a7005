"""Recording every download, and fetching the files that are not pages."""

from collections.abc import Mapping
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from siteinsight.crawl.kept_headers import public_headers
from siteinsight.crawl.recrawl.answer_log import AnswerLog
from siteinsight.crawl.recrawl.downloads import was_not_modified
from siteinsight.crawl.storage import Storage
from siteinsight.download.failures import Abandoned, verdict_of_error
from siteinsight.download.fetcher import Fetcher
from siteinsight.download.headers import header
from siteinsight.download.meta import SERVED_HEADERS, URL_ID
from siteinsight.options.definition import Options
from siteinsight.outcomes import Outcome, Verdict


class RecordingFetcher(Fetcher):
    def __init__(
        self, crawler: Crawler, storage: Storage, options: Options, answers: AnswerLog
    ) -> None:
        super().__init__(crawler, options.max_redirects)
        self._storage, self._sent_headers = storage, options.headers
        self._answers = answers
        crawler.signals.connect(self._record_response, signals.response_received)

    async def fetch_recorded(
        self, url_id: int, url: str, meta: Mapping[str, Any], **how: Any
    ) -> Response | Verdict:
        """As `fetch`, but a failure is given as a verdict. Only `Abandoned` is raised."""
        try:
            return await self.fetch(url, {**meta, URL_ID: url_id}, **how)
        except Abandoned:
            raise
        except Exception as error:
            return self.record_failure(url_id, error)

    def record_failure(self, url_id: int, error: BaseException) -> Verdict:
        verdict = verdict_of_error(error)
        if verdict[0] in {Outcome.FAILED, Outcome.TOO_LARGE}:  # The rest were never sent.
            with self._storage.storing():
                self._storage.records.add_download(url_id)
        return verdict

    def _record_response(self, response: Response, request: Request) -> None:
        served = request.meta.pop(SERVED_HEADERS, response.headers)
        if (url_id := request.meta.get(URL_ID)) is None:
            return
        is_whole = "download_stopped" not in response.flags and request.method != "HEAD"
        latency = request.meta.get("download_latency")
        size = len(response.body) if is_whole else _declared_length(response)
        if same := self._answers.add(request, response, size):
            size, is_whole = same.size, same.body_hash is not None
        with self._storage.storing():
            self._storage.records.add_download(
                url_id,
                response.status,
                header(response.headers, "Content-Type"),
                None if latency is None else round(1000 * latency, 1),
                size,
                downloaded=is_whole and 200 <= response.status < 300,
                unchanged=same is not None,
                not_modified=was_not_modified(request),
            )
            if not self._storage.output.facts.is_of_folder:  # Its headers are made up.
                headers = public_headers(served, self._sent_headers)
                self._storage.records.add_headers(url_id, headers)


def _declared_length(response: Response) -> int | None:
    length = header(response.headers, "Content-Length") or ""
    return int(length[:18]) if length.isdecimal() else None

"""Asking once for each asset, and each picture that is not saved, for its status and size."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress

from scrapy.http import Response

from siteinsight.crawl.recording_fetcher import RecordingFetcher
from siteinsight.crawl.recrawl.downloads import ASSET, STYLESHEET, earlier_file
from siteinsight.crawl.storage import Storage
from siteinsight.download.content_types import is_among, media_type, stylesheet_references
from siteinsight.download.failures import Abandoned, verdict_of_status
from siteinsight.download.headers import header
from siteinsight.download.meta import FETCHED_AS, SIZE_IS_ENOUGH, WANTED_TYPES
from siteinsight.frontier.limits import Limits
from siteinsight.frontier.policy import FetchPolicy
from siteinsight.options.definition import Options
from siteinsight.outcomes import Outcome, Verdict
from siteinsight.reader.sniffing import is_html_document
from siteinsight.store.db.asset_queue import Asset, add_pulled_in, follow_imports, unchecked_assets
from siteinsight.store.db.records import ResourceResult
from siteinsight.store.files.raw_copies import keep_raw_copy
from siteinsight.urls import origin_of, url_key

# Each round reads the stylesheets that the one before found imported.
_MAX_ROUNDS = 5
_A_PAGE = Outcome.BAD_ASSET, "it answers with an HTML page"


class AssetChecker:
    def __init__(
        self,
        options: Options,
        policy: FetchPolicy,
        downloads: RecordingFetcher,
        storage: Storage,
        limits: Limits,
        *,
        sends_referer: bool,
    ) -> None:
        self._sends_referer = sends_referer
        self._options, self._policy, self._downloads = options, policy, downloads
        self._storage, self._limits = storage, limits

    async def run(self) -> None:
        for _ in range(_MAX_ROUNDS):
            assets = unchecked_assets(self._storage.db, with_images=self._options.download_images)
            lanes = (self._work(assets) for _ in range(self._options.threads_count))
            if not any(await asyncio.gather(*lanes)):
                break
        follow_imports(self._storage.db)

    async def _work(self, assets: Iterator[Asset]) -> bool:
        """True if a stylesheet was among them."""
        read_a_sheet = False
        with suppress(Abandoned), self._storage.storing():
            for asset in assets:
                policy = self._policy
                refusal = policy.image_refusal if asset.is_picture else policy.asset_refusal
                verdict = _A_PAGE if asset.is_page and asset.is_picture else refusal(asset.url)
                if verdict is None:
                    verdict = await self._check(asset, refusal)
                    read_a_sheet |= asset.is_sheet
                self._storage.records.add_resource(asset.url_id, ResourceResult(*verdict))
                self._limits.note_progress()
        return read_a_sheet

    def _headers(self, asset: Asset) -> dict[str, str]:
        if not asset.is_picture:
            return {"Accept": "text/css,*/*;q=0.1" if asset.is_sheet else "*/*"}
        headers = {"Accept": "image/*,*/*;q=0.8"}
        if self._sends_referer and asset.page_url:
            # As for the images that are saved: hotlink protection looks at it.
            headers["Referer"] = f"{origin_of(asset.page_url)}/"
        return headers

    async def _check(self, asset: Asset, refusal: Callable[[str], Verdict | None]) -> Verdict:
        options, storage = self._options, self._storage
        url_id, url, is_sheet = asset.url_id, asset.url, asset.is_sheet
        measured = {FETCHED_AS: ASSET, SIZE_IS_ENOUGH: True, WANTED_TYPES: options.store_types}
        response = await self._downloads.fetch_recorded(
            url_id,
            url,
            {FETCHED_AS: STYLESHEET} if is_sheet else measured,
            refusal=refusal,
            headers=self._headers(asset),
            follow=options.follow_redirects,
        )
        if not isinstance(response, Response):
            return response
        if not 200 <= response.status < 300:
            return verdict_of_status(response.status)
        if not asset.may_be_html and is_html_document(response.body):
            return _A_PAGE
        content_type = header(response.headers, "Content-Type")
        if is_among(content_type, options.store_types):
            kind, same_as = media_type(content_type), earlier_file(response)
            keep_raw_copy(storage.output, url_key(url), kind, response.body, same_as)
        if is_sheet:
            found = stylesheet_references(response.url, response.body).items()
            ids = [(storage.urls.id_of(target), kind) for target, kind in found]
            add_pulled_in(storage.db, url_id, ids)
        return Outcome.FILE, "requested as an asset"

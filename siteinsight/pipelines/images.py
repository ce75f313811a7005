"""Downloading each image once, as it was served, into a pool that pages' folders link to."""

import asyncio
from io import BytesIO

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured
from scrapy.http import Response
from scrapy.pipelines.images import ImagesPipeline

from siteinsight.crawling.failures import (
    Abandoned,
    OutOfRequests,
    verdict_of_status,
)
from siteinsight.crawling.fetch import fetch
from siteinsight.crawling.run import OpenPage, run_of
from siteinsight.items import Image, PageItem
from siteinsight.reader.image_files import BadImage, inspect_image
from siteinsight.store.names import image_name, url_hash
from siteinsight.store.outcomes import BROKEN, Outcome
from siteinsight.store.records import ResourceResult
from siteinsight.urls import origin_of, url_key

# More than a page gets, since an image has no second round at the end of the crawl.
_THROTTLE_RETRIES = 6
_ACCEPT = "image/*,*/*;q=0.8"


class PageImagesPipeline(ImagesPipeline):
    """Unlike its base, it keeps an image's bytes, and its results live in `crawl.db`."""

    def __init__(self, store_uri: str, *, crawler: Crawler) -> None:
        self._run = run_of(crawler)
        if not self._run.options.download_images:
            raise NotConfigured
        super().__init__(store_uri, crawler=crawler)
        # Images wait here and not inside the downloader, where they would starve pages.
        self._room = asyncio.Semaphore(self._run.options.image_threads_count)
        self._under_way: dict[int, asyncio.Task[ResourceResult | None]] = {}

    async def process_item(self, item: PageItem) -> PageItem:  # type: ignore[override]
        page = self._run.open_pages[item.url]
        with self._run.storing():
            results = await self._results([image["url"] for image in item.images], item.url)
            await self._fall_back_to_thumbnails(page, results)
            taken: set[str] = set()
            for image, result in zip(item.images, results, strict=True):
                _describe(image, result, page, taken)
        if self._run.is_stopping:
            raise DropItem("the crawl is stopping, so the page stays queued")
        return item

    async def _results(self, urls: list[str], page_url: str) -> list[ResourceResult]:
        started = [self._known_or_started(url, page_url) for url in urls]
        results = [entry if isinstance(entry, ResourceResult) else await entry for entry in started]
        return [result or ResourceResult(Outcome.QUEUED) for result in results]

    async def _fall_back_to_thumbnails(self, page: OpenPage, results: list[ResourceResult]) -> None:
        """A link that looked like the full image may be a page about it, or dead."""
        item = page.reading.item
        for index, image in enumerate(item.images):
            thumbnail = page.reading.thumbnails.get(image["url"])
            if thumbnail and not results[index].file:
                image["url"] = thumbnail
                (results[index],) = await self._results([thumbnail], item.url)

    def _known_or_started(
        self, url: str, page_url: str
    ) -> ResourceResult | asyncio.Task[ResourceResult | None]:
        url_id = self._run.frontier.url_id(url_key(url), url)
        known = self._under_way.get(url_id) or self._run.records.resource(url_id)
        # An asset was only measured, not kept.
        if known is None or (isinstance(known, ResourceResult) and known.outcome == Outcome.FILE):
            known = self._under_way[url_id] = asyncio.create_task(self._get(url_id, url, page_url))
            self._run.images_waiting += 1
        return known

    async def _get(self, url_id: int, url: str, page_url: str) -> ResourceResult | None:
        """Download and record one image; None if the crawl stopped first."""
        run = self._run
        try:
            with run.storing():
                result = await self._download(url_id, url, page_url)
                run.records.add_resource(url_id, result)
                run.errors += result.outcome in BROKEN
                return result
        except Abandoned:
            pass
        finally:
            del self._under_way[url_id]
            run.images_waiting -= 1
        return None

    async def _download(self, url_id: int, url: str, page_url: str) -> ResourceResult:
        # Hotlink protection looks at the Referer; like a browser, we tell other hosts little.
        headers = {"Accept": _ACCEPT, "Referer": f"{origin_of(page_url)}/"}
        try:
            async with self._room:
                if self._run.is_stopping:
                    raise Abandoned
                response = await fetch(
                    self.crawler,
                    url,
                    refusal=self._run.policy.image_refusal,
                    headers=headers,
                    follow=self._run.options.follow_redirects,
                    url_id=url_id,
                    throttle_retries=_THROTTLE_RETRIES,
                )
        except OutOfRequests:
            # The page is stored without it, and fetched again if the limit is raised.
            return ResourceResult(Outcome.UNCHECKED, "not requested: max_requests was reached")
        except Abandoned:
            raise
        except Exception as error:
            return ResourceResult(*self._run.record_failure(url_id, error))
        if not 200 <= response.status < 300:
            return ResourceResult(*verdict_of_status(response.status))
        return self._keep(url, response)

    def _keep(self, url: str, response: Response) -> ResourceResult:
        try:
            image = inspect_image(response.body)
        except BadImage as error:
            return ResourceResult(Outcome.BAD_IMAGE, str(error))
        if (image.width or self.min_width) < self.min_width or (
            image.height or self.min_height
        ) < self.min_height:
            return ResourceResult(Outcome.EXCLUDED, "under IMAGES_MIN_WIDTH or IMAGES_MIN_HEIGHT")
        file = f"{url_hash(url_key(url))}.{image.extension}"
        self.store.persist_file(file, BytesIO(response.body), self.spiderinfo)
        self.inc_stats("downloaded")
        return ResourceResult(
            Outcome.IMAGE, "downloaded as an image", file, image.width, image.height
        )


def _describe(image: Image, result: ResourceResult, page: OpenPage, taken: set[str]) -> None:
    if result.file is None:
        image["error"] = result.detail or result.outcome
        return
    path = f"images/{image_name(image['url'], result.file.rpartition('.')[2], taken)}"
    image["path"], image["width"], image["height"] = path, result.width, result.height
    page.image_files[path] = result.file

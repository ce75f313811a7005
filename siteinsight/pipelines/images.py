"""Each page's images, as they were served, in a pool that the pages' folders link to."""

import hashlib
import json
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any

from itemadapter import ItemAdapter
from PIL import Image as Pillow
from PIL import ImageOps
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.pipelines.images import ImageException, ImagesPipeline
from scrapy.pipelines.media import FileInfo, FileInfoOrError, MediaPipeline
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.misc import arg_to_iter
from twisted.python.failure import Failure

from siteinsight.crawl.addon import session_of
from siteinsight.crawl.pages import STOPPING, page_in_pipelines
from siteinsight.crawl.recrawl.downloads import earlier_file, same_as_earlier
from siteinsight.crawl.visit import OpenPage
from siteinsight.download.failures import Abandoned
from siteinsight.items import Image
from siteinsight.outcomes import Outcome
from siteinsight.reader.image_files import BadImage, inspect_image
from siteinsight.store.db.records import ResourceResult
from siteinsight.store.files.linking import put_file
from siteinsight.store.files.names import chosen_image_name, image_name, url_hash
from siteinsight.urls import origin_of, resolve, url_key

_ACCEPT = {"Accept": "image/*,*/*;q=0.8"}
_EXTENSION = "siteinsight_image_extension"
_Info = MediaPipeline.SpiderInfo


class PageImagesPipeline(ImagesPipeline):
    """Unlike its base, it keeps an image's bytes, and remembers its results in `crawl.db`."""

    def __init__(self, store_uri: str | None, *, crawler: Crawler) -> None:
        session = session_of(crawler)
        if not session.options.download_images:
            raise NotConfigured
        self._downloads, self._pool = session.images, session.storage.output.pages.image_pool
        super().__init__(store_uri or str(self._pool.resolve()), crawler=crawler)
        self._readings = session.readings
        self._has_store = bool(store_uri)
        self._sends_referer = crawler.settings.getbool("REFERER_ENABLED")
        if isinstance(self.thumbs, str):  # From `-s`.
            self.thumbs = json.loads(self.thumbs)

    async def process_item(self, item: Any) -> Any:  # type: ignore[override]
        page = page_in_pipelines()
        if not ItemAdapter.is_item(item) or not (page or self._has_store):
            return item
        requests = list(arg_to_iter(self.get_media_requests(item, self.spiderinfo)))
        try:
            results = await self._download(requests, item, page)
            paths = await self._describe(item, page, requests, results) if page else {}
        except Abandoned:
            raise DropItem(STOPPING) from None
        completed = [self._completed(*pair, paths) for pair in zip(requests, results, strict=True)]
        return self.item_completed(completed, item, self.spiderinfo)

    def get_media_requests(self, item: Any, info: _Info) -> list[Request]:
        if page_in_pipelines() is None:
            return super().get_media_requests(item, info)
        return [_request(image["url"]) for image in ItemAdapter(item).get("images") or []]

    def file_path(
        self,
        request: Request,
        response: Response | None = None,
        info: _Info | None = None,
        *,
        item: Any = None,
    ) -> str:
        """Scrapy's own name, with the image's true extension."""
        return _default_path(request.url, request.meta.get(_EXTENSION, "jpg"))

    def item_completed(self, results: list[FileInfoOrError], item: Any, info: _Info) -> Any:
        """A page's `images` have been filled in by now."""
        return item if page_in_pipelines() else super().item_completed(results, item, info)

    async def _download(
        self, requests: list[Request], item: Any, page: OpenPage | None
    ) -> list[ResourceResult]:
        headers = _ACCEPT
        if page and self._sends_referer:
            # Hotlink protection looks at it; like a browser, we tell other hosts little.
            headers = {**headers, "Referer": f"{origin_of(page.entry.key)}/"}
        return await self._downloads.get(requests, headers, partial(self._keep, item))

    async def _keep(self, item: Any, request: Request, response: Response) -> ResourceResult:
        body = response.body
        try:
            extension, width, height, checksum = self._inspected(response)
        except BadImage as error:
            return ResourceResult(Outcome.BAD_IMAGE, str(error))
        if (width and width < self.min_width) or (height and height < self.min_height):
            return ResourceResult(Outcome.EXCLUDED, "under IMAGES_MIN_WIDTH or IMAGES_MIN_HEIGHT")
        request.meta[_EXTENSION] = extension
        path = str(self.file_path(request, response=response, info=self.spiderinfo, item=item))
        file = f"{url_hash(url_key(request.url))}.{extension}"
        content_type = response.headers.get("Content-Type")
        await self._save(body, file, path, content_type, earlier_file(response))
        for name, thumb in self._thumbnails(body).items():
            thumb_path = self.thumb_path(
                request, name, response=response, info=self.spiderinfo, item=item
            )
            await self._save(thumb, _thumb_file(file, name), thumb_path, b"image/jpeg")
        self.inc_stats("downloaded")
        chosen = None if path == _default_path(request.url, extension) else path
        detail = "downloaded as an image"
        return ResourceResult(Outcome.IMAGE, detail, file, width, height, chosen, checksum)

    def _inspected(self, response: Response) -> tuple[str, int | None, int | None, str]:
        """Its extension, width, height and checksum."""
        earlier = same_as_earlier(response)
        if earlier and earlier.image and self._readings.is_by_our_reader(earlier.crawl):
            return earlier.image[1:]
        checksum = hashlib.md5(response.body, usedforsecurity=False).hexdigest()
        return *inspect_image(response.body), checksum

    async def _save(
        self,
        body: bytes,
        file: str,
        path: str,
        content_type: bytes | None,
        same_as: Path | None = None,
    ) -> None:
        put_file(self._pool / file, body, same_as)
        if self._has_store:
            # A `file_path` is often made from the URL, which is the site's to choose.
            inside = "/".join(
                "_" if part == ".." else part for part in path.replace("\\", "/").split("/")
            )
            headers = {"Content-Type": (content_type or b"").decode("latin-1")}
            await ensure_awaitable(
                self.store.persist_file(inside, BytesIO(body), self.spiderinfo, headers=headers)
            )

    def _thumbnails(self, body: bytes) -> dict[str, bytes]:
        if not self.thumbs:
            return {}
        try:
            with Pillow.open(BytesIO(body)) as original:
                upright = ImageOps.exif_transpose(original)
                upright.format = original.format  # By which Scrapy puts white behind it.
                convert = partial(self.convert_image, upright, response_body=BytesIO(body))
                return {name: convert((w, h))[1].getvalue() for name, (w, h) in self.thumbs.items()}
        except OSError:  # Such as SVG, which Pillow cannot draw.
            return {}

    async def _describe(
        self, item: Any, page: OpenPage, requests: list[Request], results: list[ResourceResult]
    ) -> dict[str, str]:
        """Fill in the item's `images`. Gives each saved image's path, by its file in the pool."""
        adapter = ItemAdapter(item)
        images: list[Image] = adapter.get("images") or []
        place_of = {_key(request.url): place for place, request in enumerate(requests)}
        unlisted = place_of.keys() - {_key(image["url"]) for image in images}
        if unlisted:
            images = [*images, *(Image(url=key, alt="") for key in place_of if key in unlisted)]
            adapter["images"] = images
        taken: set[str] = set()
        for image in images:
            if (place := place_of.get(_key(image["url"]))) is None:
                continue
            # A link that looked like the full image may be a page about it, or dead.
            thumbnail = page.reading.thumbnails.get(image["url"])
            if thumbnail and not results[place].file:
                image["url"], requests[place] = thumbnail, requests[place].replace(url=thumbnail)
                (results[place],) = await self._download([requests[place]], item, page)
            self._place_in_folder(image, results[place], page, taken)
        return {file: path for path, file in page.image_files.items()}

    def _place_in_folder(
        self, image: Image, result: ResourceResult, page: OpenPage, taken: set[str]
    ) -> None:
        if result.file is None:
            image["error"] = result.detail or result.outcome
            return
        if result.store_path:
            name = chosen_image_name(result.store_path, taken)
        else:
            name = image_name(image["url"], result.file.rpartition(".")[2], taken)
        image["path"], image["width"], image["height"] = (
            f"images/{name}",
            result.width,
            result.height,
        )
        page.image_files[image["path"]] = result.file
        for size in self.thumbs:
            if (self._pool / (file := _thumb_file(result.file, size))).exists():
                wanted = f"thumbs/{size}/{PurePosixPath(name).stem}.jpg"
                path = f"images/{chosen_image_name(wanted, taken)}"
                image.setdefault("thumbs", {})[size] = path
                page.image_files[path] = file

    def _completed(
        self, request: Request, result: ResourceResult, paths: dict[str, str]
    ) -> FileInfoOrError:
        if result.file is None:
            return False, Failure(ImageException(result.detail))  # type: ignore[no-untyped-call]
        in_store = result.store_path or _default_path(request.url, result.file.rpartition(".")[2])
        path = in_store if self._has_store else paths.get(result.file, in_store)
        return True, FileInfo(
            url=request.url, path=path, checksum=result.checksum, status="downloaded"
        )


def _request(url: str) -> Request:
    return Request(url, meta={"verbatim_url": True}, callback=NO_CALLBACK)


@lru_cache(maxsize=1024)
def _key(url: str) -> str:
    return url_key(resolve(url) or url)


def _default_path(url: str, extension: str) -> str:
    return f"full/{hashlib.sha1(url.encode()).hexdigest()}.{extension}"


def _thumb_file(file: str, size: str) -> str:
    return f"{file}.{url_hash(size)[:8]}.jpg"

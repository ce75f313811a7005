"""Writing each page's `content.json`, with its images, into the folder of its type."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from siteinsight.crawling.run import run_of
from siteinsight.items import PageItem
from siteinsight.signals import page_saved
from siteinsight.store.twins import merge_with_twin


class JsonStoragePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._signals = crawler.signals
        self._run = run_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: PageItem) -> PageItem:
        run = self._run
        page = run.open_pages[item.url]
        if not run.is_stopping:
            with run.storing():
                if merge_with_twin(
                    run.output, run.frontier, run.records, page.entry, page.body_hash
                ):
                    del run.open_pages[item.url]
                    raise DropItem("it is stored under another URL")
                folder = run.output.pages.write(item, page.image_files)
                self._signals.send_catch_log(page_saved, page=page, folder=folder)
                return item
        raise DropItem("the crawl is stopping, so the page stays queued")

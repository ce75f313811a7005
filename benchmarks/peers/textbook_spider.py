"""A `CrawlSpider` as Scrapy's manual would have it, with the stock `ImagesPipeline`."""

import sys
from urllib.parse import urlsplit

from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule
from scrapy_settings import SETTINGS

URL = sys.argv[1]


class Textbook(CrawlSpider):
    name = "textbook"
    start_urls = (URL,)
    allowed_domains = (urlsplit(URL).hostname,)
    rules = (Rule(LinkExtractor(allow_domains=urlsplit(URL).netloc), "parse_page", follow=True),)

    def parse_page(self, response):
        images = map(response.urljoin, response.css("img::attr(src)").getall())
        yield {
            "url": response.url,
            "title": response.css("title::text").get(),
            "text": " ".join(response.css("p ::text").getall()),
            "image_urls": [image for image in images if image.startswith(URL)],
        }


process = CrawlerProcess(
    SETTINGS
    | {
        "ITEM_PIPELINES": {"scrapy.pipelines.images.ImagesPipeline": 1},
        "IMAGES_STORE": "images",
        "FEEDS": {"pages.jl": {"format": "jsonlines"}},
    }
)
process.crawl(Textbook)
process.start()

"""Whether anything but the reader may look at a page's HTML."""

from scrapy.crawler import Crawler
from scrapy.utils.misc import load_object

from siteinsight.options.definition import Options

_SEE_RESPONSES = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS", "ADDONS")
_KNOWN_PACKAGES = ("siteinsight.", "scrapy.")


def may_need_html(crawler: Crawler, options: Options) -> bool:
    """If not, a page that has not changed needs only its earlier reading."""
    if options.keep_html or options.render or options.signs_in:
        return True
    components = [
        load_object(key)
        for setting in _SEE_RESPONSES
        for key, order in crawler.settings.getdict(setting).items()
        if order is not None
    ]
    classes = crawler.spidercls, *components
    return not all(cls.__module__.startswith(_KNOWN_PACKAGES) for cls in classes)

"""advertools' SEO crawl, which downloads no images."""

import re
import sys
from urllib.parse import urlsplit

import advertools
from scrapy_settings import SETTINGS

URL = sys.argv[1]

advertools.crawl(
    URL,
    "pages.jl",
    follow_links=True,
    allowed_domains=[urlsplit(URL).hostname],
    include_url_regex=f"^{re.escape(URL)}",
    custom_settings=SETTINGS,
)

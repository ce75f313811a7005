"""What the options ask of a crawl, worked out before anything is touched."""

import hashlib
from dataclasses import dataclass

from scrapy.settings import BaseSettings

from siteinsight.errors import OptionError
from siteinsight.option_types import TypedUrl, parse_typed_url
from siteinsight.options import Options
from siteinsight.reports import report_names
from siteinsight.store.database import DATABASE_NAME
from siteinsight.store.facts import CrawlFacts
from siteinsight.store.locations import Locations
from siteinsight.store.records import timestamp
from siteinsight.url_file import read_url_file
from siteinsight.urls import site_of, url_key

# With the start URLs, these make a crawl the same crawl.
_SCOPE = {
    *("subdomains", "allowed_domains", "follow_nofollow", "follow_redirects"),
    *("include", "exclude", "extract_types", "link_pattern", "render"),
}
# Raising one of these resumes the crawl that it cut short.
_LIMITS = (
    *("max_pages", "max_depth", "max_links_per_page"),
    *("max_requests", "max_time", "idle_timeout", "stop_when"),
)
_SCRAPY_LIMITS = ("CLOSESPIDER_ITEMCOUNT", "CLOSESPIDER_PAGECOUNT")
_REPORT_OPTIONS = {"sql_reports", "graphml"}


@dataclass(frozen=True)
class Plan:
    starts: list[TypedUrl]
    complaints: list[str]
    where: Locations
    facts: CrawlFacts
    reports: list[str]


def plan_crawl(options: Options, settings: BaseSettings) -> Plan:
    starts = [parse_typed_url(typed) for typed in options.start_url]
    complaints: list[str] = []
    if options.url_file:
        starts, complaints = read_url_file(options.url_file, starts[0].url if starts else None)
    keys = [url_key(start.url) for start in starts]
    facts = CrawlFacts(
        # A list may be long, and its URLs settle no scope.
        start_urls=[] if options.url_file else keys,
        started_at=timestamp(),
        identity={
            "starts": hashlib.sha256(" ".join(sorted(keys)).encode()).hexdigest(),
            "is_list": options.url_file is not None,
            **options.model_dump(include=_SCOPE),
        },
        limits={name: getattr(options, name) for name in _LIMITS}
        | {name: settings.getfloat(name) or None for name in _SCRAPY_LIMITS},
        sites=sorted({site_of(key) for key in keys}),
        report_options=options.model_dump(mode="json", include=_REPORT_OPTIONS)
        | options.to_store(),
    )
    root = options.output_dir
    where = Locations(options.database or root / DATABASE_NAME, root, options.report_dir or root)
    taken = {*report_names({"graphml": True}), DATABASE_NAME, where.database.name.lower()}
    for name in options.sql_reports:
        if name.lower() in taken or name.lower().startswith("sitemap-"):
            raise OptionError(f"{name} is a file of SiteInsight's own; rename it in sql_reports.")
    return Plan(starts, complaints, where, facts, report_names(facts.report_options))

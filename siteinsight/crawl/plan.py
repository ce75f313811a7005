"""What the options ask of a crawl, worked out before anything is touched."""

import hashlib
from dataclasses import dataclass
from http.cookiejar import Cookie

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.spiders import CrawlSpider

from siteinsight.audit.gate import Gate
from siteinsight.crawl.folder_plan import build_of, folder_to_crawl, with_limits_for
from siteinsight.crawl.spider_rules import spider_identity
from siteinsight.crawl.stop_when import StopFunction, load_stop_function
from siteinsight.download.cookie_file import read_cookie_file
from siteinsight.download.site_folder import SiteFolder
from siteinsight.errors import OptionError
from siteinsight.frontier.scope import Scope
from siteinsight.frontier.url_file import read_url_file
from siteinsight.options.definition import Options
from siteinsight.options.kinds import TypedUrl, parse_typed_url
from siteinsight.reports.all_reports import report_names
from siteinsight.reports.option_checks import check_report_options
from siteinsight.store.db.connection import DATABASE_NAME, require_sqlite
from siteinsight.store.db.facts import CrawlFacts
from siteinsight.store.db.records import timestamp
from siteinsight.store.files.locations import Locations
from siteinsight.store.files.output import would_resume
from siteinsight.urls import site_of, url_key

# With the start URLs, these make a crawl the same crawl.
_SCOPE = {
    *("subdomains", "allowed_domains", "follow_nofollow", "follow_redirects"),
    *("include", "exclude", "extract_types", "link_pattern", "render", "base_url"),
    *("ignore_params", "safe_links"),
}
# Raising one of these resumes the crawl that it cut short.
_LIMITS = (
    *("max_pages", "max_depth", "max_links_per_page"),
    *("max_requests", "max_time", "idle_timeout", "stop_when"),
)
_SCRAPY_LIMITS = ("CLOSESPIDER_ITEMCOUNT", "CLOSESPIDER_PAGECOUNT")
# A crawl may be resumed with others of these, but its figures do not compare in the trend.
_DEPARTURES = {
    *("sitemaps", "check_external", "download_images", "offsite_images", "action_links"),
    *("max_size", "max_url_length", "max_repeats", "max_calendar_pages", "max_filter_pages"),
    *("page_types", "type_overrides"),
}
_REPORT_OPTIONS = {"sql_reports", "graphml", "extract"}


@dataclass(frozen=True)
class Plan:
    options: Options
    starts: list[TypedUrl]
    folder: SiteFolder | None
    complaints: list[str]
    where: Locations
    facts: CrawlFacts
    reports: list[str]
    gate: Gate
    stop_when: StopFunction | None
    cookies: list[Cookie]
    # From CONCURRENT_REQUESTS and DOWNLOAD_DELAY_JITTER, if the user has set them; else 0.
    most_at_once: int
    jitter: float


def plan_crawl(crawler: Crawler, options: Options) -> Plan:
    spider, settings = crawler.spider, crawler.settings
    assert isinstance(spider, CrawlSpider)
    if not options.start_url and not options.url_file:
        raise OptionError(
            "No start URL was given; name the site to crawl, as in `siteinsight crawl URL`, "
            "`scrapy crawl site -a start_url=https://example.com/` or a spider's start_urls."
        )
    require_sqlite()
    check_report_options(options)
    if folder := folder_to_crawl(options, settings):
        options = with_limits_for(folder, options)
    starts = list(map(parse_typed_url, [folder.base_url] if folder else options.start_url))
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
        departures=options.model_dump(mode="json", include=_DEPARTURES, exclude_defaults=True),
        sites=sorted({site_of(key) for key in keys}),
        report_options=options.model_dump(mode="json", include=_REPORT_OPTIONS)
        | options.to_store(),
    )
    if own_rules := spider_identity(spider, getattr(spider, "own_arguments", {})):
        facts.identity["spider"] = own_rules
    if folder:
        facts.identity["build"] = build_of(folder)
    if options.signs_in:
        facts.identity["is_signed_in"] = True
    root = options.output_dir
    where = Locations(options.database or root / DATABASE_NAME, root, options.report_dir or root)
    return Plan(
        options=options,
        starts=starts,
        folder=folder,
        complaints=complaints,
        where=where,
        facts=facts,
        reports=report_names(facts.report_options),
        gate=Gate(options, where, lambda: not options.fresh and would_resume(where, facts)),
        stop_when=load_stop_function(options.stop_when) if options.stop_when else None,
        cookies=_given_cookies(options, keys),
        most_at_once=int(_if_set(settings, "CONCURRENT_REQUESTS")),
        jitter=_jitter(settings),
    )


def _given_cookies(options: Options, starts: list[str]) -> list[Cookie]:
    if options.cookie_file is None:
        return []
    hostnames = Scope(map(site_of, starts), options).hostnames
    return read_cookie_file(options.cookie_file, hostnames)


def _if_set(settings: BaseSettings, name: str) -> float:
    return settings.getfloat(name) if settings.getpriority(name) else 0  # Defaults have priority 0.


def _jitter(settings: BaseSettings) -> float:
    older = "RANDOMIZE_DOWNLOAD_DELAY"
    if (settings.getpriority(older) or 0) > (settings.getpriority("DOWNLOAD_DELAY_JITTER") or 0):
        return 0.5 * settings.getbool(older)
    return _if_set(settings, "DOWNLOAD_DELAY_JITTER")

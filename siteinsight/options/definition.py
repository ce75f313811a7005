"""The one definition of the options, behind `-a`, `-s`, `config.json`, the flags and the docs."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from siteinsight.items import PAGE_TYPES, PageType
from siteinsight.options.audit import AuditOptions
from siteinsight.options.kinds import (
    LARGEST_LIMIT,
    MOST_AT_ONCE,
    MOST_SECONDS,
    AnyCase,
    BaseUrl,
    BrokerUrl,
    CommaSeparated,
    ContentTypes,
    Domains,
    FromJson,
    Headers,
    HeaderText,
    Names,
    ParameterNames,
    Pattern,
    Patterns,
    ProxyUrl,
    RenderMode,
    Selectors,
    SqlReports,
    StartUrls,
    UserAndPassword,
    UserPath,
)
from siteinsight.options.login import Login

# So that a crawl is not counted as visitors.
_ANALYTICS = [
    *(r"google-analytics\.com/", r"googletagmanager\.com/", r"doubleclick\.net/"),
    *(r"connect\.facebook\.net/", r"hotjar\.com/", r"clarity\.ms/"),
]


class _CrawlOptions(BaseModel):
    model_config = ConfigDict(defer_build=True)

    start_url: Annotated[StartUrls, Names(flags=("-u", "--url"))] = Field(
        default=[],
        description="Where to begin. Its whole host is in scope, whatever its path. "
        "Several full URLs may be given, with spaces between. Or a built site's folder.",
    )
    base_url: BaseUrl | None = Field(
        default=None,
        description="Where the folder in `start_url` is published. That host is never asked.",
    )
    url_file: UserPath | None = Field(
        default=None, description="Visit the URLs in this list or CSV file and follow nothing."
    )
    output_dir: Annotated[UserPath, Names(flags=("-o", "--output"))] = Field(
        default=Path("output"),
        description="Where everything is written. On Scrapyd: `output/<job id>`.",
    )
    report_dir: UserPath | None = Field(
        default=None, description="Where the reports go, if not in `output_dir`."
    )
    database: UserPath | None = Field(
        default=None, description="Where `crawl.db` goes, if not in `output_dir`."
    )
    fresh: bool = Field(
        default=False, description="Start anew though an unfinished crawl is in the folder."
    )
    revalidate: bool = Field(
        default=True,
        description="Fetch and read only what has changed since the last crawl in the folder.",
    )
    keep_history: int | None = Field(
        default=None,
        ge=0,
        le=LARGEST_LIMIT,
        description="Keep only this many earlier crawls in `history/`.",
    )

    subdomains: bool = Field(default=False, description="Also crawl the start host's subdomains.")
    allowed_domains: Domains = Field(
        default=[],
        description="More domains to crawl, with their subdomains; any port unless one is given.",
    )
    include: Patterns = Field(
        default=[], description="Fetch only pages whose URL holds one of these regular expressions."
    )
    exclude: Patterns = Field(
        default=[], description="Skip pages whose URL holds one of these regular expressions."
    )
    ignore_params: ParameterNames = Field(
        default=[],
        description="Query parameters that make no new page, such as `sort,filter_*`.",
    )
    follow_nofollow: bool = Field(
        default=False, description="Follow links, and the links of pages, marked `nofollow`."
    )
    follow_redirects: Annotated[bool, Names("REDIRECT_ENABLED")] = Field(
        default=True, description="Follow redirects and prompt meta refreshes."
    )
    sitemaps: bool = Field(
        default=True,
        description="Read the site's own sitemaps, and last of all fetch what only they list.",
    )
    check_external: bool = Field(
        default=False, description="Ask once for each link to another site, to find dead ones."
    )
    robots_unreachable: Annotated[Literal["allow", "disallow"], AnyCase] = Field(
        default="allow",
        description="If robots.txt gives 5xx, 429 or nothing: `allow`, or RFC 9309's `disallow`.",
    )

    max_pages: int | None = Field(
        default=None, ge=1, le=LARGEST_LIMIT, description="Stop at exactly this many stored pages."
    )
    max_requests: int | None = Field(
        default=None,
        ge=1,
        le=LARGEST_LIMIT,
        description="Make at most this many requests, of any kind.",
    )
    max_time: Annotated[float | None, Names("CLOSESPIDER_TIMEOUT", setting_zero_is_none=True)] = (
        Field(
            default=None,
            gt=0,
            le=MOST_SECONDS,
            description="Stop after this many seconds of crawling, over all runs.",
        )
    )
    idle_timeout: Annotated[
        float | None, Names("CLOSESPIDER_TIMEOUT_NO_ITEM", setting_zero_is_none=True)
    ] = Field(
        default=None,
        gt=0,
        le=MOST_SECONDS,
        description="Stop after this many seconds with no page stored or asset checked.",
    )
    stop_when: str | None = Field(
        default=None,
        description="`module.function`: stop when it returns true for the crawl's state.",
    )
    max_depth: Annotated[
        int | None, Names("DEPTH_LIMIT", ("-d", "--depth"), setting_zero_is_none=True)
    ] = Field(
        default=10,
        ge=0,
        le=LARGEST_LIMIT,
        description="Most clicks from a start page. 0 is the start page alone; `none` is no "
        "limit, as is `DEPTH_LIMIT=0`.",
    )
    max_links_per_page: Annotated[int | None, Names(flags=("-ml", "--max-links"))] = Field(
        default=None,
        ge=0,
        le=LARGEST_LIMIT,
        description="Follow only this many new, allowed URLs of a page, in page order.",
    )
    max_size: Annotated[int | None, Names("DOWNLOAD_MAXSIZE", setting_zero_is_none=True)] = Field(
        default=32 * 1024 * 1024,
        ge=1,
        le=LARGEST_LIMIT,
        description="Most bytes in one response, also when unpacked.",
    )
    max_redirects: Annotated[int, Names("REDIRECT_MAX_TIMES")] = Field(
        default=20, ge=0, le=LARGEST_LIMIT, description="Most redirects in one chain."
    )
    max_url_length: Annotated[int | None, Names("URLLENGTH_LIMIT", setting_zero_is_none=True)] = (
        Field(default=2083, ge=1, le=LARGEST_LIMIT, description="A longer URL is a suspected trap.")
    )
    max_repeats: int | None = Field(
        default=5,
        ge=1,
        le=LARGEST_LIMIT,
        description="Most times that one path segment or parameter may stand in a URL.",
    )
    max_calendar_pages: int | None = Field(
        default=500, ge=1, le=LARGEST_LIMIT, description="Most URLs that differ only in a date."
    )
    max_filter_pages: int | None = Field(
        default=1000,
        ge=1,
        le=LARGEST_LIMIT,
        description="Most URLs that only mix query values or path segments seen before.",
    )

    threads_count: Annotated[int, Names("CONCURRENT_REQUESTS_PER_DOMAIN", ("-t", "--threads"))] = (
        Field(default=5, ge=1, le=MOST_AT_ONCE, description="Page requests at once.")
    )
    image_threads_count: Annotated[int, Names(flags=("-ti", "--threads-image"))] = Field(
        default=4, ge=1, le=MOST_AT_ONCE, description="Image requests at once, apart from pages."
    )
    reader_processes: int | None = Field(
        default=None,
        ge=0,
        le=MOST_AT_ONCE,
        description="Most processes that read pages; else one a core, up to 4. 0 reads inline.",
    )
    timeout: Annotated[float, Names("DOWNLOAD_TIMEOUT", ("-to", "--time-out"))] = Field(
        default=30, gt=0, le=MOST_SECONDS, description="Seconds that one whole response may take."
    )
    delay: Annotated[float, Names("DOWNLOAD_DELAY")] = Field(
        default=0,
        ge=0,
        le=MOST_SECONDS,
        description="Seconds between requests to one host. A larger Crawl-delay wins.",
    )
    max_pause: float = Field(
        default=300, ge=0, le=MOST_SECONDS, description="Most seconds to pause for one Retry-After."
    )
    proxy_url: Annotated[ProxyUrl | None, Names(flags=("-p", "--proxy"))] = Field(
        default=None, description="An HTTP proxy for every request, robots.txt and images too."
    )
    user_agent: Annotated[HeaderText | None, Names("USER_AGENT")] = Field(
        default=None,
        description="A fixed User-Agent. Without one it rotates among desktop browsers.",
    )
    cookies: Annotated[bool, Names("COOKIES_ENABLED")] = Field(
        default=True, description="Keep and send cookies."
    )
    auth: Annotated[UserAndPassword | None, Names(is_secret=True)] = Field(
        default=None, description="`user:password` for basic authentication, sent only to the site."
    )
    headers: Annotated[Headers, Names(is_secret=True)] = Field(
        default={}, description="Extra request headers, as a JSON object, sent only to the site."
    )
    login: Annotated[Login | None, FromJson, Names(is_secret=True)] = Field(
        default=None,
        description='Sign in by a form first: `{"url": "/login", "fields": {"user": "…", …}}`.',
    )
    cookie_file: UserPath | None = Field(
        default=None, description="Begin with the site's cookies from this `cookies.txt`."
    )
    action_links: Patterns = Field(
        default=[],
        description="Regular expressions on more URLs that sign out or change something, and are "
        "never requested.",
    )
    safe_links: Patterns = Field(
        default=[], description="Regular expressions on URLs that only look as if they did."
    )
    verify_certificates: Annotated[bool, Names("DOWNLOAD_VERIFY_CERTIFICATES")] = Field(
        default=True, description="Refuse TLS certificates that are not trusted."
    )
    allow_private_addresses: bool = Field(
        default=False,
        description="Let a public site's images and redirects lead to private addresses.",
    )

    render: Annotated[bool | Literal["auto"], RenderMode] = Field(
        default=False,
        description="Run each page's scripts in Chromium; `auto` only for empty script shells.",
    )
    browser: str | None = Field(
        default=None, description="The path of Chromium or Chrome, if it is not on PATH."
    )
    render_wait: float = Field(
        default=0.5,
        ge=0,
        le=MOST_SECONDS,
        description="Seconds without a request or a change after which a page counts as built.",
    )
    render_scrolls: int = Field(
        default=20,
        ge=0,
        le=1000,
        description="Most times that a page is scrolled to its end, while it keeps growing.",
    )
    render_block: Patterns = Field(
        default=_ANALYTICS,
        description="Regular expressions on URLs that a page's scripts may not fetch.",
    )
    broker_url: Annotated[BrokerUrl | None, Names(is_secret=True)] = Field(
        default=None, description="RabbitMQ or Redis, through which workers fetch and read pages."
    )
    worker_wait: float = Field(
        default=120,
        ge=5,
        le=MOST_SECONDS,
        description="Seconds to wait for a lost broker or workers, before stopping resumably.",
    )

    download_images: bool = Field(
        default=True, description="Save each page's images in its folder."
    )
    offsite_images: bool = Field(default=True, description="Also download images from other hosts.")
    page_types: Annotated[list[Annotated[PageType, AnyCase]], CommaSeparated] = Field(
        default=list(PAGE_TYPES), min_length=1, description="The types to choose among."
    )
    type_overrides: Annotated[dict[Pattern, Annotated[PageType, AnyCase]], FromJson] = Field(
        default={},
        description='Regular expression on the URL to type, as in `{"/shop/.": "product"}`. '
        "The first match wins.",
    )
    extract: Selectors = Field(
        default={},
        description="Name to `css:`, `xpath:`, `regex:` or `jsonld:` selector, as in "
        '`{"price": "css:.price"}` or `price=css:.price`. The flag may be repeated.',
    )

    extract_types: ContentTypes = Field(
        default=[], description="Find links in these content types, such as `application/json`."
    )
    link_pattern: Pattern | None = Field(
        default=None,
        description="What a link is there: its first group, or all of it. Else any full URL.",
    )
    store_types: ContentTypes = Field(
        default=[],
        description="Keep copies of these content types, such as `pdf,text/*`, in `raw/`.",
    )

    print_pages: bool = Field(
        default=False, description="Print each page's type and URL as it is stored."
    )
    keep_html: bool = Field(
        default=True, description="Keep each page's response and rendered DOM in `pages.warc.gz`."
    )
    graphml: bool = Field(
        default=False, description="Also write the link graph as `graph.graphml`."
    )
    sql_reports: SqlReports = Field(
        default={}, description="File name to query, as a JSON object; each is run at the end."
    )


class Options(AuditOptions, _CrawlOptions):
    @property
    def signs_in(self) -> bool:
        return bool(self.login or self.cookie_file)

    @property
    def has_credentials(self) -> bool:
        in_url = any(re.match(r"(?:\w+://)?[^/]*@", url) for url in self.start_url)
        in_header = any(re.search("cookie|auth|token|key|secret", h, re.I) for h in self.headers)
        return bool(self.signs_in or self.auth or in_url or in_header)


# Each topic by its first option. The options after it, up to the next topic's, belong to it.
_TOPICS = {
    "start_url": "where to begin, and where to write",
    "subdomains": "what to fetch",
    "max_pages": "limits and traps",
    "threads_count": "speed and politeness",
    "proxy_url": "getting in",
    "render": "rendering and workers",
    "download_images": "images and page types",
    "extract_types": "other content types",
    "print_pages": "more output",
    "fail_on": "the audit, and failing a build",
}


def options_by_topic() -> dict[str, list[str]]:
    topics: dict[str, list[str]] = {}
    names: list[str] = []
    for name in Options.model_fields:
        if name in _TOPICS:
            names = topics[_TOPICS[name]] = []
        names.append(name)
    return topics


def names_of(option: str) -> Names:
    metadata = Options.model_fields[option].metadata
    return next((entry for entry in metadata if isinstance(entry, Names)), Names())


def setting_of(option: str) -> str:
    return names_of(option).setting or f"SITEINSIGHT_{option.upper()}"


def flags_of(option: str) -> tuple[str, ...]:
    return names_of(option).flags or (f"--{option.replace('_', '-')}",)

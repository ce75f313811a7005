"""One of the two crawls, as the comparison looks things up in it."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from siteinsight.analysis.coverage import is_complete
from siteinsight.analysis.googlebot import googlebot_permission
from siteinsight.analysis.home import home_prefix
from siteinsight.analysis.indexable import canonical_origin_elsewhere
from siteinsight.analysis.url_kinds import is_login_variant
from siteinsight.audit.comparison.address import SELECT_ADDRESS, Address
from siteinsight.audit.comparison.result import Entry, Side
from siteinsight.audit.comparison.rule_traits import ids_of
from siteinsight.audit.custom import definitions
from siteinsight.audit.rule import Ids
from siteinsight.options.audit import AuditOptions
from siteinsight.outcomes import Ending, Outcome
from siteinsight.store.db.facts import CrawlFacts
from siteinsight.urls import after_origin, origin_of, split_at_anchor

# Only the rules on indexing pass over such a page; the rest judge it as if it were live.
STAGED = "canonicalised to the same path on another site"

_NAMED = """
SELECT url_id, canonical_id FROM page WHERE canonical_id != url_id
UNION ALL SELECT page_id, url_id FROM alternate WHERE page_id != url_id
"""
_COPIES = """
SELECT id FROM (
    SELECT id, row_number() OVER (PARTITION BY iif(
        t.sketch IS NULL OR p.type IN ('listing', 'gallery'), p.body_hash, t.text_hash
    ) ORDER BY url) AS place
    FROM page p JOIN url ON id = p.url_id LEFT JOIN page_text t ON t.page_id = id
    WHERE p.not_indexable IS NULL
) WHERE place > 1
"""


class Finding(NamedTuple):
    id: int
    rule: str
    severity: str
    url: str
    detail: str
    pages: int

    def entry(self, **more: object) -> Entry:
        described = {name: getattr(self, name) for name in ("rule", "severity", "url", "detail")}
        return described | more


class Crawl:
    """What is not needed for every URL is worked out on first use."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.facts = CrawlFacts.load(db)
        self.home = home_prefix(db)
        self.options = AuditOptions.among(self.facts.report_options)
        self.is_signed_in = self.facts.identity.get("is_signed_in", False)
        self.render = self.facts.identity.get("render", False)
        self.pages: int = db.execute("SELECT count(*) FROM page").fetchone()[0]
        # By rule, why it was not run, or None.
        self.skipped: dict[str, str | None] = dict(
            db.execute("SELECT rule, skipped FROM rule_result")
        )
        self.custom_rules = definitions(db)
        self.followed_every_link = (
            self.facts.ending == Ending.FINISHED and not self.facts.identity.get("is_list")
        )

    @cached_property
    def side(self) -> Side:
        return Side(
            started_at=self.facts.started_at,
            complete=self.followed_every_link and is_complete(self.db),
            pages=self.pages,
            audited=bool(self.skipped),
        )

    @cached_property
    def unread_sitemaps(self) -> list[str]:
        if self.has("SELECT 1 FROM sitemap_file"):
            return self.column("SELECT url FROM sitemap_file WHERE fault IS NOT NULL")
        # An older release only left a note.
        notes = self.column("SELECT text FROM note WHERE text GLOB 'The sitemap * could not be *'")
        return [note.split()[2] for note in notes]

    def column(self, query: str, *values: object) -> list[Any]:
        return [value for (value,) in self.db.execute(query, values)]

    def has(self, query: str, *values: object) -> bool:
        return self.db.execute(query, values).fetchone() is not None

    def addresses(self, condition: str, *values: object) -> Iterator[Address]:
        return map(Address._make, self.db.execute(f"{SELECT_ADDRESS} WHERE {condition}", values))

    def by_url(self, url: str) -> Address | None:
        return next(self.addresses("u.url = ?", url), None)

    def by_id(self, url_id: int) -> Address:
        return next(self.addresses("u.id = ?", url_id))

    def end_of(self, address: Address) -> Address:
        """Where its redirects end; in a loop, at one of the loop's URLs."""
        passed = set()
        while address.target_id is not None and address.id not in passed:
            passed.add(address.id)
            address = self.by_id(address.target_id)
        return address

    def findings(self) -> Iterator[Finding]:
        query = f"SELECT {', '.join(Finding._fields)} FROM finding ORDER BY position"
        return map(Finding._make, self.db.execute(query))

    def pages_of(self, finding_id: int) -> list[int]:
        return self.column("SELECT page_id FROM finding_page WHERE finding_id = ?", finding_id)

    def members_of(self, finding: Finding) -> list[str]:
        """The URLs of its pages, if it is named after one of them."""
        first, mark, _ = split_at_anchor(finding.url)
        if not mark and ids_of(finding.rule) != Ids.PAGES:
            return []
        query = "SELECT url FROM finding_page JOIN url ON id = page_id WHERE finding_id = ?"
        urls = self.column(query, finding.id)
        return urls if first in urls else []

    def ignores(self, rule: str, url: str) -> bool:
        return self.has("SELECT 1 FROM ignored_finding WHERE rule = ? AND url = ?", rule, url)

    def left_unjudged(self, custom_rule: str, url_id: int) -> bool:
        query = "SELECT 1 FROM unjudged_page WHERE rule = ? AND url_id = ?"
        return self.has(query, custom_rule, url_id)

    def headers_named_in(self, text: str, url: str) -> set[tuple[str, str]]:
        query = "SELECT name, value FROM headers WHERE url = ? AND instr(?, name)"
        return set(self.db.execute(query, (url, text)))

    def lists_in_sitemap(self, url_ids: Iterable[int]) -> bool:
        return any(self.has("SELECT 1 FROM sitemap_entry WHERE url_id = ?", i) for i in url_ids)

    def ways_to(self, url_ids: Iterable[int]) -> set[int]:
        """These URLs, and the redirects and stylesheets that lead to them."""
        ways = set(url_ids)
        pending = list(ways)
        while pending:
            url_id = pending.pop()
            sheets = self.column("SELECT sheet_id FROM pulled_in WHERE url_id = ?", url_id)
            further = {*self._redirects_to.get(url_id, ()), *sheets} - ways
            ways |= further
            pending += further
        return ways

    def pages_naming(self, url_ids: Iterable[int]) -> set[int]:
        """Those that link to one of these URLs, load it, or name it as canonical or hreflang."""
        query = (
            "SELECT from_id FROM link WHERE to_id = ?1"
            " UNION ALL SELECT page_id FROM asset WHERE url_id = ?1"
        )
        pages: set[int] = set()
        for url_id in url_ids:
            pages.update(self.column(query, url_id), self._named_by.get(url_id, ()))
        return pages

    def why_not_judged(self, page: Address) -> str | None:
        """What keeps most rules from judging a stored page."""
        if page.is_soft_404:
            return "a soft 404"
        if is_login_variant(page.url):
            return "a login form"
        if page.not_indexable == "canonicalised":
            if self._is_staged(page):
                return STAGED
            named = self.by_id(page.canonical_id or page.id)
            if self.end_of(named).is_page:
                return "canonicalised"
            is_at_home = origin_of(named.url) == origin_of(page.url)
            return f"canonicalised to {'a URL that is no page' if is_at_home else 'another site'}"
        if page.not_indexable:
            return page.not_indexable.replace("_", " ")
        return "a copy of another" if page.id in self._copies else None

    def bans_googlebot(self, address: Address) -> bool:
        """Whether the ban that kept this crawl from a URL is on Googlebot too."""
        if address.outcome != Outcome.ROBOTS:
            return False
        # An older release did not keep robots.txt, and most bans are on all robots.
        is_kept = self.has("SELECT 1 FROM robots_file")
        return not is_kept or self._googlebot_may_fetch(address.url) is False

    @cached_property
    def _googlebot_may_fetch(self) -> Callable[[str], bool | None]:
        return googlebot_permission(self.db)

    def _is_staged(self, page: Address) -> bool:
        path = after_origin(page.url)
        return self._live_origin is not None and page.canonical == self._live_origin + path

    @cached_property
    def _live_origin(self) -> str | None:
        return canonical_origin_elsewhere(self.db)

    @cached_property
    def _copies(self) -> set[int]:
        return set(self.column(_COPIES))

    @cached_property
    def _redirects_to(self) -> dict[int, list[int]]:
        return self._sources("SELECT id, target_id FROM url WHERE target_id IS NOT NULL")

    @cached_property
    def _named_by(self) -> dict[int, list[int]]:
        return self._sources(_NAMED)

    def _sources(self, edges: str) -> dict[int, list[int]]:
        sources = defaultdict(list)
        for source, target in self.db.execute(edges):
            sources[target].append(source)
        return sources

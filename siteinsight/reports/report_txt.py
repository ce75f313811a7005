"""`report.txt`: the crawl at a glance.

A section is a function that yields its title and then its lines, or nothing if it has nothing
to say. To add one, write it and name it in `_SECTIONS`.
"""

import sqlite3
from collections.abc import Collection, Iterator
from http.client import responses

from siteinsight.analysis import totals
from siteinsight.analysis.faults import count_faults, top_holders, worst_faults
from siteinsight.analysis.templates import largest_templates
from siteinsight.audit.comparison import recorded_comparison
from siteinsight.outcomes import BROKEN, Outcome
from siteinsight.phrases import counted
from siteinsight.reports import extremes
from siteinsight.reports.advice import why_so_little
from siteinsight.reports.changes import comparison_lines
from siteinsight.reports.checks import what_was_not_checked
from siteinsight.reports.fixes import what_to_fix_first
from siteinsight.reports.link_suggestions import suggestions_section
from siteinsight.reports.trend import trend_section
from siteinsight.reports.wording import (
    byte_size,
    duration,
    heading,
    page_label,
    rest,
    tally,
    what_is_unchanged,
    what_was_spared,
)
from siteinsight.store.db.facts import CrawlFacts, notes

_MOST_BROKEN = 100
_MOST_NOTES = 30
_MOST_LISTED = 10
_MOST_HOLDERS = 3
_MOST_CHANGES = 5

_FAULT_WORDS: dict[str, str] = {
    Outcome.HTTP_ERROR: "error status",
    Outcome.FAILED: "request failed",
    Outcome.REDIRECT_LOOP: "redirect loop",
    Outcome.BAD_IMAGE: "not a readable image",
    Outcome.BAD_ASSET: "a web page in place of the file",
    Outcome.BLOCKED: "access refused",
    Outcome.THROTTLED: "told to slow down",
}

SKIP_REASONS = {
    Outcome.QUEUED: "still waiting when the crawl stopped",
    Outcome.EXTERNAL: "on other sites",
    Outcome.ROBOTS: "forbidden by robots.txt",
    Outcome.NOFOLLOW: "linked only as nofollow (see follow_nofollow)",
    Outcome.EXCLUDED: "left out by include, exclude, the spider's rules or a pipeline",
    Outcome.ACTION: "links that may sign out or change something (see safe_links)",
    Outcome.VARIANT: "variants of another URL (see ignore_params)",
    Outcome.TOO_DEEP: "deeper than max_depth",
    Outcome.LINK_CAP: "beyond max_links_per_page",
    Outcome.TRAP: "in a suspected crawler trap",
    Outcome.SITEMAP_ONLY: "listed only in the site's sitemap",
    Outcome.PRIVATE_ADDRESS: "at a private network address",
    Outcome.NOT_HTTP: "not web addresses (mailto:, tel: and the like)",
    Outcome.INVALID: "not valid URLs",
    Outcome.UNCHECKED: "noted but not requested",
    Outcome.TOO_LARGE: "too large to download",
    Outcome.DUPLICATE: "copies of a stored page",
    Outcome.FILE: "files that are not HTML pages",
}


def report_lines(db: sqlite3.Connection) -> Iterator[str]:
    facts = CrawlFacts.load(db)
    yield from heading("SiteInsight report", db)
    yield from why_so_little(db, facts)
    for section in _SECTIONS:
        lines = section(db)
        if title := next(lines, None):
            yield from ("", title)
            yield from (f"  {line}" for line in lines)


def _changes(db: sqlite3.Connection) -> Iterator[str]:
    if comparison := recorded_comparison(db):
        yield f"Changes since the crawl of {comparison['old']['started_at']}"
        yield from comparison_lines(comparison, limit=_MOST_CHANGES)


def _overview(db: sqlite3.Connection) -> Iterator[str]:
    facts = CrawlFacts.load(db)
    yield "Overview"
    yield f"Started:      {facts.started_at}"
    yield f"Run time:     {duration(facts.seconds)}"
    yield f"Pages:        {sum(totals.pages_by_type(db).values()):,}"
    yield f"Images saved: {totals.images_saved(db):,}"
    if same := what_is_unchanged(db):
        yield f"Unchanged:    {same}"
    yield f"Downloaded:   {byte_size(totals.bytes_received(db))}"
    if spared := what_was_spared(db):
        yield f"Spared:       {spared}"
    yield f"Broken URLs:  {count_faults(db, BROKEN):,}"


def _notes(db: sqlite3.Connection) -> Iterator[str]:
    if texts := notes(db):
        yield "Notes"
        yield from texts[:_MOST_NOTES]
        yield from rest(len(texts), _MOST_NOTES, "the note table of crawl.db")


def _page_types(db: sqlite3.Connection) -> Iterator[str]:
    if counts := totals.pages_by_type(db):
        yield "Pages by type"
        yield from (tally(count, page_type) for page_type, count in counts.items())


def _templates(db: sqlite3.Connection) -> Iterator[str]:
    if templates := largest_templates(db):
        yield "Pages by template"
        for template in templates[:_MOST_LISTED]:
            yield tally(template.pages, f"{template.name}  ({template.pagerank:.0%} of PageRank)")
        yield from rest(len(templates), _MOST_LISTED, "the templates view of crawl.db")


def _statuses(db: sqlite3.Connection) -> Iterator[str]:
    rows = db.execute(
        "SELECT http_code, count(*) FROM download GROUP BY http_code ORDER BY http_code NULLS LAST"
    ).fetchall()
    if rows:
        yield "Responses by status"
    for code, count in rows:
        status = "no response" if code is None else f"{code} {responses.get(code, '')}"
        yield tally(count, status.rstrip())


def _top_pages(db: sqlite3.Connection) -> Iterator[str]:
    rows = db.execute(
        "SELECT pagerank, url, type, title FROM pages ORDER BY pagerank DESC, url LIMIT ?",
        (_MOST_LISTED,),
    ).fetchall()
    if rows:
        yield "Top pages by PageRank (pagerank.txt has them all)"
    for score, url, page_type, title in rows:
        yield f"{score:.6f}  {page_label(url, page_type, title)}"


def _broken(db: sqlite3.Connection) -> Iterator[str]:
    return _faults(db, "Broken URLs", BROKEN, _MOST_BROKEN)


def _blocked(db: sqlite3.Connection) -> Iterator[str]:
    title = "Blocked URLs, which may work for a visitor"
    return _faults(db, title, [Outcome.BLOCKED], _MOST_LISTED)


def _throttled(db: sqlite3.Connection) -> Iterator[str]:
    title = "Throttled URLs, which may load with a longer delay"
    return _faults(db, title, [Outcome.THROTTLED], _MOST_LISTED)


def _traps(db: sqlite3.Connection) -> Iterator[str]:
    if total := count_faults(db, [Outcome.TRAP]):
        yield f"Suspected crawler traps, not followed ({total:,})"
        for url, detail in db.execute(
            "SELECT url, detail FROM urls WHERE outcome = ? ORDER BY url LIMIT ?",
            (Outcome.TRAP, _MOST_LISTED),
        ):
            yield f"{url}  ({detail})" if detail else url
        yield from rest(total, _MOST_LISTED)


def _skipped(db: sqlite3.Connection) -> Iterator[str]:
    counts = totals.urls_by_outcome(db)
    if found := [outcome for outcome in SKIP_REASONS if counts[outcome]]:
        yield "URLs skipped, by reason"
        yield from (tally(counts[outcome], SKIP_REASONS[outcome]) for outcome in found)


def _faults(
    db: sqlite3.Connection, title: str, outcomes: Collection[Outcome], limit: int
) -> Iterator[str]:
    total = count_faults(db, outcomes)
    if not total:
        return
    yield f"{title} ({total:,})"
    for fault, pages in worst_faults(db, outcomes, limit):
        yield f"{fault.url}  ({fault.detail or _FAULT_WORDS[fault.outcome]})"
        if not pages:
            yield "  on no stored page"
            continue
        yield f"  on {counted(pages, 'page')}{', such as' if pages > _MOST_HOLDERS else ''}:"
        for holder in top_holders(db, fault, _MOST_HOLDERS):
            how = f"via a redirect from {holder.via_url}" if holder.via_url else holder.kind
            yield f"    {holder.page_url}  ({how})"
    yield from rest(total, limit)


_SECTIONS = (
    what_to_fix_first,
    what_was_not_checked,
    _changes,
    trend_section,
    _overview,
    _notes,
    _page_types,
    _templates,
    _statuses,
    _top_pages,
    suggestions_section,
    _broken,
    _blocked,
    _throttled,
    _traps,
    extremes.response_times,
    extremes.slowest_pages,
    extremes.heaviest_pages,
    extremes.most_linked_pages,
    extremes.most_outgoing_links,
    extremes.linked_domains,
    _skipped,
)

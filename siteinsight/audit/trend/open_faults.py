"""Which crawl first found each fault that no later one has shown to be gone.

A fault is a rule and a URL. A finding about a group of pages is one for each of them, since its
name changes when its first page leaves.
"""

import sqlite3
from collections.abc import Iterator

from siteinsight.audit import RULES
from siteinsight.audit.comparison.crawl import Crawl, Finding
from siteinsight.audit.rule import Ids
from siteinsight.outcomes import Outcome
from siteinsight.urls import split_at_anchor

_FIRST_FOUND = "SELECT crawl FROM earlier_fault WHERE rule = ? AND url = ?"
_ABSENT = """
SELECT rule, url, scope = (SELECT scope FROM trend_point WHERE crawl = ?)
FROM earlier_fault e JOIN trend_point USING (crawl)
WHERE NOT EXISTS (SELECT 1 FROM temp.fault f WHERE f.rule = e.rule AND f.url = e.url)
"""
_OWN_FINDINGS = f"""
SELECT {", ".join(f"f.{name}" for name in Finding._fields)}
FROM fix_finding CROSS JOIN finding f ON f.id = finding_id WHERE fix_id = ? AND rule = ?
"""


def remember_faults(db: sqlite3.Connection, crawl: Crawl, number: int) -> None:
    """Bring `earlier_fault` up to this earlier crawl."""
    db.execute("CREATE TEMP TABLE fault (rule, url, PRIMARY KEY (rule, url)) WITHOUT ROWID")
    db.executemany("INSERT OR IGNORE INTO temp.fault VALUES (?, ?)", _faults(crawl))
    gone = [
        (rule, url)
        for rule, url, has_same_scope in db.execute(_ABSENT, (number,)).fetchall()
        if _was_looked_for(crawl, rule, url, has_same_scope=has_same_scope)
    ]
    db.executemany("DELETE FROM earlier_fault WHERE rule = ? AND url = ?", gone)
    db.execute("INSERT OR IGNORE INTO earlier_fault SELECT *, ? FROM temp.fault", (number,))
    db.execute("DROP TABLE temp.fault")


def date_fixes(crawl: Crawl, number: int) -> None:
    """A fix is as old as its oldest finding."""
    db = crawl.db
    db.execute("DELETE FROM fix_age")
    for place, rule in db.execute("SELECT id, rule FROM fix").fetchall():
        since, new = number, 0
        for finding in map(Finding._make, db.execute(_OWN_FINDINGS, (place, rule))):
            urls = _urls(crawl, finding) if number > 1 else ()
            first = min(
                (found for url in urls for found in crawl.column(_FIRST_FOUND, rule, url)),
                default=number,
            )
            since, new = min(since, first), new + (first == number)
        db.execute("INSERT INTO fix_age VALUES (?, ?, ?)", (place, since, new))


def _faults(crawl: Crawl) -> Iterator[tuple[str, str]]:
    for finding in crawl.findings():
        yield from ((finding.rule, url) for url in _urls(crawl, finding))
    for rule, url in crawl.db.execute("SELECT rule, url FROM ignored_finding"):
        yield rule, _without_home(crawl, url)


def _urls(crawl: Crawl, finding: Finding) -> list[str]:
    _, mark, fragment = split_at_anchor(finding.url)
    members = crawl.members_of(finding) if finding.pages > 1 else ()
    urls = [url + mark + fragment for url in members] or [finding.url]
    return [_without_home(crawl, url) for url in urls]


def _without_home(crawl: Crawl, url: str) -> str:
    """So that a fault is the same after a move to HTTPS."""
    return url[len(crawl.home) - 1 :] if crawl.home and url.startswith(crawl.home) else url


def _was_looked_for(crawl: Crawl, rule: str, url: str, *, has_same_scope: bool) -> bool:
    """`has_same_scope` as the crawl that first found it."""
    if crawl.skipped.get(rule, "it has no such rule"):
        return False
    whole_url = crawl.home[:-1] + url if url.startswith("/") else url
    address = crawl.by_url(split_at_anchor(whole_url)[0])
    if not crawl.side["complete"]:
        is_own_fault = rule in RULES and RULES[rule].ids == Ids.PAGES
        return bool(address and address.is_page and is_own_fault and not RULES[rule].is_relative)
    if address is None:  # Nothing leads to it any more, or only what the scope now leaves out.
        return has_same_scope
    return address.answers or address.is_deleted or address.outcome == Outcome.REDIRECT

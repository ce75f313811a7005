"""The audit's fixes: `fixes.csv`, the head of `report.txt`, and lines for the summary."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from siteinsight.audit import RULES, Rule
from siteinsight.audit.custom import described
from siteinsight.audit.grouping import Scope
from siteinsight.audit.rule import Ids
from siteinsight.phrases import counted
from siteinsight.reports.checks import nothing_found
from siteinsight.reports.findings import EXAMPLE_PAGE, findings_tally
from siteinsight.reports.tables import write_csv
from siteinsight.reports.trend import ages_of_fixes
from siteinsight.reports.wording import rest

_MOST_SHOWN = {"error": 10, "warning": 5, "notice": 3}
_MOST_IN_SUMMARY = 3
_LONGEST_URL = 200
_CASES = f"""
SELECT url, detail, pages, {EXAMPLE_PAGE} FROM (
    SELECT f.* FROM fix_finding CROSS JOIN finding f ON f.id = finding_id
    WHERE fix_id = ? AND rule = ? ORDER BY position LIMIT ?
) f
"""


class Fix(NamedTuple):
    place: int
    rule: Rule
    severity: str
    template: str | None
    url: str
    scope: Scope
    extent: str
    pages: int
    # By rule. Any other than its own are symptoms.
    findings: dict[str, int]

    @property
    def is_pattern(self) -> bool:
        """Many pages have the fault themselves, so that one of them is example enough."""
        return self.rule.ids == Ids.PAGES and self.scope != Scope.SCATTERED


def ranked_fixes(db: sqlite3.Connection) -> list[Fix]:
    by_rule = (
        "SELECT rule, count(*) FROM fix_finding CROSS JOIN finding ON id = finding_id"
        " WHERE fix_id = ? GROUP BY rule"
    )
    rows = db.execute(
        "SELECT id, rule, why, fix, severity, template, url, scope, extent, pages"
        " FROM fix ORDER BY id"
    ).fetchall()
    return [
        Fix._make(
            [
                place,
                RULES.get(rule) or described(rule, severity, why, fix),
                *(severity, *others, dict(db.execute(by_rule, (place,)))),
            ]
        )
        for place, rule, why, fix, severity, *others in rows
    ]


def write_fixes_csv(db: sqlite3.Connection, file: TextIO) -> None:
    rows = db.execute("SELECT * FROM fixes")
    write_csv(file, [name for name, *_ in rows.description], rows)


def what_to_fix_first(db: sqlite3.Connection) -> Iterator[str]:
    fixes = ranked_fixes(db)
    if not fixes:
        yield from (f"What to fix first ({findings_tally(db)})", nothing_found(db))
        return
    yield f"What to fix first ({counted(len(fixes), 'fix')} for {findings_tally(db)})"
    ages = ages_of_fixes(db)
    for fix in fixes:
        yield f"{fix.place}. {fix.rule.title} ({fix.severity}, {fix.rule.id}): {fix.extent}"
        yield f"   {fix.rule.why} {fix.rule.fix}"
        if fix.place in ages:
            yield f"   {ages[fix.place]}"
        if not fix.rule.leads:
            yield from (f"     {line}" for line in _examples(db, fix))
        if ended := symptoms(fix):
            yield f"     {ended}"


def first_fixes(db: sqlite3.Connection) -> Iterator[str]:
    """Nothing before the audit has run."""
    if (tally := findings_tally(db)) is None:
        return
    fixes = ranked_fixes(db)
    if not fixes:
        yield f"Audit: {tally}. {nothing_found(db)}"
        return
    yield f"Audit: {tally}; {counted(len(fixes), 'fix')}, of which the first:"
    for fix in fixes[:_MOST_IN_SUMMARY]:
        is_lone = fix.findings[fix.rule.id] == 1 and not fix.rule.leads
        cause = f"{fix.url[:_LONGEST_URL]}, " if is_lone else ""
        yield f"  {fix.place}. {fix.rule.title} ({fix.severity}): {cause}{fix.extent}"


def first_cases(
    db: sqlite3.Connection, fix: Fix, limit: int
) -> list[tuple[str, str, int, str | None]]:
    """Of its own rule: the URL, the detail, the number of pages and one of them."""
    return db.execute(_CASES, (fix.place, fix.rule.id, limit)).fetchall()


def symptoms(fix: Fix) -> str | None:
    others = [f"{n:,} of {rule}" for rule, n in fix.findings.items() if rule != fix.rule.id]
    return f"It also ends these findings: {', '.join(others)}." if others else None


def _examples(db: sqlite3.Connection, fix: Fix) -> Iterator[str]:
    if fix.is_pattern:
        url, detail, *_ = first_cases(db, fix, 1)[0]
        yield f"such as {url}  ({detail})"
        return
    limit = _MOST_SHOWN[fix.severity]
    for url, detail, pages, example in first_cases(db, fix, limit):
        yield f"{url}  ({detail})"
        if example not in (None, url) and fix.rule.ids != Ids.PAGES:
            yield f"  {'on' if pages == 1 else 'such as'} {example}"
    yield from rest(fix.findings[fix.rule.id], limit, "findings.csv")

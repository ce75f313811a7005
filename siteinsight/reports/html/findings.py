"""Every finding with its pages, and the findings of each fix."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from siteinsight.audit import title_of
from siteinsight.plain_text import clipped
from siteinsight.reports.fixes import Fix
from siteinsight.reports.html.packing import coded, steps
from siteinsight.reports.html.rows import Rows
from siteinsight.reports.html.text import short_url, without_home

# Only of a crawl with more pages than the report holds.
MOST_FINDINGS = 200_000
_LONGEST_DETAIL = 600
_PAGE_IDS = "(SELECT group_concat(page_id) FROM finding_page WHERE finding_id = id)"


class Findings:
    def __init__(self, db: sqlite3.Connection, rows: Rows, *, is_cut: bool) -> None:
        self._db, self._rows = db, rows
        self._most = MOST_FINDINGS if is_cut else -1
        self.place_of_id = {found: place for place, found in enumerate(self._column("id"))}

    def part(self, fixes: list[Fix]) -> dict[str, Any]:
        rows = self._rows
        rules, details = coded(self._column("rule")), coded(self._column("detail"))
        details["values"] = [
            clipped(without_home(text, rows.home), _LONGEST_DETAIL) for text in details["values"]
        ]
        subjects = [
            rows.place_of_url.get(url, short_url(url, rows.home)) for url in self._column("url")
        ]
        return {
            "titles": {rule: title_of(rule) for rule in rules["values"]},
            "rule": rules,
            "severity": coded(self._column("severity")),
            # A row's place, or else the URL.
            "subject": subjects,
            "detail": details,
            "pages": list(map(self._pages, subjects, self._column(_PAGE_IDS))),
            "fixes": [self._fix(fix) for fix in fixes],
        }

    def _column(self, name: str) -> Iterator[Any]:
        """One at a time: whole, a large site's findings would outweigh the rest of the report."""
        query = f"SELECT {name} FROM finding ORDER BY position LIMIT ?"
        return (value for (value,) in self._db.execute(query, (self._most,)))

    def _pages(self, subject: int | str, page_ids: str | None) -> list[int] | int:
        """0 stands for the subject alone, as it is in most findings."""
        places = self._rows.places(map(int, page_ids.split(","))) if page_ids else []
        return 0 if places == [subject] else steps(places)

    def _fix(self, fix: Fix) -> dict[str, Any]:
        ids = self._db.execute("SELECT finding_id FROM fix_finding WHERE fix_id = ?", (fix.place,))
        places = sorted(self.place_of_id[found] for (found,) in ids if found in self.place_of_id)
        return {"rule": fix.rule.id, "severity": fix.severity, "findings": steps(places)}

"""The few lines printed when a crawl ends."""

import sqlite3

from siteinsight.analysis import totals
from siteinsight.analysis.coverage import is_complete
from siteinsight.analysis.faults import count_faults
from siteinsight.outcomes import BROKEN, Outcome
from siteinsight.phrases import counted
from siteinsight.plain_text import plain
from siteinsight.reports.advice import why_so_little
from siteinsight.reports.fixes import first_fixes
from siteinsight.reports.wording import duration, how_it_ended, what_is_unchanged, what_was_spared
from siteinsight.store.db.facts import CrawlFacts


def summary_lines(db: sqlite3.Connection) -> list[str]:
    """A few lines, safe for a terminal. It only reads, and does not need `analyse`."""
    facts = CrawlFacts.load(db)
    lines = [*first_fixes(db), f"{_stored(db, facts)} {_faults(db)}"]
    if same := what_is_unchanged(db):
        spared = what_was_spared(db) or "no download, as no answer was a 304"
        lines.append(f"Unchanged since the last crawl: {same}. Spared {spared}.")
    lines.insert(len(lines) if is_complete(db) else 0, how_it_ended(db))
    lines += why_so_little(db, facts)
    return [plain(line) for line in lines]


def _stored(db: sqlite3.Connection, facts: CrawlFacts) -> str:
    counts = totals.pages_by_type(db)
    pages = counted(sum(counts.values()), "page")
    if counts:
        pages += f" ({', '.join(f'{count:,} {name}' for name, count in counts.items())})"
    images = counted(totals.images_saved(db), "image")
    return f"Stored {pages} and {images} in {duration(facts.seconds)}."


def _faults(db: sqlite3.Connection) -> str:
    parts = [f"Found {counted(count_faults(db, BROKEN), 'broken URL')}"]
    for outcome in (Outcome.BLOCKED, Outcome.THROTTLED):
        if count := count_faults(db, [outcome]):
            parts.append(f"{count:,} {outcome}")
    if count := count_faults(db, [Outcome.TRAP]):
        parts.append(f"{count:,} skipped as suspected traps")
    return f"{'; '.join(parts)}."

"""Phrases that the reports and the closing summary share."""

import sqlite3
from collections.abc import Iterator

from siteinsight.analysis import totals
from siteinsight.analysis.coverage import coverage, is_complete, unread_sitemaps
from siteinsight.analysis.coverage_words import what_was_missed, which_sitemaps
from siteinsight.outcomes import Ending
from siteinsight.phrases import counted
from siteinsight.store.db.facts import CrawlFacts

_LONGEST_TITLE = 120


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, spare = divmod(round(seconds), 60)
    return f"{minutes} min {spare} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def byte_size(size: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return counted(size, "byte")


def page_label(url: str, page_type: str, title: str | None) -> str:
    if title and len(title) > _LONGEST_TITLE:
        title = f"{title[:_LONGEST_TITLE]}..."
    return f"{url}  [{page_type}]  {title or ''}".rstrip()


def tally(count: int, label: str) -> str:
    return f"{count:>7,}  {label}"


def rest(total: int, shown: int, place: str = "crawl.db") -> Iterator[str]:
    if total > shown:
        yield f"... and {total - shown:,} more, in {place}"


def heading(name: str, db: sqlite3.Connection) -> Iterator[str]:
    """The first lines of each text report."""
    first, *others = CrawlFacts.load(db).start_urls or ["a list of URLs"]
    yield f"{name} of {first}" + (f" and {counted(len(others), 'other URL')}" if others else "")
    yield how_it_ended(db)


def how_it_ended(db: sqlite3.Connection) -> str:
    facts, covered = CrawlFacts.load(db), coverage(db).unread
    gaps = [what_was_missed(covered)] if covered.missed else []
    if sitemaps := unread_sitemaps(db):
        gaps.append(which_sitemaps(sitemaps))
    if not gaps or facts.ending == Ending.FAILED:
        return _ending(facts)
    if is_complete(db):
        return f"The crawl ran to its end, but {gaps[0]}"
    if facts.ending == Ending.FINISHED:
        return f"The crawl is partial, not the whole site: {' Also, '.join(gaps)}"
    return " Also, ".join([_ending(facts), *gaps])


def what_is_unknown(db: sqlite3.Connection) -> str | None:
    """For a command that looks at the stored pages, if they are not all that the site has."""
    if is_complete(db) and not coverage(db).unread.missed:
        return None
    return f"This covers the stored pages only. {how_it_ended(db)}"


def _ending(facts: CrawlFacts) -> str:
    match facts.ending:
        case Ending.FINISHED:
            return "The crawl is complete."
        case Ending.LIMIT:
            limits = ", ".join(_limit(name, facts) for name in facts.limits_hit)
            return f"The crawl is partial: a limit cut it short ({limits}); raise it to go further."
        case Ending.INTERRUPTED:
            return "The crawl is partial: it was interrupted; run it again to resume."
        case Ending.FAILED:
            return f"The crawl is partial: it failed. {facts.failure or ''}".rstrip()
        case None:
            return "The crawl is partial: it is still running, or was killed before it ended."


def _limit(name: str, facts: CrawlFacts) -> str:
    value = facts.limits.get(name)
    if value is None:
        return name
    return f"{name}={value}" if isinstance(value, str) else f"{name}={value:.15g}"


def what_is_unchanged(db: sqlite3.Connection) -> str | None:
    pages, images = totals.unchanged(db)
    return f"{counted(pages, 'page')} and {counted(images, 'image')}" if pages or images else None


def what_was_spared(db: sqlite3.Connection) -> str | None:
    answers, size = totals.spared(db)
    return f"{byte_size(size)}, by {counted(answers, 'answer')} of 304" if answers else None

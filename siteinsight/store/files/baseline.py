"""Which crawl `baseline` means when it names the output folder, whose crawl changes."""

from contextlib import closing
from pathlib import Path

from siteinsight.errors import SiteInsightError
from siteinsight.store.db.connection import DATABASE_NAME, open_as_stored
from siteinsight.store.db.facts import CrawlFacts
from siteinsight.store.files.history import earlier_crawls
from siteinsight.store.files.locations import Locations, database_of, find_database


def find_baseline(named: Path, where: Locations, *, carries_on: bool) -> Path:
    """The last crawl that ended before the one to be judged, however often that one stopped.

    With `carries_on`, the one to be judged is the crawl now in the output folder.
    """
    if not _names_output(named, where):
        return find_database(named)
    own = database_of(where.output)
    earlier = [folder / DATABASE_NAME for folder in reversed(earlier_crawls(where.output))]
    newest_first = [*earlier, own] if carries_on else [own, *earlier]
    for database in newest_first:
        if database.is_file() and _facts_of(database).is_concluded:
            return database
    if not carries_on:
        return find_database(named)
    if earlier:
        return earlier[0]
    raise SiteInsightError(
        f"{named} holds only the unfinished crawl that is to be judged; name an earlier one, or "
        "finish this one without baseline."
    )


def _names_output(named: Path, where: Locations) -> bool:
    return named.resolve() in {where.output.resolve(), database_of(where.output).resolve()}


def _facts_of(database: Path) -> CrawlFacts:
    with closing(open_as_stored(database)) as db:
        return CrawlFacts.load(db)

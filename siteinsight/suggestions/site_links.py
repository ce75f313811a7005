"""The links worth adding to a whole site, one language at a time."""

import sqlite3
from collections import Counter, defaultdict
from pathlib import Path
from sys import intern

from siteinsight.kept_pages import ChosenPages
from siteinsight.suggestions.choosing import Suggestion, choose_links
from siteinsight.suggestions.inlinks import Inlinks
from siteinsight.suggestions.names import Titled
from siteinsight.suggestions.prose import Prose

_INDEXABLE = """
SELECT language, url_id, type, title, h1, url FROM page JOIN url ON id = url_id
WHERE not_indexable IS NULL ORDER BY url
"""
_HAS_PROSE = "p.not_indexable IS NULL AND p.type != 'listing'"


def choose_site_links(db: sqlite3.Connection, root: Path) -> tuple[list[Suggestion], int]:
    """With the number of pages that could not be read. It writes only temporary tables."""
    prose, inlinks = Prose(ChosenPages(db, root, _HAS_PROSE)), Inlinks(db)
    links = [link for pages in _by_language(db) for link in choose_links(db, pages, prose, inlinks)]
    return links, len(prose.unread)


def _by_language(db: sqlite3.Connection) -> list[list[Titled]]:
    """en-GB and en-US are one language, unless the site has versions for each."""
    has_versions = db.execute("SELECT 1 FROM alternate WHERE url_id != page_id").fetchone()

    def language_of(tag: str) -> str:
        tag = tag.lower().replace("_", "-")
        return tag if has_versions else tag.partition("-")[0]

    declared = db.execute("SELECT language FROM page WHERE language IS NOT NULL ORDER BY 1")
    counts = Counter(language_of(tag) for (tag,) in declared)
    usual = max(counts, key=counts.__getitem__, default="")
    pages = defaultdict(list)
    for tag, page_id, kind, title, h1, url in db.execute(_INDEXABLE):
        titled = Titled(page_id, intern(kind), title, title if h1 == title else h1, url)
        pages[language_of(tag or usual)].append(titled)
    return list(pages.values())

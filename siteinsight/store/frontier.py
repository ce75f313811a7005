"""The queue of URLs, kept in `crawl.db`."""

import sqlite3
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from siteinsight.store.outcomes import Outcome
from siteinsight.store.paths import NO_CLICK_PATH, Lane, Paths, Policy
from siteinsight.urls import url_key, without_fragment

_REMEMBERED_IDS = 100_000
# A site may redirect back to a URL once it has set a cookie or a session.
_MAX_REVISITS = 2


class Entry(NamedTuple):
    id: int
    key: str
    url: str
    lane: Lane


class Edge(NamedTuple):
    """All the links from one document to one URL."""

    source_id: int
    key: str
    linked_as: str
    times: int
    nofollow: bool
    text: str | None
    is_image: bool
    region: str | None = None
    fragments: str | None = None


class Frontier:
    def __init__(self, db: sqlite3.Connection, policy: Policy) -> None:
        self._db = db
        self._policy = policy
        self._paths = Paths(db, policy)
        self.settle = self._paths.settle
        self.url_id = lru_cache(maxsize=_REMEMBERED_IDS)(self._find_or_add)

    def add_start(self, url: str) -> None:
        row = self._paths.row(self.url_id(url_key(url), without_fragment(url)))
        self._paths.reach(row, depth=0, hops=0, lane=Lane.START)

    def add_links(self, edges: Sequence[Edge]) -> None:
        """Record one document's links, and queue the URLs that are new and allowed."""
        rows = [
            (
                e.source_id,
                self.url_id(e.key, e.linked_as),
                position,
                e.times,
                e.nofollow,
                e.text,
                e.region,
                e.fragments,
            )
            for position, e in enumerate(edges)
        ]
        self._db.executemany("REPLACE INTO link VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        if edges:
            self._paths.spread([edges[0].source_id], {e.key for e in edges if e.is_image})

    def add_from_sitemap(self, url: str, lastmod: str | None, *, may_fetch: bool) -> None:
        row = self._paths.row(self.url_id(url_key(url), without_fragment(url)))
        self._db.execute("REPLACE INTO sitemap_entry VALUES (?, ?)", (row.id, lastmod))
        if may_fetch:
            if self._paths.reach(row, NO_CLICK_PATH, 0, Lane.LINKED):
                self._paths.spread([row.id])
        elif row.outcome is None:
            verdict = Outcome.SITEMAP_ONLY, "only the sitemap lists it, and a limit cut the crawl"
            self.settle(row.id, *(self._policy.refusal(row.key) or verdict))

    def add_named_pages(self) -> bool:
        """Queue what only a canonical or hreflang link names. False if there was none."""
        named = self._db.execute(
            "SELECT id FROM url WHERE outcome IS NULL AND id IN"
            " (SELECT canonical_id FROM page UNION ALL SELECT url_id FROM alternate) ORDER BY url"
        ).fetchall()
        for (url_id,) in named:
            self._paths.reach(self._paths.row(url_id), NO_CLICK_PATH, 0, Lane.LINKED)
        return bool(named)

    def add_redirect(self, entry: Entry, location: str) -> None:
        location = without_fragment(location)
        target_id = self.url_id(url_key(location), location)
        self.alias(entry.id, target_id, Outcome.REDIRECT, f"redirects to {url_key(location)}")
        loop = self._chain_from(entry.id)
        if entry.id not in loop:
            return
        revisited = self._db.execute(
            "UPDATE url SET outcome = 'queued', detail = NULL, taken = 0, target_id = NULL,"
            " linked_as = ?, revisits = revisits + 1 WHERE id = ? AND revisits < ?",
            (location, target_id, _MAX_REVISITS),
        )
        if not revisited.rowcount:
            for url_id in loop:
                self.settle(url_id, Outcome.REDIRECT_LOOP, "its redirects lead back to it")

    def alias(self, url_id: int, target_id: int, outcome: Outcome, detail: str) -> None:
        """Make a URL stand for another, which is then no further from the start than it."""
        self.settle(url_id, outcome, detail)
        self._db.execute("UPDATE url SET target_id = ? WHERE id = ?", (target_id, url_id))
        self._paths.spread([url_id])

    def peek(self) -> Entry | None:
        row = self._db.execute(
            "SELECT id, url, coalesce(linked_as, url), lane FROM url"
            " WHERE outcome = 'queued' AND NOT taken ORDER BY lane, depth, id LIMIT 1"
        ).fetchone()
        return Entry(row[0], row[1], row[2], Lane(row[3])) if row else None

    def take(self, entry: Entry) -> None:
        """The URL stays queued until it is settled, so a kill cannot lose it."""
        self._db.execute("UPDATE url SET taken = 1 WHERE id = ?", (entry.id,))

    def end_of(self, key: str) -> tuple[str, str, str | None]:
        """The URL at which this one's redirects end so far, with its outcome and detail."""
        ids = [self.url_id(key, key)]
        ids += self._chain_from(ids[0])
        query = "SELECT url, outcome, detail FROM url WHERE id = ?"
        url, outcome, detail = self._db.execute(query, (ids[-1],)).fetchone()
        return url, outcome, detail

    def queued(self) -> int:
        query = "SELECT count(*) FROM url WHERE outcome = 'queued' AND NOT taken"
        return int(self._db.execute(query).fetchone()[0])

    def has(self, outcome: Outcome) -> bool:
        query = "SELECT 1 FROM url WHERE outcome = ? LIMIT 1"
        return self._db.execute(query, (outcome,)).fetchone() is not None

    def was_cut(self) -> bool:
        """Whether a limit has kept out a URL that links lead to from the start."""
        query = "SELECT 1 FROM url WHERE outcome IN ('too_deep', 'link_cap') AND depth < ? LIMIT 1"
        return self._db.execute(query, (NO_CLICK_PATH,)).fetchone() is not None

    def requeue(self, outcome: Outcome) -> None:
        self._db.execute("UPDATE url SET outcome = 'queued' WHERE outcome = ?", (outcome,))

    def requeue_gated(self) -> None:
        """Ask again for URLs that led to a gate which has since let another page through."""
        self._db.execute(
            "UPDATE url SET outcome = 'queued', target_id = NULL, revisits = 1"
            " WHERE outcome = 'redirect' AND NOT revisits AND target_id IN"
            " (SELECT gate.id FROM url gate JOIN url back ON back.id = gate.target_id"
            "  WHERE gate.outcome = 'redirect' AND back.outcome = 'page' AND back.revisits)"
        )

    def reconsider(self, *outcomes: Outcome) -> None:
        """Decide again on the URLs with these outcomes, since the scope or a limit has changed."""
        reopened = self._db.executemany(
            "UPDATE url SET outcome = NULL WHERE outcome = ? AND lane IS NOT 0 AND NOT taken",
            [(outcome,) for outcome in outcomes],
        )
        if not reopened.rowcount:
            return
        sources = self._db.execute(
            "SELECT id FROM url WHERE id IN"
            " (SELECT from_id FROM link JOIN url ON id = to_id WHERE outcome IS NULL)"
            " OR target_id IN (SELECT id FROM url WHERE outcome IS NULL) ORDER BY depth, id"
        )
        self._paths.spread([url_id for (url_id,) in sources])

    def _find_or_add(self, key: str, linked_as: str) -> int:
        row = self._db.execute("SELECT id FROM url WHERE url = ?", (key,)).fetchone()
        if row is None:
            spelling = None if linked_as == key else linked_as
            added = self._db.execute(
                "INSERT INTO url (url, linked_as) VALUES (?, ?)", (key, spelling)
            )
            row = (added.lastrowid,)
        return int(row[0])

    def _chain_from(self, url_id: int) -> list[int]:
        """The URLs that this one's redirects pass through, in order and once each."""
        chain = self._db.execute(
            "WITH RECURSIVE chain (id) AS (SELECT target_id FROM url WHERE id = ?"
            " UNION SELECT target_id FROM url JOIN chain USING (id))"
            " SELECT id FROM chain WHERE id IS NOT NULL",
            (url_id,),
        )
        return [member for (member,) in chain]

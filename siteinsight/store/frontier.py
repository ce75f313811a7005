"""The queue of URLs, and the true depth of each, kept in `crawl.db`."""

import sqlite3
from collections import deque
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, Protocol

from siteinsight.store.outcomes import Outcome
from siteinsight.urls import url_key, without_fragment

# Depths from here up count clicks from an entry of the sitemap: no start page leads there.
NO_CLICK_PATH = 1_000_000
_REMEMBERED_IDS = 100_000
# A site may redirect back to a URL once it has set a cookie or a session.
_MAX_REVISITS = 2
# Outcomes that another way of reaching the URL can overturn.
_OPEN = (None, Outcome.NOFOLLOW, Outcome.LINK_CAP, Outcome.TOO_DEEP, Outcome.SITEMAP_ONLY)

Verdict = tuple[Outcome, str]


class Lane(IntEnum):
    """A lane is served only when those before it are done."""

    START = 0
    LINKED = 1
    # Links to what the page also shows as an image: if it is one, it need not be fetched twice.
    IMAGE_LINK = 2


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


class _Row(NamedTuple):
    id: int
    key: str
    outcome: str | None
    depth: int | None
    hops: int
    lane: Lane | None


class Policy(Protocol):
    follow_nofollow: bool
    max_links: int | None
    max_hops: int

    def refusal(self, url: str, *, is_start: bool = False) -> Verdict | None: ...
    def depth_refusal(self, depth: int) -> Verdict | None: ...
    def budget_refusal(self, url: str) -> Verdict | None: ...


class Frontier:
    def __init__(self, db: sqlite3.Connection, policy: Policy) -> None:
        self._db = db
        self._policy = policy
        self.url_id = lru_cache(maxsize=_REMEMBERED_IDS)(self._find_or_add)

    def add_start(self, url: str) -> None:
        row = self._row(self.url_id(url_key(url), without_fragment(url)))
        self._reach(row, depth=0, hops=0, lane=Lane.START)

    def add_links(self, edges: Sequence[Edge]) -> None:
        """Record one document's links, and queue the URLs that are new and allowed."""
        rows = [
            (e.source_id, self.url_id(e.key, e.linked_as), position, e.times, e.nofollow, e.text)
            for position, e in enumerate(edges)
        ]
        self._db.executemany(
            "REPLACE INTO link (from_id, to_id, position, count, nofollow, text)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            rows,
        )
        if edges:
            self._spread([edges[0].source_id], {e.key for e in edges if e.is_image})

    def add_from_sitemap(self, url: str, lastmod: str | None, *, may_fetch: bool) -> None:
        row = self._row(self.url_id(url_key(url), without_fragment(url)))
        self._db.execute("REPLACE INTO sitemap_entry VALUES (?, ?)", (row.id, lastmod))
        if may_fetch:
            if self._reach(row, NO_CLICK_PATH, 0, Lane.LINKED):
                self._spread([row.id])
        elif row.outcome is None:
            verdict = Outcome.SITEMAP_ONLY, "only the sitemap lists it, and a limit cut the crawl"
            self.settle(row.id, *(self._policy.refusal(row.key) or verdict))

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
        self._spread([url_id])

    def peek(self) -> Entry | None:
        row = self._db.execute(
            "SELECT id, url, coalesce(linked_as, url), lane FROM url"
            " WHERE outcome = 'queued' AND NOT taken ORDER BY lane, depth, id LIMIT 1"
        ).fetchone()
        return Entry(row[0], row[1], row[2], Lane(row[3])) if row else None

    def take(self, entry: Entry) -> None:
        """The URL stays queued until it is settled, so a kill cannot lose it."""
        self._db.execute("UPDATE url SET taken = 1 WHERE id = ?", (entry.id,))

    def settle(self, url_id: int, outcome: Outcome, detail: str | None) -> None:
        self._db.execute(
            "UPDATE url SET outcome = ?, detail = ?, taken = 0 WHERE id = ?",
            (outcome, detail, url_id),
        )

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
        self._spread([url_id for (url_id,) in sources])

    def _find_or_add(self, key: str, linked_as: str) -> int:
        row = self._db.execute("SELECT id FROM url WHERE url = ?", (key,)).fetchone()
        if row is None:
            spelling = None if linked_as == key else linked_as
            added = self._db.execute(
                "INSERT INTO url (url, linked_as) VALUES (?, ?)", (key, spelling)
            )
            row = (added.lastrowid,)
        return int(row[0])

    def _row(self, url_id: int) -> _Row:
        query = "SELECT id, url, outcome, depth, hops, lane FROM url WHERE id = ?"
        return _Row(*self._db.execute(query, (url_id,)).fetchone())

    def _spread(self, sources: Iterable[int], image_links: set[str] | None = None) -> None:
        """Pass each source's depth on to all that it leads to, for as long as that lowers one."""
        pending = deque(sources)
        while pending:
            source_id = pending.popleft()
            depth, hops, lane, spent, target_id = self._db.execute(
                "SELECT depth, hops, lane, links_spent, target_id FROM url WHERE id = ?",
                (source_id,),
            ).fetchone()
            if target_id and self._reach(self._row(target_id), depth, hops + 1, lane):
                pending.append(target_id)
            pending += self._follow_links(source_id, depth + 1, spent, image_links or set())

    def _follow_links(self, source_id: int, depth: int, spent: int, images: set[str]) -> list[int]:
        """Reach the URLs that these links may bring closer; return those to spread from."""
        cap = self._policy.max_links
        candidates = self._db.execute(
            "SELECT id, url, outcome, depth, hops, lane, nofollow AND NOT :follow"
            " FROM link JOIN url ON id = to_id WHERE from_id = :source"
            " AND (outcome IS NULL OR (:follow OR NOT nofollow)"
            "  AND (depth IS NULL OR depth > :depth OR hops OR outcome = 'link_cap'))"
            " ORDER BY position",
            {"source": source_id, "depth": depth, "follow": self._policy.follow_nofollow},
        ).fetchall()
        closer = []
        for *columns, nofollow in candidates:
            row = _Row(*columns)
            if nofollow:
                verdict = Outcome.NOFOLLOW, "every link to it is nofollow (see follow_nofollow)"
                self.settle(row.id, *(self._policy.refusal(row.key) or verdict))
                continue
            lane = Lane.IMAGE_LINK if row.key in images else Lane.LINKED
            if self._reach(row, depth, 0, lane, capped=cap is not None and spent >= cap):
                closer.append(row.id)
            elif cap is not None and row.outcome in _OPEN:
                spent += self._row(row.id).outcome == Outcome.QUEUED
        if cap is not None:
            self._db.execute("UPDATE url SET links_spent = ? WHERE id = ?", (spent, source_id))
        return closer

    def _reach(self, row: _Row, depth: int, hops: int, lane: Lane, *, capped: bool = False) -> bool:
        """Note one more way to a URL. True if it was decided before, and this way is shorter."""
        undecided = (
            row.outcome in _OPEN
            or row.hops > self._policy.max_hops
            or (lane == Lane.START and row.outcome == Outcome.EXTERNAL)
        )
        best = (depth, hops, lane)
        if row.depth is not None and row.lane is not None:
            best = (min(depth, row.depth), min(hops, row.hops), min(lane, row.lane))
        self._db.execute(
            "UPDATE url SET depth = ?, hops = ?, lane = ? WHERE id = ?", (*best, row.id)
        )
        if undecided:
            self.settle(row.id, *self._decide(row.key, *best, capped=capped))
        return not undecided and best != (row.depth, row.hops, row.lane)

    def _decide(self, key: str, depth: int, hops: int, lane: Lane, *, capped: bool) -> Verdict:
        policy = self._policy
        if refusal := policy.refusal(key, is_start=lane == Lane.START) or policy.depth_refusal(
            depth
        ):
            return refusal
        if hops > policy.max_hops:
            return Outcome.REDIRECT_LOOP, f"more than {policy.max_hops} redirects lead to it"
        if capped:
            return Outcome.LINK_CAP, f"past max_links_per_page={policy.max_links} on its page"
        return policy.budget_refusal(key) or (Outcome.QUEUED, "the crawl has not come to it")

    def _chain_from(self, url_id: int) -> list[int]:
        """The URLs that this one's redirects pass through, in order and once each."""
        chain = self._db.execute(
            "WITH RECURSIVE chain (id) AS (SELECT target_id FROM url WHERE id = ?"
            " UNION SELECT target_id FROM url JOIN chain USING (id))"
            " SELECT id FROM chain WHERE id IS NOT NULL",
            (url_id,),
        )
        return [member for (member,) in chain]

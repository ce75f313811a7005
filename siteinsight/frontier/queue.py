"""The queue of URLs, kept in `crawl.db`."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from siteinsight.frontier.depths import Depths, Lane
from siteinsight.frontier.policy import ROBOTS_UNREACHABLE, FetchPolicy, clicks_at
from siteinsight.frontier.sitemap_files import SitemapEntry
from siteinsight.items import Placement
from siteinsight.outcomes import Outcome, Verdict
from siteinsight.store.db.records import add_alternates
from siteinsight.store.db.urls import NO_CLICK_PATH, UrlTable
from siteinsight.urls import page_key, route_of

# A site may redirect back to a URL once it has set a cookie or a session.
_MAX_REVISITS = 2


class Entry(NamedTuple):
    id: int
    key: str
    url: str
    lane: Lane
    depth: int

    @property
    def clicks(self) -> int:
        return clicks_at(self.depth)


@dataclass(slots=True)
class Edge:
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
    followed: bool = True
    placement: int = Placement.OTHER


class Frontier:
    def __init__(self, db: sqlite3.Connection, urls: UrlTable, policy: FetchPolicy) -> None:
        self._db = db
        self._urls = urls
        self.policy = policy
        self._depths = Depths(db, urls, policy)

    def add_start(self, url: str) -> None:
        self._reach(self._urls.id_of(url), 0, Lane.START)

    def add_start_route(self, url: str) -> None:
        self._reach(self._urls.id_of_page(url), 0, Lane.START)

    def add_requested(self, url: str, source_id: int | None) -> None:
        """Queue what the spider's own code asks for: a click from its source, or else a start."""
        if source_id is not None:
            depth = self._depths.row(source_id).depth or 0
            self._reach(self._urls.id_of(url), depth + 1, Lane.LINKED)
        elif url in self.policy.scope:
            self.add_start(url)
        else:
            self._reach(self._urls.id_of(url), 0, Lane.LINKED)

    def add_links(self, edges: Sequence[Edge]) -> None:
        """Record one document's links, and queue the URLs that are new and allowed."""
        rows = [
            (
                e.source_id,
                self._urls.id_of_key(e.key, e.linked_as),
                position,
                e.times,
                e.nofollow,
                e.text,
                e.region,
                e.fragments,
                e.followed,
                e.placement,
            )
            for position, e in enumerate(edges)
        ]
        self._db.executemany("REPLACE INTO link VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        if self.policy.actions.has_credentials:
            for edge, (_, url_id, *_) in zip(edges, rows, strict=True):
                self._hold_back_if_action(edge, url_id)
        if edges:
            self._depths.spread([edges[0].source_id], {e.key for e in edges if e.is_image})

    def add_from_sitemap(self, entry: SitemapEntry, refusal: Verdict | None) -> None:
        """With a `refusal`, it is only recorded."""
        url_id = self._urls.id_of(entry.url)
        self._db.execute("REPLACE INTO sitemap_entry VALUES (?, ?)", (url_id, entry.lastmod))
        if entry.alternates and entry.url in self.policy.scope:
            add_alternates(self._db, self._urls, url_id, entry.alternates)
        if refusal is None:
            self._reach(url_id, NO_CLICK_PATH, Lane.LINKED)
        elif (row := self._depths.row(url_id)).outcome is None:
            self._urls.settle(url_id, *(self.policy.refusal(row.key) or refusal))

    def add_unlinked(self, url: str) -> None:
        self._reach(self._urls.id_of(url), NO_CLICK_PATH, Lane.LINKED)

    def add_named_pages(self) -> bool:
        """Queue what only a canonical or hreflang link names. False if there was none."""
        named = self._db.execute(
            "SELECT id FROM url WHERE outcome IS NULL AND id IN"
            " (SELECT canonical_id FROM page UNION ALL SELECT url_id FROM alternate) ORDER BY url"
        ).fetchall()
        for (url_id,) in named:
            self._reach(url_id, NO_CLICK_PATH, Lane.LINKED)
        return bool(named)

    def add_head_links(self) -> bool:
        """Queue what only a `<link>` such as `rel=next` leads to. False if there was none."""
        found = self._db.execute(
            "SELECT u.id, min(source.depth) FROM head_link h JOIN url u ON u.id = h.url_id"
            " JOIN url source ON source.id = page_id JOIN page p ON p.url_id = page_id"
            " WHERE u.outcome IS NULL AND (? OR NOT search_nofollow) GROUP BY u.id ORDER BY u.url",
            (self.policy.follow_nofollow,),
        ).fetchall()
        for url_id, depth in found:
            # No click leads there, but each step counts as one, so that `max_depth` ends a series.
            self._reach(url_id, NO_CLICK_PATH + clicks_at(depth), Lane.LINKED)
        return bool(found)

    def count_clicks_from(self, url: str) -> None:
        """For a crawl that has no start page, if it has reached this one."""
        query = "SELECT id FROM url WHERE url = ? AND depth > 0"
        for (url_id,) in self._db.execute(query, (url,)).fetchall():
            self._reach(url_id, 0, Lane.LINKED)

    def has_unreachable_robots(self) -> bool:
        query = "SELECT 1 FROM url WHERE outcome = 'robots' AND detail = ?"
        return self._db.execute(query, (ROBOTS_UNREACHABLE,)).fetchone() is not None

    def add_redirect(self, entry: Entry, location: str, *, keeps_fragment: bool = False) -> int:
        """Gives the id of its target. `keeps_fragment`: a browser carries a link's over to it."""
        location = self.policy.page_url(location + route_of(entry.key) * keeps_fragment)
        target_id = self._urls.id_of_page(location)
        self.alias(entry.id, target_id, Outcome.REDIRECT, f"redirects to {page_key(location)}")
        query = "UPDATE url SET keeps_fragment = ? WHERE id = ?"
        self._db.execute(query, (keeps_fragment, entry.id))
        loop = self._chain_from(entry.id)
        if entry.id not in loop:
            return target_id
        revisited = self._db.execute(
            "UPDATE url SET outcome = 'queued', detail = NULL, taken = 0, target_id = NULL,"
            " keeps_fragment = NULL, linked_as = ?, revisits = revisits + 1"
            " WHERE id = ? AND revisits < ?",
            (location, target_id, _MAX_REVISITS),
        )
        if not revisited.rowcount:
            for url_id in loop:
                self._urls.settle(url_id, Outcome.REDIRECT_LOOP, "its redirects lead back to it")
        return target_id

    def may_revisit(self, url_id: int) -> bool:
        query = "SELECT revisits < ? FROM url WHERE id = ?"
        return bool(self._db.execute(query, (_MAX_REVISITS, url_id)).fetchone()[0])

    def alias(self, url_id: int, target_id: int, outcome: Outcome, detail: str) -> None:
        """Make a URL stand for another, which is then no further from the start than it."""
        self._urls.settle(url_id, outcome, detail)
        self._db.execute("UPDATE url SET target_id = ? WHERE id = ?", (target_id, url_id))
        self._depths.spread([url_id])

    def peek(self) -> Entry | None:
        row = self._db.execute(
            "SELECT id, url, coalesce(linked_as, url), lane, depth FROM url"
            " WHERE outcome = 'queued' AND NOT taken ORDER BY lane, depth, id LIMIT 1"
        ).fetchone()
        return Entry(row[0], row[1], row[2], Lane(row[3]), row[4]) if row else None

    def take(self, entry: Entry) -> None:
        """The URL stays queued until it is settled, so a kill cannot lose it."""
        self._db.execute("UPDATE url SET taken = 1 WHERE id = ?", (entry.id,))

    def end_of(self, key: str) -> tuple[str, str, str | None]:
        """The URL at which this one's redirects end so far, with its outcome and detail."""
        ids = [self._urls.id_of_key(key, key)]
        ids += self._chain_from(ids[0])
        query = "SELECT url, outcome, detail FROM url WHERE id = ?"
        url, outcome, detail = self._db.execute(query, (ids[-1],)).fetchone()
        return url, outcome, detail

    def outcome_of(self, url_id: int) -> str | None:
        return self._depths.row(url_id).outcome

    def plain_id(self, url_id: int) -> int:
        """Of the URL that is fetched in this one's place, if it is a variant."""
        query = "SELECT target_id FROM url WHERE id = ? AND outcome = 'variant'"
        return int((self._db.execute(query, (url_id,)).fetchone() or [url_id])[0])

    def is_waiting(self, url_id: int) -> bool:
        """Whether it has not been requested, and still may be."""
        query = (
            "SELECT 1 FROM url WHERE id = ? AND NOT taken"
            " AND outcome IN ('queued', 'too_deep', 'link_cap', 'trap')"
        )
        return self._db.execute(query, (url_id,)).fetchone() is not None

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
            "UPDATE url SET outcome = 'queued', target_id = NULL, keeps_fragment = NULL,"
            " revisits = 1 WHERE outcome = 'redirect' AND NOT revisits AND target_id IN"
            " (SELECT gate.id FROM url gate JOIN url back ON back.id = gate.target_id"
            "  WHERE gate.outcome = 'redirect' AND back.outcome = 'page' AND back.revisits)"
        )

    def hold_back_actions(self) -> None:
        """Among what an earlier run queued, before `action_links` named them."""
        query = "SELECT id, url FROM url WHERE outcome = 'queued' AND lane != 0"
        actions = self.policy.actions
        found = [(i, v) for i, url in self._db.execute(query) if (v := actions.refusal(url))]
        for url_id, verdict in found:
            self._urls.settle(url_id, *verdict)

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
        self._depths.spread([url_id for (url_id,) in sources])

    def _hold_back_if_action(self, edge: Edge, url_id: int) -> None:
        """By its text. An icon without one may have led to the same URL before."""
        is_action = self.policy.actions.note_link(edge.key, edge.text)
        if is_action and self.is_waiting(url_id) and (verdict := self.policy.refusal(edge.key)):
            self._urls.settle(url_id, *verdict)

    def _reach(self, url_id: int, depth: int, lane: Lane) -> None:
        if self._depths.reach(self._depths.row(url_id), depth, 0, lane):
            self._depths.spread([url_id])

    def _chain_from(self, url_id: int) -> list[int]:
        """The URLs that this one's redirects pass through, in order and once each."""
        chain = self._db.execute(
            "WITH RECURSIVE chain (id) AS (SELECT target_id FROM url WHERE id = ?"
            " UNION SELECT target_id FROM url JOIN chain USING (id))"
            " SELECT id FROM chain WHERE id IS NOT NULL",
            (url_id,),
        )
        return [member for (member,) in chain]

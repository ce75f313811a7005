"""`/a` and `/a/`, or `/` and `/index.html`, are one page if their bodies are the same.

So are a document and a `#/route` that shows nothing else.
"""

from functools import cached_property

from siteinsight.crawl.storage import Storage
from siteinsight.frontier.depths import Lane
from siteinsight.frontier.queue import Entry, Frontier
from siteinsight.outcomes import Outcome
from siteinsight.store.files.page_folders import remove_page
from siteinsight.urls import route_of, twins_of, without_fragment


class Twins:
    def __init__(self, storage: Storage, frontier: Frontier) -> None:
        self._storage, self._frontier = storage, frontier

    def merge(self, entry: Entry, body_hash: str) -> bool:
        """True if this page gives way to a stored twin; one with a worse name gives way to it."""
        if hash(body_hash) in self._bodies_met:
            return _merge_with_twin(self._storage, self._frontier, entry, body_hash)
        self._bodies_met.add(hash(body_hash))
        return False

    @cached_property
    def _bodies_met(self) -> set[int]:
        """Most bodies are new, and need no search. A number takes less room than a digest."""
        return {hash(body) for (body,) in self._storage.db.execute("SELECT body_hash FROM page")}


def _merge_with_twin(storage: Storage, frontier: Frontier, entry: Entry, body_hash: str) -> bool:
    """A start URL is the best name, and the rest go by URL, so arrival's order does not matter."""
    twins, route = twins_of(without_fragment(entry.key)), route_of(entry.key)
    names = [*twins, *(twin + route for twin in twins if route)]

    def rank(url: str, lane: int) -> tuple[bool, bool, int]:
        return "#" in url, lane != Lane.START, twins.index(without_fragment(url))

    stored = storage.db.execute(
        "SELECT id, url, lane, folder FROM url CROSS JOIN page ON url_id = id WHERE body_hash = ?1"
        f" AND (url > ?2 || '#' AND url < ?2 || '$' OR url IN ({', '.join('?' * len(names))}))",
        (body_hash, entry.key, *names),
    ).fetchall()
    for twin_id, twin, lane, _ in stored:
        if rank(twin, lane) < rank(entry.key, entry.lane):
            frontier.alias(entry.id, twin_id, Outcome.DUPLICATE, f"the same page as {twin}")
            return True
    for twin_id, _, _, folder in stored:
        storage.records.remove_page(twin_id)
        frontier.alias(twin_id, entry.id, Outcome.DUPLICATE, f"the same page as {entry.key}")
        storage.output.commit()  # First, so that a kill leaves no record without its folder.
        remove_page(storage.output.root / folder)
    return False

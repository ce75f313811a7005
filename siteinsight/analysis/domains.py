"""The other sites that a crawl's pages link to."""

import sqlite3
from collections import Counter
from urllib.parse import urlsplit

# Each `+` keeps SQLite to one pass over the links, which needs no index.
_EXTERNAL_LINKS = """
SELECT (SELECT url FROM url WHERE id = to_id), sum(count) FROM link
WHERE +to_id IN (SELECT id FROM url WHERE outcome = 'external')
  AND (SELECT outcome FROM url WHERE id = from_id) IN ('page', 'file')
GROUP BY +to_id
"""


def external_domains(db: sqlite3.Connection) -> list[tuple[str, int]]:
    """Each host and the number of links to it, most first. It does not need `analyse`."""
    links: Counter[str] = Counter()
    for url, count in db.execute(_EXTERNAL_LINKS):
        origin = "/".join(url.split("/", 3)[:3])  # Which `urlsplit` has often just seen.
        links[urlsplit(origin).hostname or ""] += count
    return sorted(links.items(), key=lambda pair: (-pair[1], pair[0]))

"""All that a crawl stored, less what differs from run to run, for comparing two crawls."""

import hashlib
import json

_QUERIES = {
    "pages": "SELECT url, type, title, depth, pagerank, inlinks, folder FROM pages",
    "urls": "SELECT url, outcome FROM urls",
    "links": "SELECT * FROM links",
    "assets": "SELECT * FROM assets",
}


def snapshot(result):
    stored = {name: sorted(result.query(query), key=str) for name, query in _QUERIES.items()}
    stored["files"] = {
        path.relative_to(result.output).as_posix(): _fingerprint(path)
        for path in result.output.rglob("*")
        if path.is_file()
    }
    return stored


def _fingerprint(path):
    if path.name == "content.json":
        return {**json.loads(path.read_bytes()), "fetched_at": None}
    if path.parent.name == "images" or path.name in {"sitemap.txt", "pagerank.txt"}:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    return None

"""A site that answers conditional requests, and all of a crawl that a recrawl must equal."""

import gzip
import hashlib
import json
from dataclasses import replace
from email.utils import formatdate

from warcio import ArchiveIterator

from tests.harness.builders import page, png
from tests.harness.server import Reply, as_bytes

_LONG_AGO = 1_600_000_000
_VIEWS = (
    *("links", "assets", "findings", "finding_pages", "fixes", "checks", "templates"),
    *("extracted", "structured_data", "link_suggestions"),
)
_QUERIES = {
    **{view: f"SELECT * FROM {view}" for view in _VIEWS},
    "urls": "SELECT url, outcome, detail, depth FROM urls",
    "downloads": "SELECT url, http_code, content_type, downloaded, size FROM downloads",
    "headers": "SELECT * FROM headers WHERE name != 'date'",
}
_REPORTS = ("sitemap.txt", "sitemap.xml", "pagerank.txt", "links.csv", "assets.txt", "findings.csv")


class ValidatingSite:
    """`routes` are as a Site's. Each 200 gets the `validators`: "etag", "date", both or neither.

    Its 304 repeats the validators and the headers named in `repeats`; all of them if that is None.
    """

    def __init__(self, routes, validators=("etag", "date"), repeats=None):
        self.routes, self.validators, self.repeats = routes, validators, repeats
        self.compresses = False
        # Path and status.
        self.answers = []
        self._versions = {}

    def sent(self, status):
        """The paths that got it since the last `answers.clear()`."""
        return sorted(path for path, got in self.answers if got == status)

    def __call__(self, request):
        reply = self._reply(request)
        self.answers.append((request.path, reply.status))
        return reply

    def _reply(self, request):
        found = self.routes.get(request.path)
        found = found(request) if callable(found) else found
        if found is None:
            return Reply("Not found", 404)
        if isinstance(found, bytes):
            found = Reply(found, content_type="image/png")
        reply = found if isinstance(found, Reply) else Reply(found)
        if reply.status != 200:
            return reply
        validators = self._validators_of(request.path, as_bytes(reply.body))
        headers = validators | reply.headers
        if _is_met(request, headers):
            names = headers if self.repeats is None else {*validators, *self.repeats}
            repeated = {name: value for name, value in headers.items() if name in names}
            return Reply(status=304, headers=repeated, content_type=None)
        if not self.compresses:
            return replace(reply, headers=headers)
        packed = gzip.compress(as_bytes(reply.body), mtime=0)
        return replace(reply, body=packed, headers=headers | {"Content-Encoding": "gzip"})

    def _validators_of(self, path, body):
        versions = self._versions.setdefault(path, [body])
        if versions[-1] != body:
            versions.append(body)
        all_of_them = {
            "etag": ("ETag", f'"{hashlib.md5(body).hexdigest()}"'),
            "date": ("Last-Modified", formatdate(_LONG_AGO + 60 * len(versions), usegmt=True)),
        }
        return dict(all_of_them[kind] for kind in self.validators)


def _is_met(request, headers):
    if tags := request.headers.get("If-None-Match"):
        return headers.get("ETag") in tags.split(", ")
    return request.headers.get("If-Modified-Since", "never") == headers.get("Last-Modified")


def small_shop():
    """One of each kind of thing that a crawl asks for."""
    head = '<link rel="stylesheet" href="/a.css"><script src="/a.js"></script>'
    home = page("/mug", "/about", "/list.pdf", "/index.html", images=["/logo.png"], head=head)
    return {
        "/": home,
        "/index.html": home,
        "/mug": page("/", title="Mug", images=["/logo.png", "/mug.png"]),
        "/about": page("/gone", title="Über uns"),
        "/logo.png": png(seed=1),
        "/mug.png": png(seed=2),
        "/a.css": Reply("@font-face { src: url(/a.woff2) }", content_type="text/css"),
        "/a.js": Reply("let a;", content_type="text/javascript"),
        "/a.woff2": Reply(b"wOF2" + bytes(70_000), content_type="font/woff2"),
        "/list.pdf": Reply(b"%PDF-1.4", content_type="application/pdf"),
    }


def unchanged(result):
    rows = result.query("SELECT url FROM downloads WHERE unchanged")
    return sorted(url.removeprefix(result.origin) for (url,) in rows)


def everything(result):
    """Less times, ids, and what a crawl says of the one before."""
    assert result.status == 0, result.log
    found = {name: sorted(result.query(query), key=str) for name, query in _QUERIES.items()}
    found["pages"] = {path: {**row, "id": None} for path, row in result.pages.items()}
    found["reports"] = {name: result.text(name) for name in _REPORTS}
    found["files"] = {
        path.relative_to(result.output).as_posix(): _content_of(path)
        for folder in ("raw", *(row["folder"] for row in result.pages.values()))
        for path in (result.output / folder).rglob("*")
        if path.is_file()
    }
    if (result.output / "pages.warc.gz").exists():
        # A twin's record stays in the file if it came first.
        stored = {row["url"] for row in result.pages.values()}
        found["kept"] = {k: v for k, v in kept_pages(result.output).items() if k[1] in stored}
    return found


def kept_pages(folder):
    """As another tool reads them, with every digest checked."""
    with (folder / "pages.warc.gz").open("rb") as file:
        return {
            (record.rec_type, record.rec_headers["WARC-Target-URI"]): (
                record.http_headers and [h for h in record.http_headers.headers if h[0] != "Date"],
                record.raw_stream.read(),
            )
            for record in ArchiveIterator(file, check_digests="raise")
            if record.rec_type != "warcinfo"
        }


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _content_of(path):
    if path.name == "content.json":
        return {**json.loads(path.read_bytes()), "fetched_at": None}
    return path.read_bytes()

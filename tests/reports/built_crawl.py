"""A `crawl.db` filled row by row, as a crawl would leave it."""

import itertools

from siteinsight.outcomes import Ending
from siteinsight.reports.all_reports import report_names, write_reports
from siteinsight.store.db.connection import create_database
from siteinsight.store.db.facts import CrawlFacts

SITE = "http://example.test"


class BuiltCrawl:
    def __init__(self, folder, ending=Ending.FINISHED, **facts):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.positions = itertools.count()
        facts = CrawlFacts([f"{SITE}/"], "2025-01-01T00:00:00Z", ending=ending, **facts)
        self.db = create_database(folder / "crawl.db", facts)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.db.close()

    def id(self, path):
        url = SITE + path if path.startswith("/") else path
        self.db.execute("INSERT OR IGNORE INTO url (url) VALUES (?)", (url,))
        return self.db.execute("SELECT id FROM url WHERE url = ?", (url,)).fetchone()[0]

    def url(self, path, outcome, detail=None, target=None, depth=None, status=None):
        self.db.execute(
            "UPDATE url SET outcome = ?, detail = ?, target_id = ?, depth = ? WHERE id = ?",
            (outcome, detail, target and self.id(target), depth, self.id(path)),
        )
        if status:
            self.db.execute(
                "INSERT INTO download VALUES (?, ?, NULL, 1, '', 1, 1000, 0, 0)",
                (self.id(path), status),
            )

    def page(self, path, depth, links=(), title=None, page_type="other", script_shell=False):
        self.url(path, "page", depth=depth, status=200)
        self.db.execute(
            "INSERT INTO page (url_id, type, title, script_shell, confidence, evidence, noindex,"
            " words, body_hash, folder, folder_key)"
            " VALUES (?, ?, ?, ?, 1, '[]', 0, 0, ?, '', '')",
            (self.id(path), page_type, title, script_shell, path),
        )
        for target in links:
            self.link(path, target)

    def link(self, source, target, count=1, nofollow=False):
        self.db.execute(
            "INSERT INTO link (from_id, to_id, position, count, nofollow) VALUES (?, ?, ?, ?, ?)",
            (self.id(source), self.id(target), next(self.positions), count, nofollow),
        )

    def image(self, page, path, outcome, detail=None):
        image_id = self.id(path)
        self.db.execute("INSERT INTO asset VALUES (?, ?, 'image', 0, 1)", (self.id(page), image_id))
        self.db.execute(
            "REPLACE INTO resource (url_id, outcome, detail) VALUES (?, ?, ?)",
            (image_id, outcome, detail),
        )

    def column(self, expression):
        rows = self.db.execute(
            f"SELECT u.url, {expression} FROM page p JOIN url u ON u.id = p.url_id"
            " LEFT JOIN url parent ON parent.id = p.parent_id"
        )
        return {url.removeprefix(SITE): value for url, value in rows}

    def reports(self):
        """Each text report, with the site's address left out."""
        write_reports(self.db, self.folder)
        return {
            name: (self.folder / name).read_bytes().decode().replace(SITE, "")
            for name in report_names({})
            if name.endswith(".txt")
        }

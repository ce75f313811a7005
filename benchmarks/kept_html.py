"""What keeping a page costs the crawl's event loop, and all its threads together."""

import asyncio
import random
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from scrapy.http import Request, Response

from benchmarks.peers.manuals import MANUALS
from siteinsight.crawl.html_packer import pack_page
from siteinsight.items import PageItem
from siteinsight.store.db.records import timestamp
from siteinsight.store.db.schema import create_schema
from siteinsight.store.files.warc_file import WARC_FILE, append_page

PAGES = 400
HEADERS = dict.fromkeys(("Server", "Date", "Content-Type", "Last-Modified", "ETag"), "x" * 24)


async def measure(name: str, manual: Path, root: Path, db: sqlite3.Connection) -> None:
    files = random.Random(1).sample(sorted(manual.rglob("*.html")), PAGES)
    item = PageItem(url="https://example.com/", fetched_at=timestamp())
    responses = [
        Response(item.url, headers=HEADERS, body=file.read_bytes(), request=Request(item.url))
        for file in files
    ]
    (root / WARC_FILE).write_bytes(b"")
    loop, total = time.thread_time(), time.process_time()
    for url_id, response in enumerate(responses):
        append_page(root, db, url_id, await pack_page({}, item, response, None))
    loop, total = time.thread_time() - loop, time.process_time() - total
    served, kept = sum(len(r.body) for r in responses), (root / WARC_FILE).stat().st_size
    print(
        f"{name}: {served / PAGES / 1e3:.0f} kB a page, kept in {kept / PAGES / 1e3:.1f} kB; "
        f"{loop / PAGES * 1e3:.2f} ms on the event loop, {total / PAGES * 1e3:.2f} ms in all"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as root, closing(sqlite3.connect(":memory:")) as db:
        create_schema(db)
        for name, manual in MANUALS.items():
            asyncio.run(measure(name, manual, Path(root), db))


if __name__ == "__main__":
    main()

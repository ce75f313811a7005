"""Kill a crawl of 2,000 pages ten times, and compare it with an unbroken one."""

import sys
import tempfile
import time
from pathlib import Path

from tests.harness import Runner, Site
from tests.harness.killing import crawl_with_kills, page_requests, tangled_site
from tests.harness.snapshot import snapshot

PAGES = 2000
KILLS = 10


def main(seed: int) -> None:
    site = Site(tangled_site(PAGES, seed))
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(Path(folder), Path(folder))
        started = time.monotonic()
        unbroken = runner.start_crawl(site.url(), output_dir="unbroken").wait()
        rate = PAGES / (time.monotonic() - started)
        site.requests.clear()
        killed = crawl_with_kills(runner, site, PAGES, KILLS, seed)
        is_same = snapshot(killed) == snapshot(unbroken)
    site.stop()
    again = (len(page_requests(site)) - PAGES) / KILLS
    print(f"same pages, files, edges, depths and ranks: {is_same}")
    print(f"fetched again a kill: {again:.0f} pages, {again / rate:.2f} s at {rate:.0f} pages/s")
    sys.exit(not is_same)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1)

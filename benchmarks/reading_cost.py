"""What reading a page for a crawl costs, as a multiple of decoding and parsing it."""

import gc
import random
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import mean

from selectolax.lexbor import LexborHTMLParser

from benchmarks.measuring import print_table, verdict
from benchmarks.peers.manuals import MANUALS
from siteinsight.reader.page import read_document

_GOAL = 6
_WARM_UP_PAGES = 20


def cost(root: Path, pages: int) -> list[str]:
    """Each page is read once, as in a crawl, so a cache gains only what the site repeats."""
    files = sorted(root.rglob("*.html"))
    random.Random(1).shuffle(files)
    parsing, reading = [], []
    for file in files[: _WARM_UP_PAGES + pages]:
        url, body = f"http://127.0.0.1/{file.relative_to(root).as_posix()}", file.read_bytes()
        started = time.process_time()
        LexborHTMLParser(body.decode())
        parsed = time.process_time()
        read_document(url, body, "text/html")
        parsing.append(parsed - started)
        reading.append(time.process_time() - parsed)
    parse, read = (1000 * mean(times[_WARM_UP_PAGES:]) for times in (parsing, reading))
    ratio = read / parse
    return [f"{parse:.2f}", f"{read:.2f}", f"{ratio:.1f}", str(_GOAL), verdict(ratio <= _GOAL)]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=500, help="of each manual")
    pages = parser.parse_args().pages
    gc.set_threshold(50_000)  # As in a reader process.
    rows = [[name, *cost(root, pages)] for name, root in MANUALS.items()]
    print_table("CPU ms a page", [["", "parse", "reading", "ratio", "target", ""], *rows])


if __name__ == "__main__":
    main()

"""What suggesting links adds to a crawl's CPU time, and how far off the gains are."""

import random
import sqlite3
import statistics
import tempfile
import time
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path

from scipy.sparse import csr_array

from benchmarks.generated_site import words
from benchmarks.measuring import SITEINSIGHT, measure, print_table, verdict
from benchmarks.peers.manuals import MANUALS
from siteinsight.analysis.graph import load_graph
from siteinsight.analysis.pagerank import rank_sparse
from siteinsight.suggestions import Suggester

_GOAL = 0.05
_PAGES_A_TOPIC = 20
_MOST_CHECKED = 200


def post(number: int, pages: int) -> str:
    """It names another post on its topic, so nearly every page gives a link and gets one."""
    chance, first = random.Random(number), number - number % _PAGES_A_TOPIC
    topic = words(random.Random(-first - 1), 8).lower()
    other = first + (number + 1) % _PAGES_A_TOPIC
    title, named = (words(random.Random(n), 3) for n in (number, other))
    text = "".join(f"<p>{words(chance, 20)} {topic}. {words(chance, 20)}.</p>" for _ in range(6))
    children = range(number * _PAGES_A_TOPIC + 1, min((number + 1) * _PAGES_A_TOPIC + 1, pages))
    menu = "".join(f'<a href="{child}.html">Post {child}</a>' for child in children)
    return (
        f'<!doctype html><html lang="en"><title>{title}</title><nav>{menu}</nav><main><article>'
        f'<h1>{title}</h1><time datetime="2024-05-01">1 May 2024</time><p>{title} is {topic}.</p>'
        f"{text}<p>{words(chance, 8)} with {named} and {topic}.</p></article></main></html>"
    )


def gain_errors(db: sqlite3.Connection) -> list[float]:
    """Relative, against ranking the site again with each link alone."""
    graph = load_graph(db)
    number = {page_id: n for n, page_id in enumerate(graph.page_ids.tolist())}
    before, errors = rank_sparse(graph.followed), []
    query = "SELECT from_id, to_id, gain FROM link_suggestion LIMIT ?"
    for from_id, to_id, gain in db.execute(query, (_MOST_CHECKED,)):
        source, target = number[from_id], number[to_id]
        link = csr_array(([True], ([source], [target])), shape=graph.followed.shape)
        rise = rank_sparse(graph.followed + link)[target] - before[target]
        errors.append(abs(gain / rise - 1))
    return errors


def run(name: str, site: Path, work: Path) -> list[str]:
    flags = ["--base-url", "http://127.0.0.1:9/", "--no-offsite-images", "--no-suggest-links"]
    crawl = measure([SITEINSIGHT, "crawl", f"{site}/", *flags], work).cpu_seconds
    with closing(sqlite3.connect(work / "output/crawl.db")) as db:
        started = time.process_time()
        Suggester(db, work / "output").record()  # In this process, as the file has no log.
        seconds = time.process_time() - started
        (links,) = db.execute("SELECT count(*) FROM link_suggestion").fetchone()
        errors = gain_errors(db) or [0]
    times = (f"{crawl:.1f}", f"{seconds:.2f}", f"{seconds / crawl:.1%}")
    off = (f"{statistics.median(errors):.1%}", f"{max(errors):.1%}")
    return [name, f"{links:,}", *times, verdict(seconds <= _GOAL * crawl), *off]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, nargs="*", default=[2_000])
    rows = [["site", "links", "crawl, s", "suggesting, s", "share", "", "median error", "worst"]]
    for pages in parser.parse_args().pages:
        with tempfile.TemporaryDirectory() as folder:
            (site := Path(folder, "site")).mkdir()
            for number in range(pages):
                (site / f"{number or 'index'}.html").write_text(post(number, pages))
            rows.append(run(f"{pages:,} generated posts", site, Path(folder)))
    for name, manual in MANUALS.items():
        with tempfile.TemporaryDirectory() as folder:
            rows.append(run(name, manual, Path(folder)))
    print_table(f"CPU time of suggesting links; the goal is {_GOAL:.0%} of a crawl's", rows)


if __name__ == "__main__":
    main()

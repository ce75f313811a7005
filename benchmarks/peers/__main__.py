"""Time SiteInsight and three peers on three manuals: whole processes, 16 requests at once."""

import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from statistics import median

from benchmarks.measuring import crawl_command, measure, print_table, verdict
from benchmarks.peers.manuals import MANUALS, reachable_pages, serving

_OURS = "siteinsight"
# Crawlee saves no images.
_LIKE_CRAWLEE = "siteinsight-no-images"
# Each peer's script, and how many times faster our total must be.
_PEERS = {
    "textbook": ("textbook_spider.py", 3.5),
    "advertools": ("advertools_crawl.py", 6.0),
    "crawlee": ("crawlee_parsel.py", 1.2),
}


def time_crawl(crawler: str, url: str, venv: Path) -> float:
    command = crawl_command(url)
    if crawler == _LIKE_CRAWLEE:
        command.append("--no-download-images")
    elif crawler in _PEERS:
        command = [venv / "bin" / "python", Path(__file__).with_name(_PEERS[crawler][0]), url]
    with tempfile.TemporaryDirectory() as folder:
        return measure(command, Path(folder)).seconds


def warm_up(crawlers: list[str], venv: Path) -> None:
    """A crawl of one page writes each crawler's bytecode and brings its files into memory."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "index.html").write_text("<title>Warm</title><p>One page.")
        with serving(Path(folder)) as server:
            for crawler in crawlers:
                time_crawl(crawler, server.url, venv)


def race(manual: str, crawlers: list[str], venv: Path, rounds: int) -> dict[str, float]:
    """Each crawler's median. They take turns, so that a busy minute falls on all alike."""
    seconds: dict[str, list[float]] = {crawler: [] for crawler in crawlers}
    with serving(MANUALS[manual]) as server:
        pages = reachable_pages(MANUALS[manual])
        for crawler in crawlers * rounds:
            seconds[crawler].append(took := time_crawl(crawler, server.url, venv))
            if missed := pages - server.take_paths():
                sys.exit(f"{crawler} missed {len(missed)} pages of {manual}, as {min(missed)}.")
            print(f"{manual}: {crawler} got all {len(pages):,} pages in {took:.1f} s")
    return {crawler: median(times) for crawler, times in seconds.items()}


def print_results(seconds: dict[str, dict[str, float]], crawlers: list[str]) -> None:
    totals = {crawler: sum(site[crawler] for site in seconds.values()) for crawler in crawlers}
    rows = [["", *seconds, "total", "ours is faster by", "target", "", "beats ours on"]]
    for crawler, total in totals.items():
        against = ["", "", "", ""]
        if crawler in _PEERS and _OURS in totals:
            ratio, target = total / totals[_OURS], _PEERS[crawler][1]
            wins = [manual for manual, site in seconds.items() if site[crawler] < site[_OURS]]
            against = [f"{ratio:.2f}", f"{target:g}", verdict(ratio >= target), ", ".join(wins)]
        times = [f"{site[crawler]:.1f}" for site in seconds.values()]
        rows.append([crawler, *times, f"{total:.1f}", *against])
    print_table("Seconds for a whole process", rows)
    if {"crawlee", _LIKE_CRAWLEE} <= totals.keys():
        ratios = {name: site["crawlee"] / site[_LIKE_CRAWLEE] for name, site in seconds.items()}
        rows = [[name, f"{ratio:.2f}", verdict(ratio > 1)] for name, ratio in ratios.items()]
        print_table("Without images, ours is faster than Crawlee by", rows)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    everyone = [_OURS, _LIKE_CRAWLEE, *_PEERS]
    parser.add_argument("--crawlers", nargs="+", choices=everyone, default=everyone)
    parser.add_argument("--manuals", nargs="+", choices=list(MANUALS), default=list(MANUALS))
    parser.add_argument("--venv", type=Path, default=Path(".venv-peers"), help="holds the peers")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    crawlers, venv = arguments.crawlers, arguments.venv.absolute()
    if _PEERS.keys() & crawlers and not (venv / "bin" / "python").exists():
        sys.exit(f"{venv} holds no peers; run `make bench`, or name their venv with --venv.")
    warm_up(crawlers, venv)
    races = {name: race(name, crawlers, venv, arguments.rounds) for name in arguments.manuals}
    print_results(races, crawlers)


if __name__ == "__main__":
    main()

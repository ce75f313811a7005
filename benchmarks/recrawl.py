"""What a recrawl of each unchanged manual costs us and the server, beside its first crawl."""

import tempfile
from argparse import ArgumentParser
from pathlib import Path
from statistics import median

from benchmarks.measuring import crawl_command, measure, print_table, verdict
from benchmarks.peers.manuals import MANUALS, Server, serving

# Of the first crawl's CPU time.
_GOALS = {"Python": 1 / 3}


def crawl(server: Server, folder: Path) -> tuple[float, float, float]:
    """CPU seconds, seconds, and the MB of the bodies that the server sent."""
    usage = measure(crawl_command(server.url), folder)
    return usage.cpu_seconds, usage.seconds, sum(a.body_bytes for a in server.take_answers()) / 1e6


def compare(manual: str, rounds: int) -> list[str]:
    turns = []
    with serving(MANUALS[manual]) as server:
        for _ in range(rounds):
            with tempfile.TemporaryDirectory() as folder:
                turns.append([*crawl(server, Path(folder)), *crawl(server, Path(folder))])
    medians = list(map(median, zip(*turns, strict=True)))
    first, again = medians[:3], medians[3:]
    share = again[0] / first[0]
    pairs = [f"{before:.1f} -> {after:.1f}" for before, after in zip(first, again, strict=True)]
    goal = [f"{_GOALS[manual]:.2f}", verdict(share <= _GOALS[manual])] if manual in _GOALS else []
    return [manual, *pairs, f"{share:.2f}", *(goal or ["", ""])]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--manuals", nargs="+", choices=list(MANUALS), default=list(MANUALS))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    head = ["", "CPU seconds", "seconds", "MB served", "share of CPU", "target", ""]
    rows = [compare(manual, arguments.rounds) for manual in arguments.manuals]
    print_table("A first crawl, and a recrawl with nothing changed", [head, *rows])


if __name__ == "__main__":
    main()

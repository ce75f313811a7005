"""Crawl a server that answers in 200 ms, and again with a page and an image that take 20 s."""

from argparse import ArgumentParser

from benchmarks.generated_crawl import crawl
from benchmarks.generated_site import Site, image_path, page_path
from benchmarks.measuring import AT_ONCE, print_table, verdict

_DELAY = 0.2
_IDEAL = AT_ONCE / _DELAY
_TARGET = 0.9
_IMAGES = 50


def steady_rate(times: list[float]) -> float:
    """Pages a second as the server saw them, less the first and last twentieth."""
    edge = max(1, len(times) // 20)
    middle = sorted(times)[edge:-edge]
    return (len(middle) - 1) / (middle[-1] - middle[0])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=2400)
    parser.add_argument("--slow-seconds", type=float, default=20)
    arguments = parser.parse_args()
    pages, slow = arguments.pages, arguments.slow_seconds
    # Both are met early, and other pages link to most of the slow page's children.
    stalls = {page_path(30): slow, image_path(10): slow}
    rows = [["", "steady", "of ideal", "target", "", "whole process", "seconds"]]
    for name, delays in {"all alike": {}, f"a page and an image take {slow:g} s": stalls}.items():
        usage, served = crawl(Site(pages, min(_IMAGES, pages), _DELAY, delays))
        rate = steady_rate(list(served.pages.values()))
        share = rate / _IDEAL
        rows.append(
            [
                *(name, f"{rate:.1f}", f"{share:.0%}", f"{_TARGET:.0%}", verdict(share >= _TARGET)),
                *(f"{pages / usage.seconds:.1f}", f"{usage.seconds:.1f}"),
            ]
        )
    print_table(f"Pages a second over {pages:,} pages at 200 ms; the ideal is {_IDEAL:g}", rows)


if __name__ == "__main__":
    main()

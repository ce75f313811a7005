"""Crawl a generated site with every page rendered in Chromium."""

from argparse import ArgumentParser

from benchmarks.generated_crawl import crawl
from benchmarks.generated_site import Site
from benchmarks.measuring import print_table
from benchmarks.network import steady_rate


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=150)
    pages = parser.parse_args().pages
    rows = [["pages at once", "pages a second"]]
    for threads in ("5", "10"):
        _, served = crawl(Site(pages), "--render", "true", "-t", threads)
        rows.append([threads, f"{steady_rate(list(served.pages.values())):.1f}"])
    print_table(f"Rendering {pages} pages", rows)


if __name__ == "__main__":
    main()

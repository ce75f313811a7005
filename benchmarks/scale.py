"""Crawl a small and a large generated site, without and with a distinct image on each page."""

from argparse import ArgumentParser

from benchmarks.generated_crawl import crawl
from benchmarks.generated_site import LINKS_A_PAGE, Site
from benchmarks.measuring import print_table, verdict

_MOST_GROWTH = 1.2
_MOST_MB = 600


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--images", choices=["no", "yes"], nargs="+", default=["no", "yes"])
    arguments = parser.parse_args()
    for images in arguments.images:
        rows = [["pages", "seconds", "ms a page", "ratio", "target", "", "peak MB", "target", ""]]
        first = 0.0
        for pages in arguments.pages:
            usage, _ = crawl(Site(pages, images=pages if images == "yes" else 0))
            each = usage.seconds / pages * 1000
            growth = ["", "", ""]
            if first:
                ratio = each / first
                growth = [f"{ratio:.2f}", f"{_MOST_GROWTH:.2f}", verdict(ratio <= _MOST_GROWTH)]
            first = first or each
            memory = [f"{usage.peak_mb:.0f}", str(_MOST_MB), verdict(usage.peak_mb < _MOST_MB)]
            rows.append([f"{pages:,}", f"{usage.seconds:.1f}", f"{each:.2f}", *growth, *memory])
        kind = "a distinct image on each" if images == "yes" else "no image but a shared logo"
        print_table(f"Pages with {LINKS_A_PAGE} links and {kind}, through the reports", rows)


if __name__ == "__main__":
    main()

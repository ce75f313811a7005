"""Time `siteinsight report` on a generated crawl.db. A million pages need about 15 GB of disk."""

import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.generated_database import generate
from benchmarks.generated_site import LINKS_A_PAGE
from benchmarks.measuring import SITEINSIGHT, measure, print_table, verdict

_WRITE_THE_WORKBOOK = """
import pathlib, sqlite3
from siteinsight.reports.xlsx import write_report_xlsx
write_report_xlsx(sqlite3.connect("crawl.db"), pathlib.Path("report.xlsx"))
"""


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1_000_000)
    parser.add_argument("--workbook", action="store_true", help="also time it alone")
    arguments = parser.parse_args()
    pages = arguments.pages
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        generate(folder, pages)
        usage = measure([SITEINSIGHT, "report", "."], folder)
        workbook = _cost_of_the_workbook(folder) if arguments.workbook else None
        html_mb = (folder / "report.html").stat().st_size / 1e6
    figures = {
        "seconds": (usage.seconds, 600),
        "peak MB": (usage.peak_mb, 2000),
        "MB of report.html": (html_mb, 15),
    }
    rows = [
        [name, f"{value:.1f}", str(most), f"{value / most:.2f}", verdict(value < most)]
        for name, (value, most) in figures.items()
    ]
    print_table(
        f"The reports of {pages:,} pages and {pages * LINKS_A_PAGE:,} links",
        [["", "measured", "target", "ratio", ""], *rows],
    )
    if workbook:
        print_table("Of which report.xlsx, written alone", workbook)


def _cost_of_the_workbook(folder: Path) -> list[list[str]]:
    command = [sys.executable, "-c", _WRITE_THE_WORKBOOK]
    usage, size = measure(command, folder), (folder / "report.xlsx").stat().st_size
    figures = {"seconds": usage.seconds, "peak MB": usage.peak_mb, "MB of file": size / 1e6}
    return [[name, f"{value:.1f}"] for name, value in figures.items()]


if __name__ == "__main__":
    main()

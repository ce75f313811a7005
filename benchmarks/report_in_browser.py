"""The size of `report.html` for generated crawls, and its speed in headless Chromium."""

import shutil
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.generated_database import generate
from benchmarks.measuring import SITEINSIGHT, measure, print_table, verdict

_TURNS = 3
_FIRST_PAINT = "performance.getEntriesByName('first-contentful-paint')[0]?.startTime"
# From the letter typed until the frame after the one that shows its result.
_SEARCH = """words => new Promise(done => {
    const [box, began] = [document.getElementById("search"), performance.now()];
    const end = () => done(performance.now() - began);
    const shown = () => requestAnimationFrame(() => setTimeout(end));
    new MutationObserver(shown).observe(document.getElementById("matches"), {childList: true});
    box.value = words;
    box.dispatchEvent(new Event("input"));
})"""


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    pages = parser.parse_args().pages
    with tempfile.TemporaryDirectory() as name:
        small, large = _report(Path(name, "small"), 1_000), _report(Path(name, "large"), pages)
        turns = _in_chromium(large)
        figures = {
            "MB at 1,000 pages": (small.stat().st_size / 1e6, 1),
            f"MB at {pages:,} pages": (large.stat().st_size / 1e6, 15),
            **{
                label: (median(turn[at] for turn in turns) / 1000, most)
                for at, (label, most) in enumerate(
                    [("s to the first screen", 1), ("s to a list", None), ("s a search", 0.2)]
                )
            },
        }
    rows = [
        [label, f"{value:.2f}", str(most or ""), verdict(value < most) if most else ""]
        for label, (value, most) in figures.items()
    ]
    print_table("report.html", [["", "measured", "target", ""], *rows])


def _report(folder: Path, pages: int) -> Path:
    generate(folder, pages)
    measure([SITEINSIGHT, "report", ".", "--no-xlsx"], folder)
    return folder / "report.html"


def _in_chromium(report: Path) -> list[tuple[float, float, float]]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        return [_one_turn(browser.new_page(), report) for _ in range(_TURNS)]


def _one_turn(tab: Page, report: Path) -> tuple[float, float, float]:
    """Milliseconds to the summary, to the table when the address asks for it, and of a search."""
    tab.goto(report.as_uri())
    tab.wait_for_selector("body[data-view]")
    first_screen = tab.evaluate(_FIRST_PAINT)
    tab.goto("about:blank")
    tab.goto(f"{report.as_uri()}#pages")
    tab.wait_for_selector("#view tbody tr")
    to_list = tab.evaluate("performance.now()")
    tab.wait_for_timeout(1000)  # As long as it takes to reach for the box.
    slowest = max(tab.evaluate(_SEARCH, words) for words in ("b", "ba", "notes 77", "no such"))
    tab.close()
    return first_screen, to_list, slowest


if __name__ == "__main__":
    main()

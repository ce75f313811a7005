"""`siteinsight crawl`."""

import gc
import json
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from siteinsight.child_process import READER_PROCESS, started_ahead
from siteinsight.cli.option_flags import given_options, parse_with_options
from siteinsight.errors import ExitStatus
from siteinsight.options.definition import Options
from siteinsight.options.sources import CONFIG_FILE, options_to_save, save_config
from siteinsight.store.db.connection import DATABASE_NAME

_DESCRIPTION = """\
examples:
  siteinsight crawl example.com                  # then open output/report.html
  siteinsight crawl example.com --max-pages 200  # a quick look
  siteinsight crawl example.com --exclude /tag/ --delay 0.5
  siteinsight crawl example.com --render auto    # a site built by JavaScript
  siteinsight crawl example.com --fail-on error  # in CI: exit 3 on an error
  siteinsight crawl public/ --base-url https://example.com/  # a built site's folder

Run the same command again to resume a crawl that was stopped.
A [BOOL] flag needs no value, and --no-FLAG turns it off."""


def run(parser: ArgumentParser, words: Sequence[str]) -> int:
    parser.usage, parser.description = "%(prog)s [URL ...] [options]", _DESCRIPTION
    parser.add_argument("urls", nargs="*", metavar="URL", help="where to begin, or a folder")
    parser.add_argument(
        "--save", action="store_true", help="write the given options to config.json; do not crawl"
    )
    arguments = parse_with_options(parser, words)
    given = given_options(arguments)
    urls = [*arguments.urls, *filter(None, [given.get("start_url")])]
    if urls:
        given["start_url"] = urls[0] if len(urls) == 1 else json.dumps(urls)
    if not arguments.save:
        # It loads on another core while Scrapy does on this one.
        is_wanted = _surely_needs_a_reader(given, arguments.set)
        with started_ahead(READER_PROCESS) if is_wanted else nullcontext():
            return run_scrapy(given, arguments.set)

    from siteinsight.reports.option_checks import check_report_options

    options = options_to_save(given, arguments.set)
    check_report_options(options)
    save_config(options)
    print(f"Saved to {CONFIG_FILE}; `siteinsight crawl` in this folder now uses these options.")
    return ExitStatus.DONE


def _surely_needs_a_reader(given: dict[str, Any], settings: list[str]) -> bool:
    """Told before the options are resolved. A recrawl may find that it has read every page."""
    if CONFIG_FILE.exists() or any(pair.startswith("SITEINSIGHT_") for pair in settings):
        return False
    folder = given.get("output_dir", Options.model_fields["output_dir"].default)
    # Where the folder cannot be read, `Path.exists` raises; the crawl has better words for that.
    is_first = not os.access(Path(folder, DATABASE_NAME), os.F_OK)
    return is_first and given.keys().isdisjoint({"reader_processes", "broker_url", "database"})


def run_scrapy(options: dict[str, Any], settings: list[str]) -> int:
    gc.disable()  # Imports leave no garbage; our `crawl` command turns it on again.
    # Scrapy inspects the whole stack as this is imported, so it is cheapest from here.
    import scrapy.core.downloader.contextfactory  # noqa: F401
    from scrapy.cmdline import execute
    from scrapy.settings import Settings

    sys.path.append(str(Path.cwd()))  # For the user's own components, as in a Scrapy project.
    project = Settings()
    project.setmodule("siteinsight.settings", priority="project")
    argv = ["scrapy", "crawl", "site", *(f"--set={setting}" for setting in settings)]
    for name, value in options.items():
        argv += ["-a", f"{name}={json.dumps(value) if isinstance(value, list) else value}"]
    try:
        execute(argv, project)
    except SystemExit as end:
        return int(end.code or 0)
    return ExitStatus.DONE

"""`siteinsight report`."""

import sqlite3
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from siteinsight.audit_options import AuditOptions
from siteinsight.cli.option_flags import add_option_flags
from siteinsight.config import validate
from siteinsight.errors import ExitStatus, SiteInsightError
from siteinsight.plain_text import plain
from siteinsight.reports.rewriting import rewrite_reports
from siteinsight.store.locations import find_database


def run(parser: ArgumentParser, words: Sequence[str]) -> int:
    parser.add_argument("crawl", type=Path, metavar="DIR", help="an output folder or a crawl.db")
    parser.add_argument(
        "--report-dir",
        type=Path,
        metavar="FOLDER",
        help="write them here, and leave the crawl untouched (default: its own report folder)",
    )
    add_option_flags(parser, AuditOptions.model_fields)
    arguments = parser.parse_args(words)
    options = validate(
        {
            name: value
            for name, value in vars(arguments).items()
            if name in AuditOptions.model_fields
        }
    )
    try:
        folder, summary, objections = rewrite_reports(
            find_database(arguments.crawl), arguments.report_dir, options
        )
    except (OSError, sqlite3.Error) as error:
        raise SiteInsightError(
            f"Cannot write the reports of {arguments.crawl} ({error}); "
            "free some space, or give a writable folder with --report-dir."
        ) from error
    print(*summary, plain(f"Report: {folder / 'report.html'}"), sep="\n")
    for line in objections:
        print(plain(line), file=sys.stderr)
    return ExitStatus.FINDINGS if objections else ExitStatus.DONE

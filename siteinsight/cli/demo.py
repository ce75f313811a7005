"""`siteinsight demo`."""

import threading
from argparse import ArgumentParser
from collections.abc import Sequence

from siteinsight.cli.crawl import run_scrapy
from siteinsight.cli.option_flags import given_options, parse_with_options
from siteinsight.demo import serve_sample_site
from siteinsight.demo.server import USUAL_PORT


def run(parser: ArgumentParser, words: Sequence[str]) -> int:
    parser.usage = "%(prog)s [--serve] [--port PORT] [options]"
    parser.add_argument("--serve", action="store_true", help="only serve it")
    parser.add_argument(
        "--port", type=int, help=f"where to serve it (default: {USUAL_PORT} if free)"
    )
    arguments = parse_with_options(parser, words)
    with serve_sample_site(arguments.port) as url:
        if arguments.serve:
            print(f"Serving the sample site at {url} (Ctrl-C stops it).", flush=True)
            threading.Event().wait()
        return run_scrapy({**given_options(arguments), "start_url": url}, arguments.set)

"""The installed `siteinsight` command."""

import argparse
import json
import sys
import threading
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, NoReturn

from siteinsight.errors import ExitStatus, OptionError, SiteInsightError
from siteinsight.option_types import without_credentials
from siteinsight.options import Options, flags_of
from siteinsight.plain_text import plain

_YES_OR_NO = {"true", "false", "yes", "no", "on", "off", "1", "0"}


def main(argv: Sequence[str] | None = None) -> int:
    try:
        arguments = _parse(sys.argv[1:] if argv is None else argv)
        return int(arguments.command(arguments))
    except SiteInsightError as error:
        print(plain(str(error)), file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED


def _crawl(arguments: argparse.Namespace) -> int:
    given = _given_options(arguments)
    urls = [*arguments.urls, *filter(None, [given.get("start_url")])]
    if urls:
        given["start_url"] = urls[0] if len(urls) == 1 else json.dumps(urls)
    if not arguments.save:
        return _run_scrapy(given, arguments.set)

    from siteinsight.config import CONFIG_FILE, save_config

    save_config(given, arguments.set)
    print(f"Saved to {CONFIG_FILE}; `siteinsight crawl` in this folder now uses these options.")
    return ExitStatus.DONE


def _demo(arguments: argparse.Namespace) -> int:
    from siteinsight.demo import serve_sample_site

    with serve_sample_site(arguments.port) as url:
        if arguments.serve:
            print(f"Serving the sample site at {url} (Ctrl-C stops it).", flush=True)
            threading.Event().wait()
        return _run_scrapy({**_given_options(arguments), "start_url": url}, arguments.set)


def _run_scrapy(options: dict[str, Any], settings: list[str]) -> int:
    from scrapy.cmdline import execute
    from scrapy.settings import Settings

    project = Settings()
    project.setmodule("siteinsight.settings", priority="project")
    argv = ["scrapy", "crawl", "site", *(f"--set={setting}" for setting in settings)]
    for name, value in options.items():
        argv += ["-a", f"{name}={value}"]
    try:
        execute(argv, project)
    except SystemExit as end:
        return int(end.code or 0)
    return ExitStatus.DONE


def _given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name in Options.model_fields}


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="siteinsight",
        description="Crawl one website, know what each page is, and see what to fix first.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    crawl = commands.add_parser("crawl", help="crawl a site and write its reports")
    crawl.set_defaults(command=_crawl)
    crawl.add_argument("urls", nargs="*", metavar="URL", help="where to begin")
    crawl.add_argument(
        "--save", action="store_true", help="write the given options to config.json; do not crawl"
    )
    _add_option_flags(crawl)

    demo = commands.add_parser("demo", help="serve the bundled sample site and crawl it")
    demo.set_defaults(command=_demo)
    demo.add_argument("--serve", action="store_true", help="only serve it")
    demo.add_argument("--port", type=int, default=0, help="where to serve it (default: any free)")
    _add_option_flags(demo)

    arguments, unknown = parser.parse_known_args(_with_switch_values(argv))
    if flag := next((word.partition("=")[0] for word in unknown if word.startswith("-")), None):
        known = [known for name in Options.model_fields for known in _all_flags(name)]
        (nearest,) = get_close_matches(flag, [*known, "--save", "--serve"], n=1, cutoff=0)
        raise OptionError(f"Unknown flag {flag}; did you mean {nearest}?")
    if unknown:
        parser.error(f"unexpected {unknown[0]!r}")
    return arguments


def _add_option_flags(parser: argparse.ArgumentParser) -> None:
    for name, field in Options.model_fields.items():
        parser.add_argument(
            *_all_flags(name),
            dest=name,
            default=argparse.SUPPRESS,
            metavar="[BOOL]" if field.annotation is bool else "VALUE",
            help=(field.description or "").replace("%", "%%").replace("`", ""),
        )
    parser.add_argument(
        "-s", "--set", action="append", default=[], metavar="NAME=VALUE", help="a Scrapy setting"
    )


def _all_flags(option: str) -> list[str]:
    return list(dict.fromkeys([*flags_of(option), f"--{option.replace('_', '-')}"]))


def _with_switch_values(argv: Sequence[str]) -> list[str]:
    """Spell out `--switch` and `--no-switch`, so that neither swallows the URL after it."""
    fields = Options.model_fields.items()
    switches = {flags_of(name)[0] for name, field in fields if field.annotation is bool}
    words = []
    for word, following in zip(argv, [*argv[1:], ""], strict=False):
        if word in switches and following.lower() not in _YES_OR_NO:
            word = f"{word}=true"
        elif word.startswith("--no-") and (switch := word.replace("no-", "", 1)) in switches:
            word = f"{switch}=false"
        words.append(word)
    return words


class _Parser(argparse.ArgumentParser):
    def __init__(self, **keywords: Any) -> None:
        # An abbreviation that works today would break when an option is added.
        super().__init__(allow_abbrev=False, **keywords)

    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{without_credentials(message)}; see `{self.prog} --help`.")

"""The limits that end a crawl by requests, by time, or by the user's own function."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from time import monotonic

from siteinsight.errors import OptionError
from siteinsight.items import PageItem
from siteinsight.options import Options
from siteinsight.store.facts import CrawlFacts


@dataclass(frozen=True)
class CrawlState:
    """What `stop_when` is given after each stored page."""

    pages: int
    requests: int
    images: int
    errors: int
    seconds: float
    last_page: PageItem


class Limits:
    def __init__(self, options: Options, facts: CrawlFacts) -> None:
        self._options = options
        self._facts = facts
        self._last_progress = monotonic()
        self.is_out_of_requests = False

    def spend_request(self) -> bool:
        """False, and noted, if `max_requests` allows no more."""
        limit = self._options.max_requests
        if limit is not None and self._facts.requests >= limit:
            self.is_out_of_requests = True
            return False
        self._facts.requests += 1
        return True

    def note_progress(self) -> None:
        self._last_progress = monotonic()

    def overdue(self) -> str | None:
        """The option whose time has run out, if any."""
        options = self._options
        if options.max_time and self._facts.seconds >= options.max_time:
            return "max_time"
        if options.idle_timeout and monotonic() - self._last_progress >= options.idle_timeout:
            return "idle_timeout"
        return None


def load_stop_function(path: str) -> Callable[[CrawlState], object]:
    # An installed command does not look in the current folder, where users keep such a file.
    sys.path.append(str(Path.cwd()))
    try:
        function: Callable[[CrawlState], object] = resolve_name(path)
    except Exception as error:
        raise OptionError(
            f"Cannot import stop_when={path} ({error}); give it as module.function."
        ) from error
    if not callable(function):
        raise OptionError(f"stop_when={path} is not a function; give it as module.function.")
    return function

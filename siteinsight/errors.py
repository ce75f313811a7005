"""Mistakes that are the user's or the site's: each is told in one sentence, with no traceback."""

from enum import IntEnum


class ExitStatus(IntEnum):
    DONE = 0
    FAILED = 1
    BAD_USAGE = 2
    FINDINGS = 3
    INTERRUPTED = 130


class SiteInsightError(Exception):
    """The message names the cause and the remedy."""

    exit_status = ExitStatus.FAILED


class OptionError(SiteInsightError):
    exit_status = ExitStatus.BAD_USAGE

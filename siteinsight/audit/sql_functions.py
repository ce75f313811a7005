"""The functions that the rules' SQL may call."""

import re
from unicodedata import combining, east_asian_width

from siteinsight.analysis.soft_404 import is_soft_404
from siteinsight.analysis.url_kinds import (
    is_editorial,
    is_file,
    is_formality,
    is_later_page,
    is_login_variant,
    is_private,
)

_NOT_ASCII = re.compile("[^\0-\x7f]")


def width(text: str | None) -> int | None:
    """Its length, in which a Chinese, Japanese or Korean character counts as two."""
    if not text or text.isascii():
        return len(text) if text else None
    others = _NOT_ASCII.findall(text)
    return len(text) + sum(-1 if combining(c) else east_asian_width(c) in "WF" for c in others)


FUNCTIONS = (
    is_later_page,
    is_private,
    is_file,
    is_formality,
    is_editorial,
    is_login_variant,
    is_soft_404,
    width,
)

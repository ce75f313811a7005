"""Values as Excel can hold them."""

import re
import textwrap
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

LONGEST_CELL = 32_767
LONGEST_LINK = 2_079
CUT_MARK = " [cut: too long for Excel]"

_MOST_DIGITS = 15
_POINTS_A_LINE = 15
_MOST_LINES = 27  # Excel's tallest row.
_DECIMAL = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
# Excel has no earlier year, and takes 1900 for a leap year.
_FIRST_DAY = date(1900, 3, 1)
_DAY_ZERO = date(1899, 12, 30)
_ESCAPED_IN_A_LINK = re.compile(r'[%" <>\[\]^`{}](?!(?<=%)[0-9A-Fa-f]{2})')


def length(text: str) -> int:
    """As Excel counts: in UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def shortened(text: str, longest: int, mark: str) -> str:
    if length(text) <= longest:
        return text
    kept = text.encode("utf-16-le")[: 2 * (longest - len(mark))]
    return kept.decode("utf-16-le", errors="ignore") + mark


def height(value: Any, width: int) -> int:
    """In points, of this text once it is wrapped. Not every program fits a row to its text."""
    paragraphs = value if isinstance(value, list) else [value or ""]
    lines = sum(len(textwrap.wrap(text[: width * _MOST_LINES], width - 3)) for text in paragraphs)
    return _POINTS_A_LINE * min(max(lines, 1), _MOST_LINES) + 4


def as_link(url: str) -> str:
    return _ESCAPED_IN_A_LINK.sub(lambda found: f"%{ord(found[0]):02X}", url)


def as_price(text: str) -> float | None:
    is_exact = _DECIMAL.fullmatch(text) and Decimal(f"{float(text):.{_MOST_DIGITS}g}") == Decimal(
        text
    )
    return float(text) if is_exact else None


def as_day(text: str) -> int | None:
    """Excel's number for the day, in the site's own time zone."""
    with suppress(ValueError):
        day = datetime.fromisoformat(text).date()
        return (day - _DAY_ZERO).days if day >= _FIRST_DAY else None
    return None

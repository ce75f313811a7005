"""Values as Excel can hold them, and how each kind looks."""

import re
import textwrap
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from xlsxwriter import Workbook

from siteinsight.reports.xlsx.table import Kind

LONGEST_CELL = 32_767
LONGEST_LINK = 2_079
CUT_MARK = " [cut: too long for Excel]"

_MOST_DIGITS = 15
_POINTS_A_LINE = 15
_MOST_LINES = 27  # Excel's tallest row.
_DECIMAL = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
# Excel has no earlier year, and takes 1900 for a leap year.
_FIRST_DAY = date(1900, 3, 1)
# XlsxWriter escapes these in a link, which makes it longer.
_ESCAPED_IN_A_LINK = re.compile(r'%(?![0-9A-Fa-f]{2})|[" <>\[\]^`{}]')

# With this prefix, text stays text when someone edits the cell.
_TEXT = {"quote_prefix": True, "indent": 1, "align": "left"}
_NUMBER = {"align": "right"}
_LOOKS: dict[Kind, dict[str, Any]] = {
    Kind.TEXT: _TEXT,
    Kind.PROSE: _TEXT | {"text_wrap": True},
    Kind.VERDICT: _TEXT,
    Kind.LINK: _TEXT | {"font_color": "#0B57D0", "underline": True},
    Kind.COUNT: _NUMBER | {"num_format": "#,##0"},
    Kind.CODE: _NUMBER | {"num_format": "0"},
    Kind.SHARE: _NUMBER | {"num_format": "[<0.001]0.0000%;0.0%"},
    Kind.RANK: _NUMBER | {"num_format": "0.0000%"},
    Kind.PRICE: _NUMBER | {"num_format": "#,##0.00######"},
    Kind.DATE: _NUMBER | {"num_format": "yyyy-mm-dd"},
}
_RED = {"font_color": "#9C1C12", "bg_color": "#FDE3E0"}
_AMBER = {"font_color": "#7A4B00", "bg_color": "#FFF0CC"}
_BLUE = {"font_color": "#1B4A85", "bg_color": "#E3EEFB"}
_GREEN = {"font_color": "#1B5E2B", "bg_color": "#E2F3E5"}
_COLOURS = {
    **dict.fromkeys(("error", "found"), _RED),
    **dict.fromkeys(("warning", "partial", "skipped", "cut"), _AMBER),
    **dict.fromkeys(("notice", "note"), _BLUE),
    **dict.fromkeys(("clean", "complete"), _GREEN),
}
_CELL = {"valign": "top", "bottom": 1, "bottom_color": "#D9DEE5"}
_HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F3550", "valign": "vcenter"}


class Formats:
    def __init__(self, book: Workbook) -> None:
        self.of_kind = {kind: book.add_format(_CELL | look) for kind, look in _LOOKS.items()}
        self.of_verdict = {
            word: book.add_format(_CELL | _TEXT | colours) for word, colours in _COLOURS.items()
        }
        self.header = book.add_format(_HEADER | _TEXT)
        self.remark = book.add_format(_TEXT | {"italic": True})
        self.font = book.add_format()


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


def link_length(url: str) -> int:
    return length(url) + 2 * len(_ESCAPED_IN_A_LINK.findall(url))


def as_price(text: str) -> float | None:
    is_exact = _DECIMAL.fullmatch(text) and Decimal(f"{float(text):.{_MOST_DIGITS}g}") == Decimal(
        text
    )
    return float(text) if is_exact else None


def as_date(text: str) -> date | None:
    """The day in the site's own time zone."""
    with suppress(ValueError):
        day = datetime.fromisoformat(text).date()
        return day if day >= _FIRST_DAY else None
    return None

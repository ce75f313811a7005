"""Rows written as CSV, JSON or aligned text. Each writer reads the rows once, as a stream."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import orjson

from siteinsight.atomic import replacing
from siteinsight.plain_text import plain

Rows = Iterable[Sequence[object]]

_FORMULA_STARTS = ("=", "+", "-", "@")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
# Where Excel splits a line at semicolons, as in much of Europe, each starts a new cell.
_FORMULA_AFTER_SEMICOLON = re.compile(r';(?=[\s"]*[=+@-])')
_APOSTROPHE_AFTER_SEMICOLON = re.compile(r""";'(?=[\s"]*[=+@-])""")
_ROWS_MEASURED = 10_000
_WIDEST_COLUMN = 100


@contextmanager
def text_file(path: Path) -> Iterator[TextIO]:
    """A UTF-8 file that replaces `path` when the block ends well."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        if path.suffix.lower() == ".csv":
            file.write("\N{BYTE ORDER MARK}")  # Or Excel reads it in the local code page.
        yield file


def write_csv(file: TextIO, columns: Sequence[str], rows: Rows) -> None:
    csv.writer(file).writerows(map(csv_cell, row) for row in chain([columns], rows))


def csv_cell(value: object) -> object:
    """Text gets an apostrophe in front wherever a spreadsheet could see a formula."""
    if type(value) is str and value[:1].isalnum() and ";" not in value and value.isprintable():
        return value
    if value is None or type(value) is int:
        return value
    if isinstance(value, float):
        return None if math.isinf(value) else value
    text = _text(value)
    if ";" in text:
        text = _FORMULA_AFTER_SEMICOLON.sub(";'", text)
    if text.lstrip().startswith(_FORMULA_STARTS) and not _NEGATIVE_NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def without_apostrophes(cell: str) -> str:
    """The text from which `csv_cell` made this."""
    return _APOSTROPHE_AFTER_SEMICOLON.sub(";", cell.removeprefix("'"))


def write_json(file: TextIO, columns: Sequence[str], rows: Rows) -> None:
    """An array of objects, one a line."""
    keys = _distinct(columns)
    file.write("[")
    for place, row in enumerate(rows):
        line = orjson.dumps(dict(zip(keys, row, strict=True)), default=bytes.hex).decode()
        if not line.isprintable():
            line = "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in line)
        file.write(f"{',' if place else ''}\n{line}")
    file.write("\n]\n")


def write_aligned(file: TextIO, columns: Sequence[str], rows: Rows) -> None:
    """Columns are sized by the first rows; a wider cell is written whole and shifts its line."""
    rows = iter(rows)
    first_rows = list(islice(rows, _ROWS_MEASURED))
    widths, aligners = [], []
    for name, *values in zip(columns, *first_rows, strict=True):
        widths.append(min(_WIDEST_COLUMN, max(len(_text(value)) for value in (name, *values))))
        is_numeric = all(isinstance(value, int | float | None) for value in values)
        aligners.append(str.rjust if is_numeric else str.ljust)
    rule = ["-" * width for width in widths]
    for row in chain([columns, rule], first_rows, rows):
        cells = zip(aligners, row, widths, strict=True)
        line = "  ".join(align(_text(value), width) for align, value, width in cells)
        file.write(f"{line.rstrip()}\n")


def _text(value: object) -> str:
    if value is None:
        return ""
    text = value.hex() if isinstance(value, bytes) else str(value)
    return text if text.isprintable() else plain(text)


def _distinct(columns: Sequence[str]) -> list[str]:
    """A query may name two columns alike, and an object would keep only one."""
    keys: list[str] = []
    for key in columns:
        while key in keys:
            key += "_"
        keys.append(key)
    return keys

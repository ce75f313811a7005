"""Writing a table as a sheet, within Excel's limits."""

import re
from collections import Counter
from itertools import islice
from math import ceil
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.format import Format

from siteinsight.phrases import counted
from siteinsight.plain_text import plain
from siteinsight.reports.xlsx import cells
from siteinsight.reports.xlsx.cells import CUT_MARK, LONGEST_CELL, LONGEST_LINK, Formats
from siteinsight.reports.xlsx.table import Kind, Table

MOST_ROWS = 1_048_576
MOST_LINKS = 65_530

_LONGEST_CAPTION = 80
_LONGEST_PROMPT = 255
_A4 = 9
# In characters. More would be too small to read.
_WIDEST_ON_PAPER = 340
_PARTIAL = "The crawl is partial, so this is not the whole site."
_CUTS = {
    "rows": "Left out for Excel's limit on rows: the last {rows}; {whole_in} has them all.",
    "links": "Not clickable, for Excel's limit on links in a sheet: the last {urls}.",
    "long links": f"Not clickable, for having over {LONGEST_LINK:,} characters: {{urls}}.",
    "long cells": f"Cut at {LONGEST_CELL:,} characters, and marked so: {{cells}}; "
    "{whole_in} has the whole text.",
}
# Excel reads `_x000D_` as a character. XlsxWriter's own escape misses two that share a `_`.
_INSIDE_AN_ESCAPE = re.compile(r"(?<=_)(?=x[0-9A-Fa-f]{4}_)")


class Sheet:
    """It is written as it is made. `cuts` then has a sentence for each limit that it met."""

    def __init__(
        self, book: Workbook, formats: Formats, table: Table, caption: str, *, is_partial: bool
    ) -> None:
        self.name = table.name
        self._sheet, self._formats, self._table = book.add_worksheet(table.name), formats, table
        self._links = 0
        self._cut: Counter[str] = Counter()
        self._write_header()
        last_row = self._write_rows()
        self.lacks_rows = bool(self._cut["rows"])
        self.cuts = [self._sentence(limit) for limit in _CUTS if self._cut[limit]]
        if self.lacks_rows or not last_row:
            remark = self._sentence("rows") if self.lacks_rows else table.if_empty
            self._sheet.write_string(last_row + 1, 0, remark, formats.remark)
        self._add_controls(last_row)
        self._warn([_PARTIAL] * is_partial + self.cuts)
        self._lay_out_for_paper(caption, is_partial)

    def show_first(self) -> None:
        self._sheet.activate()

    def _write_header(self) -> None:
        self._sheet.set_row(0, 24)
        for place, column in enumerate(self._table.columns):
            self._sheet.set_column(place, place, column.width, self._formats.of_kind[column.kind])
            self._sheet.write_string(0, place, column.name, self._formats.header)

    def _write_rows(self) -> int:
        """Give the number of the last. One row is kept free, to say what was left out."""
        looks = [
            (column.kind, self._formats.of_kind[column.kind]) for column in self._table.columns
        ]
        wrapped = {
            place: column.width
            for place, column in enumerate(self._table.columns)
            if column.kind is Kind.PROSE
        }
        rows, row = iter(self._table.rows), 0
        for row, values in enumerate(islice(rows, MOST_ROWS - 2), start=1):
            if wrapped:
                heights = (cells.height(values[place], width) for place, width in wrapped.items())
                self._sheet.set_row(row, max(heights))
            for place, (value, (kind, look)) in enumerate(zip(values, looks, strict=True)):
                if value is not None and value != "":  # An empty cell has its column's look.
                    self._write(row, place, value, kind, look)
        self._cut["rows"] = sum(1 for _ in rows)
        return row

    def _write(self, row: int, place: int, value: Any, kind: Kind, look: Format) -> None:
        if isinstance(value, int | float):
            self._sheet.write_number(row, place, value, look)
        elif isinstance(value, list):
            self._write_text(row, place, "\n".join(map(plain, value)), look)
        elif kind is Kind.PRICE and (price := cells.as_price(value)) is not None:
            self._sheet.write_number(row, place, price, look)
        elif kind is Kind.DATE and (day := cells.as_date(value)):
            self._sheet.write_datetime(row, place, day, look)
        else:
            text = value if value.isprintable() else plain(value)
            if kind is Kind.VERDICT:
                look = self._formats.of_verdict.get(text, look)
            elif kind is Kind.LINK and self._may_link(value):
                self._sheet.write_url(row, place, value, look)
                if "_x" not in text:
                    return
            elif kind in (Kind.LINK, Kind.PRICE, Kind.DATE):
                look = self._formats.of_kind[Kind.TEXT]
            self._write_text(row, place, text, look)

    def _may_link(self, url: str) -> bool:
        if not url.startswith(("http://", "https://")) or not url.isprintable():
            return False
        if cells.link_length(url) > LONGEST_LINK:
            self._cut["long links"] += 1
            return False
        if self._links == MOST_LINKS:
            self._cut["links"] += 1
            return False
        self._links += 1
        return True

    def _write_text(self, row: int, place: int, text: str, look: Format) -> None:
        if cells.length(text) > LONGEST_CELL:
            self._cut["long cells"] += 1
            text = cells.shortened(text, LONGEST_CELL, CUT_MARK)
        if "_x" in text and len(runs := _INSIDE_AN_ESCAPE.split(text)) > 1:
            self._sheet.write_rich_string(row, place, self._formats.font, *runs, look)
        else:
            self._sheet.write_string(row, place, text, look)

    def _sentence(self, limit: str) -> str:
        count = self._cut[limit]
        return _CUTS[limit].format(
            rows=counted(count, "row"),
            urls=counted(count, "URL"),
            cells=counted(count, "cell"),
            whole_in=self._table.whole_in,
        )

    def _add_controls(self, last_row: int) -> None:
        sheet, columns = self._sheet, self._table.columns
        sheet.freeze_panes(1, self._table.frozen_columns)
        sheet.autofilter(0, 0, last_row, len(columns) - 1)
        sheet.hide_gridlines(2)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})  # As a SKU is meant to be.
        for place, column in enumerate(columns):
            if column.choices and last_row:
                # A team may have words of its own.
                choice = {"validate": "list", "source": list(column.choices), "show_error": False}
                sheet.data_validation(1, place, last_row, place, choice)

    def _warn(self, sentences: list[str]) -> None:
        """In a prompt on the first cell, which is selected when the sheet is opened."""
        if sentences:
            prompt = {
                "validate": "any",
                "input_title": "See the sheet Checks",
                "input_message": cells.shortened(" ".join(sentences), _LONGEST_PROMPT, "..."),
            }
            self._sheet.data_validation(0, 0, 0, 0, prompt)
            self._sheet.set_tab_color("#E8A317")

    def _lay_out_for_paper(self, caption: str, is_partial: bool) -> None:
        sheet = self._sheet
        sheet.set_landscape()
        sheet.set_paper(_A4)
        sheet.set_margins(left=0.4, right=0.4)
        width = sum(column.width for column in self._table.columns)
        sheet.fit_to_pages(ceil(width / _WIDEST_ON_PAPER), 0)
        sheet.repeat_columns(0, self._table.frozen_columns - 1)
        sheet.repeat_rows(0)
        # In a page's header, `&` starts a code.
        caption = cells.shortened(caption, _LONGEST_CAPTION, "...").replace("&", "&&")
        sheet.set_header(f"&L{caption}&R{_PARTIAL if is_partial else ''}")
        sheet.set_footer("&L&A&RPage &P of &N")

"""A table as a sheet: its rows, what it says of their limits, and its controls and layout."""

from collections.abc import Iterator
from functools import partial
from math import ceil
from typing import TextIO

from siteinsight.phrases import counted
from siteinsight.reports.xlsx import styles
from siteinsight.reports.xlsx.cells import LONGEST_CELL, LONGEST_LINK, shortened
from siteinsight.reports.xlsx.markup import NAMESPACES, column_letters, counted_list, escaped
from siteinsight.reports.xlsx.rows import RowWriter
from siteinsight.reports.xlsx.table import Table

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
# In characters: Excel counts a cell's margins in its column's width.
_MARGINS = 0.7109375
_CHUNK = 2**18


class Sheet:
    """Its rows go to `scratch` as it is made. `cuts` then has a sentence for each limit met."""

    def __init__(self, table: Table, scratch: TextIO, caption: str, *, is_partial: bool) -> None:
        self.name = table.name
        self._table, self._scratch = table, scratch
        self._caption, self._is_partial = caption, is_partial
        rows = RowWriter(table, scratch)
        self._last_row = self._last_filled = rows.write_table()
        self._links, self._cut = rows.links, rows.cut
        self.lacks_rows = bool(self._cut["rows"])
        self.cuts = [self._sentence(limit) for limit in _CUTS if self._cut[limit]]
        self._warnings = [_PARTIAL] * is_partial + self.cuts
        if self.lacks_rows or self._last_row == 1:
            self._last_filled += 1
            remark = self._sentence("rows") if self.lacks_rows else table.if_empty
            rows.write_remark(self._last_filled, remark)
        self.size = scratch.tell()
        self._last_column = column_letters(len(table.columns) - 1)
        own, frozen = f"'{self.name}'!", column_letters(table.frozen_columns - 1)
        self.filtered_range = f"{own}$A$1:${self._last_column}${self._last_row}"
        self.ranges_on_every_page = f"{own}$A:${frozen},{own}$1:$1"

    def xml(self, *, is_shown: bool) -> Iterator[str]:
        """Excel refuses these elements in any other order."""
        tab = '<tabColor rgb="FFE8A317"/>' if self._warnings else ""
        yield f'<worksheet {NAMESPACES}><sheetPr>{tab}<pageSetUpPr fitToPage="1"/></sheetPr>'
        yield f'<dimension ref="A1:{self._last_column}{self._last_filled}"/>'
        yield self._view(is_shown)
        yield f'<sheetFormatPr defaultRowHeight="15"/><cols>{"".join(self._columns())}</cols>'
        yield "<sheetData>"
        self._scratch.seek(0)
        yield from iter(partial(self._scratch.read, _CHUNK), "")
        yield f'</sheetData><autoFilter ref="A1:{self._last_column}{self._last_row}"/>'
        yield counted_list("dataValidations", [*self._drop_downs(), *self._prompt()])
        if self._links:
            yield f"<hyperlinks>{''.join(self._hyperlinks())}</hyperlinks>"
        yield self._layout_on_paper()
        # As a SKU is meant to be.
        yield '<ignoredErrors><ignoredError sqref="A1:XFD1048576" numberStoredAsText="1"/>'
        yield "</ignoredErrors></worksheet>"

    def link_targets(self) -> Iterator[str]:
        """In the order of their ids. A fragment is kept in the sheet."""
        return (url.partition("#")[0] for _, url in self._links)

    def _sentence(self, limit: str) -> str:
        count = self._cut[limit]
        return _CUTS[limit].format(
            rows=counted(count, "row"),
            urls=counted(count, "URL"),
            cells=counted(count, "cell"),
            whole_in=self._table.whole_in,
        )

    def _view(self, is_shown: bool) -> str:
        frozen = self._table.frozen_columns
        free = column_letters(frozen)
        return (
            f'<sheetViews><sheetView showGridLines="0" tabSelected="{is_shown:d}"'
            f' workbookViewId="0"><pane xSplit="{frozen}" ySplit="1" topLeftCell="{free}2"'
            ' activePane="bottomRight" state="frozen"/>'
            f'<selection pane="topRight" activeCell="{free}1" sqref="{free}1"/>'
            '<selection pane="bottomLeft" activeCell="A2" sqref="A2"/>'
            '<selection pane="bottomRight"/></sheetView></sheetViews>'
        )

    def _columns(self) -> Iterator[str]:
        for number, column in enumerate(self._table.columns, 1):
            yield (
                f'<col min="{number}" max="{number}" width="{column.width + _MARGINS}"'
                f' style="{styles.OF_KIND[column.kind]}" customWidth="1"/>'
            )

    def _drop_downs(self) -> Iterator[str]:
        """They refuse nothing, as a team may have words of its own."""
        for place, column in enumerate(self._table.columns):
            if column.choices and self._last_row > 1:
                at = column_letters(place)
                yield (
                    '<dataValidation type="list" allowBlank="1" showInputMessage="1"'
                    f' sqref="{at}2:{at}{self._last_row}">'
                    f'<formula1>"{escaped(",".join(column.choices))}"</formula1></dataValidation>'
                )

    def _prompt(self) -> Iterator[str]:
        """On the first cell, which is selected when the sheet is opened."""
        if self._warnings:
            text = shortened(" ".join(self._warnings), _LONGEST_PROMPT, "...")
            yield (
                '<dataValidation allowBlank="1" showInputMessage="1" showErrorMessage="1"'
                f' promptTitle="See the sheet Checks" prompt="{escaped(text)}" sqref="A1"/>'
            )

    def _hyperlinks(self) -> Iterator[str]:
        for number, (cell, url) in enumerate(self._links, 1):
            fragment = url.partition("#")[2]
            location = fragment and f' location="{escaped(fragment)}"'
            yield f'<hyperlink ref="{cell}" r:id="rId{number}"{location}/>'

    def _layout_on_paper(self) -> str:
        across = ceil(sum(column.width for column in self._table.columns) / _WIDEST_ON_PAPER)
        # In a page's header, `&` starts a code.
        caption = shortened(self._caption, _LONGEST_CAPTION, "...").replace("&", "&&")
        header = f"&L{caption}&R{_PARTIAL if self._is_partial else ''}"
        return (
            '<pageMargins left="0.4" right="0.4" top="0.75" bottom="0.75" header="0.3"'
            f' footer="0.3"/><pageSetup paperSize="{_A4}" fitToWidth="{across}" fitToHeight="0"'
            f' orientation="landscape"/><headerFooter><oddHeader>{escaped(header)}</oddHeader>'
            f"<oddFooter>{escaped('&L&A&RPage &P of &N')}</oddFooter></headerFooter>"
        )

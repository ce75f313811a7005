"""A table's values as rows of cells, within Excel's limits."""

from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Any, TextIO

from siteinsight.plain_text import plain
from siteinsight.reports.xlsx import cells, styles
from siteinsight.reports.xlsx.cells import CUT_MARK, LONGEST_CELL, LONGEST_LINK
from siteinsight.reports.xlsx.markup import column_letters, number_cell, text_cell
from siteinsight.reports.xlsx.table import Kind, Table

MOST_ROWS = 1_048_576
MOST_LINKS = 65_530

_HEADER_POINTS = 24
_AS_TEXT = styles.OF_KIND[Kind.TEXT]


class RowWriter:
    def __init__(self, table: Table, file: TextIO) -> None:
        self._table, self._file = table, file
        # Each with the name of its cell.
        self.links: list[tuple[str, str]] = []
        # By limit, how often it was met.
        self.cut: Counter[str] = Counter()

    def write_table(self) -> int:
        """Give the number of its last row. One is kept free, to say what was left out."""
        columns = self._table.columns
        of_kind: dict[Kind, Callable[[str, int, Any], str]] = {
            Kind.VERDICT: self._verdict,
            Kind.LINK: self._link,
            Kind.PRICE: self._price,
            Kind.DATE: self._date,
        }
        letters = list(map(column_letters, range(len(columns))))
        looks = [styles.OF_KIND[column.kind] for column in columns]
        writers = [of_kind.get(column.kind, self._text) for column in columns]
        wrapped = {n: column.width for n, column in enumerate(columns) if column.kind is Kind.PROSE}
        named = zip(letters, columns, strict=True)
        header = [self._text(f"{at}1", styles.HEADER, column.name) for at, column in named]
        self._write_row(1, header, _HEADER_POINTS)
        rows, row = iter(self._table.rows), 1
        for row, values in enumerate(islice(rows, MOST_ROWS - 2), start=2):
            number = str(row)
            filled = [
                (write if isinstance(value, str) else self._other)(at + number, look, value)
                for value, at, look, write in zip(values, letters, looks, writers, strict=True)
                if value is not None and value != ""  # An empty cell has its column's look.
            ]
            heights = [cells.height(values[place], width) for place, width in wrapped.items()]
            self._write_row(row, filled, max(heights) if heights else None)
        self.cut["rows"] = sum(1 for _ in rows)
        return row

    def write_remark(self, row: int, remark: str) -> None:
        self._write_row(row, [self._text(f"A{row}", styles.REMARK, remark)], None)

    def _write_row(self, row: int, filled: list[str], points: int | None) -> None:
        height = f' ht="{points}" customHeight="1"' if points else ""
        self._file.write(f'<row r="{row}"{height}>{"".join(filled)}</row>')

    def _other(self, name: str, look: int, value: Any) -> str:
        if isinstance(value, list):
            return text_cell(name, look, self._fitted("\n".join(map(plain, value))))
        return number_cell(name, look, value)

    def _text(self, name: str, look: int, text: str) -> str:
        text = text if text.isprintable() else plain(text)
        return text_cell(name, look, self._fitted(text) if 2 * len(text) > LONGEST_CELL else text)

    def _verdict(self, name: str, look: int, word: str) -> str:
        return self._text(name, styles.OF_VERDICT.get(word, look), word)

    def _price(self, name: str, look: int, text: str) -> str:
        price = cells.as_price(text)
        return self._text(name, _AS_TEXT, text) if price is None else number_cell(name, look, price)

    def _date(self, name: str, look: int, text: str) -> str:
        day = cells.as_day(text)
        return self._text(name, _AS_TEXT, text) if day is None else number_cell(name, look, day)

    def _link(self, name: str, look: int, url: str) -> str:
        if url.startswith(("http://", "https://")) and url.isprintable():
            if cells.length(target := cells.as_link(url)) > LONGEST_LINK:
                self.cut["long links"] += 1
            elif len(self.links) == MOST_LINKS:
                self.cut["links"] += 1
            else:
                self.links.append((name, target))
                return text_cell(name, look, url)
        return self._text(name, _AS_TEXT, url)

    def _fitted(self, text: str) -> str:
        self.cut["long cells"] += cells.length(text) > LONGEST_CELL
        return cells.shortened(text, LONGEST_CELL, CUT_MARK)

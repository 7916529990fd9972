"""A table as CSV, with bare numbers, and standard deviations in columns of their own."""

import csv
import io

from rotinv.reporting.document import Cell, Number, Table
from rotinv.spreadsheet import text_cell


def csv_table(table: Table) -> str:
    columns = []
    for title, cells in zip(table.header, table.columns, strict=True):
        columns.append([text_cell(title), *map(_value, cells)])
        spreads = [_spread(cell) for cell in cells]
        if any(spreads):
            columns.append([text_cell(f"{title} sd"), *spreads])
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(zip(*columns, strict=True))
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    return "\N{BYTE ORDER MARK}" + text.getvalue()


def _value(cell: Cell) -> str:
    if isinstance(cell, Number):
        return str(cell) if cell.value is None else f"{cell.value:.{cell.digits}f}"
    return text_cell(cell or "")


def _spread(cell: Cell) -> str:
    return f"{cell.spread:.{cell.digits}f}" if isinstance(cell, Number) and cell.spread is not None else ""

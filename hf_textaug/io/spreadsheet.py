"""Excel workbooks, through openpyxl. A sheet is read as the CSV of its values would be."""

import datetime
import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from typing import IO, Any

import pyarrow as pa

from ..errors import TextAugError, unknown
from ..schema import json_values
from .grid import Header, Row, filled, names_columns
from .input_file import InputFile, batches

MAX_ROWS, MAX_CELL = 1_048_576, 32_767  # Excel's own limits
# XML cannot hold these, so Excel writes _x001B_. A text that reads so already has its underscore written that way.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def _text(value: Any) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return json_values.dumps(value)
    return "" if value is None else str(value)


def _values(results: Any, formulas: Any) -> Iterator[list[Any]]:
    """A formula counts as its result. One that was never calculated is text that began with `=`."""
    for sheet in (results, formulas):
        sheet.reset_dimensions()  # the declared size is often wrong
    for row, written in zip(results.rows, formulas.values, strict=True):
        yield [
            formula if cell.value in (None, "#NAME?") and cell.data_type != "str" else cell.value
            for cell, formula in zip(row, written, strict=True)
        ]


def _texts(rows: Iterable[list[Any]], width: int = 0) -> Iterator[Row]:
    """A sheet does not store the empty cells that end a row."""
    return ([*map(_text, row), *[""] * (width - len(row))] for row in rows)


def _with_floats(rows: list[list[Any]]) -> list[list[Any]]:
    """Excel has one kind of number, so in a column of numbers a 1 beside 2.5 is a float too."""
    kinds = [set(map(type, column)) - {type(None)} for column in zip_longest(*rows)]
    return [
        [float(v) if v is not None and kinds[i] == {int, float} else v for i, v in enumerate(row)]
        for row in rows
    ]


def _sheet_name(file: InputFile, book: Any) -> str:
    if file.sheet is not None:
        if file.sheet not in book.sheetnames:
            raise unknown("sheet", file.sheet, book.sheetnames)
        return file.sheet
    tops = {sheet.title: list(islice(_texts(_values(sheet, sheet)), 20)) for sheet in book.worksheets}
    used = [name for name, rows in tops.items() if any(map(filled, rows))] or list(tops)[:1]
    for names in (
        [name for name in used if name.lower() == (file.split or "train")],
        [name for name in used if any(map(names_columns, tops[name]))],
        used,
    ):
        if len(names) == 1:
            return names[0]
    raise file.error(f"several sheets hold data: {', '.join(used)}. Name one with --sheet (sheet=).")


def read(file: InputFile) -> Iterator[pa.Table]:
    from openpyxl import load_workbook

    with file.seekable() as stream:
        books = [load_workbook(stream, read_only=True, data_only=only) for only in (True, False)]
        name = _sheet_name(file, books[0])
        rows = list(_values(books[0][name], books[1][name]))
    width = max(map(len, rows), default=0)
    header = Header.of(file, _texts(rows, width))
    cells = _texts(_with_floats(rows[header.skip :]), width)
    if header.single:  # a sheet cannot tell an empty cell from a blank line
        cells = (row if filled(row) else [] for row in cells)
    body = enumerate(cells, header.skip + 1)
    texts = [header.table(file, batch) for batch in batches(body)] or [header.table(file, [])]
    return header.typed(lambda: iter(texts))


def write(tables: Iterable[pa.Table], out: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("data")

    def cell(value: Any) -> Any:
        # Excel keeps 15 digits, and no difference between 2.0 and 2.
        exact = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
        if value is None or (exact and abs(value) < 1e15):
            return value
        text = json_values.dumps(value) if isinstance(value, list | dict) else str(value)
        text = _UNSAFE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
        if len(text) > MAX_CELL:
            raise TextAugError(f"An xlsx cell holds at most {MAX_CELL:,} characters. Write .csv or .jsonl.")
        made = WriteOnlyCell(sheet, text)
        made.data_type = "s"  # never a formula
        return made

    count = 0
    try:
        for table in tables:
            if not count:
                sheet.append([cell(name) for name in table.column_names])
                count = 1
            count += len(table)
            if count > MAX_ROWS:
                raise TextAugError(f"An xlsx sheet holds at most {MAX_ROWS:,} rows. Write .csv or .parquet.")
            for row in zip(*map(json_values.python_values, table.columns), strict=True):
                sheet.append([cell(value) for value in row])
    finally:
        book.save(out)  # also removes openpyxl's own scratch file

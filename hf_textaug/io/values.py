"""The cells of a table as typed columns, and columns as text. Arrow's own inference would read `007` as 7."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..schema.json_values import array, dumps, python_values, type_of

# NumPy prints no commas, and Python would join the strings of ['Mira' 'Holm'] into one.
_ITEM = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\w.\]}])(\s+(?=['"\w[{-]))?""", re.S)


def literal(text: str) -> Any:
    """The value of a text in JSON, or as Python or NumPy print it. Raises ValueError where it is neither."""
    try:
        return json.loads(text)
    except ValueError:
        if not text.startswith(("[", "{")):
            raise
    try:
        value = ast.literal_eval(_ITEM.sub(lambda item: f"{item[1]}," if item[2] else item[1], text))
        return json.loads(json.dumps(value))  # tuples become lists
    except (SyntaxError, TypeError, MemoryError) as error:
        raise ValueError(str(error)) from None


def is_text(column: pa.ChunkedArray) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def as_json(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Each value as JSON text."""
    if pa.types.is_integer(column.type):
        return column.cast(pa.string()).fill_null("null")
    if is_text(column) and not pc.any(pc.match_substring_regex(column, r"[\x00-\x08\x0b-\x1f]")).as_py():
        column = column.cast(pa.string())
        for character in '\\"\n\t':
            column = pc.replace_substring(column, character, json.dumps(character)[1:-1])
        return pc.binary_join_element_wise('"', column, '"', "").fill_null("null")
    return pa.chunked_array([[dumps(value) for value in python_values(column)]], pa.string())


def as_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Each value as the text of a table cell: lists and objects as JSON, and nothing for a missing value."""
    if is_text(column) or pa.types.is_integer(column.type):
        return column.cast(pa.string()).fill_null("")
    cells = [
        "" if value is None else dumps(value) if isinstance(value, bool | list | dict) else str(value)
        for value in python_values(column)
    ]
    return pa.chunked_array([cells], pa.string())


def joined(parts: Sequence[pa.ChunkedArray | str]) -> bytes:
    """The bytes of all rows, each made of its `parts`."""
    rows = pc.binary_join_element_wise(*parts, "").combine_chunks()
    return pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "")[0].as_buffer().to_pybytes()


def blanks_as_rows(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """In these tables of text, a row of nulls is a blank line. It becomes an empty row if another row follows."""
    held: list[pa.Table] = []
    for table in tables:
        filled = pc.indices_nonzero(table[0].combine_chunks().is_valid())
        end = filled[-1].as_py() + 1 if len(filled) else 0
        rows = table[:end]
        if end:
            rows, held = pa.concat_tables([*held, rows]), []
        held.append(table[end:])
        yield pa.table([column.fill_null("") for column in rows.columns], rows.column_names)


def _filled(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _fit_int64(numbers: pa.ChunkedArray) -> bool:
    try:
        numbers.filter(pc.greater(pc.binary_length(numbers), 18)).cast(pa.int64())
    except pa.ArrowInvalid:
        return False
    return True


def cell_type(cells: pa.ChunkedArray) -> pa.DataType:
    """The type of a column of cells. They are numbers only if each would be written back as it stands."""
    distinct = _filled(cells).drop_null()
    if not len(distinct):
        return pa.null()
    if pc.all(pc.match_substring_regex(distinct[:1], r"^[-0-9\[{]|^(true|false)$")).as_py():
        if pc.all(pc.match_substring_regex(distinct, r"^(0|-?[1-9][0-9]{0,18})$")).as_py():
            return pa.int64() if _fit_int64(distinct) else pa.string()
        texts = distinct.unique().to_pylist()
        try:
            values = list(map(literal, texts))
            kind = type_of(values)
        except (ValueError, RecursionError):
            return pa.string()
        if pa.types.is_nested(kind) or (
            kind in (pa.float64(), pa.bool_()) and list(map(dumps, values)) == texts
        ):
            return pa.string() if None in values else kind
    return pa.string()


def from_cells(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | pa.Array:
    if kind == pa.string():
        return cells
    if pa.types.is_nested(kind):
        return array([literal(cell) if cell else None for cell in cells.to_pylist()], kind)
    return _filled(cells).cast(kind)

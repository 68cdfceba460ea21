"""Column types that lose nothing, and columns as text.

Arrow's own inference would read `007` as 7, a date as a timestamp and `1` beside `1.5` as 1.0, so types are
settled here. A column of mixed values gets the JSON type, in which each value stays what it was.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import TextAugError

MAX_DEPTH = 32
MAX_KEYS = 2_000
TOO_DEEP = f"lists and objects are nested more than {MAX_DEPTH} deep, which is the limit. Flatten them."
MIXED = pa.json_()
_SIMPLE = {str: pa.string(), bool: pa.bool_(), float: pa.float64()}


def dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def type_of(values: Iterable[Any], depth: int = 0) -> pa.DataType:
    """The type that holds all of these JSON values as they are."""
    if depth > MAX_DEPTH:
        raise TextAugError(TOO_DEEP)
    values = [value for value in values if value is not None]
    kinds = set(map(type, values))
    if not kinds:
        return pa.null()
    if kinds == {list}:
        return pa.list_(type_of(chain.from_iterable(values), depth + 1))
    if kinds == {dict}:
        keys = dict.fromkeys(chain.from_iterable(values))
        if 0 < len(keys) <= MAX_KEYS:
            return pa.struct({key: type_of([v.get(key) for v in values], depth + 1) for key in keys})
    if kinds == {int} and min(values) >= -(2**63) and max(values) < 2**63:
        return pa.int64()
    if len(kinds) == 1 and type(values[0]) in _SIMPLE:
        return _SIMPLE[type(values[0])]
    inner = (v.values() if isinstance(v, dict) else v for v in values if isinstance(v, dict | list))
    type_of(chain.from_iterable(inner), depth + 1)  # the limit on depth holds here too
    return MIXED


def widen(a: pa.DataType, b: pa.DataType) -> pa.DataType:
    """The type that holds the values of both."""
    if a == b or b == pa.null():
        return a
    if a == pa.null():
        return b
    if pa.types.is_list(a) and pa.types.is_list(b):
        return pa.list_(widen(a.value_type, b.value_type))
    if pa.types.is_struct(a) and pa.types.is_struct(b):
        fields = {field.name: field.type for field in a}
        return pa.struct(fields | {f.name: widen(fields.get(f.name, pa.null()), f.type) for f in b})
    return MIXED


def holds(kind: pa.DataType, part: pa.DataType) -> bool:
    """Whether `part` is found anywhere within the type `kind`."""
    return kind == part or any(holds(kind.field(i).type, part) for i in range(kind.num_fields))


def _storable(value: Any, kind: pa.DataType) -> Any:
    if value is None or not holds(kind, MIXED):
        return value
    if kind == MIXED:
        return dumps(value)
    if isinstance(value, list):
        return [_storable(item, kind.value_type) for item in value]
    return {key: _storable(item, kind.field(key).type) for key, item in value.items()}


def _plain(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_list(kind):
        return pa.list_(_plain(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct({field.name: _plain(field.type) for field in kind})
    return pa.string() if kind == MIXED else kind


def array(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    if holds(kind, MIXED):
        return pa.array([_storable(value, kind) for value in values], _plain(kind)).cast(kind)
    return pa.array(values, kind)


def _restored(value: Any, kind: pa.DataType) -> Any:
    if value is None or not holds(kind, MIXED):
        return value
    if kind == MIXED:
        return json.loads(value)
    if isinstance(value, list):
        return [_restored(item, kind.value_type) for item in value]
    return {key: _restored(item, kind.field(key).type) for key, item in value.items()}


def python_values(column: pa.ChunkedArray) -> list[Any]:
    values = column.to_pylist()
    return [_restored(value, column.type) for value in values] if holds(column.type, MIXED) else values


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


def joined(parts: Sequence[pa.ChunkedArray | str], between: str = "") -> bytes:
    """The bytes of all rows, each made of its `parts`."""
    rows = pc.binary_join_element_wise(*parts, between).combine_chunks()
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
            values = [json.loads(text) for text in texts]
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
        return array([json.loads(cell) if cell else None for cell in cells.to_pylist()], kind)
    return _filled(cells).cast(kind)

"""JSON values in Arrow columns that lose nothing.

Arrow's own inference would read `1` beside `1.5` as 1.0, and refuse `[7, 10, "PER"]`. Such mixed values get the JSON
type, in which each stays what it was.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import pyarrow as pa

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


def plain_value(value: Any) -> Any:
    """A NumPy, torch or pandas value as plain Python."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain_value(inner) for key, inner in value.items()}
    if isinstance(value, list) and value and not isinstance(value[0], str | int | float):
        return [plain_value(inner) for inner in value]
    return value


def arrow_column(values: list[Any]) -> pa.Array:
    """Python values of Arrow's own choice of type, unless they are lists or objects of mixed values."""
    with suppress(pa.ArrowException):
        return pa.array(values, from_pandas=True)  # so that NaN is a missing value
    values = plain_value(values)  # Arrow knows no tensors, but looking for them costs more than augmenting
    try:
        return pa.array(values, from_pandas=True)
    except pa.ArrowException:
        if not any(isinstance(value, list | tuple | dict) for value in values):
            raise
    plain = json.loads(json.dumps([None if value != value else value for value in values]))
    return array(plain, type_of(plain))


def _restored(value: Any, kind: pa.DataType) -> Any:
    if value is None or not holds(kind, MIXED):
        return value
    if kind == MIXED:
        return json.loads(value)
    if isinstance(value, list):
        return [_restored(item, kind.value_type) for item in value]
    return {key: _restored(item, kind.field(key).type) for key, item in value.items()}


def python_rows(table: pa.Table) -> list[dict[str, Any]]:
    columns = map(python_values, table.columns)
    return [dict(zip(table.column_names, row, strict=True)) for row in zip(*columns, strict=True)]


def python_values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    values = column.to_pylist()
    return [_restored(value, column.type) for value in values] if holds(column.type, MIXED) else values

"""The rows and batches that `datasets` passes to a function, which are not Arrow tables."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import pyarrow as pa

from ..errors import TextAugError
from .layout import TEXT_COLUMNS, Roles

Update = Callable[[pa.Table], Mapping[str, Any]]
_TOKEN_COLUMNS = ("tokens", "token", "words")


def update_records(data: Any, roles: Roles, update: Update) -> Any:
    """`data`, a row or batch as a mapping or a data frame, with the columns that `update` returns."""
    if hasattr(data, "assign"):
        changed = update(_table({name: _plain(data[name]) for name in data.columns}))
        return data.assign(**{name: values.to_pylist() for name, values in changed.items()})
    if not isinstance(data, Mapping) or any(hasattr(split, "features") for split in _first_value(data)):
        raise TextAugError(
            f"An augmenter takes a string, a list of strings, a row or a batch, not this {type(data).__name__}. "
            "For a data set, call ds.map(aug) or ta.augment(ds, aug)."
        )
    # A lazy row or batch still has its Arrow table, which saves two conversions unless a column was touched.
    table: Any = getattr(data, "pa_table", None)
    if table is not None and len(getattr(data, "keys_to_format", ())) == len(data) == table.num_columns:
        from .lazy import LazyBatch, UpdatedBatch

        if isinstance(data, LazyBatch):
            return UpdatedBatch(data, update(table))
        single = True
    else:
        metadata = table.schema.metadata if table is not None else None
        columns = {name: _plain(value) for name, value in data.items()}
        single = _is_row(columns, roles)
        table = _table({name: [value] for name, value in columns.items()} if single else columns)
        table = table.replace_schema_metadata(metadata)
    changed = {name: values.to_pylist() for name, values in update(table).items()}
    changed = {name: values[0] for name, values in changed.items()} if single else changed
    return data | changed if hasattr(data, "__or__") else {**data, **changed}  # type: ignore[operator]


def _first_value(data: Mapping[str, Any]) -> list[Any]:
    return list(data.values())[:1] if isinstance(data, dict) else []


def _plain(value: Any) -> Any:
    """A NumPy, torch or pandas value as plain Python."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list) and value and not isinstance(value[0], str | int | float):
        return [_plain(inner) for inner in value]
    return value


def _is_row(columns: Mapping[str, Any], roles: Roles) -> bool:
    """A row of tokens looks like a batch of strings, so the column's role has to decide."""
    if not all(isinstance(value, list) for value in columns.values()):
        return True
    names = (roles.tokens, roles.text, *TEXT_COLUMNS, *_TOKEN_COLUMNS)
    name = next((name for name in names if name in columns), None)
    if name is None or (name != roles.tokens and name not in _TOKEN_COLUMNS):
        return False
    return all(isinstance(token, str) for token in columns[name])


def _table(columns: Mapping[str, list[Any]]) -> pa.Table:
    if len(sizes := {len(values) for values in columns.values()}) > 1:
        raise TextAugError(
            f"The columns of this batch differ in length: {sorted(sizes)}. If it is one row of tokens, "
            "name their column with .on(tokens=...)."
        )
    arrays = {}
    for name, values in columns.items():
        if not any(isinstance(value, list | tuple | dict) for value in values[:1]):
            with suppress(
                pa.ArrowException, OverflowError
            ):  # a picture, say: no annotation, and it stays as it is
                arrays[name] = pa.array(values)
            continue
        try:
            arrays[name] = pa.array(values)
        except pa.ArrowException as error:
            raise TextAugError(
                f"The column {name!r} mixes types ({error}). Write spans as {{'start': 0, 'end': 4, 'label': 'LOC'}}."
            ) from None
    return pa.table(arrays)

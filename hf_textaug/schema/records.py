"""The rows and batches that `datasets` passes to a function, which are not Arrow tables."""

from collections.abc import Callable, Mapping
from traceback import walk_stack
from typing import Any

import pyarrow as pa

from ..errors import TextAugError
from .layout import TEXT_COLUMNS, TOKEN_COLUMNS, Roles
from .nested import is_list
from .strays import stray_error

Update = Callable[[pa.Table], Mapping[str, Any]]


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
        table = table.replace_schema_metadata(metadata) if metadata else table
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
    names = (roles.tokens, roles.text, *TEXT_COLUMNS, *TOKEN_COLUMNS)
    name = next((name for name in names if name in columns), None)
    if name is None or (name != roles.tokens and name not in TOKEN_COLUMNS):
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
        try:
            arrays[name] = pa.array(values, from_pandas=True)  # so that NaN is a missing value
        except (pa.ArrowException, OverflowError) as error:
            # Anything else, such as a picture, is no annotation and stays as it is.
            if any(isinstance(value, list | tuple | dict) for value in values):
                raise stray_error(name) from error
            if name in TEXT_COLUMNS:
                raise TextAugError(
                    f"The column {name!r} holds things other than text. Make them strings."
                ) from error
    table = pa.table(arrays)
    numbered = [f.name for f in table.schema if is_list(f.type) and pa.types.is_integer(f.type.value_type)]
    return table.replace_schema_metadata(_callers_metadata(numbered)) if numbered else table


def _callers_metadata(columns: list[str]) -> dict[bytes, bytes] | None:
    """The features of the data set that is calling, if one is.

    A stream, a transform and the NumPy formats pass a `ClassLabel` as bare numbers, and give a function no way
    to ask for the names. Yet tags cannot be kept valid without them, so they are fetched from up the stack.
    """
    for frame, _ in walk_stack(None):
        if frame.f_globals.get("__name__", "").startswith("datasets."):
            owner = frame.f_locals.get("shard", frame.f_locals.get("self"))
            features = getattr(getattr(owner, "ex_iterable", owner), "features", None)
            if isinstance(features, Mapping) and all(name in features for name in columns):
                return features.arrow_schema.metadata  # type: ignore[attr-defined]
    return None

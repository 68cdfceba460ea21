"""The rows and batches that `datasets` passes to a function, which are not Arrow tables."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from ..errors import TextAugError
from . import lazy
from .guess import names
from .guess.offsets import cannot_follow
from .json_values import arrow_column, plain_value, python_values
from .roles import Roles

Update = Callable[[pa.Table], Mapping[str, Any]]


def text_list(data: Any) -> Sequence[str | None] | None:
    """The texts of a list, an array, a pandas Series or a data set's column; None for anything else."""
    if isinstance(data, Mapping) or hasattr(data, "columns") or hasattr(data, "column_names"):
        return None
    if not isinstance(data, list | tuple) and hasattr(data, "__len__") and hasattr(data, "__iter__"):
        data = [text if text == text else None for text in data]  # NaN is a missing text
    listed = isinstance(data, list | tuple) and all(isinstance(text, str | None) for text in data)
    return data if listed else None


def update_records(data: Any, roles: Roles, update: Update) -> Any:
    """`data`, a row or batch as a mapping or a data frame, with the columns that `update` returns."""
    if hasattr(data, "assign"):
        changed = update(_table({name: plain_value(data[name]) for name in data.columns}))
        return data.assign(**{name: python_values(values) for name, values in changed.items()})
    if not isinstance(data, Mapping) or any(hasattr(split, "features") for split in _first_value(data)):
        raise TextAugError(
            f"An augmenter takes a string, a list of strings, a row or a batch, not this {type(data).__name__}. "
            "For a data set, call ds.map(aug) or ta.augment(ds, aug)."
        )
    table, single = lazy.untouched_table(data), lazy.is_row(data)
    if table is not None and not single:
        return lazy.updated(data, update(table))
    if table is None:
        columns = {name: value if type(value) is list else plain_value(value) for name, value in data.items()}
        single = is_row(columns, roles)
        table = _table({name: [value] for name, value in columns.items()} if single else columns)
        table = lazy.with_features(table, data)
    changed = {name: python_values(values) for name, values in update(table).items()}
    changed = {name: values[0] for name, values in changed.items()} if single else changed
    return data | changed if hasattr(data, "__or__") else {**data, **changed}  # type: ignore[operator]


def _first_value(data: Mapping[str, Any]) -> list[Any]:
    return list(data.values())[:1] if isinstance(data, dict) else []


def is_row(columns: Mapping[str, Any], roles: Roles) -> bool:
    """A row of tokens looks like a batch of strings, so the column's role has to decide."""
    if not all(isinstance(value, list) for value in columns.values()):
        return True
    if all(isinstance(item, dict) for values in columns.values() for item in values[:1]):
        return any(columns.values())  # the messages of one chat; in a batch, each row would be a list of them
    texts = (roles.tokens, *roles.text, *names.TEXTS, *names.TOKENS)
    name = next((name for name in texts if name in columns), None)
    if name is None or (name != roles.tokens and name not in names.TOKENS):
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
            arrays[name] = arrow_column(values)
        except (pa.ArrowException, OverflowError, TypeError) as error:
            # Anything else, such as a picture, is no annotation and stays as it is.
            if any(isinstance(value, list | tuple | dict) for value in values):
                raise cannot_follow(name) from error
            if name in names.TEXTS:
                raise TextAugError(
                    f"The column {name!r} holds things other than text. Make them strings."
                ) from error
    return pa.table(arrays)

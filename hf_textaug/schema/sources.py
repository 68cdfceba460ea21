"""Whatever a user passes as data, as Arrow tables."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import islice
from typing import Any

import pyarrow as pa

from ..errors import TextAugError
from .json_values import arrow_column, plain_value

BATCH_ROWS = 2000  # enough to hide Python's overhead, few enough to stay in the processor's cache
SAMPLE_ROWS = 20_000


def is_frame(data: Any) -> bool:
    """Whether `data` is a pandas DataFrame. Asking does not import pandas."""
    return "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)


def frame_table(frame: Any) -> pa.Table:
    """A DataFrame's columns, without its index. A column of values that Arrow cannot hold is read as their texts."""
    if frame.columns.has_duplicates:
        raise TextAugError(
            f"Two columns are called {frame.columns[frame.columns.duplicated()][0]!r}. Rename one."
        )
    columns = {}
    for name, series in frame.items():
        try:
            values = (
                arrow_column(list(map(plain_value, series))) if series.dtype == object else pa.array(series)
            )
        except (pa.ArrowException, OverflowError, TypeError):
            values = pa.array(series.map(str, na_action="ignore"), pa.string(), from_pandas=True)
        kind = values.type.value_type if pa.types.is_dictionary(values.type) else values.type
        columns[str(name)] = values.cast(pa.string() if kind == pa.large_string() else kind)
    return pa.table(columns)


def not_a_data_set(data: Any) -> TextAugError:
    if isinstance(data, str | os.PathLike):
        return TextAugError(f"Expected rows, not the name {str(data)!r:.80}. Read a file with ta.read(name).")
    return TextAugError(
        f"Expected a data set, not this {type(data).__name__}. Pass a Dataset or a DataFrame, as from ta.read(file), "
        "Dataset.from_dict(columns) or Dataset.from_list(rows)."
    )


def training_split(data: Any) -> Any:
    """`data` itself, or the `train` split of a dictionary of splits."""
    if not isinstance(data, Mapping):
        return data
    if any(isinstance(value, list | str) for value in data.values()):
        raise not_a_data_set(data)
    if "train" not in data:
        raise TextAugError(f"There is no 'train' split among {list(data)}. Pass the training split itself.")
    return data["train"]


def in_arrow(data: Any) -> Any:
    """A Dataset in the Arrow format. Changing the format copies the Dataset, which small jobs notice."""
    format = data.format
    return (
        data
        if format["type"] == "arrow" and format["columns"] == data.column_names
        else data.with_format("arrow")
    )


def as_table(data: Any) -> pa.Table:
    """The rows of a Dataset in their current order, whatever its format."""
    return in_arrow(data)[:]


def sample(data: Any) -> pa.Table:
    """The rows from which a schema is guessed: all of a table, and the first of anything else."""
    data = training_split(data)
    if isinstance(data, pa.Table):
        return data
    if is_frame(data):
        return frame_table(data.head(SAMPLE_ROWS))
    if hasattr(data, "with_format") and isinstance(data, Sized):
        return in_arrow(data)[:SAMPLE_ROWS]
    rows = BATCH_ROWS if hasattr(data, "with_format") else SAMPLE_ROWS  # a stream may be slow to read
    return next(tables(data, rows), pa.table({"text": pa.array([], pa.string())}))


def bounded(data: Any) -> Iterator[pa.Table]:
    """`tables`; but of a stream, which may never end, only the first."""
    data = training_split(data)
    streamed = hasattr(data, "with_format") and not isinstance(data, Sized)
    return islice(tables(data), SAMPLE_ROWS // BATCH_ROWS if streamed else None)


def tables(data: Any, rows: int = BATCH_ROWS) -> Iterator[pa.Table]:
    """The training rows of a data set (streamed or not), a table, some tables, or a list of strings."""
    data = training_split(data)
    if hasattr(data, "with_format"):
        if not data.features:  # its Arrow format would insist on the types of the first row
            yield from map(pa.table, data.with_format(None).iter(rows))
            return
        schema, table = data.features.arrow_schema, None
        for table in data.with_format("arrow").iter(rows):
            yield table.replace_schema_metadata(schema.metadata)
        if table is None:
            yield schema.empty_table()
    elif isinstance(data, list) and all(isinstance(text, str | None) for text in data):
        yield pa.table({"text": pa.array(data, pa.large_string())})
    else:
        data = frame_table(data) if is_frame(data) else data
        for table in data if isinstance(data, Iterable) and not isinstance(data, pa.Table) else [data]:
            if not isinstance(table, pa.Table):
                raise not_a_data_set(data)
            yield from (table.slice(start, rows) for start in range(0, max(len(table), 1), rows))

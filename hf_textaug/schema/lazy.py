"""The Arrow table behind the lazy rows and batches of `Dataset.map`. Nothing else leans on `datasets`' internals.

With the table, nested columns skip two conversions that cost more than augmenting does, and a `ClassLabel` has
its names. Where these internals are not as expected, `untouched_table` gives None, and the row is read as any
other mapping is.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import pyarrow as pa

from .json_values import python_values


def untouched_table(data: Any) -> pa.Table | None:
    """The table of a lazy row or batch, unless a column has been read or changed since."""
    table = getattr(data, "pa_table", None)
    if not isinstance(table, pa.Table) or type(data).__name__ not in ("LazyRow", "LazyBatch"):
        return None
    sound = hasattr(data, "formatter") and hasattr(data, "_format_all")
    return (
        table
        if sound and len(getattr(data, "keys_to_format", ())) == len(data) == table.num_columns
        else None
    )


def is_row(data: Any) -> bool:
    return type(data).__name__ == "LazyRow"


def with_features(table: pa.Table, data: Any) -> pa.Table:
    """`table` with the features that a lazy row or batch had."""
    original = getattr(data, "pa_table", None)
    return (
        table.replace_schema_metadata(original.schema.metadata) if isinstance(original, pa.Table) else table
    )


def updated(batch: Any, columns: Mapping[str, Any]) -> Any:
    """A lazy batch with new columns. Returning a table would make `map` ignore its `remove_columns`."""
    kind: Any = type(batch)
    result = _updated_class(kind)(batch.pa_table, batch.formatter)
    for name, values in columns.items():
        result[name] = _Column(values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values)
    return result


class _Column(list[Any]):
    """A list to `datasets`, which accepts nothing else as a column, and the array itself to Arrow."""

    def __init__(self, array: pa.Array) -> None:
        self.array = array

    def __arrow_array__(self, type: pa.DataType | None = None) -> pa.Array:
        return self.array

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))  # `datasets` looks at the first only

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return python_values(self.array[index])
        return python_values(self.array.slice(range(len(self))[index], 1))[0]


@cache
def _updated_class(lazy_batch: Any) -> Any:
    class Updated(lazy_batch):
        """Whoever asks for a new column by name gets a real list."""

        def __getitem__(self, name: str) -> Any:
            if isinstance(value := super().__getitem__(name), _Column):
                value = self[name] = python_values(value.array)
            return value

        def _format_all(self) -> None:  # what `|` and `repr` call before they read `data`
            self.data = {name: self[name] for name in list(self)}

    return Updated

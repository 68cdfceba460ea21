"""Handing Arrow columns back to a batched `Dataset.map` without a detour through Python objects.

`map` accepts only lists as columns, and for nested ones the two conversions cost more than augmenting does.
Returning a table would avoid them too, but `map` would then ignore its `remove_columns`.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa
from datasets.formatting.formatting import LazyBatch


class _Column(list[Any]):
    """A list to `datasets`, and the array itself to Arrow."""

    def __init__(self, array: pa.Array) -> None:
        self.array = array

    def __arrow_array__(self, type: pa.DataType | None = None) -> pa.Array:
        return self.array

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        return (value.as_py() for value in self.array)

    def __getitem__(self, index: Any) -> Any:
        return self.array[index].to_pylist() if isinstance(index, slice) else self.array[index].as_py()


class UpdatedBatch(LazyBatch):
    """A lazy batch with new columns. Whoever asks for one by name gets a real list."""

    def __init__(self, batch: LazyBatch, columns: Mapping[str, Any]) -> None:
        super().__init__(batch.pa_table, batch.formatter)
        for name, values in columns.items():
            self[name] = _Column(values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values)

    def __getitem__(self, name: str) -> Any:
        if isinstance(value := super().__getitem__(name), _Column):
            value = self[name] = value.array.to_pylist()
        return value

    def _format_all(self) -> None:  # what `|` and `repr` call before they read `data`
        self.data = {name: self[name] for name in list(self)}

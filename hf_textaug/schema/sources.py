"""Whatever a user passes as data, as Arrow tables."""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from ..errors import TextAugError

BATCH_ROWS = 2000  # enough to hide Python's overhead, few enough to stay in the processor's cache


def training_split(data: Any) -> Any:
    """`data` itself, or the `train` split of a dictionary of splits."""
    if not isinstance(data, Mapping):
        return data
    if "train" not in data:
        raise TextAugError(f"There is no 'train' split among {list(data)}. Pass the training split itself.")
    return data["train"]


def tables(data: Any) -> Iterator[pa.Table]:
    """The training rows of a data set (streamed or not), a table, some tables, or a list of strings."""
    data = training_split(data)
    if hasattr(data, "with_format"):
        if not data.features:  # its Arrow format would insist on the types of the first row
            yield from map(pa.table, data.with_format(None).iter(BATCH_ROWS))
            return
        schema, table = data.features.arrow_schema, None
        for table in data.with_format("arrow").iter(BATCH_ROWS):
            yield table.replace_schema_metadata(schema.metadata)
        if table is None:
            yield schema.empty_table()
    elif isinstance(data, list) and all(isinstance(text, str | None) for text in data):
        yield pa.table({"text": pa.array(data, pa.large_string())})
    else:
        for table in [data] if isinstance(data, pa.Table) else data:
            yield from (table.slice(start, BATCH_ROWS) for start in range(0, max(len(table), 1), BATCH_ROWS))

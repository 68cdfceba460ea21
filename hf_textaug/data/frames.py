"""pandas DataFrames as Datasets, and rows of a Dataset as a DataFrame again."""

from typing import Any

import pyarrow as pa
from datasets import Dataset

from ..errors import TextAugError
from ..io import word_rows
from ..schema import Schema
from ..schema.json_values import python_values
from ..schema.sources import frame_table, is_frame, not_a_data_set


def as_dataset(data: Any) -> Dataset:
    """One split's rows, from a Dataset, a DataFrame or an Arrow table."""
    if isinstance(data, Dataset):
        return data
    if is_frame(data):
        return Dataset(pa.concat_tables(word_rows.as_sentences([frame_table(data)])))
    if isinstance(data, pa.Table):
        return Dataset(data)
    if hasattr(data, "column_names"):
        raise TextAugError(
            f"Expected one Dataset, not this {type(data).__name__}. Pass one split, such as ds['train'], and "
            "read a stream whole."
        )
    raise not_a_data_set(data)


def copied_frame(frame: Any, table: pa.Table, schema: Schema) -> Any:
    """The rows of `table`, which are copies of those of `frame`, with its types and with whatever no edit touches."""
    if word_rows.sentence_column(frame_table(frame)):
        return next(word_rows.as_words([table])).to_pandas()
    copied = frame.iloc[table["source_index"].to_numpy()].copy()
    own = {str(name): name for name in frame.columns}
    edited: set[str | None] = {name for text in schema.texts for name in text.columns}
    edited.update(quote.path[0] for quote in schema.quotes)
    if schema.roles.relabel:
        edited.add(schema.label)
    for name in table.column_names:
        if name in edited or name not in own:
            copied[own.get(name, name)] = python_values(table[name])
    return copied if any(frame.index.names) else copied.reset_index(drop=True)

"""A data set with copies of its rows."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from ..augmenters import Augmenter
from ..schema.sources import BATCH_ROWS, as_table, in_arrow, is_frame, tables, training_split
from .copies import ADDED, FRESH, Copier, Summary, row_keys

_STATUS = "__status__"  # a column, since a mapped function may run in another process or not at all
_MAP: dict[str, Any] = {"batched": True, "batch_size": BATCH_ROWS, "with_indices": True}


def augment(
    data: Any,
    augmenter: Augmenter,
    copies: int | None = None,
    *,
    keep_original: bool = True,
    only_labels: Any = None,
    balance: bool = False,
    drop_duplicates: bool = False,
    num_proc: int | None = None,
) -> Any:
    """Each row followed by its copies, with the columns `source_index` and `copy` (0 for the original).

    Of a `DatasetDict`, only `train` gets copies; the other splits get the two columns, so that all match.

    Args:
        data: A `Dataset`, an `IterableDataset`, a DataFrame, or a dictionary of one kind.
        augmenter: If it needs a pool and has none, a copy of it is fitted on these rows.
        copies: Variants of each row. The default is 1, or with `balance` no more than it takes.
        keep_original: Whether the original rows are in the result.
        only_labels: Copy only rows with these labels; a `ClassLabel`'s may be names or numbers.
        balance: Fill up every class to the size that the largest reaches with `copies`.
        drop_duplicates: Leave out copies that equal their original or an earlier copy of it.
        num_proc: Processes to share the work; the result is the same.

    Returns:
        The same kind of data set. A `Dataset` has the counts in `info.description`.

    Example:
        >>> more = ta.augment(ta.read("examples/reviews.csv"), ta.RandomSwap(), copies=2)
        >>> len(more), more.column_names
        (72, ['text', 'label', 'source_index', 'copy'])
    """
    import datasets

    from .frames import as_dataset, copied_frame

    given = training_split(data)
    streamed = isinstance(given, datasets.IterableDataset)
    train = given if streamed else in_arrow(as_dataset(given))
    copier = Copier.planned(train, augmenter, copies, keep_original, only_labels, balance, endless=streamed)
    added = ADDED
    if edits := copier.schema.roles.edits:
        added = ADDED.insert(0, pa.field(edits, copier.schema.edits_type))
    if streamed:
        result = _mapped_stream(train, _StreamCopier(train, copier, drop_duplicates), added)
    else:
        result = _copied(train, copier, added, drop_duplicates, num_proc)
    if is_frame(given):
        result = copied_frame(given, as_table(result), copier.schema)
    if not isinstance(data, Mapping):
        return result
    splits = {name: result if name == "train" else _as_originals(rows, added) for name, rows in data.items()}
    return type(data)(splits)  # type: ignore[call-arg]


def _features(data: Any, added: pa.Schema) -> Any:
    from datasets import Features

    return Features({**data.features, **Features.from_arrow_schema(added)}) if data.features else None


def _copied(arrow: Any, copier: Copier, added: pa.Schema, drop_duplicates: bool, num_proc: int | None) -> Any:
    import datasets

    features = _features(arrow, added.append(pa.field(_STATUS, pa.int8())))
    if num_proc:
        copier(arrow[:1], 0)  # loads the kernels and resources once, before any worker is forked
    if len(arrow):
        result = arrow.map(
            _rows_and_statuses, fn_kwargs={"copier": copier}, num_proc=num_proc, features=features, **_MAP
        )
    else:
        result = datasets.Dataset.from_dict({name: [] for name in features}, features)
    statuses = result.data[_STATUS].to_numpy()
    result = result.remove_columns(_STATUS)
    result.reset_format()
    if drop_duplicates and statuses.any():
        result = result.select(np.flatnonzero(statuses == FRESH))
    result.info.description = str(Summary.of(len(arrow), statuses, drop_duplicates))
    if datasets.is_progress_bar_enabled():
        print(result.info.description, file=sys.stderr)
    return result


def _rows_and_statuses(table: pa.Table, indices: list[int], copier: Copier) -> pa.Table:
    out, statuses = copier(table, indices[0])
    return out.append_column(_STATUS, pa.array(statuses))


def _mapped_stream(stream: Any, function: Any, added: pa.Schema) -> Any:
    features = _features(stream, added)
    # Without features, the Arrow format would insist on the types of the first row.
    source = stream.with_format("arrow" if features else None)
    return source.map(_on_stream, fn_kwargs={"function": function}, features=features, **_MAP).with_format(
        None
    )


def _on_stream(batch: Any, indices: list[int], function: Any) -> Any:
    if isinstance(batch, dict):
        return function(pa.table(batch), indices[0]).to_pydict()
    return function(batch, indices[0])


class _StreamCopier:
    """Copies the rows of one pass over a stream.

    Each node or loader worker reads its own shards and counts their rows from 0. So a pass that does not begin
    with the stream's first row counts on from a large number, which its own first rows decide.
    """

    def __init__(self, stream: Any, copier: Copier, drop_duplicates: bool) -> None:
        self.copier, self.drop_duplicates = copier, drop_duplicates
        self.opening = self._keys(next(tables(stream, 1))) if stream.num_shards > 1 else None
        self.base: int | None = None

    def _keys(self, table: pa.Table) -> list[int]:
        return row_keys(self.copier.augmenter.schema_for(table.schema), table).tolist()

    def __call__(self, table: pa.Table, first: int) -> pa.Table:
        if self.base is None or first == 0:
            keys = self._keys(table) if self.opening else []
            from_the_start = not self.opening or (first == 0 and keys[:1] == self.opening)
            self.base = 0 if from_the_start else (1 + sum(keys) % (2**31 - 2)) << 32
        out, statuses = self.copier(table, first, self.base)
        return out.filter(statuses == FRESH) if self.drop_duplicates else out


def _as_originals(split: Any, added: pa.Schema) -> Any:
    """A split with the columns that `train` has gained."""

    def new_columns(rows: int, first: int) -> dict[str, pa.Array]:
        columns = {
            field.name: pa.repeat(pa.scalar([], field.type), rows) for field in added if field not in ADDED
        }
        return columns | {"source_index": pa.array(np.arange(rows) + first), "copy": pa.repeat(0, rows)}

    def numbered(table: pa.Table, first: int) -> pa.Table:
        return pa.table(
            dict(zip(table.column_names, table.columns, strict=True)) | new_columns(len(table), first)
        )

    if is_frame(split):
        return split.assign(
            **{name: values.to_pylist() for name, values in new_columns(len(split), 0).items()}
        )
    if not hasattr(split, "__len__"):
        return _mapped_stream(split, numbered, added)
    for name, values in new_columns(len(split), 0).items():
        if name not in split.column_names:
            split = split.add_column(name, values)
    return split

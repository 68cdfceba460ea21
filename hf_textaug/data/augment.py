"""A data set with copies of its rows."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from ..augmenters import Augmenter
from ..errors import TextAugError
from ..schema.changes import EDITS
from ..schema.sources import BATCH_ROWS, training_split
from .copies import ADDED, FRESH, Copier, Summary

_FATE = "__fate__"  # a column, since a mapped function may run in another process or not at all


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

    Of a `DatasetDict`, only `train` changes. A `Dataset` result has the counts in `info.description`.

    Args:
        data: A `Dataset`, an `IterableDataset`, or a dictionary of either.
        augmenter: If it needs a pool and has none, a copy of it is fitted on these rows.
        copies: Variants of each row. The default is 1, or with `balance` no more than it takes.
        keep_original: Whether the original rows are in the result.
        only_labels: Copy only rows with these labels; a `ClassLabel`'s may be names or numbers.
        balance: Fill up every class to the size that the largest reaches with `copies`.
        drop_duplicates: Leave out copies that equal their original or an earlier copy of it.
        num_proc: Processes to share the work; the result is the same.
    """
    import datasets

    train = training_split(data)
    if not isinstance(train, datasets.Dataset | datasets.IterableDataset):
        raise TextAugError(
            f"augment takes a data set, not a {type(train).__name__}. Use ta.read(file) or Dataset.from_dict(...)."
        )
    streamed, features = isinstance(train, datasets.IterableDataset), None
    if streamed and train.features and isinstance(augmenter, Augmenter):
        augmenter = augmenter.on(features=train.features)
    copier = Copier.planned(train, augmenter, copies, keep_original, only_labels, balance, endless=streamed)
    if train.features:
        added = [(augmenter.roles.edits, EDITS)] * bool(augmenter.roles.edits) + list(ADDED)
        added += [(_FATE, pa.int8())] * (not streamed)
        features = datasets.Features(
            {**train.features, **datasets.Features.from_arrow_schema(pa.schema(added))}
        )
    options: dict[str, Any] = {
        "batched": True,
        "batch_size": BATCH_ROWS,
        "with_indices": True,
        "features": features,
    }

    if streamed:
        # Without features, the Arrow format would insist on the types of the first row.
        source, settings = (
            train.with_format("arrow" if features else None),
            {"copier": copier, "drop": drop_duplicates},
        )
        result = source.map(_streamed_rows, fn_kwargs=settings, **options).with_format(None)
    else:
        arrow = train.with_format("arrow")
        copier(arrow[:1], 0)  # loads the kernels and resources once, before any worker is forked
        if not len(train):
            result = datasets.Dataset.from_dict({name: [] for name in features or ()}, features)
        else:
            result = arrow.map(_rows_and_fates, fn_kwargs={"copier": copier}, num_proc=num_proc, **options)
        fates = result.data[_FATE].to_numpy()
        result = result.remove_columns(_FATE).with_format(None)
        result = result.select(np.flatnonzero(fates == FRESH)) if drop_duplicates and fates.any() else result
        result.info.description = str(Summary.of(len(train), fates, drop_duplicates))
        if datasets.is_progress_bar_enabled():
            print(result.info.description, file=sys.stderr)
    return type(data)({**data, "train": result}) if isinstance(data, Mapping) else result  # type: ignore[call-arg]


def _streamed_rows(batch: Any, indices: list[int], copier: Copier, drop: bool) -> Any:
    out, fates = copier(pa.table(batch) if isinstance(batch, dict) else batch, indices[0])
    out = out.filter(fates == FRESH) if drop else out
    return out.to_pydict() if isinstance(batch, dict) else out


def _rows_and_fates(table: pa.Table, indices: list[int], copier: Copier) -> pa.Table:
    out, fates = copier(table, indices[0])
    return out.append_column(_FATE, pa.array(fates))

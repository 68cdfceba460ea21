"""Stratified splits that keep a row, its copies and every row of the same text on one side."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import Dataset
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..errors import TextAugError
from ..schema import Layout
from ..schema.markers import MARKER
from .unmarked import likely_sources

_MARKERS_AND_SPACES = re.compile(rf"{MARKER}|\s+")


def as_table(data: Dataset) -> pa.Table:
    """The rows of a Dataset in their current order, whatever its format."""
    return data.with_format("arrow")[:]


def _texts(table: pa.Table, layout: Layout) -> list[str]:
    """One sentence is the same text whichever entities are marked in it, and in any case or spacing."""
    return [_MARKERS_AND_SPACES.sub("", text or "").casefold() for text in layout.sentences(table)]


def _codes(values: list) -> np.ndarray:
    seen: dict[Any, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values], dtype=np.int64)


def _sources(table: pa.Table, layout: Layout, strata: np.ndarray) -> np.ndarray:
    if "source_index" in table.column_names:
        return _codes(table["source_index"].to_pylist())
    labels = strata * (layout.task(table) != "tags")  # an edit may change a row's rarest tag
    return likely_sources([text or "" for text in layout.sentences(table)], labels)


def _families(table: pa.Table, layout: Layout, strata: np.ndarray) -> np.ndarray:
    """A number for each row, shared by rows that are linked through their text or their source."""
    texts, rows = _codes(_texts(table, layout)), len(table)
    links = coo_array((np.ones(rows), (texts, rows + _sources(table, layout, strata))), (2 * rows,) * 2)
    return _codes(connected_components(links, directed=False)[1][texts].tolist())


def _strata(table: pa.Table, layout: Layout) -> np.ndarray:
    """The label of each row, or its rarest tag."""
    if layout.task(table) == "tags":
        rows = [tags or [None] for tags in table[layout.tags].to_pylist()]
        counts = Counter(tag for tags in rows for tag in tags)
        return _codes([min(tags, key=counts.__getitem__) for tags in rows])
    return _codes(list(map(str, table[layout.label].to_pylist())) if layout.label else [0] * len(table))


def _originals(table: pa.Table) -> np.ndarray:
    if {"source_index", "copy"} <= set(table.column_names):
        return table["copy"].to_numpy() == 0
    return np.ones(len(table), bool)


def _leading(table: pa.Table, layout: Layout, share: float, rng: np.random.Generator) -> np.ndarray:
    """Which rows lie in the first `share` of a random order, every start of which is stratified."""
    row_strata = _strata(table, layout)
    families = _families(table, layout, row_strata)
    strata = row_strata[np.unique(families, return_index=True)[1]]
    sizes = np.bincount(families, _originals(table))
    place = np.empty(len(strata))
    for stratum in range(strata.max() + 1):
        members = rng.permutation(np.flatnonzero(strata == stratum))
        place[members] = (np.arange(len(members)) + rng.random()) / max(len(members), 1)
        place[members[:1]] = -1  # no class goes missing, however rare
    for stratum in np.setdiff1d(row_strata, strata):  # nor one that only shares its texts with other classes
        place[families[row_strata == stratum][0]] = -1
    order = np.argsort(place, kind="stable")
    count = np.searchsorted(sizes[order].cumsum(), round(share * sizes.sum())) + 1
    return np.isin(families, order[: max(count, (place < 0).sum())])


def _select(data: Dataset, chosen: np.ndarray) -> Dataset:
    return data.select(np.flatnonzero(chosen), keep_in_memory=True)


def take_fraction(data: Dataset, share: float, seed: int = 0, **roles: Any) -> Dataset:
    """A stratified share of the rows. With one seed, a smaller share lies within every larger one."""
    if not 0 < share <= 1:
        raise TextAugError(f"A fraction must be above 0 and at most 1, not {share}.")
    if share == 1 or not len(data):
        return data
    table = as_table(data)
    return _select(data, _leading(table, Layout.of(table, **roles), share, np.random.default_rng([seed, 0])))


def split_dev(data: Dataset, share: float = 0.1, seed: int = 0, **roles: Any) -> tuple[Dataset, Dataset]:
    """Training and dev rows. Dev holds originals only, and their copies are in neither part.

    Every class keeps a training row, so dev may be smaller than `share`, or empty.
    """
    if not 0 <= share < 1:
        raise TextAugError(f"The dev share must be at least 0 and below 1, not {share}.")
    if share == 0 or not len(data):
        return data, data.select([])
    table = as_table(data)
    training = _leading(table, Layout.of(table, **roles), 1 - share, np.random.default_rng([seed, 1]))
    return _select(data, training), _select(data, ~training & _originals(table))


def shared_rows(train: Dataset, test: Dataset, **roles: Any) -> list[int]:
    """The rows of `test` whose text is also in `train`."""
    seen, tested = (_texts(table, Layout.of(table, **roles)) for table in map(as_table, (train, test)))
    known = set(seen)
    return [row for row, text in enumerate(tested) if text in known]

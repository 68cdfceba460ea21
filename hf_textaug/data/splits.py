"""Stratified splits that keep a row, its copies and every row of the same text on one side."""

import logging
import re
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import Dataset
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..errors import TextAugError
from ..schema import Schema
from ..schema.markers import MARKER
from ..schema.sentences import sentences
from ..schema.sources import as_table, frame_table, is_frame
from ..schema.targets.labels import label_name
from .frames import as_dataset
from .twins import find_twins

_MARKERS_AND_SPACES = re.compile(rf"{MARKER}|\s+")

logger = logging.getLogger(__name__)


def _texts(table: pa.Table, schema: Schema) -> list[str]:
    """One sentence is the same text whichever entities are marked in it, and in any case or spacing."""
    return [_MARKERS_AND_SPACES.sub("", text).casefold() for text in sentences(schema, table)]


def _codes(values: list) -> np.ndarray:
    seen: dict[Any, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values], dtype=np.int64)


def _numbers(table: pa.Table, name: str) -> list[Any]:
    """A column of lineage. pandas fills its gaps with NaN, and then writes the rest as 1.0, 2.0."""
    labels = (label_name(value, None) for value in table[name].to_pylist())
    return [
        int(label.removesuffix(".0")) if label and re.fullmatch(r"\d+(\.0)?", label) else label
        for label in labels
    ]


def _sources(table: pa.Table, schema: Schema, strata: np.ndarray) -> list[Any]:
    """The source of each row. Rows without one were joined to the copies, and stand for sources 0, 1, 2..."""
    if "source_index" not in table.column_names:
        return list(range(len(table)))
    sources = _numbers(table, "source_index")
    joined = [row for row, source in enumerate(sources) if source is None]
    copies = {row: source for row, source in enumerate(sources) if source is not None}
    if not joined or not copies:
        return sources if copies else joined
    in_one_run = joined[-1] - joined[0] == len(joined) - 1
    if in_one_run and all(source in range(len(joined)) for source in copies.values()):
        # Tags change with their mentions, so only a row's own label can confirm the link.
        labelled = schema.target is not None and schema.target.column == schema.label
        if not labelled or all(strata[row] == strata[joined[source]] for row, source in copies.items()):
            return [row - joined[0] if source is None else source for row, source in enumerate(sources)]
    if _originals(table, schema).any():  # so the joined rows are other ones
        return [("row", row) if source is None else source for row, source in enumerate(sources)]
    logger.warning(
        "Some rows are copies, and nothing says of which others, so none can be held back. Give dev rows, or "
        "let augment keep the originals."
    )
    return [0] * len(table)


def _originals(table: pa.Table, schema: Schema) -> np.ndarray:
    """A mask of the rows that `augment` has marked as originals."""
    if not schema.lineage:
        return np.zeros(len(table), bool)
    return np.array([copy == 0 for copy in _numbers(table, "copy")], bool)


class _Families:
    """The rows that are linked through their text or their source, or as twins, and so stay together."""

    def __init__(self, table: pa.Table, schema: Schema) -> None:
        target, rows = schema.target, len(table)
        self.strata = _codes(target.strata(target.values(table, schema)) if target else [0] * rows)
        texts, self.sources = _codes(_texts(table, schema)), _codes(_sources(table, schema, self.strata))
        links = coo_array((np.ones(rows), (texts, rows + self.sources)), (2 * rows,) * 2)
        if twins := find_twins(table, schema):
            links += coo_array((np.ones(rows), (texts, texts[twins.nearest])), links.shape)
        self.of_row = _codes(connected_components(links, directed=False)[1][texts].tolist())

    def leading(self, share: float, rng: np.random.Generator) -> np.ndarray:
        """Which rows lie in the first `share` of the sources, in a random order whose every start is stratified."""
        families = self.of_row
        strata = self.strata[np.unique(families, return_index=True)[1]]
        sizes = np.bincount(families[np.unique(self.sources, return_index=True)[1]], minlength=len(strata))
        place = np.empty(len(strata))
        for stratum in range(strata.max() + 1):
            members = rng.permutation(np.flatnonzero(strata == stratum))
            place[members] = (np.arange(len(members)) + rng.random()) / max(len(members), 1)
            place[members[:1]] = -1  # no class goes missing, however rare
        for stratum in np.setdiff1d(self.strata, strata):  # nor one that only shares its texts with others
            place[families[self.strata == stratum][0]] = -1
        order = np.argsort(place, kind="stable")
        count = np.searchsorted(sizes[order].cumsum(), round(share * sizes.sum())) + 1
        return np.isin(families, order[: max(count, (place < 0).sum())])


def families(table: pa.Table, schema: Schema) -> np.ndarray:
    """A number for each row, which it shares with its copies, its twins and with every row of the same text."""
    return _Families(table, schema).of_row


def _select(data: Any, chosen: np.ndarray) -> Any:
    rows = np.flatnonzero(chosen)
    return data.iloc[rows] if is_frame(data) else data.select(rows, keep_in_memory=True)


def take_fraction(data: Dataset, schema: Schema, share: float, seed: int = 0) -> Dataset:
    """A stratified share of the rows. With one seed, a smaller share lies within every larger one."""
    if not 0 < share <= 1:
        raise TextAugError(f"A fraction must be above 0 and at most 1, not {share}.")
    if share == 1 or not len(data):
        return data
    table = as_table(data)
    linked = _Families(table, schema.applied_to(table))
    return _select(data, linked.leading(share, np.random.default_rng([seed, 0])))


def split_dev(
    data: Any, share: float = 0.1, seed: int = 0, *, schema: Schema | None = None, **roles: Any
) -> tuple[Any, Any]:
    """Training and dev rows, stratified, with no text and no source on both sides.

    Every class keeps a training row, so dev may be smaller than `share`, or empty. Where `augment` has kept
    a dev row's original, its copies are in neither part, and a warning counts them. Where most rows have a twin,
    which is nearly the same text with another label, twins stay together too.

    Args:
        data: Labelled rows, which may hold copies. A DataFrame gives DataFrames.
        share: The part of them to hold back.
        seed: Another seed holds back others.
        schema: That of `data`, if it is known already.
        **roles: Which column is which, as in `Augmenter.on`.

    Example:
        >>> train, dev = ta.models.split_dev(ta.read("examples/reviews.csv"), share=0.25)
        >>> len(train), len(dev)
        (18, 6)
    """
    data = data if is_frame(data) else as_dataset(data)
    if not 0 <= share < 1:
        raise TextAugError(f"The dev share must be at least 0 and below 1, not {share}.")
    if share == 0 or not len(data):
        return data, _select(data, np.zeros(0, bool))
    table = frame_table(data) if is_frame(data) else as_table(data)
    schema = schema or Schema.infer(table, **roles)
    linked, originals = _Families(table, schema), _originals(table, schema)
    training = linked.leading(1 - share, np.random.default_rng([seed, 1]))
    spare = ~training & ~originals & np.isin(linked.sources, linked.sources[originals])
    if spare.any():
        logger.warning(
            "%s copies of dev rows are set aside, so that dev holds originals.", f"{spare.sum():,}"
        )
    return _select(data, training), _select(data, ~training & ~spare)


def shared_rows(train: Dataset, test: Dataset, schema: Schema) -> list[int]:
    """The rows of `test` whose text is also in `train`."""
    seen, tested = (_texts(table, schema.applied_to(table)) for table in map(as_table, (train, test)))
    known = set(seen)
    return [row for row, text in enumerate(tested) if text in known]

"""Texts that are gathered from the training rows, to be lent to other rows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field
from functools import cached_property
from heapq import nsmallest
from typing import Any
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine import Batch, Draws, Strings, Tokens
from ..engine.compiled import Array, offsets
from ..errors import TextAugError
from .editor import Editor

GROUP_LIMIT = 5000  # texts a group, so that fitting on a stream takes bounded memory
Groups = Mapping[str, Sequence[str]]


class Pool:
    """Groups of texts, ready to be drawn from."""

    def __init__(self, groups: Groups) -> None:
        self._names = pa.array(list(groups), pa.string())
        self._first = offsets(
            np.array([*map(len, groups.values()), 0], np.int64)
        )  # the last group is for misses
        self.texts = Strings.of([*(text for texts in groups.values() for text in texts), ""])
        self._hashes = self.texts.hashes(as_words=True)

    def find(self, names: pa.Array) -> Array:
        return pc.index_in(names, self._names).fill_null(len(self._names)).to_numpy().astype(np.int64)

    def draw(self, groups: Array, own: Array, rows: Array, draws: Draws) -> tuple[Array, Array]:
        """A text from each group that differs from the one hashed as `own`, and whether there was one."""
        first = self._first[groups]
        counts = self._first[groups + 1] - first
        turns = draws.turns(rows, own, counts)
        turns += self._hashes[first + turns] == own
        which = first + turns % np.maximum(counts, 1)
        return which, (counts > 0) & (self._hashes[which] != own)


class Pooled(Editor, abstract=True):
    """An editor that draws on a pool. `fit` fills it, and it is saved with the pipeline."""

    pool: Groups | None = field(default=None, repr=False)

    def offers(self, tokens: Tokens) -> Iterable[tuple[str | None, str]]:
        """What these rows add to the pool: a group's name, or None for nothing, and a text."""
        raise NotImplementedError

    def groups(self) -> Groups | None:
        return self.pool

    @property
    def needs_fit(self) -> bool:
        return self.groups() is None

    def collector(self) -> "PoolCollector | None":
        return PoolCollector(self)

    @cached_property
    def _pool(self) -> Pool:
        if (groups := self.groups()) is None:
            raise TextAugError(
                f"{type(self).__name__} has no pool yet. Call aug.fit(training_rows) first, or use ta.augment "
                "or ta.online, which do."
            )
        return Pool(groups)


class PoolCollector:
    """Fills the `pool` of an editor with what it `offers`."""

    def __init__(self, owner: Any) -> None:
        self._owner = owner
        self._groups: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, batch: Batch, active: Array) -> None:
        draws = Draws.of(batch.data, batch.bounds, 0, 0).only(active)
        for name, text in self._owner.offers(self._owner.tokens(batch, draws)):
            if name is not None:
                self._groups[name].add(text)
                if len(self._groups[name]) > 2 * GROUP_LIMIT:
                    self._groups[name] = set(_sample(self._groups[name]))

    def finish(self) -> None:
        self._owner.__dict__.pop("_pool", None)
        self._owner._set(pool={name: _sample(self._groups[name]) for name in sorted(self._groups)})


def _sample(texts: set[str]) -> list[str]:
    """Chosen and ordered by hash, so that the order of the rows does not matter."""
    return nsmallest(GROUP_LIMIT, texts, key=lambda text: (crc32(text.encode()), text))


def joined(*parts: pa.Array | str) -> pa.Array:
    """The names of groups that are told apart by several things."""
    return pc.binary_join_element_wise(*parts, "\t")


def row_labels(batch: Batch, augmenter: Editor) -> pa.Array:
    if batch.notes.labels is None:
        raise TextAugError(
            f"{type(augmenter).__name__} borrows from rows of the same label, but there is no label column. "
            "Name it with .on(label=...) or --label, or pass same_label=False."
        )
    return batch.notes.labels

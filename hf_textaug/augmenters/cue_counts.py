"""Learning label cues from the training rows."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine import Batch, Tokens
from ..engine.compiled import Array, offsets
from ..engine.hashing import ODD, HashTable
from ..schema.targets.number import as_number
from .cues import INNER, SIDES, Cues, context_words, label_strata, parts_of

ROWS_A_LABEL = 2000  # so that a large set takes bounded time and memory
MOST_ROWS = 100_000
_DOUBT = 2  # as many rows again, of no label, are assumed for each word
_WEAKEST = 100  # lighter words are not kept
_ROWS_TO_TELL = 100  # fewer cannot show that a side carries no label
# A side is free if it tells less than the first share of what the most telling part does. So is one that tells less
# than the second, if that is also little in itself.
_FAR_LESS, _LESS, _LITTLE = 0.35, 0.7, 0.05


class _Words(NamedTuple):
    """The words of the rows, each with its row, the number of that row's label, and its part."""

    words: Array
    rows: Array
    labels: Array
    parts: Array

    def take(self, which: Array) -> "_Words":
        return _Words(*(values[which] for values in self))

    def once(self) -> "_Words":
        """A word counts once in a row."""
        return self.take(np.unique(self.rows * ODD + self.words, return_index=True)[1])

    def weights(self, shares: Array) -> tuple[Array, Array, Array]:
        """Words, labels, and how much more of that word's rows have that label than of all rows; at most 1."""
        seen = self.once()
        pairs, counts = np.unique(seen.words * len(shares) + seen.labels, return_counts=True)
        words, labels = np.divmod(pairs, len(shares))
        totals = np.bincount(seen.words)[words]
        return words, labels, (counts - shares[labels] * totals) / (totals + _DOUBT) / (1 - shares[labels])


class CueCollector:
    """It is given batches as a pool's collector is. With `numeric`, the labels are numbers."""

    def __init__(self, numeric: bool) -> None:
        self._numeric = numeric
        self._counts: Counter[str] = Counter()
        self._labels: list[str] = []
        self._parts: list[tuple[pa.Array, Array, Array]] = []

    def add(self, batch: Batch, active: Array) -> None:
        if (labels := batch.notes.labels) is None or len(self._labels) >= MOST_ROWS:
            return
        full = [label for label, count in self._counts.items() if count >= ROWS_A_LABEL]
        active = active & ~np.asarray(pc.is_in(labels, pa.array(["", *full])))
        tokens = Tokens(batch, active, HashTable())
        words = np.flatnonzero(context_words(tokens))
        rows = len(self._labels) + offsets(active)[tokens.row[words]]
        self._parts.append((tokens.lower_case(words), rows, parts_of(tokens)[words]))
        taken = labels.filter(active).to_pylist()
        self._labels += taken
        self._counts.update(taken)

    def cues(self) -> Cues | None:
        """None where the rows have fewer than two labels."""
        edges = _thirds(self._labels) if self._numeric else ()
        strata = label_strata(pa.array(self._labels, pa.string()), edges).to_pylist()
        names, of_row, sizes = np.unique(strata, return_inverse=True, return_counts=True)
        if len(names) < 2:
            return None
        texts, rows, parts = zip(*self._parts, strict=True)
        encoded = pa.concat_arrays(texts).dictionary_encode()
        of_word = np.concatenate(rows)
        numbers = encoded.indices.to_numpy().astype(np.int64)
        seen, shares = _Words(numbers, of_word, of_row[of_word], np.concatenate(parts)), sizes / sizes.sum()
        free = _free_sides(seen, shares, len(of_row))
        words, labels, weights = seen.weights(shares)
        weights = np.round(1000 * weights).astype(int)
        kept = np.flatnonzero(weights >= _WEAKEST)
        found: dict[str, dict[str, int]] = {name: {} for name in names.tolist()}
        spelled = encoded.dictionary.take(words[kept]).to_pylist()
        for word, label, weight in sorted(
            zip(spelled, names[labels[kept]].tolist(), weights[kept].tolist(), strict=True)
        ):
            found[label][word] = weight
        return Cues(found, free, edges)


def _thirds(labels: list[str]) -> tuple[float, ...]:
    numbers = [number for number in map(as_number, labels) if number is not None]
    return tuple(np.quantile(numbers or [0], [1 / 3, 2 / 3]).tolist())


def _free_sides(seen: _Words, shares: Array, rows: int) -> tuple[str, ...]:
    if rows < _ROWS_TO_TELL or (seen.parts == INNER).all():
        return ()
    told = [_told(seen.take(seen.parts == part).once(), shares) / rows for part in range(INNER + 1)]
    most = max(_FAR_LESS * max(told), min(_LESS * max(told), _LITTLE))
    return tuple(side for side, own in zip(SIDES, told, strict=False) if own < most)


def _told(seen: _Words, shares: Array) -> float:
    """How much more often than by chance the other rows with the same words have a row's label, summed over rows.

    Each row is judged by the one of its words whose other rows agree most among themselves.
    """
    if not len(seen.words):
        return 0
    pairs, pair_of, counts = np.unique(
        seen.words * len(shares) + seen.labels, return_inverse=True, return_counts=True
    )
    others, alike = np.bincount(seen.words)[seen.words] - 1, counts[pair_of] - 1
    # The sum of each label's squared count, without the row itself, grows with how well they agree.
    squares = np.bincount(pairs // len(shares), counts**2)[seen.words] - 2 * alike - 1
    agreement = (squares - others) / (others + _DOUBT) ** 2
    order = np.lexsort((seen.labels, alike, -agreement, seen.rows))
    best = order[np.unique(seen.rows[order], return_index=True)[1]]
    best = best[others[best] > 0]
    return float((alike[best] / others[best] - shares[seen.labels[best]]).sum())

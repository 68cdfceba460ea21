"""Copies in rows that do not say so, as in a plain CoNLL file: they follow their original and resemble it."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

_SHARED_WORDS = 0.5  # of the shorter row
_LEAST_COPIES = 0.25  # of all rows; one copy of each row gives a half
_PERIODS = range(2, 102)


def likely_sources(texts: Sequence[str], labels: np.ndarray) -> np.ndarray:
    """A number for each row, shared by the run of like rows that it stands in.

    Each row has its own unless such runs are the rule, and rows far apart are not alike as well.
    """
    words = lru_cache(16)(lambda row: frozenset(texts[row].casefold().split()))

    def alike(one: int, other: int) -> bool:
        shared, shorter = len(words(one) & words(other)), min(len(words(one)), len(words(other)))
        return bool(labels[one] == labels[other]) and shared >= _SHARED_WORDS * shorter > 0

    starts, first = np.ones(len(texts), bool), 0
    for row in range(1, len(texts)):
        starts[row] = not (alike(row, first) or alike(row, row - 1))
        first = row if starts[row] else first
    classes = (np.flatnonzero(labels == label).tolist() for label in np.unique(labels))
    far_apart = ((row, rows[i - len(rows) // 2]) for rows in classes for i, row in enumerate(rows))
    by_chance = sum(alike(one, other) for one, other in far_apart if one != other)
    if (~starts).sum() < max(_LEAST_COPIES * len(texts), 2 * by_chance):
        return np.arange(len(texts))
    return _regular(starts).cumsum() - 1


def _regular(starts: np.ndarray) -> np.ndarray:
    """Where every row has as many copies, their rhythm also finds those that were edited beyond likeness."""
    rhythms = [np.arange(len(starts)) % period == 0 for period in _PERIODS if len(starts) % period == 0]
    fits = [starts[beats].mean() - starts[~beats].mean() for beats in rhythms]
    best = rhythms[int(np.argmax(fits))] if rhythms and max(fits) > 0.3 else None
    return best if best is not None and starts[best].mean() > 0.75 else starts

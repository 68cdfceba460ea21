"""Twins: two rows that differ in their label and in little else, such as a sentence and its correction."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..lexicon.morphology import shared_start
from ..schema import Schema
from ..schema.sentences import sentences
from ..schema.targets import Classes

# A twin differs in one stretch, of at most this share of the characters and this many of them. Without the second
# limit, a long prompt would make twins of all the rows that begin with it.
_MOST_SHARE, _MOST_CHARACTERS = 0.3, 30
_LOOKED_AT = 200  # rows that show whether a search of all is worth its time


class Twins(NamedTuple):
    """For each row the number of another, or else its own.

    `nearest` holds its closest twin. In `paired` no row is taken twice, so the two point at each other.
    """

    nearest: np.ndarray
    paired: np.ndarray


def find_twins(table: pa.Table, schema: Schema) -> Twins | None:
    """None unless most rows have a twin."""
    if len(schema.texts) > 1 or schema.relation or not isinstance(schema.target, Classes) or not len(table):
        return None
    labels = schema.target.values(table, schema)
    backwards = _without_shared_start(
        [text[::-1] for text in _without_shared_start(sentences(schema, table))]
    )
    texts, names = [text[::-1] for text in backwards], np.array(list(map(str, labels)))
    rivals = np.hstack([_rivals(texts, names), _rivals(backwards, names)]).tolist()

    def likeness(row: int, other: int) -> float:
        """The share of characters that twins have in common, and 0 for other rows."""
        if texts[row] == texts[other] or None in (labels[row], labels[other]):
            return 0
        shorter, longer = sorted(len(texts[each]) for each in (row, other))
        shared = min(sum(shared_start(side[row], side[other]) for side in (texts, backwards)), shorter)
        return shared / longer if longer - shared <= min(_MOST_SHARE * longer, _MOST_CHARACTERS) else 0

    def nearest(row: int) -> int:
        return max([row, *rivals[row]], key=lambda other: likeness(row, other))

    some = np.random.default_rng(0).permutation(len(texts))[:_LOOKED_AT]
    if np.mean([nearest(row) != row for row in some]) <= 0.5:
        return None
    found = np.array(list(map(nearest, range(len(texts)))))
    return Twins(found, _paired(texts, found))


def _paired(texts: list[str], nearest: np.ndarray) -> np.ndarray:
    """A text that is given several times can be paired each time."""
    paired, single = np.arange(len(texts)), defaultdict(set)
    for row, text in enumerate(texts):
        single[text].add(row)
    for row, twin in enumerate(nearest):
        if twin != row and row in single[texts[row]] and single[texts[twin]]:
            single[texts[row]].remove(row)
            other = single[texts[twin]].pop()
            paired[[row, other]] = other, row
    return paired


def difference(own: Sequence[int], twin: Sequence[int]) -> list[int]:
    """1 on the tokens that part a row from its twin; where it only lacks some, on the one after the gap.

    A row that does not differ has 1 on all its tokens.
    """
    if own == twin:
        return [1] * len(own)
    start = min(shared_start(own, twin), len(own) - 1)
    end = max(len(own) - shared_start(own[::-1], twin[::-1]), start + 1)
    return [int(start <= place < end) for place in range(len(own))]


def _without_shared_start(texts: list[str]) -> list[str]:
    start = shared_start(min(texts), max(texts))
    return [text[start:] for text in texts]


def _rivals(texts: list[str], labels: np.ndarray) -> np.ndarray:
    """For each row the two with another label that begin most like it; itself where there is no such row."""
    order = np.array(sorted(range(len(texts)), key=texts.__getitem__))
    places, changes = np.arange(len(order)), np.flatnonzero(labels[order[1:]] != labels[order[:-1]])
    run = np.searchsorted(changes, places)
    sides = np.column_stack([np.append(-1, changes)[run], np.append(changes + 1, -1)[run]])
    return order[np.where(sides < 0, places[:, None], sides)][np.argsort(order)]

"""Labels for unlabelled rows, from their neighbours among sentence features."""

import math

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ....lexicon.vectors.neighbours import unit
from .heads import Labelled, Scaler, fit_classes

NEIGHBOURS, ROUNDS = 10, 20
_FROM_NEIGHBOURS = 0.95  # the rest of a row's label is the head's own guess
_BLOCK = 256  # rows that are compared with all the others at a time
_CLUSTERED = 0.7  # the least share of held-out rows that their neighbours must get right


def _graph(features: np.ndarray) -> sparse.csr_array:
    """Each row linked to its nearest, both ways, by cubed cosine. A row's weights add up to 1."""
    directions, size = unit(features).astype(np.float32, copy=False), len(features)
    count, columns, weights = min(NEIGHBOURS, size - 1), [], []
    for start in range(0, size, _BLOCK):
        cosines = directions[start : start + _BLOCK] @ directions.T
        np.fill_diagonal(cosines[:, start:], -2)
        nearest = np.argpartition(cosines, -count, axis=1)[:, -count:].copy()
        columns.append(nearest.ravel())
        weights.append(np.take_along_axis(cosines, nearest, 1).clip(0).ravel() ** 3)
    links = sparse.csr_array(
        (np.concatenate(weights), np.concatenate(columns), np.arange(size + 1) * count), (size, size)
    )
    links = links + links.T
    return sparse.diags_array(1 / (links.sum(1) + 1e-9)) @ links


def _spread(graph: sparse.csr_array, rows: Labelled, known: np.ndarray, features: np.ndarray) -> np.ndarray:
    """A class for every row of the graph. Those at `known` are `rows`, and keep their own.

    Classes are not balanced: few labelled rows cannot show how common each is among the others.
    """
    start = softmax(fit_classes(rows, C=100)(features), axis=1).astype(np.float32)
    start[known] = np.eye(rows.outputs)[rows.labels]
    chances = start
    for _ in range(ROUNDS):
        chances = _FROM_NEIGHBOURS * (graph @ chances) + (1 - _FROM_NEIGHBOURS) * start
        chances[known] = start[known]
    return chances.argmax(1)


def side_by_side(views: list[np.ndarray], labelled: int) -> np.ndarray:
    """Several encoders' features of the same rows, scaled alike. They err on different rows."""
    return np.hstack([Scaler.of(view[:labelled])(view) for view in views], dtype=np.float32)


def helps(rows: Labelled, features: np.ndarray) -> bool:
    """Whether held-out labelled rows speak for using the others, which follow them in `features`.

    The encoders must not have been trained on them. Few rows give noisy votes, so they only veto: where classes
    are no clusters, or where neighbours spoil more rows than they mend by over a standard error.
    """
    rows = rows._replace(features=features[: len(rows.labels)])
    graph, mended, spoilt, right, count = _graph(features), 0, 0, 0, 0
    numbered = rows._replace(features=np.arange(len(rows.labels)))  # so that a fold gives its rows' numbers
    for train, held in numbered.folds():
        known = rows.take(train.features)
        before = fit_classes(known)(features[held.features]).argmax(1) == held.labels
        after = _spread(graph, known, train.features, features)[held.features] == held.labels
        mended, spoilt = mended + (after & ~before).sum(), spoilt + (before & ~after).sum()
        right, count = right + after.sum(), count + len(after)
    return bool(count and right >= _CLUSTERED * count and spoilt - mended <= math.sqrt(mended + spoilt))


def spread_labels(rows: Labelled, features: np.ndarray) -> np.ndarray:
    """A class for each row of `features`, of which `rows` are the first."""
    known = np.arange(len(rows.labels))
    return _spread(_graph(features), rows._replace(features=features[known]), known, features)

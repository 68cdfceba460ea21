"""Scores of predictions. Higher is better, and 1 is the most."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from .. import schemes

UNRELATED = "no_relation"
NO_RELATION = ("Other", "other", UNRELATED, "NA", "none")  # the labels of entities that have no relation
DIRECTION = re.compile(r"\((e1,e2|e2,e1)\)$")


@dataclass(frozen=True)
class Scores:
    """How well a model did on some rows.

    Attributes:
        metric: The name of the score.
        score: From 0 to 1; a correlation may be below 0.
        accuracy: The share of rows, or of tags, that are wholly right. None for a number.
        per_class: The F1 of each class, relation or entity type.
    """

    metric: str
    score: float
    accuracy: float | None
    per_class: dict[str, float]


def _f1(
    right: Iterable[Hashable], predicted: Iterable[Hashable], true: Iterable[Hashable]
) -> dict[str, float]:
    """F1 of each class that occurs in `true`, from the classes of the right, predicted and true items."""
    hits, guesses, totals = Counter(right), Counter(predicted), Counter(true)
    return {str(name): 2 * hits[name] / (guesses[name] + totals[name]) for name in sorted(totals, key=str)}


def _per_class(
    predictions: Sequence, references: Sequence, name: Callable[[Any], str] = str
) -> dict[str, float]:
    right = [true for guess, true in zip(predictions, references, strict=True) if guess == true]
    return _f1(map(name, right), map(name, predictions), map(name, references))


def _mean(values: Iterable[float]) -> float:
    return fmean(list(values) or [0.0])


def _accuracy(predictions: Iterable, references: Iterable) -> float:
    return _mean(guess == true for guess, true in zip(predictions, references, strict=True))


def _relation_f1(metric: str, left_out: str, predictions: Sequence, references: Sequence) -> Scores:
    """The official SemEval-2010 task 8 score: a relation in the wrong direction is predicted, and wrong."""
    per_class = _per_class(predictions, references, lambda label: DIRECTION.sub("", str(label)))
    per_class.pop(left_out, None)
    return Scores(metric, _mean(per_class.values()), _accuracy(predictions, references), per_class)


def semeval_f1(predictions: Sequence, references: Sequence) -> Scores:
    return _relation_f1("semeval_f1", "Other", predictions, references)


def kbp37_f1(predictions: Sequence, references: Sequence) -> Scores:
    return _relation_f1("kbp37_f1", "no_relation", predictions, references)


def macro_f1(predictions: Sequence, references: Sequence) -> Scores:
    """The mean F1 of the classes that occur among the references."""
    per_class = _per_class(predictions, references)
    return Scores("macro_f1", _mean(per_class.values()), _accuracy(predictions, references), per_class)


def accuracy(predictions: Sequence, references: Sequence) -> Scores:
    share = _accuracy(predictions, references)
    return Scores("accuracy", share, share, _per_class(predictions, references))


def token_accuracy(predictions: Sequence, references: Sequence) -> Scores:
    """For tags that mark no entities, such as parts of speech."""
    flat = accuracy(*([tag for row in rows for tag in row] for rows in (predictions, references)))
    return Scores("token_accuracy", flat.score, flat.score, flat.per_class)


def _micro_f1(metric: str, predicted: set[Any], true: set[Any], accuracy: float | None) -> Scores:
    """The F1 of items whose first member is their class."""
    per_class = _f1(*([item[0] for item in group] for group in (predicted & true, predicted, true)))
    return Scores(metric, 2 * len(predicted & true) / max(len(predicted) + len(true), 1), accuracy, per_class)


def relation_f1(predictions: Sequence, references: Sequence) -> Scores:
    """Micro-averaged F1 of the pairs that have a relation, as in TACRED."""
    predicted, true = (
        {(label, row) for row, label in enumerate(labels) if label not in NO_RELATION}
        for labels in (predictions, references)
    )
    return _micro_f1("relation_f1", predicted, true, _accuracy(predictions, references))


def entity_f1(predictions: Sequence, references: Sequence) -> Scores:
    """Micro-averaged F1 of whole entities in IO, BIO, BIOES, BMES or BILOU tags."""
    predicted, true = set(schemes.entities(predictions)), set(schemes.entities(references))
    return _micro_f1("entity_f1", predicted, true, token_accuracy(predictions, references).score)


def span_f1(predictions: Sequence, references: Sequence) -> Scores:
    """Micro-averaged F1 of spans, each a label, a start and an end, which must all be right."""
    predicted, true = (
        {(*span, row) for row, spans in enumerate(rows) for span in spans}
        for rows in (predictions, references)
    )
    return _micro_f1("entity_f1", predicted, true, _accuracy(map(set, predictions), map(set, references)))


def micro_f1(predictions: Sequence, references: Sequence) -> Scores:
    """For rows with several labels: the F1 of all their labels together."""
    predicted, true = (
        {(label, row) for row, labels in enumerate(rows) for label in labels}
        for rows in (predictions, references)
    )
    return _micro_f1("micro_f1", predicted, true, _accuracy(map(set, predictions), map(set, references)))


def label_macro_f1(predictions: Sequence, references: Sequence) -> Scores:
    scores = micro_f1(predictions, references)
    return Scores("macro_f1", _mean(scores.per_class.values()), scores.accuracy, scores.per_class)


def subset_accuracy(predictions: Sequence, references: Sequence) -> Scores:
    scores = micro_f1(predictions, references)
    return Scores("accuracy", scores.accuracy or 0.0, scores.accuracy, scores.per_class)


def pearson(predictions: Sequence, references: Sequence) -> Scores:
    """Pearson's correlation, or 0 where either side never varies."""
    varied = np.ptp(predictions) > 0 and np.ptp(references) > 0
    return Scores("pearson", float(np.corrcoef(predictions, references)[0, 1]) if varied else 0.0, None, {})


def spearman(predictions: Sequence, references: Sequence) -> Scores:
    """Pearson's correlation of the ranks."""
    from scipy.stats import rankdata

    return Scores("spearman", pearson(rankdata(predictions), rankdata(references)).score, None, {})


def r2(predictions: Sequence, references: Sequence) -> Scores:
    """The share of the variance that is explained. Unlike a correlation, it falls if the scale is wrong."""
    error, variance = np.square(np.subtract(predictions, references)).mean(), np.var(references)
    return Scores("r2", float(1 - error / variance) if variance else float(error == 0), None, {})

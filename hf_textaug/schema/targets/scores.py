"""Scores of predicted labels, from 0 to 1."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from ...errors import TextAugError, unknown

_DIRECTION = re.compile(r"\((e1,e2|e2,e1)\)$")


@dataclass(frozen=True)
class Scores:
    metric: str
    score: float
    accuracy: float
    per_class: dict[str, float]  # F1; of each relation or entity type where the metric counts those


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
    per_class = _per_class(predictions, references, lambda label: _DIRECTION.sub("", str(label)))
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


def entities(rows: Sequence[Sequence[str]]) -> set[tuple[str, int, int, int]]:
    """Type, row, first and last token of each entity. As in conlleval, a stray I- tag begins one."""
    found: list[list[Any]] = []
    for row, tags in enumerate(rows):
        open_kind = None
        for place, tag in enumerate(tags):
            prefix, kind = (tag[0], tag[2:]) if tag[1:2] == "-" else ("I", tag)
            if kind == open_kind and prefix in "IEL":
                found[-1][3] = place
            elif tag != "O":
                found.append([kind, row, place, place])
            open_kind = None if tag == "O" or prefix in "ELSU" else kind
    return {tuple(entity) for entity in found}


def entity_f1(predictions: Sequence, references: Sequence) -> Scores:
    """Micro-averaged F1 of whole entities in IO, BIO, BIOES or BILOU tags."""
    predicted, true = entities(predictions), entities(references)
    per_class = _f1(*([entity[0] for entity in group] for group in (predicted & true, predicted, true)))
    f1 = 2 * len(predicted & true) / max(len(predicted) + len(true), 1)
    return Scores("entity_f1", f1, token_accuracy(predictions, references).score, per_class)


METRICS = {
    metric.__name__: metric
    for metric in (semeval_f1, kbp37_f1, macro_f1, accuracy, entity_f1, token_accuracy)
}
TAG_METRICS = ("entity_f1", "token_accuracy")


def choose_metric(labels: Sequence[str], tags: bool, asked: str | None = None) -> str:
    """The metric that was asked for, or else the one that the labels call for."""
    if asked is not None:
        if asked not in METRICS:
            raise unknown("metric", asked, METRICS)
        if (asked in TAG_METRICS) != tags:
            fitting = [name for name in METRICS if (name in TAG_METRICS) == tags]
            raise TextAugError(f"The metric {asked!r} does not fit these labels. Use {' or '.join(fitting)}.")
        return asked
    if tags:
        spans = "O" in labels or any(label.startswith(("B-", "I-")) for label in labels)
        return "entity_f1" if spans else "token_accuracy"
    if any(_DIRECTION.search(label) for label in labels):
        return "kbp37_f1" if "no_relation" in labels else "semeval_f1"
    return "macro_f1"

"""Linear heads on an encoder's features, and how well they do on rows that they have not seen."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression, RidgeCV
from torch import nn

from ....inference.device import fast_autocast
from ....schema.targets import Classes, MultiLabel, Number
from ...classifier import Classifier
from ...inputs.examples import Examples
from ...predictors import NetworkPredictor

FOLDS = 5
_CERTAIN = 10.0  # the logit of a label that every training row has, or minus that where none has


def features_of(classifier: Classifier, rows: Examples) -> list[np.ndarray]:
    assert isinstance(classifier.predictor, NetworkPredictor)
    with fast_autocast():
        return classifier.predictor.features(rows)


class Head(NamedTuple):
    """A linear layer."""

    weight: np.ndarray
    bias: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weight.T.astype(features.dtype) + self.bias  # or all features would be widened

    def put_in(self, linear: nn.Linear, config: Any) -> None:
        """The network itself scales a number's output, so that is taken out of the head."""
        mean, scale = getattr(config, "label_mean", 0), getattr(config, "label_scale", 1)
        linear.weight.data.copy_(torch.tensor(self.weight / scale))
        linear.bias.data.copy_(torch.tensor((self.bias - mean) / scale))


class Scaler(NamedTuple):
    """Centres features and gives them a mean squared length of 1, so that one penalty suits every encoder."""

    mean: np.ndarray
    scale: float

    @classmethod
    def of(cls, features: np.ndarray) -> "Scaler":
        return cls(features.mean(0), max(math.sqrt(features.var(0).sum()), 1e-6))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return (features - self.mean) / self.scale

    def folded(self, weight: np.ndarray, bias: np.ndarray) -> Head:
        """The head that does to plain features what this layer does to scaled ones."""
        return Head(weight / self.scale, bias - weight @ self.mean / self.scale)


class Labelled(NamedTuple):
    """Features with their encoded labels.

    `groups` gives a row and its copies one number. Rows beyond those are the labels' names, and are never held out.
    """

    features: np.ndarray
    labels: np.ndarray
    outputs: int
    groups: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Labelled":
        return Labelled(self.features[rows], self.labels[rows], self.outputs)

    def folds(self) -> Iterator[tuple["Labelled", "Labelled"]]:
        """Training and held-out rows. Classes are spread evenly, and a class's only group is never held out."""
        groups = np.arange(len(self.labels)) if self.groups is None else self.groups
        firsts = np.random.default_rng(0).permutation(np.sort(np.unique(groups, return_index=True)[1]))
        if self.labels.dtype.kind == "i":
            sizes = np.bincount(np.concatenate([self.labels[firsts], self.labels[len(groups) :]]))
            firsts = firsts[np.argsort(self.labels[firsts], kind="stable")]
            firsts = firsts[sizes[self.labels[firsts]] > 1]
        for start in range(min(FOLDS, len(firsts))):
            held = np.flatnonzero(np.isin(groups, groups[firsts[start::FOLDS]]))
            yield self.take(np.setdiff1d(np.arange(len(self.labels)), held)), self.take(held)


def fit_classes(rows: Labelled, C: float = 10.0) -> Head:
    scaler = Scaler.of(rows.features)
    weight, bias = np.zeros((rows.outputs, rows.features.shape[1])), np.full(rows.outputs, -_CERTAIN)
    if len(present := np.unique(rows.labels)) == 1:
        bias[present] = _CERTAIN
        return Head(weight, bias)
    model = LogisticRegression(C=C, max_iter=300).fit(scaler(rows.features), rows.labels)
    # For two classes scikit-learn gives one logit, the second's.
    sides = np.array([[-0.5], [0.5]]) if len(model.classes_) == 2 else np.ones((1, 1))
    weight[model.classes_], bias[model.classes_] = sides * model.coef_, sides[:, 0] * model.intercept_
    return scaler.folded(weight, bias)


def fit_labels(rows: Labelled) -> Head:
    """Each label is weighed as much as its absence, or rare ones would never be given."""
    scaler, flags = Scaler.of(rows.features), rows.labels > 0
    scaled = scaler(rows.features)
    weight, bias = np.zeros((rows.outputs, scaled.shape[1])), np.where(flags.all(0), _CERTAIN, -_CERTAIN)
    for label in np.flatnonzero(flags.any(0) & ~flags.all(0)):
        model = LogisticRegression(class_weight="balanced").fit(scaled, flags[:, label])
        weight[label], bias[label] = model.coef_[0], model.intercept_[0]
    return scaler.folded(weight, bias)


def fit_number(rows: Labelled) -> Head:
    scaler = Scaler.of(rows.features)
    model = RidgeCV(np.logspace(-1, 2, 10)).fit(scaler(rows.features), rows.labels)
    return scaler.folded(model.coef_[None], np.array([model.intercept_]))


def _log_loss(logits: np.ndarray, labels: np.ndarray) -> float:
    """On few rows it tells encoders apart better than accuracy does."""
    return -float(log_softmax(logits, axis=1)[np.arange(len(labels)), labels].mean())


def _missed_f1(logits: np.ndarray, flags: np.ndarray) -> float:
    return 1 - 2 * float(((logits > 0) * flags).sum()) / max((logits > 0).sum() + flags.sum(), 1)


def _squared_error(logits: np.ndarray, numbers: np.ndarray) -> float:
    return float(np.square(logits[:, 0] - numbers).mean())


class Learner(NamedTuple):
    fit: Callable[[Labelled], Head]
    loss: Callable[[np.ndarray, np.ndarray], float]
    noise: float = 0.0  # a loss on n rows must be lower by this over the root of n to count as better

    def held_out(self, rows: Labelled) -> tuple[np.ndarray, np.ndarray] | None:
        """The logits and labels of every row that can be held out, each from a head that has not seen it."""
        folds = [
            (self.fit(train)(held.features), held.labels)
            for train, held in rows.folds()
            if len(train.labels) > 1
        ]
        if not folds:
            return None
        logits, labels = map(np.concatenate, zip(*folds, strict=True))
        return logits, labels


LEARNERS = {
    Classes.task: Learner(fit_classes, _log_loss, noise=0.5),
    MultiLabel.task: Learner(fit_labels, _missed_f1),
    Number.task: Learner(fit_number, _squared_error),
}

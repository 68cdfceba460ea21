"""A linear SVM on an encoder's features, as a scikit-learn estimator."""

from collections.abc import Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

from .. import versions
from ..errors import RowError, TextAugError
from ..inference.checkpoint import Checkpoint
from ..inference.encoder import encode
from ..serialization import Format
from ..storage import atomic_write
from .folders import SVM_FILE, check_replaceable, check_self_contained, fetch_model

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"
_WEIGHTS_FILE = "svm.safetensors"
_SETTINGS = ("layer", "pooling", "standardise", "C", "class_weight", "cache", "random_state")
_FORMAT = Format(
    versions.SVM_FORMAT,
    dict.fromkeys(_SETTINGS, object) | {"classes": list, "encoder": dict},
    migrations={1: lambda saved: saved | {"standardise": False}},
)
# For features of variance 1. The first is taken in a tie, and where no rows can be held out.
_CANDIDATES = (1e-3, 1e-4, 1e-2, 1e-1)
_FOLDS = 3


class ClsSvmClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose `X` is a sequence of texts.

    Args:
        encoder: A Hub name or a folder.
        layer: It counts from 1 and defaults to the last; later ones never run.
        pooling: "mean" or "cls".
        standardise: Give each feature a mean of 0 and a variance of 1.
        C: That of `LinearSVC`. By default it is found by cross-validation, and `C_` holds it after `fit`.
        class_weight, random_state: Those of `LinearSVC`.
        cache: Keep each text's features on disk.

    Example:
        >>> svm = ta.models.ClsSvmClassifier("sentence-transformers/all-MiniLM-L6-v2")
        >>> svm.fit(["It rains.", "Prices rose."], ["weather", "money"]).predict(["It snows."]).tolist()
        ['weather']
    """

    classes_: np.ndarray
    coef_: np.ndarray
    intercept_: np.ndarray
    C_: float

    def __init__(
        self,
        encoder: str = DEFAULT_ENCODER,
        *,
        layer: int | None = None,
        pooling: str = "mean",
        standardise: bool = True,
        C: float | None = None,
        class_weight: Any = None,
        cache: bool = True,
        random_state: int = 0,
    ) -> None:
        self.encoder = encoder
        self.layer = layer
        self.pooling = pooling
        self.standardise = standardise
        self.C = C
        self.class_weight = class_weight
        self.cache = cache
        self.random_state = random_state

    def features(self, X: Sequence[str]) -> np.ndarray:
        """The encoder's vector for each text, from the disk cache where it has been seen before."""
        if isinstance(X, str):
            raise TextAugError("ClsSvmClassifier takes a list of texts, not one text.")
        texts = list(X)
        for row, text in enumerate(texts):
            if not isinstance(text, str):
                raise RowError(row, f"{text!r} is not text. Remove the row, or make it a string.")
        return encode(texts, self.encoder, layer=self.layer, pooling=self.pooling, cache=self.cache)

    def fit(
        self, X: Sequence[str], y: Sequence, sample_weight: Any = None, groups: Any = None
    ) -> "ClsSvmClassifier":
        """In the search for `C`, rows with one number in `groups`, such as a row and its copies, share a fold."""
        if self.C is not None and not (isinstance(self.C, Real) and float(self.C) > 0):
            raise TextAugError(f"C must be a number above 0, not {self.C!r}.")
        if not isinstance(self.layer, Integral | None):
            raise TextAugError(f"layer must be a whole number, not {self.layer!r}.")
        features, labels = self.features(X), np.array(list(y))
        scaler = StandardScaler() if self.standardise else None
        if scaler:
            features = scaler.fit_transform(features)
        if groups is None:
            groups = np.unique(list(X), return_inverse=True)[1]
        self.C_ = self.C or self._best_c(features, labels, np.asarray(groups))
        svm = self._svm(self.C_, self.class_weight).fit(features, labels, sample_weight)
        self.classes_, self.coef_, self.intercept_ = svm.classes_, svm.coef_, svm.intercept_
        if scaler:  # the weights take it in, so that they apply to raw features
            self.coef_ = svm.coef_ / scaler.scale_
            self.intercept_ = svm.intercept_ - self.coef_ @ scaler.mean_
        return self

    def _svm(self, C: float, class_weight: Any) -> LinearSVC:
        return LinearSVC(C=C, class_weight=class_weight, random_state=self.random_state, max_iter=5000)

    def _best_c(self, features: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> float:
        candidates = [C / max(float(features.var(0).mean()), 1e-12) for C in _CANDIDATES]
        # A class with fewer groups than folds could go missing in training, so it takes no part.
        common = [label for label in np.unique(labels) if len(set(groups[labels == label])) >= _FOLDS]
        if len(common) < 2:
            return candidates[0]
        features, labels, groups = (values[np.isin(labels, common)] for values in (features, labels, groups))
        folds = list(StratifiedGroupKFold(_FOLDS).split(features, labels, groups))
        weights = self.class_weight
        if isinstance(weights, dict):
            weights = {label: weights.get(label, 1) for label in common}

        def score(C: float) -> float:
            return f1_score(
                labels, cross_val_predict(self._svm(C, weights), features, labels, cv=folds), average="macro"
            )

        return max(candidates, key=score)

    def decision_function(self, X: Sequence[str]) -> np.ndarray:
        check_is_fitted(self)
        margins = self.features(X) @ self.coef_.T + self.intercept_
        return margins[:, 0] if len(self.coef_) == 1 else margins

    def predict(self, X: Sequence[str]) -> np.ndarray:
        margins = self.decision_function(X)
        return self.classes_[(margins > 0).astype(int) if margins.ndim == 1 else margins.argmax(1)]

    def save_pretrained(self, folder: str | Path) -> None:
        """JSON and safetensors. An encoder from the Hub is saved by name, a local one in full."""
        check_is_fitted(self)
        check_replaceable(Path(folder))
        with atomic_write(folder) as draft:
            draft.mkdir()
            weights = {"coef": np.ascontiguousarray(self.coef_), "intercept": self.intercept_}
            save_file(weights, draft / _WEIGHTS_FILE)
            settings = self.get_params() | {"encoder": Checkpoint.load(self.encoder).save(draft)}
            if isinstance(self.class_weight, dict):  # JSON would turn the keys into strings
                settings["class_weight"] = list(self.class_weight.items())
            _FORMAT.write(draft / SVM_FILE, {"classes": self.classes_.tolist(), **settings})

    @classmethod
    def from_pretrained(cls, source: str | Path, **hub_options: Any) -> "ClsSvmClassifier":
        folder = fetch_model(source, **hub_options)
        saved = _FORMAT.read(folder / SVM_FILE)
        classes = saved.pop("classes")
        if not isinstance(encoder := Checkpoint.restore(saved["encoder"], folder), Checkpoint):
            raise TextAugError(f"The encoder in {folder / SVM_FILE} is no transformers model.")
        if encoder.local:
            check_self_contained(Path(encoder.source))
        saved["encoder"] = encoder.pinned_source
        if isinstance(saved["class_weight"], list):
            saved["class_weight"] = dict(saved["class_weight"])
        svm = cls(**saved)
        try:
            weights = load_file(folder / _WEIGHTS_FILE)
            svm.classes_, svm.coef_, svm.intercept_ = np.array(classes), weights["coef"], weights["intercept"]
        except (OSError, KeyError, SafetensorError) as error:
            raise TextAugError(
                f"{folder / _WEIGHTS_FILE} is missing or damaged. Save the model again."
            ) from error
        return svm

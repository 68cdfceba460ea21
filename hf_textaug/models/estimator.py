"""Augmentation within a scikit-learn estimator's `fit`."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from ..augmenters import Augmenter, Compose
from ..data.copies import Copier
from ..data.frames import copied_frame
from ..errors import TextAugError, unknown
from ..policy import MethodParser
from ..schema import Schema
from ..schema.records import text_list
from ..schema.sources import frame_table

_LABEL = "__label__"


def _has(method: str) -> Any:
    return lambda self: hasattr(getattr(self, "estimator_", self.estimator), method)


class AugmentedClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Trains an estimator on its rows and their copies. It predicts on texts as they are.

    The augmenter is fitted anew in each `fit`, so in cross-validation no scored fold is edited or borrowed from.

    Args:
        estimator: It takes texts, as a pipeline that begins with a vectorizer does, or else a DataFrame.
        augmenter: An augmenter, "auto", or other names joined by "+". A grid search reaches an augmenter's
            settings by names such as `augmenter__rate`.
        copies: Variants of each row; 0 trains on the rows alone.
        lang: The text's language code, for a method that is named.

    Example:
        >>> from sklearn.feature_extraction.text import TfidfVectorizer
        >>> from sklearn.pipeline import make_pipeline
        >>> from sklearn.svm import LinearSVC
        >>> rows = ta.read("examples/reviews.csv")
        >>> model = ta.models.AugmentedClassifier(make_pipeline(TfidfVectorizer(), LinearSVC()), ta.Typos())
        >>> model.fit(rows["text"], rows["label"]).score(rows["text"], rows["label"])
        1.0
    """

    def __init__(
        self, estimator: Any, augmenter: Augmenter | str = "auto", copies: int = 4, lang: str | None = None
    ) -> None:
        self.estimator = estimator
        self.augmenter = augmenter
        self.copies = copies
        self.lang = lang

    def set_params(self, **params: Any) -> "AugmentedClassifier":
        """An augmenter never changes, so one with other settings takes its place."""
        own = {
            key.removeprefix("augmenter__"): params.pop(key)
            for key in list(params)
            if key.startswith("augmenter__")
        }
        super().set_params(**params)
        if own:
            if not isinstance(self.augmenter, Augmenter) or own.keys() - self.augmenter.settings():
                raise TextAugError(
                    f"{self.augmenter!r} lacks a setting among {list(own)}. Give an augmenter with it."
                )
            self.augmenter = self.augmenter.with_settings(**own)
        return self

    def fit(self, X: Any, y: Any, **fit_params: Any) -> "AugmentedClassifier":
        """`X` is a sequence of texts or a DataFrame. A copy takes its row's entry in any of `fit_params`."""
        if not hasattr(self.estimator, "fit") or isinstance(self.estimator, Augmenter):
            raise TextAugError(
                f"The first argument must be a scikit-learn estimator, not {self.estimator!r}."
            )
        rows, labels = _frame(X), np.asarray(y)
        check_consistent_length(rows, labels)
        rows[_LABEL] = list(map(str, labels))  # all that the augmenter needs is which rows share a label
        roles = {"label": _LABEL}
        parser = MethodParser(
            rows,
            lambda: Schema.infer(rows, **roles),
            roles,
            {"lang": self.lang},
            no_embeddings="which only a network has",
        )
        self.augmenter_ = (parser.parse(self.augmenter).text or Compose([]).on(**roles)).fitted(rows)
        table = frame_table(rows)
        copier = Copier.planned(table, self.augmenter_, self.copies)
        more = copied_frame(rows, copier(table, 0)[0], copier.schema)
        sources = more["source_index"].to_numpy()
        repeated = {
            name: np.asarray(value)[sources] if np.ndim(value) and len(value) == len(labels) else value
            for name, value in fit_params.items()
        }
        texts = more[X.columns] if isinstance(X, pd.DataFrame) else more["text"].tolist()
        names, first = np.unique(rows[_LABEL], return_index=True)
        if strange := set(more[_LABEL]).difference(names):  # given by `relabel`
            raise unknown("label", min(strange), names.tolist())
        copied = labels[first[np.searchsorted(names, more[_LABEL])]]
        self.estimator_ = clone(self.estimator).fit(texts, copied, **repeated)
        return self

    @property
    def classes_(self) -> Any:
        return self.estimator_.classes_

    def predict(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.estimator_.predict(X)

    @available_if(_has("predict_proba"))
    def predict_proba(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    @available_if(_has("decision_function"))
    def decision_function(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.estimator_.decision_function(X)


def _frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X.copy()
    if (
        isinstance(X, str)
        or hasattr(X, "toarray")
        or getattr(X, "ndim", 1) > 1
        or (texts := text_list(X)) is None
    ):
        raise TextAugError(
            f"AugmentedClassifier edits a list of texts or a DataFrame, not this {type(X).__name__}. Put the "
            "vectorizer inside it: AugmentedClassifier(make_pipeline(TfidfVectorizer(), LinearSVC()))."
        )
    return pd.DataFrame({"text": list(texts)})

"""A linear SVM on an encoder's CLS features, as a scikit-learn estimator."""

import json
import zlib
from collections.abc import Sequence
from hashlib import sha256
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

from ..errors import RowError, TextAugError
from ..inference.checkpoint import Checkpoint
from ..inference.encoder import encode
from ..storage import atomic_write, cache_dir, digest, transact
from .folders import SVM_FILE, check_replaceable, check_self_contained, fetch, read_settings
from .networks.configuration import FORMAT_VERSION

DEFAULT_ENCODER = "google-bert/bert-base-multilingual-cased"
_WEIGHTS_FILE = "svm.safetensors"
_CHUNK = 2048  # texts between two writes to the cache, so that an interrupted run keeps its work


class _FeatureCache:
    """Features by text, shared by processes. It only saves time, so a fault in it is a miss."""

    def __init__(self, name: str) -> None:
        self.path = cache_dir("features") / f"{name}.sqlite"

    def get(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        by_key = {self._key(text): text for text in texts}
        query = "SELECT * FROM features WHERE key IN (SELECT value FROM json_each(?))"
        return {
            by_key[key]: np.frombuffer(values, np.float32)
            for key, values, crc in self._run(query, [json.dumps(list(by_key))])
            if key in by_key and isinstance(values, bytes) and zlib.crc32(values) == crc
        }

    def put(self, features: dict[str, np.ndarray]) -> None:
        rows = [(self._key(text), row.tobytes(), zlib.crc32(row.tobytes())) for text, row in features.items()]
        self._run("REPLACE INTO features VALUES (?, ?, ?)", *rows)

    @staticmethod
    def _key(text: str) -> str:
        return sha256(text.encode()).hexdigest()[:32]

    def _run(self, statement: str, *rows: Sequence[Any]) -> list:
        return transact(self.path, "features (key PRIMARY KEY, features, crc)", statement, *rows, patience=30)


class ClsSvmClassifier(ClassifierMixin, BaseEstimator):
    """`X` is a sequence of texts. `layer` counts from 1 and defaults to the last; later ones never run."""

    classes_: np.ndarray
    coef_: np.ndarray
    intercept_: np.ndarray

    def __init__(
        self,
        encoder: str = DEFAULT_ENCODER,
        *,
        layer: int | None = None,
        pooling: str = "cls",
        C: float = 1.0,
        class_weight: Any = None,
        cache: bool = True,
        random_state: int = 0,
    ) -> None:
        self.encoder = encoder
        self.layer = layer
        self.pooling = pooling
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
        encoder = Checkpoint.load(self.encoder)
        if not (self.cache and texts):
            return encode(texts, encoder, layer=self.layer, pooling=self.pooling)
        cache = _FeatureCache(digest(encoder.digest, self.layer, self.pooling))
        known = cache.get(texts)
        missing = sorted(set(texts) - known.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(missing), _CHUNK):
            chunk = missing[start : start + _CHUNK]
            found = dict(
                zip(chunk, encode(chunk, encoder, layer=self.layer, pooling=self.pooling), strict=True)
            )
            cache.put(found)
            known |= found
        return np.stack([known[text] for text in texts])

    def fit(self, X: Sequence[str], y: Sequence, sample_weight: Any = None) -> "ClsSvmClassifier":
        if not isinstance(self.C, Real) or not float(self.C) > 0:
            raise TextAugError(f"C must be a number above 0, not {self.C!r}.")
        if not isinstance(self.layer, Integral | None):
            raise TextAugError(f"layer must be a whole number, not {self.layer!r}.")
        svm = LinearSVC(
            C=self.C, class_weight=self.class_weight, random_state=self.random_state, max_iter=5000
        )
        svm.fit(self.features(X), list(y), sample_weight)
        self.classes_, self.coef_, self.intercept_ = svm.classes_, svm.coef_, svm.intercept_
        return self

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
            saved = {"format_version": FORMAT_VERSION, "classes": self.classes_.tolist(), **settings}
            (draft / SVM_FILE).write_text(json.dumps(saved, indent=2), encoding="utf-8")

    @classmethod
    def from_pretrained(cls, source: str | Path) -> "ClsSvmClassifier":
        folder = fetch(source)
        saved = read_settings(
            folder / SVM_FILE, dict.fromkeys(cls().get_params(), object) | {"classes": list, "encoder": dict}
        )
        classes = saved.pop("classes")
        if not isinstance(encoder := Checkpoint.restore(saved["encoder"], folder), Checkpoint):
            raise TextAugError(f"The encoder in {folder / SVM_FILE} is no transformers model.")
        if encoder.local:
            check_self_contained(Path(encoder.source))
        saved["encoder"] = encoder.source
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

"""NLTK's averaged perceptron."""

import json
import zipfile
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ...cache.store import ARRAYS, Content, Store, source_key
from ...resources import Stored
from .. import nltk_data
from .base import Tagger
from .tags import universal


class PerceptronTagger(Stored, Tagger):
    """NLTK's tagger, with its own English weights or with those learnt from a treebank."""

    kind = "tagger"
    PARTS = "weights", "tagdict", "classes"

    @classmethod
    def _loader(cls) -> str:
        return "Tagger.load"

    @classmethod
    def default(cls, lang: str) -> "PerceptronTagger":
        name = "averaged_perceptron_tagger_eng"
        folder: Path | zipfile.Path = nltk_data.find(
            f"taggers/{name}", "Or leave tagger= out for the default."
        )

        def read() -> Content:
            return {part: json.loads((folder / f"{name}.{part}.json").read_bytes()) for part in cls.PARTS}, {}

        store = Store.cached(cls.kind, source_key(nltk_data.on_disk(folder)), read)
        return cls._from_store(store, "Tagger.load('nltk')", default="en")

    @classmethod
    def _open(cls, source: Any) -> Tagger | None:
        if isinstance(source, Store):
            return cls._from_store(source)
        if not isinstance(source, str | Path):
            return None
        if source == "nltk":
            return cls.default("en")
        path = Path(source).expanduser()
        if path.is_file():
            return cls.from_treebank(path)
        return cls._from_files(path) if (path / ARRAYS).is_file() else None

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        tagger = _perceptron(self._store)
        return [[universal(tag) for _, tag in tagger.tag(list(sentence))] for sentence in sentences]

    @staticmethod
    def _is_valid(data: dict[str, Any], arrays: dict[str, np.ndarray]) -> bool:
        return (
            data.keys() == set(PerceptronTagger.PARTS)
            and bool(data["classes"])
            and all(isinstance(tag, str) for tag in [*data["classes"], *data["tagdict"].values()])
            and all(isinstance(w, int | float) for row in data["weights"].values() for w in row.values())
        )


@lru_cache(maxsize=4)
def _perceptron(store: Store) -> Any:
    from nltk.tag import perceptron

    return perceptron.PerceptronTagger.decode_json_obj([store.data[part] for part in PerceptronTagger.PARTS])

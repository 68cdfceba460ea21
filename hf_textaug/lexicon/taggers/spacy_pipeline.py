"""A spaCy pipeline as a tagger."""

import json
import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...cache import KeyValueCache
from ...errors import MissingResource, TextAugError
from ...inference.checkpoint import folder_digest
from ...resources import Resource
from .. import spacy_models
from .base import WAYS, Tagger
from .tags import universal

# Where each saved pipeline lay, so that one that is no installed package is found again on this machine.
_FOLDERS = KeyValueCache("spacy", "folders")


class SpacyTagger(Tagger):
    """A spaCy pipeline. Its settings can call code, so only its name is saved."""

    def __init__(self, folder: Path, source: str | None = None) -> None:
        meta = json.loads((folder / "meta.json").read_bytes())
        self._folder, self._name = str(folder.resolve()), f"{meta['lang']}_{meta['name']}"
        self._call = f"Tagger.load({source or str(folder)!r})"
        self.digest = folder_digest(folder, [folder / "config.cfg", *sorted(folder.glob("*/model"))])

    @classmethod
    def _open(cls, source: Any) -> Tagger | None:
        if hasattr(source, "pipe_names") and source.path:
            return cls(source.path)
        if not isinstance(source, str | Path):
            return None
        path = Path(source).expanduser()
        folder = spacy_models.pipeline_folder(path if path.exists() else str(source))
        return cls(folder, str(source)) if folder else None

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        pipeline, doc = _pipeline(self._folder), spacy_models.import_spacy().tokens.Doc
        docs = (doc(pipeline.vocab, [word or " " for word in sentence]) for sentence in sentences)
        return [[universal(token.pos_ or token.tag_) for token in done] for done in pipeline.pipe(docs)]

    def _save(self, folder: Path) -> dict[str, str]:
        _FOLDERS.put({self._name: os.fsencode(self._folder)})
        return {"pipeline": self._name}

    @classmethod
    def _restore(cls, how: str, name: str, folder: Path) -> Resource | None:
        if how != "pipeline" or not re.fullmatch(r"[\w-]+", name):
            return None
        saved_from = _FOLDERS.get([name]).get(name)
        found = spacy_models.pipeline_folder(os.fsdecode(saved_from)) if saved_from else None
        if found:
            return cls(found)
        installed = None if Path(name).exists() else spacy_models.pipeline_folder(name)
        if installed:
            return cls(installed, name)
        raise MissingResource(
            f"This needs the spaCy pipeline {name}. Install it: python -m spacy download {name}"
        )


@lru_cache(maxsize=2)
def _pipeline(folder: str) -> Any:
    unused = ["parser", "ner", "lemmatizer", "senter", "textcat"]
    pipeline = spacy_models.import_spacy().load(folder, exclude=unused)
    if not {"tagger", "morphologizer"} & set(pipeline.pipe_names):
        raise TextAugError(f"The spaCy pipeline in {folder} does not tag parts of speech. {WAYS}")
    return pipeline

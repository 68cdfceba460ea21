"""Part-of-speech taggers. Whatever their source, they give Universal tags."""

import json
import random
import re
import zipfile
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..cache.store import ARRAYS, Content, Store, source_key
from ..errors import MissingResource, TextAugError
from ..inference.checkpoint import Checkpoint, folder_digest
from ..inference.encoder import batches
from ..resources import Resource, Stored
from ..storage import atomic_write, cache_dir, digest
from . import english, nltk_data
from . import spacy_models as pipelines
from .frequency import language_code
from .tags import universal
from .treebank import read_treebank

WAYS = (
    "Give tagger=: a spaCy pipeline, a token classifier on the Hub, 'nltk' for English, or"
    " Tagger.from_treebank('train.conllu') with a treebank from universaldependencies.org."
    " A column of tags beside a tokens column serves too."
)


class Tagger(Resource):
    """Get one with `load`, `default` or `from_treebank`."""

    contextual = True  # False where a word has the same tag in every sentence

    @abstractmethod
    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """A Universal tag for each word of each sentence."""

    @staticmethod
    def load(source: Any) -> "Tagger":
        """`"textblob"`, `"nltk"`, a spaCy pipeline, a token classifier, or a CoNLL-U file to train on."""
        if isinstance(source, Tagger):
            return source
        if hasattr(source, "pipe_names") and source.path:
            return SpacyTagger(source.path)
        if not isinstance(source, str | Path):
            raise TextAugError(
                f"A {type(source).__name__} cannot be loaded as a tagger; a name or path can. {WAYS}"
            )
        path, name = Path(source).expanduser(), str(source)
        if name == "textblob":
            return LexiconTagger()
        if name == "nltk":
            return PerceptronTagger.default("en")
        if path.is_file():
            return Tagger.from_treebank(path)
        if (path / ARRAYS).is_file():
            return PerceptronTagger._from_files(path)
        if folder := pipelines.pipeline_folder(path if path.exists() else name):
            return SpacyTagger(folder, name)
        if (path / "config.json").is_file() or ("/" in name and not path.parent.exists()):
            return ModelTagger(Checkpoint(name))
        raise MissingResource(f"There is no tagger at {name!r}, and no spaCy pipeline of that name. {WAYS}")

    @classmethod
    def default(cls, lang: str) -> "Tagger":
        if language_code(lang) != "en":
            raise MissingResource(f"There is no default tagger for lang={lang!r}. {WAYS}")
        return LexiconTagger()

    @staticmethod
    def from_treebank(*files: str | Path, epochs: int = 5, seed: int = 0) -> "Tagger":
        """NLTK's averaged perceptron, trained once on the UPOS column of CoNLL-U files."""
        paths = [Path(file).expanduser() for file in files]
        if not paths or epochs < 1:
            raise TextAugError("from_treebank needs at least one CoNLL-U file and one epoch.")
        if absent := [path for path in paths if not path.is_file()]:
            raise MissingResource(f"There is no treebank file at {absent[0]}. {WAYS}")
        key = [source_key(path) for path in paths], epochs, seed
        return PerceptronTagger._over(Store.cached("tagger", key, lambda: _train(paths, epochs, seed)))


class LexiconTagger(Tagger):
    """Each English word's commonest tag, from the lexicon that comes with TextBlob."""

    contextual = False
    digest = digest("textblob", 1)
    _call = "Tagger.default('en')"

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        return [[english.usual_tag(word) for word in sentence] for sentence in sentences]

    def _save(self, folder: Path) -> dict[str, str]:
        return {"default": "en"}

    @classmethod
    def _restore(cls, how: str, name: str, folder: Path) -> Resource | None:
        return cls.default(name) if how == "default" else None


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
        return cls._over(store, "Tagger.load('nltk')", default="en")

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        tagger = _perceptron(self._store)
        return [[universal(tag) for _, tag in tagger.tag(list(sentence))] for sentence in sentences]

    @staticmethod
    def _fits(data: dict[str, Any], arrays: dict[str, np.ndarray]) -> bool:
        return (
            data.keys() == set(PerceptronTagger.PARTS)
            and bool(data["classes"])
            and all(isinstance(tag, str) for tag in [*data["classes"], *data["tagdict"].values()])
            and all(isinstance(w, int | float) for row in data["weights"].values() for w in row.values())
        )


class SpacyTagger(Tagger):
    """A spaCy pipeline. Its settings can call code, so only its name is saved."""

    def __init__(self, folder: Path, source: str | None = None) -> None:
        meta = json.loads((folder / "meta.json").read_bytes())
        self._folder, self._name = str(folder.resolve()), f"{meta['lang']}_{meta['name']}"
        self._call = f"Tagger.load({source or str(folder)!r})"
        self.digest = folder_digest(folder, [folder / "config.cfg", *sorted(folder.glob("*/model"))])

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        pipeline, doc = _pipeline(self._folder), pipelines.import_spacy().tokens.Doc
        docs = (doc(pipeline.vocab, [word or " " for word in sentence]) for sentence in sentences)
        return [[universal(token.pos_ or token.tag_) for token in done] for done in pipeline.pipe(docs)]

    def _save(self, folder: Path) -> dict[str, str]:
        # A pipeline that is not installed as a package is found again on this machine through the cache.
        with atomic_write(cache_dir("spacy") / digest(self._name)) as draft:
            draft.write_text(self._folder, encoding="utf-8")
        return {"pipeline": self._name}

    @classmethod
    def _restore(cls, how: str, name: str, folder: Path) -> Resource | None:
        if how != "pipeline" or not re.fullmatch(r"[\w-]+", name):
            return None
        note = cache_dir("spacy") / digest(name)
        if note.is_file() and (found := pipelines.pipeline_folder(note.read_text(encoding="utf-8"))):
            return cls(found)
        if not Path(name).exists() and (found := pipelines.pipeline_folder(name)):
            return cls(found, name)
        raise MissingResource(
            f"This needs the spaCy pipeline {name}. Install it: python -m spacy download {name}"
        )


class ModelTagger(Tagger):
    """A transformers token classifier whose labels are Universal or Penn tags."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, self.digest, self._call = (
            checkpoint,
            checkpoint.digest,
            f"Tagger.load({checkpoint})",
        )
        labels = checkpoint.config().id2label
        self._tags = [universal(labels[row]) for row in range(len(labels))]
        if "NOUN" not in self._tags:
            raise TextAugError(
                f"The labels of {checkpoint} ({', '.join(list(labels.values())[:5])}) are not parts"
                " of speech."
                " Choose a token classifier with Universal or Penn tags."
            )

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        tags = [["X"] * len(sentence) for sentence in sentences]
        for sentence, word, label in self._labels(sentences):
            tags[sentence][word] = self._tags[label]
        return tags

    def _labels(self, sentences: Sequence[Sequence[str]]) -> Iterator[tuple[int, int, int]]:
        if not sentences:
            return
        # In float32, or a close call could fall differently from one batch to the next.
        model = self._checkpoint.model("AutoModelForTokenClassification", exact=True)
        tokenizer = self._checkpoint.tokenizer()
        windows = tokenizer(
            [[f" {word}" for word in sentence] or [""] for sentence in sentences],
            is_split_into_words=True,
            truncation=True,
            max_length=self._checkpoint.max_tokens(),
            return_overflowing_tokens=True,
        )
        for rows, inputs in batches(windows["input_ids"], tokenizer.pad_token_id, model.device):
            for row, labels in zip(rows, model(**inputs).logits.argmax(-1).tolist(), strict=True):
                # Backwards, so that a word's first piece has the last say.
                for word, label in reversed(list(zip(windows.word_ids(row), labels, strict=False))):
                    if word is not None:
                        yield windows["overflow_to_sample_mapping"][row], word, label

    def _save(self, folder: Path) -> dict[str, str]:
        return self._checkpoint._save(folder)

    @classmethod
    def _restore(cls, how: str, name: str, folder: Path) -> Resource | None:
        checkpoint = Checkpoint._restore(how, name, folder)
        return checkpoint and cls(checkpoint)


def _train(paths: list[Path], epochs: int, seed: int) -> Content:
    from nltk.tag import perceptron

    sentences = [sentence for path in paths for sentence in read_treebank(path)]
    tagger = perceptron.PerceptronTagger(load=False)
    state = random.getstate()  # NLTK shuffles with the global generator
    random.seed(seed)
    try:
        tagger.train(sentences, nr_iter=epochs)
    finally:
        random.setstate(state)
    weights = {feature: row for feature, row in tagger.model.weights.items() if row}
    return {"weights": weights, "tagdict": tagger.tagdict, "classes": sorted(tagger.classes)}, {}


@lru_cache(maxsize=4)
def _perceptron(store: Store) -> Any:
    from nltk.tag import perceptron

    return perceptron.PerceptronTagger.decode_json_obj([store.data[part] for part in PerceptronTagger.PARTS])


@lru_cache(maxsize=2)
def _pipeline(folder: str) -> Any:
    unused = ["parser", "ner", "lemmatizer", "senter", "textcat"]
    pipeline = pipelines.import_spacy().load(folder, exclude=unused)
    if not {"tagger", "morphologizer"} & set(pipeline.pipe_names):
        raise TextAugError(f"The spaCy pipeline in {folder} does not tag parts of speech. {WAYS}")
    return pipeline

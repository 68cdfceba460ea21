"""Word vectors from any source, converted once and then memory-mapped."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ... import versions
from ...cache import KeyValueCache
from ...cache.store import ARRAYS, Content, Store, source_key
from ...errors import MissingResource, TextAugError
from ...inference.checkpoint import HUB_NAME, Checkpoint
from ...resources import Resource, Stored
from ...storage import digest
from .. import spacy_models
from ..frequency import common_words, language_code
from . import files as vector_files
from . import makers as vector_makers
from .neighbours import nearest

ENCODED_WORDS = 25_000
SEARCHED_AT_ONCE = 50_000  # words between two writes to the cache
OWN_VECTORS = (
    "Give vectors=: a word2vec, GloVe or fastText file, a spaCy pipeline, Vectors.train(texts) for your own"
    " corpus, or Vectors.from_encoder(model, words=...) for an encoder that knows the language."
)


class Vectors(Stored):
    """Word vectors. Get them with `load`, `default`, `from_encoder` or `train`.

    Example:
        >>> vectors = ta.Vectors.load({"cat": [1, 0], "dog": [1, 0.5], "bus": [0, 1]})
        >>> vectors.words, vectors.dim
        (['cat', 'dog', 'bus'], 2)
    """

    kind = "vectors"

    def __init__(self, *_: Any, **__: Any) -> None:
        raise TextAugError("Get vectors with Vectors.load, .default, .from_encoder or .train.")

    @classmethod
    def load(cls, source: Any, lang: str | None = None) -> "Vectors":
        """The vectors that `source` names or holds. They are converted once, into the cache.

        Args:
            source: A word2vec, GloVe or fastText file; a spaCy pipeline, its name or its folder; a gensim
                object or downloader name; an encoder's Hub name or folder; or a dict of words and vectors.
            lang: The language whose common words to take, where the source has no word list of its own.

        Example:
            >>> vectors = ta.Vectors.load({"cat": [1, 0], "dog": [1, 0.5], "bus": [0, 1]})
            >>> vectors.matrix.shape
            (3, 2)
        """
        lang = lang and language_code(lang)
        if isinstance(source, Vectors):
            return source
        if isinstance(source, str | Path):
            return cls._named(source, lang)
        if isinstance(source, Mapping):
            content = _content(list(source), list(source.values()))
        elif hasattr(source, "pipe_names"):
            content = spacy_models.from_vocab(source.vocab, source.lang)
        elif hasattr(getattr(source, "wv", source), "index_to_key"):
            content = _content(*vector_files.from_gensim(source))
        else:
            raise TextAugError(f"A {type(source).__name__} holds no word vectors. {OWN_VECTORS}")
        return cls._from_store(Store.of(cls.kind, *content))

    @classmethod
    def _named(cls, source: str | Path, lang: str | None) -> "Vectors":
        path, name = Path(source).expanduser(), str(source)
        if (path / ARRAYS).is_file():
            return cls._from_files(path)
        if path.is_file():
            store = Store.cached(cls.kind, source_key(path), lambda: _content(*vector_files.read_file(path)))
        elif folder := spacy_models.pipeline_folder(path if path.exists() else name):
            store = Store.cached(
                cls.kind, source_key(folder / "vocab"), lambda: spacy_models.read_vocab(folder, lang)
            )
        elif re.fullmatch(r"(glove|word2vec|fasttext|conceptnet)(-[a-z0-9]+)*-\d+", name):
            store = Store.cached(cls.kind, ["gensim", name], lambda: _download(name))
        elif (path / "config.json").is_file() or _is_hub_name(name):
            return cls.from_encoder(name, lang=None if lang == "en" else lang)
        elif re.fullmatch(r"[a-z]{2,3}_[a-z]+_[a-z]+_[a-z]+", name):
            raise MissingResource(f"The spaCy pipeline is not installed: python -m spacy download {name}")
        else:
            raise MissingResource(f"There are no vectors at {name!r}. {OWN_VECTORS}")
        return cls._from_store(store, f"Vectors.load({name!r})")

    @classmethod
    def default(cls, lang: str) -> "Vectors":
        """Vectors that need no set-up. They are made from a Hub encoder on first use.

        Args:
            lang: A language code.

        Example:
            >>> ta.Vectors.default("en").neighbours(["doctor"], k=2)
            [['doctors', 'physician']]
        """
        return cls._default_at(lang, commit=None)

    @classmethod
    def _default_at(cls, lang: str, commit: str | None) -> "Vectors":
        """The default vectors from this commit of their encoder; for None, from the latest."""
        code = language_code(lang)
        if code != "en" and code not in vector_makers.MULTILINGUAL.split():
            raise MissingResource(f"There are no default vectors for lang={lang!r}. {OWN_VECTORS}")
        name = vector_makers.ENGLISH_ENCODER if code == "en" else vector_makers.MULTILINGUAL_ENCODER
        encoder = Checkpoint(f"{name}@{commit}" if commit else name)
        made = cls.from_encoder(encoder, lang=None if code == "en" else code)
        saved_as = f"{code}@{encoder.revision}" if encoder.revision else code
        return cls._from_store(made._store, f"Vectors.default({code!r})", default=saved_as)

    @classmethod
    def _restore(cls, how: str, name: str, folder: Path) -> Resource | None:
        if how == "default":
            lang, _, commit = name.partition("@")
            return cls._default_at(lang, commit or None)
        return super()._restore(how, name, folder)

    @classmethod
    def from_encoder(
        cls,
        model: str | Path | Checkpoint,
        *,
        lang: str | None = None,
        words: Iterable[str] | None = None,
        size: int = ENCODED_WORDS,
    ) -> "Vectors":
        """Encode `words`, or the `size` commonest words of `lang`. With neither, take the input table.

        Args:
            model: A Hub name or a folder.
            lang: The language whose commonest words to encode.
            words: The words to encode instead.
            size: How many of the language's words.

        Example:
            >>> model = "sentence-transformers/all-MiniLM-L6-v2"
            >>> ta.Vectors.from_encoder(model, words=["cat", "kitten", "bus"]).neighbours(["cat"], k=1)
            [['kitten']]
        """
        checkpoint, code = Checkpoint.load(model), lang and language_code(lang)
        given = None if words is None else list(dict.fromkeys(words))

        def build() -> Content:
            if given is None and code is None:
                return _content(*vector_makers.input_table(checkpoint))
            listed = common_words(code, size) if given is None else given
            if not listed:
                raise MissingResource(f"There is no word list for lang={lang!r}. Give words=[...].")
            return _content(*vector_makers.encoded_words(checkpoint, listed), lang=code)

        arguments = [repr(checkpoint)]
        if code:
            arguments.append(f"lang={code!r}")
        if size != ENCODED_WORDS:
            arguments.append(f"size={size}")
        call = f"Vectors.from_encoder({', '.join(arguments)})" if given is None else None
        return cls._from_store(Store.cached(cls.kind, [checkpoint.digest, code, given, size], build), call)

    @classmethod
    def train(
        cls,
        corpus: Any,
        *,
        text: str | None = None,
        dim: int = 100,
        window: int = 5,
        min_count: int = 2,
        epochs: int = 20,
        seed: int = 0,
    ) -> "Vectors":
        """Skip-gram word2vec, trained once on your own text.

        Args:
            corpus: A Dataset, a list of texts or of token lists, or a file of lines.
            text: The Dataset's column, unless it has a usual name.
            dim: The length of each vector.
            window: How many words on each side count as context.
            min_count: Words that occur fewer times are left out.
            epochs: How many times to go through the corpus.
            seed: Decides the result.

        Example:
            >>> vectors = ta.Vectors.train(["the cat sleeps", "the dog sleeps"], dim=8)
            >>> sorted(vectors.words), vectors.dim
            (['sleeps', 'the'], 8)
        """
        settings = {
            "vector_size": dim,
            "window": window,
            "min_count": min_count,
            "epochs": epochs,
            "seed": seed,
        }
        if min(dim, window, min_count, epochs) < 1:
            raise TextAugError("dim, window, min_count and epochs must each be at least 1.")
        sentences = vector_makers.sentences_of(corpus, text)
        key = [sentences, settings]
        return cls._from_store(
            Store.cached(cls.kind, key, lambda: _content(*vector_makers.word2vec(sentences, **settings)))
        )

    @property
    def words(self) -> list[str]:
        """The word of each row, frequent words first."""
        return self._store.data["words"]

    @property
    def matrix(self) -> np.ndarray:
        """A float32 row for each of `words`, read-only and memory-mapped."""
        return self._store.arrays["matrix"]

    @property
    def dim(self) -> int:
        """The length of each vector."""
        return self.matrix.shape[1]

    @property
    def lang(self) -> str | None:
        """The language, where the source states it."""
        return self._store.data.get("lang")

    def lookup(self, words: Iterable[str]) -> np.ndarray:
        """The row of each word as it is written, else in another casing, else -1.

        Args:
            words: The words to find.

        Example:
            >>> vectors = ta.Vectors.load({"cat": [1, 0], "dog": [1, 0.5], "bus": [0, 1]})
            >>> vectors.lookup(["Dog", "fish"]).tolist()
            [1, -1]
        """
        rows = _rows(self._store)

        def find(word: str) -> int:
            word = unicodedata.normalize("NFC", word)
            return next((rows[w] for w in (word, word.lower(), word.title(), word.upper()) if w in rows), -1)

        return np.array([rows[word] if word in rows else find(word) for word in words], np.int64)

    def embed(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The vector of each word, zero where it has none, and whether it has one.

        Args:
            words: The words, found as by `lookup`. Floret vectors have one for any string.

        Example:
            >>> vectors = ta.Vectors.load({"cat": [1, 0], "dog": [1, 0.5], "bus": [0, 1]})
            >>> matrix, found = vectors.embed(["dog", "fish"])
            >>> matrix.tolist(), found.tolist()
            ([[1.0, 0.5], [0.0, 0.0]], [True, False])
        """
        floret = self._store.data.get("floret")
        if floret:
            composed = [unicodedata.normalize("NFC", word) for word in words]
            vectors = spacy_models.floret_vectors(composed, self._store.arrays["buckets"], **floret)
            return vectors, np.count_nonzero(vectors, axis=1) > 0
        rows = self.lookup(words)
        return np.asarray(self.matrix)[rows] * (rows >= 0)[:, None], rows >= 0

    def neighbours(self, words: Sequence[str], k: int = 10) -> list[list[str]]:
        """The `k` nearest other words of each word, unfiltered and best first; none for an unknown word.

        Args:
            words: A list of words.
            k: How many neighbours of each, by cosine.

        Example:
            >>> vectors = ta.Vectors.load({"cat": [1, 0], "dog": [1, 0.5], "bus": [0, 1]})
            >>> vectors.neighbours(["cat", "fish"], k=2)
            [['dog', 'bus'], []]
        """
        if isinstance(words, str) or k < 1:
            raise TextAugError("neighbours takes a list of words and a k of at least 1.")

        def search(missing: list[str]) -> list[bytes]:
            found = nearest(self.embed(missing)[0], self.matrix, k + 1)
            return [
                json.dumps([self.words[row] for row, _ in rows if row != own][:k]).encode()
                for own, rows in zip(self.lookup(missing), found, strict=True)
            ]

        cache = KeyValueCache("neighbours", digest(versions.fingerprint(), self.digest, k))
        lists = cache.get_or_compute(words, search, SEARCHED_AT_ONCE)
        return json.loads(
            b"[%b]" % b",".join(lists[word] for word in words)
        )  # one parse is quicker than many

    @staticmethod
    def _is_valid(data: dict[str, Any], arrays: dict[str, np.ndarray]) -> bool:
        words, matrix = data["words"], arrays["matrix"]
        if data.get("floret"):
            spacy_models.floret_vectors(["a"], arrays["buckets"], **data["floret"])
        return (
            data.keys() <= {"words", "lang", "aliases", "floret"}
            and matrix.ndim == 2
            and 0 < len(matrix) == len(words)
            and all(isinstance(word, str) for word in words)
            and all(0 <= row < len(words) for row in data.get("aliases", {}).values())
            and bool(np.isfinite(matrix).all())
        )


def _content(words: list[str], rows: Any, lang: str | None = None) -> Content:
    try:
        matrix = np.asarray(rows, np.float32)
    except (ValueError, TypeError):
        matrix = np.zeros(0, np.float32)
    if matrix.ndim != 2 or not matrix.size:
        raise TextAugError(
            "Vectors need at least one word, and as many numbers for each word as for the next."
        )
    broken = np.flatnonzero(~np.isfinite(matrix.sum(axis=1)))
    if len(broken):
        raise TextAugError(f"The vector of {words[broken[0]]!r} is not finite. Mend or remove it.")
    return {"words": [unicodedata.normalize("NFC", word) for word in words], "lang": lang}, {"matrix": matrix}


def _is_hub_name(name: str) -> bool:
    """`owner/model`, unless it looks like a mistyped path to a file."""
    is_file = re.search(r"\.(txt|vec|bin|gz|bz2|zip|xz|kv|model|w2v)$", name) or Path(name).parent.is_dir()
    return "/" in name and bool(HUB_NAME.fullmatch(name)) and not is_file


def _download(name: str) -> Content:
    from gensim import downloader

    try:
        path = downloader.load(name, return_path=True)
    except (OSError, ValueError) as error:
        raise MissingResource(f"gensim cannot download {name!r} ({error}). {OWN_VECTORS}") from error
    return _content(*vector_files.read_file(Path(path)))


@lru_cache(maxsize=8)
def _rows(store: Store) -> dict[str, int]:
    words = store.data["words"]
    # Backwards, so that the first of two equal words wins.
    rows = dict(zip(reversed(words), range(len(words) - 1, -1, -1), strict=True))
    rows.update(store.data.get("aliases", {}))
    return rows

"""Finding spaCy pipelines, and taking the vectors out of them."""

from collections import defaultdict
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ..cache.store import Content
from ..errors import MissingResource
from .frequency import common_words, frequencies

FLORET_WORDS = 50_000


def pipeline_folder(source: str | Path) -> Path | None:
    """The folder of the pipeline that `source` names or holds, found without importing anything."""
    root = Path(source)
    if not root.exists() and source in entry_points(group="spacy_models").names:
        spec = find_spec(str(source))
        root = Path(spec.origin).parent if spec and spec.origin else root
    configs = [*root.glob("config.cfg"), *root.glob("*/config.cfg")]
    return configs[0].parent if len(configs) == 1 else None


def import_spacy() -> Any:
    try:
        import spacy
    except ImportError as error:
        raise MissingResource("A spaCy pipeline needs spaCy: pip install 'hf-textaug[spacy]'") from error
    return spacy


def read_vocab(folder: Path, lang: str | None) -> Content:
    spacy = import_spacy()
    vocab = spacy.vocab.Vocab().from_disk(folder / "vocab", exclude=["lookups"])
    return from_vocab(vocab, spacy.util.load_meta(folder / "meta.json")["lang"] or lang)


def from_vocab(vocab: Any, lang: str | None) -> Content:
    table, frequency = vocab.vectors, frequencies(lang)
    if not table.size:
        raise MissingResource("This spaCy pipeline has no word vectors. Choose one that ends in _md or _lg.")
    if table.mode == "floret":
        # Floret has a vector for any string and no word list, so the language's common words stand in.
        words = common_words(lang, FLORET_WORDS) or [word for word in vocab.strings if word.isalpha()]
        names = "minn", "maxn", "hash_count", "hash_seed", "bow", "eow"
        floret, buckets = {name: getattr(table, name) for name in names}, np.asarray(table.data)
        matrix = floret_vectors(words, buckets, **floret)
        return {"words": words, "lang": lang, "floret": floret}, {"matrix": matrix, "buckets": buckets}

    # Many keys share a row, and rows are in no useful order. The most frequent key speaks for its row.
    keys = defaultdict(list)
    for key, row in table.key2row.items():
        if key in vocab.strings:
            keys[row].append(vocab.strings[key])
    speakers = {row: min(words, key=lambda w: (-frequency.get(w, 0), w)) for row, words in keys.items()}
    rows = sorted(speakers, key=lambda row: (-frequency.get(speakers[row], 0), row))
    words = [speakers[row] for row in rows]
    listed = set(words)
    aliases = {
        word: place
        for place, row in enumerate(rows)
        for word in keys[row]
        if word not in listed and word.lower() != words[place]
    }
    return {"words": words, "lang": lang, "aliases": aliases}, {"matrix": np.asarray(table.data)[rows]}


def floret_vectors(
    words: list[str],
    buckets: np.ndarray,
    minn: int,
    maxn: int,
    hash_count: int,
    hash_seed: int,
    bow: str,
    eow: str,
) -> np.ndarray:
    """Each word's vector: the mean of the buckets that it and its character n-grams hash to."""
    from mmh3 import hash_bytes

    buckets = np.asarray(buckets)
    matrix = np.zeros((len(words), buckets.shape[1]), np.float32)
    for row, word in enumerate(words):
        if word:
            key = bow + word + eow
            sizes = range(minn, min(maxn, len(key)) + 1)
            grams = [
                key,
                *(key[start : start + size] for size in sizes for start in range(len(key) - size + 1)),
            ]
            hashes = b"".join(hash_bytes(gram.encode(errors="replace"), hash_seed) for gram in grams)
            picks = np.frombuffer(hashes, "<u4").reshape(-1, 4)[:, :hash_count].ravel()
            matrix[row] = buckets[picks % len(buckets)].mean(axis=0)
    return matrix

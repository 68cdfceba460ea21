"""Making word vectors where none are published: from an encoder, or from the user's own text."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import regex

from ...errors import MissingResource, TextAugError
from ...inference.checkpoint import Checkpoint
from ...inference.encoder import encode
from ...schema.markers import MARKER
from ...schema.sources import is_frame
from ..frequency import WORD
from .files import Table, from_gensim

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Languages that the multilingual encoder was trained on, that have a frequency list and that use spaces.
MULTILINGUAL = """ar bg ca cs da de el es fa fi fr he hi hr hu id it ko lt lv mk ms nb nl no pl pt ro
    ru sk sl sv tr uk ur vi"""
TOKEN = regex.compile(rf"{MARKER}|([\w\u200c\u200d]+(?:['’-]\w+)*)")


def input_table(checkpoint: Checkpoint) -> Table:
    """The rows of an encoder's input table that are whole words."""
    table = checkpoint.model(exact=True, layers=1).get_input_embeddings().weight.cpu().numpy()
    rows = checkpoint.whole_words(WORD)
    if not rows:
        raise MissingResource(f"The vocabulary of {checkpoint} holds no whole words. Give words= or lang=.")
    return list(rows), _centred(table[list(rows.values())])


def encoded_words(checkpoint: Checkpoint, words: list[str]) -> Table:
    # In float32, so that machines with and without bfloat16 find the same neighbours.
    return words, _centred(encode(words, checkpoint, exact=True))


def _centred(matrix: np.ndarray) -> np.ndarray:
    """An encoder's vectors share a large common part, which makes every pair of words look alike."""
    return matrix - matrix.mean(axis=0) if len(matrix) > 100 else matrix


def sentences_of(corpus: Any, text: str | None) -> list[list[str]]:
    """The lower-case words of each row of a file of lines, a Dataset, or a list of texts or tokens."""
    if isinstance(corpus, str | Path):
        try:
            corpus = Path(corpus).read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise TextAugError(
                f"Cannot read the corpus: {error}. Give a UTF-8 file of lines, a Dataset or a list of texts."
            ) from error
    if isinstance(corpus, dict) and "train" in corpus:
        corpus = corpus["train"]
    columns = list(corpus.columns) if is_frame(corpus) else getattr(corpus, "column_names", None)
    if columns:
        names = [
            name
            for name in ([text] if text else ["text", "sentence", "tokens", "context"])
            if name in columns
        ]
        if not names:
            raise TextAugError(
                f"Name the column to train on with text=. The columns are: {', '.join(columns)}."
            )
        corpus = corpus[names[0]]
    texts: Iterable[str | Sequence[str] | None] = corpus
    return [
        [word.lower() for word in (TOKEN.findall(row) if isinstance(row, str) else row) if word]
        for row in texts
        if row
    ]


def word2vec(sentences: list[list[str]], **settings: int) -> Table:
    from gensim.models import Word2Vec

    # One worker and a fixed hash, or the result would differ from run to run.
    model = Word2Vec(sg=1, workers=1, hashfxn=lambda word: zlib.crc32(word.encode()), **settings)
    model.build_vocab(sentences)
    if len(model.wv) < 2:
        raise TextAugError(
            f"Fewer than two words occur {settings['min_count']} times. Give more text, or lower min_count."
        )
    model.train(sentences, total_examples=len(sentences), epochs=model.epochs)
    words, matrix = from_gensim(model)
    return words, _centred(matrix)

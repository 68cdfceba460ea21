"""A word-level fast tokenizer, and the embedding table that goes with it."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from ...lexicon import Vectors, language_code
from ...schema.markers import MARKERS

_RESERVED = ("[PAD]", "[UNK]", *MARKERS)
# Vowel signs and joiners belong to their word. Chinese has no spaces, so each character is one.
_WORD = r"\p{Han}|[\w\p{M}\x{200C}\x{200D}&&\P{Han}]+|\S"
_AFTER_CAPITALISED_WORD = r"\b\p{Lu}[\w\p{M}]*\K"
CAPITAL = "\N{UPWARDS WHITE ARROW FROM BAR}"
FREQUENT_WORDS = 80_000
# A word with no vector, seen less often than this, reads as zeros, so the model meets unknown words.
_MIN_COUNT = 2
_SPREAD = 0.37  # the standard deviation of GloVe's elements, for which learning rates and noise are meant


def _lower_casing(lang: str | None) -> list[Any]:
    """Turkish and Azerbaijani pair I with ı, and İ with i."""
    dotted = lang is not None and language_code(lang) in ("tr", "az")
    own = [normalizers.Replace("İ", "i"), normalizers.Replace("I", "ı")] if dotted else []
    return [*own, normalizers.Lowercase()]


def _backend(words: Iterable[str], capitals: bool, lang: str | None) -> Tokenizer:
    vocabulary = {word: index for index, word in enumerate(dict.fromkeys([*_RESERVED, *words]))}
    backend = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    signs = [normalizers.Replace(Regex(_AFTER_CAPITALISED_WORD), CAPITAL)] if capitals else []
    backend.normalizer = normalizers.Sequence([normalizers.NFC(), *signs, *_lower_casing(lang)])
    backend.pre_tokenizer = pre_tokenizers.Split(Regex(_WORD), "removed", invert=True)
    backend.add_tokens([AddedToken(marker, normalized=False, special=False) for marker in MARKERS])
    return backend


def _count_words(texts: Iterable[str], splitter: Tokenizer) -> Counter[str]:
    counts: Counter[str] = Counter()
    for chunk, times in Counter(chunk for text in texts for chunk in text.split(" ")).items():
        for marker in MARKERS:
            chunk = chunk.replace(marker, " ")
        for word, _ in splitter.pre_tokenizer.pre_tokenize_str(splitter.normalizer.normalize_str(chunk)):
            counts[word] += times
    return counts


def word_tokenizer(
    texts: Iterable[str],
    vectors: Vectors | None = None,
    *,
    lang: str | None = None,
    capitals: bool = False,
    pairs: bool = False,
    frequent_words: int = FREQUENT_WORDS,
) -> PreTrainedTokenizerFast:
    """A lower-casing tokenizer for the words of the training texts and the most frequent words of `vectors`.

    Args:
        texts: The training texts.
        vectors: Their most frequent words join the vocabulary.
        lang: The language, whose own lower case is used.
        capitals: A token of its own follows each capitalised word, so that unknown names stand out too.
        pairs: Give `token_type_ids`, which tell the two texts of a pair apart.
        frequent_words: How many words to take from `vectors`.

    Example:
        >>> ta.models.word_tokenizer(["İstasyon ılık"], lang="tr").tokenize("istasyon Ilık")
        ['istasyon', 'ılık']
    """
    seen = [word for word, _ in _count_words(texts, _backend([], capitals, lang)).most_common()]
    lower = normalizers.Sequence(_lower_casing(lang)).normalize_str
    known = [] if vectors is None else vectors.words[:frequent_words]
    frequent = [word if word.islower() else lower(word) for word in known]
    return PreTrainedTokenizerFast(
        tokenizer_object=_backend(seen + frequent, capitals, lang),
        pad_token="[PAD]",
        unk_token="[UNK]",
        model_input_names=["input_ids", "token_type_ids", "attention_mask"]
        if pairs
        else ["input_ids", "attention_mask"],
    )


def embedding_table(
    tokenizer: PreTrainedTokenizerFast, vectors: Vectors, texts: Iterable[str] = ()
) -> torch.Tensor:
    """A vector for each token. Markers, and words that `vectors` lacks but `texts` repeat, get random ones.

    Vectors far larger or smaller than GloVe's are scaled to its size.

    Args:
        tokenizer: From `word_tokenizer`.
        vectors: The word vectors.
        texts: The training texts.

    Example:
        >>> vectors = ta.Vectors.load({"cat": [0.4, -0.4], "dog": [0.3, -0.5]})
        >>> ta.models.embedding_table(ta.models.word_tokenizer(["a cat"], vectors), vectors).shape
        torch.Size([9, 2])
    """
    vocabulary = tokenizer.get_vocab()
    matrix, found = vectors.embed(sorted(vocabulary, key=vocabulary.__getitem__))
    table = torch.from_numpy(np.require(matrix, np.float32, "W"))
    found[: len(_RESERVED)] = False
    counts = _count_words(texts, tokenizer.backend_tokenizer)
    repeated = [word for word, times in counts.items() if times >= _MIN_COUNT]
    drawn = [vocabulary[word] for word in (*MARKERS, *repeated) if word in vocabulary]
    drawn = [index for index in drawn if not found[index]]
    scale = table[np.flatnonzero(found)[:5000]].std().item() if found.sum() > 1 else _SPREAD
    if not 0.5 < scale / _SPREAD < 2:
        table *= _SPREAD / scale
        scale = _SPREAD
    table[: len(_RESERVED)] = 0
    table[drawn] = torch.randn(len(drawn), table.shape[1]) * scale
    return table

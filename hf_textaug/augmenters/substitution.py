"""Bringing in related words, from WordNet or from word vectors."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..cache import KeyValueCache
from ..engine import Draws, Edits, Fit, Strings, Tokens
from ..engine.compiled import Array
from ..engine.memo import Candidates, Query
from ..errors import TextAugError
from ..lexicon import Substitutes, Vectors, VectorSubstitutes, Word, WordLists, WordNet, WordNetSubstitutes
from .checks import check_integer
from .words import TAGS, WordEditor


class Substituting(WordEditor, abstract=True):
    """An editor that draws words, other than stop words and names, and finds others like them.

    Args:
        top_k: Draw among this many of a word's best candidates; None for all.
        raw: Take candidates as the papers do: unfiltered, uninflected, and for names too.
        lists: Your own stop words, banned words, opposites and lemmas.
    """

    top_k: int | None = 5
    raw: bool = False
    lists: WordLists | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.top_k is not None:
            self._set(top_k=check_integer("top_k", self.top_k, 1, 1000))

    def substitutes(self, **shared: Any) -> Substitutes:
        raise NotImplementedError

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        picks, _, texts, which = self.draw(tokens, draws)
        return Edits.of(picks, picks + 1, texts, which)

    def draw(self, tokens: Tokens, draws: Draws) -> tuple[Array, Array, Strings, Array]:
        """The chosen words, their rows, some texts, and which of those each word drew."""
        sure = tokens.batch.notes.word_tags is not None
        if sure or self._uses_tags:
            tags, sure = self.tags(tokens, tokens.editable()), sure or self.active_tagger.contextual
        else:
            tags = np.zeros(len(tokens.flags), np.uint8)
        if sure not in self._memos:
            shared = {"lang": self.lang, "top_k": self.top_k, "raw": self.raw, "lists": self.lists}
            self._memos[sure] = _candidates(self.substitutes(sure_tags=sure, **shared))
        return self._memos[sure].draw(tokens, self._sources(tokens, tags), tags, draws, *self._quota(tokens))

    def _quota(self, tokens: Tokens) -> tuple[float, Array]:
        """How many words to draw in each row, as a share and what it is a share of."""
        return self.rate, tokens.word_counts

    def _sources(self, tokens: Tokens, tags: Array) -> Array:
        return self.eligible(tokens, tags)

    @property
    def _uses_tags(self) -> bool:
        return self.pos is not None or self.tagger is not None

    @cached_property
    def _memos(self) -> dict[bool, Candidates]:
        return {}

    def _load_wordnet(self, source: WordNet | str | None) -> None:
        if source is None and self.lang != "en":
            raise TextAugError(
                f"{type(self).__name__} needs lang='en' or wordnet=, since WordNet is English. For another "
                "language, use SimilarWords or EDDA, which work from word vectors."
            )
        self._set(wordnet=WordNet.load(source), lang=self.lang or "en")

    def _load_vectors(self, source: Vectors | str | None) -> None:
        if source is not None:
            vectors = Vectors.load(source, lang=self.lang)
        elif self.lang is not None:
            vectors = Vectors.default(self.lang)
        else:
            raise TextAugError(
                f"{type(self).__name__} brings in words, so it needs lang (such as lang='sv', or --lang sv) "
                "or vectors of its own."
            )
        self._set(vectors=vectors, lang=self.lang or vectors.lang)


class Synonyms(Substituting):
    """Replace words with WordNet synonyms of their common senses, inflected to match.

    Args:
        lang: The text's language code. It must be "en", unless `wordnet` is given.
        rate: The share of a row's words to edit; at least one, where the rate is above 0.
        top_k: Draw among this many of a word's best candidates; None for all.
        wordnet: A `WordNet` or its folder; by default NLTK's English one.

    Example:
        >>> ta.Synonyms(lang="en", rate=0.3)("The doctor bought a new car for the long trip.")
        'The medic bought a new auto for the long journey.'
    """

    wordnet: WordNet | str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._load_wordnet(self.wordnet)

    def substitutes(self, **shared: Any) -> Substitutes:
        return WordNetSubstitutes(wordnet=WordNet.load(self.wordnet), **shared)


class SimilarWords(Substituting):
    """Replace words with their neighbours among word vectors, other than opposites and their own forms.

    Args:
        lang: The text's language code.
        rate: The share of a row's words to edit; at least one, where the rate is above 0.
        top_k: Draw among this many of a word's best candidates; None for all.
        vectors: What `Vectors.load` takes; by default the vectors of `lang`.

    Example:
        >>> ta.SimilarWords(lang="en", rate=0.2)("The doctor bought a new car for the long trip.")
        'The doctor bought a new vehicle for the lengthy trip.'
    """

    vectors: Vectors | str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._load_vectors(self.vectors)

    def substitutes(self, **shared: Any) -> Substitutes:
        return VectorSubstitutes(vectors=Vectors.load(self.vectors), **shared)


class TSSR(SimilarWords):
    """Type-specific similar word replacement: one word a copy, for a neighbour of the same part of speech.

    Args:
        lang: The text's language code.
        pos: Only words with these Universal tags, such as ["NOUN"]; by default any.
        tagger: What `Tagger.load` takes; by default the language's own.
        vectors: What `Vectors.load` takes; by default the vectors of `lang`.
        rate: The share of a row's words to replace. None replaces one word, as the paper does.

    Example:
        >>> ta.TSSR(lang="en", pos="NOUN")("The doctor bought a new car for the long trip.")
        'The doctor bought a new vehicle for the long trip.'
    """

    rate: float | None = None  # type: ignore[assignment]

    def _check_rate(self) -> None:
        if self.rate is not None:
            super()._check_rate()

    def _quota(self, tokens: Tokens) -> tuple[float, Array]:
        if self.rate is None:
            return 1.0, np.ones_like(tokens.word_counts)  # one word, however long the row
        return super()._quota(tokens)

    @property
    def _uses_tags(self) -> bool:
        return True

    def substitutes(self, **shared: Any) -> Substitutes:
        return VectorSubstitutes(vectors=Vectors.load(self.vectors), tagger=self.active_tagger, **shared)


class RandomInsert(Substituting):
    """Insert, at random places, words like those in the row: from `wordnet` if given, else from vectors.

    Args:
        lang: The text's language code.
        rate: How many words to insert, as a share of the row's words.
        vectors: What `Vectors.load` takes; by default the vectors of `lang`.
        wordnet: A `WordNet` or its folder, in the place of `vectors`.

    Example:
        >>> ta.RandomInsert(lang="en")("The doctor bought a new car for the long trip.")
        'The doctor bought a new car for physician the long trip.'
    """

    vectors: Vectors | str | None = None
    wordnet: WordNet | str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.wordnet is None:
            self._load_vectors(self.vectors)
        elif self.vectors is None:
            self._load_wordnet(self.wordnet)
        else:
            raise TextAugError("RandomInsert takes its words from vectors or from wordnet. Give just one.")

    def substitutes(self, **shared: Any) -> Substitutes:
        if self.wordnet:
            return WordNetSubstitutes(wordnet=WordNet.load(self.wordnet), **shared)
        return VectorSubstitutes(vectors=Vectors.load(self.vectors), **shared)

    def _sources(self, tokens: Tokens, tags: Array) -> Array:
        mask = tokens.editable()  # `where` is about the new words, not those that they resemble
        return mask if self.pos is None else mask & self._allowed[tags]

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        _, rows, texts, which = self.draw(tokens, draws)
        gaps = self.placed(tokens, tokens.gaps(), gaps=True)
        places = draws.fork(1).pick(tokens.first, gaps, self.rate, tokens.word_counts)
        row = tokens.rows_of(places)
        begins, ends = np.searchsorted(rows, row), np.searchsorted(rows, row, "right")
        turn = np.arange(len(row)) - np.searchsorted(row, row)  # a row with few drawn words reuses them
        some = begins < ends
        which = which[begins[some] + turn[some] % (ends - begins)[some]]
        return Edits.of(places[some], places[some], texts, which, Fit.EXACT)


@lru_cache(maxsize=16)
def _candidates(substitutes: Substitutes) -> Candidates:
    """One memo for all the augmenters that would fill theirs alike."""

    def work(queries: list[Query]) -> Sequence[Sequence[str]]:
        return substitutes([Word(text, TAGS[tag], opening) for text, tag, opening in queries])

    return Candidates(work, KeyValueCache("candidates", substitutes.digest), substitutes.table())

"""Substitutes from word vectors."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..frequency import frequencies, language_code
from ..language import Language, Word, folded, get_language
from ..substitutes import Substitutes
from ..taggers.base import Tagger
from .neighbours import nearest, unit
from .table import Vectors

POOL = 30_000  # candidates come from this many of the commonest words
SPARE = 10  # neighbours beyond top_k, for the filters to take from
NEARNESS = 0.85  # a candidate's cosine is at least this share of the best candidate's
FLOOR = 0.5  # and this share of the nearest word's, even if that one was filtered out
LONELY = 0.2  # the share of a large vocabulary whose best candidate is too far off


@dataclass(frozen=True, kw_only=True)
class VectorSubstitutes(Substitutes):
    """A word's nearest neighbours. With a `tagger`, only those that it gives the word's own tag."""

    vectors: Vectors
    tagger: Tagger | None = None

    def _language(self) -> Language:
        lang = self.lang or self.vectors.lang
        return get_language(lang and language_code(lang), self.lists)

    def _candidates(self, words: list[Word], language: Language) -> list[list[str]]:
        k = self.top_k or SPARE
        if self.tagger:
            k += 3 * SPARE
        elif not self.raw:
            k += SPARE
        if self.raw:
            return self._same_tag(words, self.vectors.neighbours([word.text for word in words], k))
        least = _least_cosine(self.vectors, language)
        found = self._fitting(words, language, k)
        return [
            language.best_inflected(
                folded(word.text),
                [other for other, cosine in near.items() if cosine > least],
                strict=least > 0,
            )
            for word, near in zip(words, found, strict=True)
        ]

    def _fitting(self, words: list[Word], language: Language, k: int) -> list[dict[str, float]]:
        """The nearest words that pass the filters, with their cosines."""
        texts = [folded(word.text) for word in words]
        found = self._search(texts, [language.needs(word, self.sure_tags) for word in words], language, k)
        fitting = []
        for text, near, others in zip(
            texts, found, self._same_tag(words, list(map(list, found))), strict=True
        ):
            kept: dict[str, float] = {}
            least = FLOOR * max(near.values(), default=0)
            for other in others:
                if near[other] < least:
                    break
                if not language.is_no_substitute(text, other):
                    kept[other], least = near[other], max(least, NEARNESS * near[other])
            fitting.append(kept)
        return fitting

    def _search(
        self, texts: list[str], needs: list[frozenset[str]], language: Language, k: int
    ) -> list[dict[str, float]]:
        """Each word is compared only with those that can take its forms, a small part of the vocabulary."""
        groups = defaultdict(list)
        for place, forms in enumerate(needs):
            groups[forms].append(place)
        queries, _ = self.vectors.embed(texts)
        found: list[dict[str, float]] = [{} for _ in texts]
        for forms, places in groups.items():
            words, table = _pool(self.vectors, language, forms)
            for place, rows in zip(places, nearest(queries[places], table, k + 1, normed=True), strict=True):
                found[place] = {words[row]: cosine for row, cosine in rows if words[row] != texts[place]}
        return found

    def _same_tag(self, words: list[Word], candidates: list[list[str]]) -> list[list[str]]:
        if self.tagger is None:
            return candidates
        distinct = list({other: None for others in candidates for other in others})
        tags = dict(zip(distinct, self.tagger.tag([[other] for other in distinct]), strict=True))
        return [
            [other for other in others if word.tag is None or tags[other] == [word.tag]]
            for word, others in zip(words, candidates, strict=True)
        ]


@lru_cache(maxsize=4)
def _least_cosine(vectors: Vectors, language: Language) -> float:
    """Many words have no near neighbour. What counts as near differs between vectors, so a sample decides."""
    words = [word for group in _vocabulary(vectors, language).values() for word, _ in group]
    if len(words) < POOL / 10:
        return 0
    sample = [Word(word) for word in words[:: len(words) // 200]]
    found = VectorSubstitutes(vectors=vectors)._fitting(sample, language, SPARE)
    return max(0, float(np.quantile([max(near.values(), default=0) for near in found], LONELY)))


@lru_cache(maxsize=4)
def _vocabulary(vectors: Vectors, language: Language) -> dict[frozenset[str], list[tuple[str, int]]]:
    """The words that may be brought in, with their rows, by the forms that they offer."""
    words = vectors.words
    if len(words) > POOL:
        listed = list(frequencies(language.code))[:POOL]
        common = [word for word, row in zip(listed, vectors.lookup(listed), strict=True) if row >= 0]
        # A field's own vocabulary may have little in common with the language's. Then its order is trusted.
        words = common if len(common) > POOL / 3 else words[:POOL]
    words = list(dict.fromkeys(words))
    rows = dict(
        zip((folded(word).replace("_", " ") for word in words), vectors.lookup(words).tolist(), strict=True)
    )
    groups = defaultdict(list)
    for word, row in rows.items():
        if language.admits(word):
            groups[language.offers(word)].append((word, row))
    return groups


@lru_cache(maxsize=64)
def _pool(vectors: Vectors, language: Language, forms: frozenset[str]) -> tuple[list[str], np.ndarray]:
    entries = [
        entry
        for offered, group in _vocabulary(vectors, language).items()
        if forms <= offered
        for entry in group
    ]
    return [word for word, _ in entries], unit(vectors.matrix[[row for _, row in entries]])

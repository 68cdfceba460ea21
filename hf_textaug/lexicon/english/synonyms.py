"""Substitutes from WordNet."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ...cache.store import Content, Store
from ...errors import TextAugError
from ..frequency import frequencies, language_code
from ..language import English, Language, Word, folded, get_language
from ..substitutes import Substitutes
from ..taggers.tags import universal
from ..word_lists import usual_synonyms
from . import word_forms
from .wordnet import FILES, WordNet

MEANT = 0.65  # the least chance that the word is meant in a sense that the synonym has
# And that the synonym is also read in that sense. A verb has to suit its objects as well.
MEANT_AND_READ = {"NOUN": 0.45, "VERB": 0.55, "ADJ": 0.45, "ADV": 0.4}
ONE_FORM = {"NOUN": 0.7, "VERB": 0.3, "ADJ": 1.0, "ADV": 1.0}  # about the share of a lemma's uses in one form
SAME_PART = 0.5  # for a word with listed synonyms, the least chance that it is this part of speech
RAREST, RAREST_FORM = 1.5e-6, 2e-7  # shares of running text, for a lemma and for its inflected form
RARER_BY = 100  # how many times rarer than the word a synonym may be


@dataclass(frozen=True, kw_only=True)
class WordNetSubstitutes(Substitutes):
    """Synonyms of a word's usual sense, in the word's inflection."""

    wordnet: WordNet = field(default_factory=WordNet)
    lang: str | None = "en"
    all_senses: bool = False  # for a caller that can tell from the sentence which sense is meant

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self._is_english and self.wordnet._default:
            raise TextAugError(
                f"WordNet is English, but lang={self.lang!r}. Use SimilarWords or EDDA, or give a word net of"
                " that language with wordnet=WordNet(folder)."
            )

    def __call__(self, words: Sequence[Word]) -> list[list[str]]:
        table = None if any(word.tag for word in words) else self.table()
        if table is None:
            return super().__call__(words)
        # A capital inside a sentence marks a name.
        return [
            table.get(text, [])[: self.top_k] if initial or not text.istitle() else []
            for text, _, initial in words
        ]

    def table(self) -> dict[str, list[str]] | None:
        listable = self._is_english and not (self.raw or self.all_senses)
        return _table(replace(self, top_k=None, sure_tags=False)) if listable else None

    @property
    def _is_english(self) -> bool:
        return language_code(self.lang or "en") == "en"

    def _language(self) -> Language:
        return get_language(language_code(self.lang or "en"), self.lists)

    def _candidates(self, words: list[Word], language: Language) -> list[list[str]]:
        if isinstance(language, English) and not self.raw:
            return [self._inflected(word, language) for word in words]
        found = [self.wordnet.synonyms(word.text, word.tag if word.tag in FILES else None) for word in words]
        if self.raw:
            return found
        return [
            [
                other
                for other in others
                if language.admits(other) and not language.clashes(folded(word.text), other)
            ]
            for word, others in zip(words, found, strict=True)
        ]

    def _inflected(self, word: Word, language: English) -> list[str]:
        text, readings = folded(word.text), language.readings(word, self.sure_tags)
        if not readings:
            return []
        (tag, lemma), needs = next(iter(readings.items())), language.needs(word, self.sure_tags)
        if lemma in usual_synonyms(universal(tag)) and not self.all_senses:
            needs -= {tag, "count", "mass"}  # the list vouches for these, but not for other readings
        forms = (word_forms.inflect(other, tag) or "" for other in self._lemmas(word, lemma, universal(tag)))
        return [
            form
            for form in forms
            if frequencies("en").get(form, 0) >= RAREST_FORM
            and needs <= language.offers(form)
            and language.admits(form)
            and not language.clashes(text, form)
        ]

    def _lemmas(self, word: Word, lemma: str, part: str) -> list[str]:
        listed = usual_synonyms(part).get(lemma)
        # The word may be read as another part of speech, or be an entry of its own, like "glasses".
        parts = [part] if self.sure_tags and word.tag else FILES
        entries = {(entry, other) for other in parts for entry in self.wordnet.lemmas(word.text, other)}
        rivals = sum(
            sum(self._weights(entry, other).values()) * ONE_FORM[other] / ONE_FORM[part]
            for entry, other in sorted(entries - {(lemma, part)})
        )
        chances = self._chances(lemma, part, rivals)
        if self.all_senses:
            return self._sharing(chances, lemma, part)
        if listed is None:
            return self._sharing(
                {n: c for n, c in chances.items() if lemma in self.wordnet.synset(n).words}, lemma, part
            )
        if sum(chances.values()) < SAME_PART:
            return []
        return [other for other in listed if self.wordnet.are_close(lemma, other, part)]

    def _sharing(self, senses: dict[str, float], lemma: str, part: str) -> list[str]:
        """The common words that have the sense in which `lemma` is meant and are read in it, best first."""
        frequency, shared = frequencies("en"), defaultdict(list)
        for name in senses:
            synset = self.wordnet.synset(name)
            if synset.marked:
                continue
            for other in synset.words:
                if frequency.get(other, 0) >= max(RAREST, frequency.get(lemma, 0) / RARER_BY):
                    shared[other].append(name)
        scores = {}
        for other, names in shared.items():
            meant = sum(senses[name] for name in names)
            if meant >= MEANT or self.all_senses:
                chances = self._chances(other, part)
                scores[other] = meant * sum(chances.get(name, 0) for name in names)
        fitting = [
            other for other, score in scores.items() if score >= MEANT_AND_READ[part] or self.all_senses
        ]
        return sorted(fitting, key=lambda other: -scores[other] * frequency[other] ** 0.25)

    def _chances(self, lemma: str, part: str, rivals: float = 0) -> dict[str, float]:
        weights = self._weights(lemma, part)
        total = sum(weights.values()) + rivals
        return {name: weight / total for name, weight in weights.items()}

    def _weights(self, lemma: str, part: str) -> dict[str, float]:
        """How often each sense is meant. Where counts are few, WordNet's order of senses fills in."""
        senses = self.wordnet.senses(lemma, part).items()
        return {name: count + 2 / rank for rank, (name, count) in enumerate(senses, 1)}


@lru_cache(maxsize=4)
def _table(substitutes: WordNetSubstitutes) -> dict[str, list[str]]:
    """Every untagged word that has synonyms. They are few, so all are found at once and kept in the cache."""

    def build() -> Content:
        forms = word_forms.known_forms()
        found = {
            form: others
            for form, others in zip(
                forms, Substitutes.__call__(substitutes, list(map(Word, forms))), strict=True
            )
            if others
        }
        cased = [Word(text, None, True) for form in found for text in (form.title(), form.upper())]
        found |= {
            word.text: others
            for word, others in zip(cased, Substitutes.__call__(substitutes, cased), strict=True)
            if others
        }
        return {"words": found}, {}

    return Store.cached("synonyms", substitutes.digest, build).data["words"]

"""Substitutes from WordNet."""

from dataclasses import dataclass, field

from ..errors import TextAugError
from . import english
from .frequency import frequencies, language_code
from .language import English, Language, Word, folded, language
from .substitutes import Substitutes
from .tags import universal
from .wordnet import FILES, WordNet

WORD_SHARE = 0.55  # the least chance that the word is meant in the sense
SYNONYM_SHARE = 0.4  # the least chance that a reader takes the synonym in that sense
RAREST = 1e-6  # share of running text
RARER_BY = 100  # how many times rarer than the word a synonym may be


@dataclass(frozen=True, kw_only=True)
class WordNetSubstitutes(Substitutes):
    """Synonyms of a word's usual sense, in the word's inflection."""

    wordnet: WordNet = field(default_factory=WordNet)
    lang: str | None = "en"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lang and language_code(self.lang) != "en" and self.wordnet._default:
            raise TextAugError(
                f"WordNet is English, but lang={self.lang!r}. Use SimilarWords or EDDA, or give a word net of"
                " that language with wordnet=WordNet(folder)."
            )

    def _language(self) -> Language:
        return language(language_code(self.lang or "en"), self.lists)

    def _candidates(self, words: list[Word], known: Language) -> list[list[str]]:
        if isinstance(known, English) and not self.raw:
            return [self._inflected(word, known) for word in words]
        found = [self.wordnet.synonyms(word.text, word.tag if word.tag in FILES else None) for word in words]
        if self.raw:
            return found
        return [
            [other for other in others if known.admits(other) and not known.clashes(folded(word.text), other)]
            for word, others in zip(words, found, strict=True)
        ]

    def _inflected(self, word: Word, known: English) -> list[str]:
        text, readings = folded(word.text), known.readings(word, self.sure_tags)
        if not readings:
            return []
        (tag, lemma), needs = next(iter(readings.items())), known.needs(word, self.sure_tags)
        part = universal(tag)
        senses = self._shares(lemma, part)
        # A plural such as "glasses" or "arms" may be an entry of its own, with another meaning.
        if not senses or (tag == "NNS" and any(self.wordnet.senses(text, part).values())):
            return []
        sense, share = next(iter(senses.items()))
        synset = self.wordnet.synset(sense)
        if share < WORD_SHARE or synset.marked or lemma not in synset.words:
            return []
        for name in [sense, *(synset.broader if part in ("NOUN", "ADJ") else ())]:
            forms = (english.inflect(other, tag) for other in self._usual_words(name, part, lemma))
            found = [
                form
                for form in forms
                if form in frequencies("en")
                and needs <= known.offers(form)
                and known.admits(form)
                and not known.clashes(text, form)
            ]
            if found:
                return found
        return []

    def _usual_words(self, sense: str, part: str, lemma: str) -> list[str]:
        """The common words that are usually meant in `sense`, commonest first."""
        frequency, synset = frequencies("en"), self.wordnet.synset(sense)
        least = max(RAREST, frequency.get(lemma, 0) / RARER_BY)
        scores = {
            word: share * frequency[word]
            for word in synset.words
            if not synset.marked
            and frequency.get(word, 0) >= least
            and (share := self._shares(word, part).get(sense, 0)) >= SYNONYM_SHARE
        }
        return sorted(scores, key=lambda word: -scores[word])

    def _shares(self, lemma: str, part: str) -> dict[str, float]:
        """The chance of each sense. Where counts are few, WordNet's order of senses fills in."""
        senses = self.wordnet.senses(lemma, part).items()
        weights = {name: count + 2 / rank for rank, (name, count) in enumerate(senses, 1)}
        total = sum(weights.values())
        return {name: weight / total for name, weight in weights.items()}

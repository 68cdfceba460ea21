"""What the filters know of a language: its lists, its lemmas, and which forms can stand for which."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..cache.store import Store
from ..errors import TextAugError
from ..resources import Stored
from . import morphology
from .english import word_forms
from .frequency import WORD, frequencies
from .taggers.tags import universal
from .word_lists import Opposites, is_vulgar, negations, opposed, stopwords


class Word(NamedTuple):
    text: str  # as it is written
    tag: str | None = None  # Universal; None where no tagger is in use
    initial: bool = False  # whether it starts a sentence


class WordLists(Stored):
    """A user's own lists, added to those that come with the language.

    Args:
        stopwords: Words that are never replaced, nor brought in.
        banned: Words that are never brought in.
        opposites: Pairs of words that may not replace each other.
        lemmas: The lemma of each form, so that a word is not replaced by another form of itself.

    Example:
        >>> vectors = {"cat": [1, 0], "dog": [1, 0.1], "kitten": [1, 0.2]}
        >>> lists = ta.WordLists(banned=["dog"])
        >>> ta.SimilarWords(lang="en", vectors=vectors, lists=lists)("the cat")
        'the kitten'
    """

    kind = "lists"

    def __init__(
        self,
        *,
        stopwords: Iterable[str] = (),
        banned: Iterable[str] = (),
        opposites: Iterable[Sequence[str]] = (),
        lemmas: Mapping[str, str] | None = None,
    ) -> None:
        if any(isinstance(words, str) for words in (stopwords, banned, opposites)):
            raise TextAugError("WordLists takes lists of words. Put a single word in a list.")
        data = {
            "stopwords": sorted(map(folded, stopwords)),
            "banned": sorted(map(folded, banned)),
            "opposites": sorted(list(map(folded, pair)) for pair in opposites),
            "lemmas": {folded(form): folded(lemma) for form, lemma in sorted((lemmas or {}).items())},
        }
        self._store = Store.of(self.kind, data, {})
        self.digest, self._default = self._store.digest, None

    def __repr__(self) -> str:
        data = self._store.data
        given = (
            f"{name}={data[name]!r}" for name in ("stopwords", "banned", "opposites", "lemmas") if data[name]
        )
        return f"WordLists({', '.join(given)})"

    @staticmethod
    def _is_valid(data: dict[str, Any], arrays: dict[str, np.ndarray]) -> bool:
        return WordLists(**data)._store.data.keys() > data.keys()


def folded(word: str) -> str:
    return unicodedata.normalize("NFC", word.lower())


class Language:
    """Any language, as far as simplemma and the lists know it. Words are given in lower case."""

    def __init__(self, code: str | None, lists: WordLists | None) -> None:
        own = lists._store.data if lists else {}
        self.code = code
        self._fixed = stopwords(code) | negations(code) | set(own.get("stopwords", ()))
        self._banned = set(own.get("banned", ()))
        self._lemmas = own.get("lemmas", {})
        self._opposites = Opposites(code, map(" | ".join, own.get("opposites", ())))
        self._traits = lru_cache(maxsize=1 << 17)(self._find_traits)

    def is_fixed(self, word: str) -> bool:
        return word in self._fixed

    def is_negation(self, word: str) -> bool:
        return word in negations(self.code)

    def same_script(self, word: str, other: str) -> bool:
        """Punctuation goes with any script."""
        return not other[0].isalpha() or _script(word) == _script(other)

    def is_name(self, word: Word) -> bool:
        if word.tag == "PROPN":
            return True
        if word.text == word.text.lower() or (self.code == "de" and word.text.istitle()):
            return False
        return not word.initial or not word.text.istitle() or not self.admits(folded(word.text))

    def admits(self, word: str) -> bool:
        """Whether a word may be brought into a text."""
        return (
            len(word) > 1
            and WORD.fullmatch(word) is not None
            and not any(
                part in self._fixed or part in self._banned or is_vulgar(part, self.code or "en")
                for part in word.replace("-", " ").split()
            )
            and not self._is_listed_name(word)
            and not self._is_foreign(word)
        )

    def _is_foreign(self, word: str) -> bool:
        """Whether it is an English word that the language's web texts merely quote."""
        own = frequencies(self.code)
        return (
            word in own
            and frequencies("en").get(word, 0) > 5 * own[word]
            and not morphology.lemma(word, self.code)
        )

    def _is_listed_name(self, word: str) -> bool:
        return self.code != "de" and (morphology.lemma(word, self.code) or "").istitle()

    def lemmas(self, word: str) -> set[str]:
        return {word, self._lemmas.get(word) or (morphology.lemma(word, self.code) or word).lower()}

    def _find_traits(self, word: str) -> tuple[set[str], dict[tuple[int, str], int]]:
        lemmas = self.lemmas(word)
        return lemmas, self._opposites.poles(sorted(lemmas))

    def clashes(self, word: str, other: str) -> bool:
        """Whether `other` is an opposite of `word`, or just another form or spelling of it."""
        (lemmas, poles), (other_lemmas, other_poles) = self._traits(word), self._traits(other)
        return not lemmas.isdisjoint(other_lemmas) or opposed(poles, other_poles) or self._alike(word, other)

    def is_no_substitute(self, word: str, other: str) -> bool:
        """`clashes`, or a word built on the same stem. To vectors and models, "friendship" is near "friend"."""
        stem = morphology.shared_start(word, other)
        return (stem >= 4 and stem >= min(len(word), len(other)) - 1) or self.clashes(word, other)

    def _alike(self, word: str, other: str) -> bool:
        """For forms that no dictionary links: the same but for a short ending, a hyphen or accents."""
        stem = morphology.shared_start(word, other)
        return (
            stem >= 3 and stem >= min(len(word), len(other)) - 1 and max(len(word), len(other)) - stem <= 4
        ) or (_letters(word) == _letters(other))

    def needs(self, word: Word, sure: bool) -> frozenset[str]:
        """The forms that a substitute must be able to take. `sure` says that the tag was read in context."""
        return self.offers(folded(word.text))

    def offers(self, word: str) -> frozenset[str]:
        """Here, only the script: vectors of any language hold English words too."""
        return frozenset({_script(word)})

    def best_inflected(self, word: str, candidates: list[str], strict: bool) -> list[str]:
        """Those that are declined like `word` and are in its form.

        Unless `strict`, or where the dictionary is too thin to tell, the next best will do.
        """
        ending, paradigm = self._ending(word), morphology.paradigm(word, self.code)
        endings = [(candidate, self._ending(candidate)) for candidate in candidates]
        same = [
            other
            for other, own in endings
            if own is not None and ending is not None and own[-1:] == ending[-1:]
        ]
        best = [other for other in same if morphology.akin(paradigm, morphology.paradigm(other, self.code))]
        if best or (strict and morphology.is_well_known(self.code)):
            return best
        return same or [other for other, own in endings if None in (own, ending) or (own and ending)]

    def _ending(self, word: str) -> str | None:
        lemma = self._lemmas.get(word) or morphology.lemma(word, self.code)
        return lemma and word[morphology.shared_start(word, lemma.lower()) :]


class English(Language):
    def is_name(self, word: Word) -> bool:
        if not (word.text.islower() or word.text.isupper() or (word.initial and word.text.istitle())):
            return True
        return (word.tag == "PROPN" and not word.initial) or word_forms.is_name(word.text)

    def _is_listed_name(self, word: str) -> bool:
        # A word of running text that the table of forms lacks is mostly a name or an abbreviation.
        return not word_forms.readings(word) and word in frequencies("en")

    def lemmas(self, word: str) -> set[str]:
        lemmas = {word, self._lemmas.get(word, word), *word_forms.readings(word).values()}
        if word.endswith("ly"):
            stems = word[:-2], word[:-3] + "y", word[:-1] + "e", word[:-4]
            lemmas.update(stem for stem in stems if "JJ" in word_forms.readings(stem))
        return lemmas

    def _alike(self, word: str, other: str) -> bool:
        if word_forms.readings(word) and word_forms.readings(other):
            return _american(word) == _american(other)
        return super()._alike(word, other)

    def readings(self, word: Word, sure: bool) -> word_forms.Readings:
        text = folded(word.text)
        likely = word_forms.likely_readings(text)
        if word.tag in (None, "PROPN") or (not sure and word.tag == word_forms.usual_tag(word.text)):
            return likely
        for options in likely, word_forms.readings(text):
            fitting = {tag: lemma for tag, lemma in options.items() if universal(tag) == word.tag}
            if fitting:
                return fitting
        return likely

    def needs(self, word: Word, sure: bool) -> frozenset[str]:
        readings = self.readings(word, sure)
        if readings:
            return _forms(readings)
        return frozenset({word_forms.guessed_tag(folded(word.text))})

    def offers(self, word: str) -> frozenset[str]:
        head = word.rpartition(" ")[2]
        readings = word_forms.likely_readings(head)
        if readings:
            return _forms(readings)
        guess = word_forms.guessed_tag(head)
        return frozenset({guess, "count", "mass"} if guess == "NN" else {guess})

    def best_inflected(self, word: str, candidates: list[str], strict: bool) -> list[str]:
        """Words whose forms are known, where there are any: the others' were guessed from their endings."""
        known = [candidate for candidate in candidates if word_forms.readings(candidate)]
        return known if known and word_forms.readings(word) else candidates


@lru_cache(maxsize=8)
def get_language(code: str | None, lists: WordLists | None = None) -> Language:
    return (English if code == "en" else Language)(code, lists)


def _forms(readings: word_forms.Readings) -> frozenset[str]:
    return frozenset(readings) | (word_forms.noun_uses(readings["NN"]) if "NN" in readings else frozenset())


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0] if word else ""


def _letters(word: str) -> str:
    return word.replace("-", "").replace(" ", "").replace("ँ", "ं").replace("़", "")


def _american(word: str) -> str:
    for british, american in (
        ("our", "or"),
        ("is", "iz"),
        ("ys", "yz"),
        ("re", "er"),
        ("ll", "l"),
        ("ae", "e"),
        ("nc", "ns"),
    ):
        word = word.replace(british, american)
    return _letters(word)

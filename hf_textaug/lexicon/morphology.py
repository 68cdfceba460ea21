"""Lemmas and ways of inflecting in any language, from simplemma's dictionaries."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import islice

from .frequency import common_words, frequencies

ATTESTED = 100_000  # the commonest words, among which a lemma's forms are looked for


@cache
def _dictionary(code: str | None) -> Mapping[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}.get(code or "", code)
    return DefaultDictionaryFactory().get_dictionary(code) if code and code in SUPPORTED_LANGUAGES else {}


def lemma(word: str, code: str | None) -> str | None:
    """The lemma of a lower-case word, with a capital if it is a name; None if the dictionary lacks it."""
    dictionary = _dictionary(code)
    return dictionary.get(word) or dictionary.get(word.title())


@cache
def is_well_known(code: str | None) -> bool:
    """Whether the dictionary has enough of the language that a word which it lacks is suspect."""
    return sum(lemma(word, code) is not None for word in common_words(code, 1000)) > 500


def shared_start(first: Sequence[object], second: Sequence[object]) -> int:
    differences = (place for place, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


@cache
def _paradigms(code: str | None) -> dict[str, set[str]]:
    endings = defaultdict(set)
    for word in islice(frequencies(code), ATTESTED):
        base = lemma(word, code)
        if not base:
            continue
        ending = word[shared_start(word, base.lower()) :]
        if ending:
            endings[base].add(ending[-2:])
    return dict(endings)


def paradigm(word: str, code: str | None) -> set[str]:
    """How the inflected forms of a word's lemma end. That tells its part of speech, and often its gender."""
    return _paradigms(code).get(lemma(word, code) or "", set())


def akin(one: set[str], other: set[str]) -> bool:
    """Whether two paradigms agree. A rarer word shows only a part of its own."""
    return len(one & other) > 0.6 * min(len(one), len(other)) or one == other

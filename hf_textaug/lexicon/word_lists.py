"""Stop words, negations, vulgar words and opposites, from the files in lists/."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from .. import versions
from .frequency import language_code

SHORTEST_STEM = 3
# Malayalam, Tamil, Kannada and Telugu join a negation to the word before it.
NEGATING_ENDINGS = ("ല്ല", "ല്ലെന്ന്", "ല്ലാതെ", "ല്ലാത്ത", "രുത്", "ல்லை", "ಲ್ಲ", "లేదు", "కాదు")


@cache
def listed(name: str) -> dict[str, list[str]]:
    lines = defaultdict(list)
    text = (versions.WORD_LISTS / f"{name}.txt").read_text(encoding="utf-8")
    for line in unicodedata.normalize("NFC", text).splitlines():
        if not line.startswith("#"):
            lang, _, words = line.partition(": ")
            lines[lang].append(words)
    return dict(lines)


def _words(name: str, *langs: str) -> set[str]:
    words = {word for lang in langs for line in listed(name).get(lang, ()) for word in line.split()}
    return words | {word.replace("'", "’") for word in words}


@cache
def stopwords(lang: str | None) -> frozenset[str]:
    """The lower-case function words of a language. Empty where none are known."""
    if lang is None:
        return frozenset()
    code = language_code(lang)
    words = _words("stop_words", code)
    if code != "en":
        import stopwordsiso

        theirs = stopwordsiso.stopwords({"nb": "no", "nn": "no"}.get(code, code))
        words |= {unicodedata.normalize("NFC", word) for word in theirs} - _words("content_words", code)
    return frozenset(words)


def likely_language(texts: list[str]) -> str | None:
    """The language whose stop words make up clearly the most of the texts, if there is one."""
    import stopwordsiso

    counts = Counter(word for text in texts[:2000] for word in text.lower().split())
    shares = {
        lang: sum(counts[word] for word in stopwordsiso.stopwords(lang)) / max(counts.total(), 1)
        for lang in sorted(stopwordsiso.langs())
    }
    first, second = sorted(shares, key=shares.__getitem__, reverse=True)[:2]
    return first if shares[first] > max(0.15, 1.15 * shares[second]) else None


@cache
def negations(lang: str | None) -> frozenset[str]:
    """The lower-case negations of a language; those of all languages for None, or for one without a list."""
    code = lang and language_code(lang)
    lists = listed("negations")
    if code == "no":
        return frozenset(_words("negations", "nb", "nn"))
    if code and code in lists:
        return frozenset(_words("negations", code))
    return frozenset(_words("negations", *lists))


@cache
def _vulgar(lang: str) -> tuple[set[str], tuple[str, ...]]:
    words = _words("vulgar", lang)
    return words, tuple(word[:-1] for word in words if word.endswith("*"))


def is_vulgar(word: str, lang: str) -> bool:
    words, stems = _vulgar(lang)
    return word in words or word.startswith(stems)


@cache
def usual_synonyms(part: str) -> dict[str, list[str]]:
    """For common English lemmas of one part of speech, the synonyms that suit most of their uses."""
    entries = (entry.partition(">") for entry in _words("synonyms", part))
    return {lemma: others.split(",") if others else [] for lemma, _, others in entries}


class Opposites:
    """Tells opposites by the poles they stand at: listed ones, and those that an affix makes of a stem."""

    def __init__(self, lang: str | None, own: Iterable[str] = ()) -> None:
        lines = listed("opposites")
        self._entries: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for axis, line in enumerate([*lines.get(lang or "*", lines["*"]), *own]):
            for pole, words in enumerate(line.split("|")):
                for word in words.split():
                    self._entries[word].append((axis, pole))
        self._prefixes = tuple(entry[:-1] for entry in self._entries if entry.endswith("-") and entry != "-")
        self._suffixes = tuple(entry[1:] for entry in self._entries if entry.startswith("-") and entry != "-")

    def poles(self, forms: Iterable[str]) -> dict[tuple[int, str], int]:
        """Where a word stands on each axis, given its forms. An affix has an axis for each stem."""
        poles = {}
        for form in forms:
            cuts = [(form, ""), ("-", form)]
            if form.startswith(self._prefixes):
                cuts += [(f"{p}-", form[len(p) :]) for p in self._prefixes if form.startswith(p)]
            if form.endswith(self._suffixes):
                cuts += [(f"-{s}", form[: -len(s)]) for s in self._suffixes if form.endswith(s)]
            for entry, stem in cuts:
                if entry == form or len(stem) >= SHORTEST_STEM:
                    for axis, pole in self._entries.get(entry, ()):
                        poles[axis, stem] = pole
        return poles


def opposed(one: dict[tuple[int, str], int], other: dict[tuple[int, str], int]) -> bool:
    return any(one[axis] != other[axis] for axis in one.keys() & other.keys())

"""English word forms, from lemminflect's tables and TextBlob's lexicon.

The data files are read directly: importing lemminflect loads spaCy, and importing TextBlob loads NLTK.
"""

import gzip
from collections import defaultdict
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from ..frequency import frequencies
from ..taggers.tags import universal

# The columns of lemminflect's table.
FORMS = {
    "noun": ("NN", "NNS"),
    "verb": ("VB", "VBD", "VBN", "VBG", "VBZ"),
    "adj": ("JJ", "JJR", "JJS"),
    "adv": ("RB", "RBR", "RBS"),
}
AUXILIARIES = {"be", "am", "is", "are", "was", "were", "been", "being"}
PLURAL_ONLY = "people", "police", "cattle", "personnel", "livestock", "clergy", "folk", "vermin"
GUESSES = ("ss", "NN"), ("us", "NN"), ("s", "NNS"), ("ed", "VBN"), ("ing", "VBG"), ("ly", "RB"), ("", "NN")

Readings = dict[str, str]  # Penn tag -> lemma


def _package_file(package: str, name: str) -> bytes:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {package!r}")
    return (Path(spec.origin).parent / name).read_bytes()


@cache
def _usual_tags() -> dict[str, str]:
    lines = _package_file("textblob", "en/en-lexicon.txt").decode().splitlines()
    return {word: tag for word, _, tag in (line.partition(" ") for line in lines) if word != ";;;"}


def usually_tagged(*tags: str) -> list[str]:
    """The lower-case words whose usual Penn tag is one of these."""
    return [word for word, tag in _usual_tags().items() if tag in tags and word.islower()]


@cache
def _paradigms() -> tuple[dict[str, Readings], dict[tuple[str, str], str]]:
    """The readings of each form, and the form of each lemma and tag."""
    readings: dict[str, Readings] = defaultdict(dict)
    forms, frequency = {}, frequencies("en")
    table = gzip.decompress(_package_file("lemminflect", "resources/infl_lu.csv.gz")).decode()
    for line in table.splitlines():
        lemma, kind, *columns = line.split(",")
        if kind == "noun" and lemma.istitle():
            forms[lemma, "NNP"] = lemma
        if kind not in FORMS or not lemma.islower():
            continue
        if kind == "verb" and not columns[1]:
            columns[1] = columns[0]  # the participle is left out where it equals the past tense
        for tag, column in zip(FORMS[kind], [lemma, *columns], strict=False):
            spellings = column.split("/")
            if tag == "NNS" and lemma in spellings:
                forms[lemma, "mass"] = lemma  # how the table says that a noun can be uncountable
                spellings.remove(lemma)
            if spellings and column:
                forms[lemma, tag] = (
                    max(spellings, key=lambda form: frequency.get(form, 0)) if "/" in column else column
                )
                for form in spellings:
                    rival = readings[form].get(tag)
                    if rival is None or frequency.get(lemma, 0) > frequency.get(rival, 0):
                        readings[form][tag] = lemma
    for word in PLURAL_ONLY:
        readings[word] = {"NNS": word}
    return dict(readings), forms


def _penn_tag(word: str) -> str | None:
    tag = _usual_tags().get(word)
    return tag and {"VBP": "VB"}.get(tag[:3], tag.partition("|")[0])


def guessed_tag(word: str) -> str:
    """The Penn tag of a word that is not in the table of forms."""
    return _penn_tag(word) or next(tag for ending, tag in GUESSES if word.endswith(ending))


def usual_tag(word: str) -> str:
    """The Universal tag that a word has most often."""
    lower = word.lower()
    if lower in AUXILIARIES:
        return "AUX"
    tag = _penn_tag(word) or _penn_tag(lower)
    if tag:
        return universal(tag)
    if not any(map(str.isalpha, word)):
        return "NUM" if any(map(str.isdigit, word)) else "PUNCT"
    return "PROPN" if word != lower else universal(guessed_tag(word))


def is_name(word: str) -> bool:
    """Whether a word, as it is written, is more likely a name than not."""
    lower = word.lower()
    if word == lower:
        return not readings(word) and _penn_tag(word.title()) in ("NNP", "NNPS")
    if lower not in _usual_tags():
        return True
    # The lexicon has many plain words as names, from titles. Those are common in lower case too.
    return _penn_tag(word) in ("NNP", "NNPS") and (
        word.isupper() or not readings(lower) or bool(inflect(word, "NNP"))
    )


def readings(word: str) -> Readings:
    """Every way in which a lower-case word can be read."""
    return _paradigms()[0].get(word, {})


def known_forms() -> list[str]:
    return [form for form in frequencies("en") if form in _paradigms()[0]]


def inflect(lemma: str, tag: str) -> str | None:
    return _paradigms()[1].get((lemma, tag))


def _frequency(lemma: str, *tags: str) -> float:
    frequency = frequencies("en")
    return sum(frequency.get(inflect(lemma, tag) or "", 0) for tag in tags)


@lru_cache(maxsize=1 << 17)
def likely_readings(word: str) -> Readings:
    """The readings that a word often has, the usual one first. A substitute has to suit them all."""
    every, usual = readings(word), _penn_tag(word)
    if not every:
        return {}
    if usual == "JJ" and every.keys() <= {"NN", "NNS"}:
        return {usual: word}  # the table lacks some adjectives
    if usual not in every:
        related = [tag for tag in every if usual and tag[:2] == usual[:2]]
        usual = (related or sorted(every, key=lambda tag: tag not in ("VBG", "VBN", "JJ")))[0]
    likely = [usual]
    for tag, lemma in every.items():
        if tag in ("VBG", "VBD", "VBN"):
            # These are never rare readings, unless the word is a lemma of its own, like "ground" or "set".
            often = usual.startswith("VB") or (
                word.endswith(("ing", "ed")) and _frequency(lemma, "VB", "VBZ") > 0.3 * _frequency(lemma, tag)
            )
        elif tag in ("VB", "VBZ"):
            often = usual.startswith("VB") or _verb_share(lemma) > (0.25 if tag == "VB" else 0.15)
        elif tag == "NN" and usual == "JJ":
            often = _frequency(lemma, "NNS") > 0.04 * _frequency(lemma, "NN")
        elif tag in ("NN", "NNS"):
            often = usual in ("VB", "VBZ") and (_verb_share(lemma) < 0.6 or _tagged_as_noun(lemma))
        else:
            often = False
        if often:
            likely.append(tag)
    return {tag: every[tag] for tag in likely}


def _verb_share(lemma: str) -> float:
    """How often `lemma` and its -s form are verbs: a verb has them about as often as -ed and -ing."""
    return _frequency(lemma, "VBD", "VBG") / (_frequency(lemma, "VB", "VBZ") or 1)


def _tagged_as_noun(lemma: str) -> bool:
    return _penn_tag(lemma) == "NN" or _penn_tag(inflect(lemma, "NNS") or "") == "NNS"


def noun_uses(lemma: str) -> frozenset[str]:
    """Whether a noun stands as `count` ("a chair"), as `mass` ("some advice"), or both."""
    plurals = _frequency(lemma, "NNS") / (_frequency(lemma, "NN") or 1)
    if not inflect(lemma, "mass"):
        return frozenset({"count"})
    return frozenset({"mass"} if plurals < 0.03 else {"count"} if plurals > 0.2 else {"count", "mass"})

"""The rules of lists/rewordings.txt, and those that the listed synonyms give."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from ... import versions
from ...cache.store import Content, Store
from ..frequency import frequencies
from ..taggers.tags import universal
from ..word_lists import listed, usual_synonyms
from . import word_forms

_CLASSES = {
    "DET": "the|a|an|this|that|these|those|my|your|his|her|its|our|their",
    "SUBJECT": "I|you|he|she|it|we|they",
    "BE": "am|is|are|was|were|be|been|being",
}
_RAREST = 2e-6  # the least share of running text that a synonym must have
_RULE = re.compile(r"(?P<opening>\^ )?(?P<before>.*)\{(?P<choices>.*)\}(?P<after>.*?)(?P<closing> \$)?")


class Rewording(NamedTuple):
    """`old` may become `new` between `before` and `after`; perhaps only opening a sentence, or closing a clause."""

    before: str
    old: str
    new: tuple[str, ...]
    after: str
    opening: bool
    closing: bool


def _contexts(pattern: str) -> list[str]:
    for name, words in _CLASSES.items():
        pattern = re.sub(rf"(?<![^ ]){name}(?![^ ])", f"({words})", pattern).replace(name, words)
    places = [place.strip("()").split("|") for place in re.findall(r"\(.*?\)|\S+", pattern)]
    return [" ".join(words) for words in product(*places)]


def _rewordings(rule: str) -> Iterator[Rewording]:
    parts = _RULE.fullmatch(rule)
    assert parts is not None, rule
    source, one_way, others = parts["choices"].rpartition(">")
    choices = others.split("|")
    for old, before, after in product(
        [source] if one_way else choices, _contexts(parts["before"]), _contexts(parts["after"])
    ):
        new = tuple(choice for choice in choices if choice != old)
        yield Rewording(before, old, new, after, bool(parts["opening"]), bool(parts["closing"]))


def _synonyms_of(form: str) -> list[str]:
    """Words that list it as their synonym in turn. They must suit every likely reading, as no tagger is asked."""
    options, loose = [], listed("rewordings")["loose"][0].split()
    for tag, lemma in word_forms.likely_readings(form).items():
        synonyms = usual_synonyms(universal(tag))
        others = [other for other in synonyms.get(lemma, []) if lemma in synonyms.get(other, ())]
        others = [other for other in others if lemma not in loose and other not in loose]
        if tag == "NN":
            others = [other for other in others if word_forms.noun_uses(other) >= word_forms.noun_uses(lemma)]
        options.append({word_forms.inflect(other, tag) or "" for other in others})
    shared = set.intersection(*options) if options else set()
    return sorted(other for other in shared if frequencies("en").get(other, 0) >= _RAREST)


def _synonyms() -> Content:
    return {
        "words": {form: others for form in word_forms.known_forms() if (others := _synonyms_of(form))}
    }, {}


@cache
def rewordings() -> list[Rewording]:
    """Of two that match the same words, the later one holds."""
    synonyms = Store.cached("rewordings", versions.fingerprint(), _synonyms).data["words"]
    found = [Rewording("", word, tuple(others), "", False, False) for word, others in synonyms.items()]
    rules = (rule for line in listed("rewordings")["en"] for rule in line.split(" ; "))
    return found + [each for rule in rules for each in _rewordings(rule)]

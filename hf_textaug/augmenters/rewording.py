"""Saying the same in other words."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..engine import Batch, Draws, Edits, Strings, Tokens
from ..engine import flags as f
from ..engine.compiled import Array, kernel, offsets
from ..engine.hashing import MISSING, HashTable, find, mix
from ..errors import TextAugError
from ..lexicon.english.rewordings import rewordings
from .words import WordEditor

_FIRST_PERSON = "I I'm I've I'll I'd I’m I’ve I’ll I’d"  # their capitals mark no name
_STARTED = 0  # in the table: some rule goes on from here. Higher values are a rule's number, plus 1
_OPENING, _CLOSING = 1, 2  # these stand before and after a rule's hashes where it has that condition


class _Rules(NamedTuple):
    """Rule `r` changes the tokens from `skip[r]` to `stop[r]` of its match into one of texts `first[r]` on."""

    table: HashTable
    skip: Array
    stop: Array
    first: Array
    texts: Strings  # all of them as they are listed, and then all in lower case
    first_person: Array


class Reword(WordEditor):
    """Replace English words and phrases with others that say the same, where their neighbours allow it.

    It works from a list in the package, and needs no download.

    Args:
        rate: How many places to reword, as a share of the row's words; at least one, where it is above 0.

    Example:
        >>> ta.Reword(rate=0.3)("Is it possible to buy a ticket right now?")
        'Am I able to purchase a ticket at the moment?'
    """

    lang: str | None = "en"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lang != "en":
            raise TextAugError(
                f"Reword knows only English, not {self.lang!r}. Use Paraphrase or SimilarWords."
            )

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        rules = _rules()
        names = (tokens.flags & f.OPENING == f.CAPITAL) & ~np.isin(tokens.hashes, rules.first_person)
        fixed = tokens.having(f.WORD) & (names | ~self.eligible(tokens))
        rule_at, stops = _matches(
            tokens.flags, tokens.hashes, offsets(fixed), rules.table.slots, rules.skip, rules.stop
        )
        open_places = (stops > np.arange(len(stops))) | tokens.gaps()  # a rule may only insert
        lo = draws.pick(tokens.first, (rule_at != MISSING) & open_places, self.rate, tokens.word_counts)
        rule, rows = rule_at[lo], tokens.rows_of(lo)
        which = rules.first[rule] + draws.turns(rows, rule, np.diff(rules.first)[rule])
        uncased = np.diff(offsets(tokens.having(f.CAPITAL))[tokens.first])[rows] == 0
        return Edits.of(lo, stops[lo], rules.texts, which + uncased * rules.first[-1])


@kernel
def _matches(
    flags: Array, hashes: Array, fixed_before: Array, slots: Array, skip: Array, stop: Array
) -> tuple[Array, Array]:
    """At each token the rule that changes it and those after it, and where they end. No two overlap."""
    rule_at, stops, free = np.full(len(flags), MISSING), np.zeros(len(flags), np.int64), 0
    for start in range(len(flags)):
        best = MISSING
        for opening in range(2 if flags[start] & f.INITIAL else 1):
            key, t = opening * _OPENING, start
            while t >= free and not flags[t] & f.END:
                key = mix(key, hashes[t])
                t += 1
                found = find(slots, key)
                if found == MISSING:
                    break
                if not flags[t] & (f.WORD | f.ANCHOR):  # a clause ends here
                    found = max(found, find(slots, mix(key, _CLOSING)))
                rule = found - 1
                if rule >= 0 and fixed_before[start + skip[rule]] == fixed_before[start + stop[rule]]:
                    best = rule
        if best != MISSING:
            free = start + stop[best]
            rule_at[start + skip[best]], stops[start + skip[best]] = best, free
    return rule_at, stops


@kernel
def _prefix_keys(hashes: Array, first: Array, opening: Array, closing: Array) -> tuple[Array, Array]:
    """The key after each token of each rule, and each rule's last."""
    keys, last = np.zeros(len(hashes), np.int64), np.empty(len(opening), np.int64)
    for rule in range(len(opening)):
        key = opening[rule] * _OPENING
        for t in range(first[rule], first[rule + 1] - 1):
            key = keys[t] = mix(key, hashes[t])
        last[rule] = mix(key, _CLOSING) if closing[rule] else key
    return keys, last


def _scanned(texts: list[str]) -> Tokens:
    return Tokens(Batch(*Strings.of(texts)), np.ones(len(texts), bool), HashTable())


def _token_counts(texts: list[str]) -> Array:
    distinct, which = np.unique(texts, return_inverse=True)
    return np.diff(_scanned(distinct.tolist()).first)[which] - 1


@cache
def _rules() -> _Rules:
    listed = rewordings()
    listed = listed + [each._replace(old=each.old.replace("'", "’")) for each in listed if "'" in each.old]
    whole = _scanned([f"{each.before} {each.old} {each.after}" for each in listed])
    skip, length = (_token_counts([getattr(each, part) for each in listed]) for part in ("before", "old"))
    conditions = np.array([(each.opening, each.closing) for each in listed], np.int64).T.copy()
    keys, last = _prefix_keys(whole.hashes, whole.first, *conditions)
    table = HashTable()
    table.add(keys, np.full(len(keys), _STARTED))
    table.add(last, 1 + np.arange(len(listed)))
    texts = [text for each in listed for text in each.new]
    first = offsets(np.array([len(each.new) for each in listed]))
    return _Rules(
        table,
        skip,
        skip + length,
        first,
        Strings.of([*texts, *map(str.lower, texts)]),
        Strings.of(_FIRST_PERSON.split()).hashes(as_words=True),
    )

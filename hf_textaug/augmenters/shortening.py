"""Leaving out a phrase that an English sentence can do without."""

from functools import cache

import numpy as np

from ..engine import Draws, Edits, Tokens
from ..engine import flags as f
from ..engine.compiled import Array, offsets
from ..engine.memo import Query, WordMemo
from ..errors import TextAugError
from ..lexicon.english.word_forms import usually_tagged
from .editor import Editor

_PREPOSITIONS = (
    "in on at during after before for from near under across until since throughout with outside above"
)
_OPENERS = "according today yesterday now then later also finally meanwhile recently indeed actually well so"
_SUBJECTS = "the a an this these my our their his her its i we you he she it they there"
# These verbs need their phrase: "put the book on the table".
_BINDING_VERBS = """put puts putting keep keeps kept keeping place places placed placing spend spends spent spending
    take takes took taken taking leave leaves left set sets lay laid get gets got bring brings brought"""
_PREPOSITION, _OPENER, _NOUN, _MODIFIER, _SUBJECT, _DETERMINER, _BINDING = 1, 2, 4, 8, 16, 32, 64
_FEWEST_LEFT = 5  # words


@cache
def _classes() -> WordMemo:
    listed = {
        _PREPOSITION: _PREPOSITIONS.split(),
        _OPENER: [*_PREPOSITIONS.split(), *_OPENERS.split()],
        _NOUN: usually_tagged("NN", "NNS", "NNP"),
        _MODIFIER: [*usually_tagged("DT", "PRP$", "JJ", "JJR", "JJS"), "of", "and", "to"],
        _SUBJECT: _SUBJECTS.split(),
        _DETERMINER: usually_tagged("DT", "PRP$"),
        _BINDING: _BINDING_VERBS.split(),
    }
    members = {kind: set(words) for kind, words in listed.items()}

    def work(queries: list[Query]) -> Array:
        words = (word.lower().replace("’", "'").lstrip("#@") for word, *_ in queries)
        return np.array([sum(kind for kind in members if word in members[kind]) for word in words], np.int64)

    return WordMemo(work)


class Shorten(Editor):
    """Leave out an English sentence's last prepositional phrase, or a phrase before its first comma.

    A phrase that holds an entity, a cue or any protected word stays, as does one between a row's entities.

    Example:
        >>> ta.Shorten()("The doctor bought a new car for the long trip.")
        'The doctor bought a new car.'
    """

    lang: str | None = "en"

    brings_words = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lang != "en":
            raise TextAugError(
                f"Shorten knows only English, not {self.lang!r}. Use ContextCrop or RandomDelete."
            )

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        classes = _classes().all(tokens, tokens.having(f.WORD))
        classes[tokens.flags & (f.OPENING | f.SMALL) == f.CAPITAL | f.SMALL] = _NOUN  # a name
        lo, hi = map(np.concatenate, zip(_closing(tokens, classes), _opening(tokens, classes), strict=True))
        fixed, rows = offsets(tokens.having(tokens.locked | f.ANCHOR)), tokens.rows_of(lo)
        left, right = (edge[rows] for edge in tokens.outer)
        usable = (fixed[lo] == fixed[hi]) & ((hi <= left) | (lo >= right)) & (not tokens.batch.notes.answers)
        usable &= tokens.word_counts[rows] - (hi - lo) >= _FEWEST_LEFT
        ends = np.zeros(len(classes), np.int64)
        ends[lo[usable]] = hi[usable]
        chosen = draws.pick(tokens.first, ends > 0, 1, np.ones_like(tokens.word_counts))
        return Edits.deleting(chosen, ends[chosen])


def _phrases(classes: Array, starts: Array) -> tuple[Array, Array]:
    """From each start, as far as nouns and their modifiers reach."""
    lo, stops = np.flatnonzero(starts), np.flatnonzero(classes & (_NOUN | _MODIFIER) == 0)
    return lo, stops[np.searchsorted(stops, lo, "right")]


def _closing(tokens: Tokens, classes: Array) -> tuple[Array, Array]:
    """After a verb, such a phrase may be needed: "It stood on the table". So only those after a noun are taken."""
    after_noun = np.roll((classes & _NOUN != 0) | tokens.having(f.ANCHOR), 1)
    lo, hi = _phrases(classes, (classes & _PREPOSITION != 0) & after_noun)
    final = tokens.having(f.END)[hi] | np.isin(tokens.hashes[hi], list(map(ord, ".?!")))
    whole = (
        final & (classes[lo + 1] & _DETERMINER != 0) & (classes[hi - 1] & _NOUN != 0)
    )  # "in mind" is an idiom
    # A negation may be about the phrase alone: "I cannot pay with the app".
    binding = offsets((classes & _BINDING != 0) | tokens.having(f.NEGATION))
    whole &= binding[lo] == binding[tokens.first[tokens.rows_of(lo)]]
    return lo[whole], hi[whole]


def _opening(tokens: Tokens, classes: Array) -> tuple[Array, Array]:
    lo, hi = _phrases(classes, (classes & _OPENER != 0) & tokens.having(f.INITIAL))
    comma = tokens.hashes[hi] == ord(",")
    lo, hi = lo[comma], hi[comma] + 1
    # The new first word has to take the capital, so nothing may protect it.
    opens = (tokens.editable() & (classes & _SUBJECT != 0))[hi]
    return lo[opens], hi[opens]

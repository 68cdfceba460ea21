"""Swapping and deleting, which need no resource and so work in any language."""

import numpy as np

from ..engine import Draws, Edits, Fit, Tokens
from ..engine import flags as f
from ..engine.compiled import Array, helper, kernel
from ..engine.draws import pick
from ..engine.edits import deletion_breaks
from .words import WordEditor

_SEARCH = 64  # tokens to try for a partner, so that a row of one repeated word stays quick


class RandomSwap(WordEditor):
    """Swap pairs of words. A sentence's capitalised first word stays, unless there is no other pair.

    Args:
        rate: The share of a row's words to move; at least one pair, where the rate is above 0.
        where: "between" the first and last entity, "outside" them, in the "entities", or "anywhere".

    Example:
        >>> ta.RandomSwap()("The doctor bought a new car for the long trip.")
        'The doctor bought a new car the for long trip.'
    """

    brings_words = removes_words = False

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        lo, hi, start, stop = _swaps(
            tokens.first, tokens.start, tokens.end, tokens.flags, tokens.hashes, tokens.word_counts,
            self.eligible(tokens), draws.keys, draws.copy, self.rate, self.grammar,
        )  # fmt: skip
        return Edits(lo, hi, tokens.batch.data, start, stop, Fit.MOVE)


class RandomDelete(WordEditor):
    """Delete words, but never the last one of a row, a clause, an entity or the stretch between entities.

    Args:
        rate: The share of a row's words to delete; at least one, where the rate is above 0.
        where: "between" the first and last entity, "outside" them, in the "entities", or "anywhere".

    Example:
        >>> ta.RandomDelete(rate=0.2)("The doctor bought a new car for the long trip.")
        'Doctor bought a new car the long trip.'
    """

    brings_words = False

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        eligible = _dispensable(tokens.flags, self.eligible(tokens))
        picks = draws.pick(tokens.first, eligible, self.rate, tokens.word_counts)
        return Edits.deleting(picks, picks + 1)


@kernel
def _dispensable(flags: Array, eligible: Array) -> Array:
    for t in range(len(flags) - 1):
        if not (flags[t - 1] & flags[t + 1] & f.WORD and flags[t + 1] & f.SPACED) and eligible[t]:
            eligible[t] = not deletion_breaks(flags, t, t + 1)
    return eligible


@helper
def _may_swap(flags: Array, hashes: Array, a: int, b: int) -> bool:
    if (flags[a] | flags[b]) & f.ENTITY:  # a word of an entity stays in it
        for t in range(min(a, b), max(a, b)):
            if flags[t] & f.ANCHOR:
                return False
    return hashes[a] != hashes[b]


@kernel
def _swaps(
    first: Array, start: Array, end: Array, flags: Array, hashes: Array, word_counts: Array,
    eligible: Array, keys: Array, copy: int, rate: float, keep_openers: bool,
) -> tuple[Array, Array, Array, Array]:  # fmt: skip
    free = eligible.astype(np.uint8)
    if keep_openers:  # their capital may be a name's, so there is no right way to spell them elsewhere
        for row in range(len(keys)):
            others = 0
            for t in range(first[row], first[row + 1]):
                free[t] &= flags[t] & f.OPENING != f.OPENING
                others += free[t]
            if others < 2:
                for t in range(first[row], first[row + 1]):
                    free[t] = eligible[t]
    picks, rows, _ = pick(first, free, keys, copy, rate, word_counts, 2)
    for t in picks:
        free[t] = 0
    lo, text_start, text_stop = np.empty_like(picks), np.empty_like(picks), np.empty_like(picks)
    n = 0
    for i in range(0, len(picks), 2):
        a, b = picks[i], picks[i + 1]
        begin, size = first[rows[i]], first[rows[i] + 1] - first[rows[i]]
        for step in range(min(size, _SEARCH)):
            other = begin + (b - begin + step) % size if step else b
            if (free[other] or not step) and _may_swap(flags, hashes, a, other):
                free[other] = 0
                for place, word in ((a, other), (other, a)):
                    lo[n], text_start[n], text_stop[n] = place, start[word], end[word]
                    n += 1
                break
    return lo[:n], lo[:n] + 1, text_start[:n], text_stop[:n]

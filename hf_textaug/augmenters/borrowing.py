"""Clauses and words that are borrowed from the training rows, where they stood in a like place."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine import Draws, Edits, Fit, Tokens
from ..engine import flags as f
from ..engine.batch import readable
from ..engine.compiled import Array, offsets
from ..engine.hashing import hash_ranges
from .cues import INNER, parts_of
from .pools import Pooled, joined

# Marks that end a clause or a sentence, in the scripts that have spaces.
_EDGES = np.array(list(map(ord, ",;.?!।؟،۔։።፣")))  # a mark's hash is its code point
_COMMAS = np.array(list(map(ord, ",،፣")))
_FEWEST_WORDS = 3
_SHORTEST_WORD = 5  # bytes; shorter ones are mostly function words
_ENDING = 2  # letters, in which a word's inflection shows


class _Borrowing(Pooled, abstract=True):
    """Replaces one stretch of each row with another of its group."""

    def stretches(self, tokens: Tokens) -> tuple[Array, Array, pa.Array]:
        """Tokens `lo` to `hi`, and the name of each stretch's group."""
        raise NotImplementedError

    def offers(self, tokens: Tokens) -> Iterable[tuple[str | None, str]]:
        lo, hi, groups = self.stretches(tokens)
        texts = readable(tokens.batch.data, tokens.start[lo], tokens.end[hi - 1], tokens.batch.tokenized)
        return zip(groups.to_pylist(), texts, strict=True)

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        pool, (lo, hi, groups) = self._pool, self.stretches(tokens)
        own = hash_ranges(tokens.batch.data, tokens.start[lo], tokens.end[hi - 1], True)
        which, possible = pool.draw(pool.find(groups), own, tokens.rows_of(lo), draws)
        eligible = np.zeros(len(tokens.flags), bool)
        eligible[lo[possible]] = True
        chosen = np.searchsorted(lo, draws.pick(tokens.first, eligible, 1, np.ones_like(tokens.word_counts)))
        return Edits.of(lo[chosen], hi[chosen], pool.texts, which[chosen], Fit.EXACT)


class ClauseSwap(_Borrowing):
    """Replace a clause with one from another row of the same label that opens with the same word.

    A clause runs from a punctuation mark to the end of its sentence. One that holds an entity, a cue or any
    protected word stays, and so does one between the entities of a row, or that is all of its row.

    Example:
        >>> rows = ["The soup was cold, and we left early.", "It was loud, and people came to us."]
        >>> ta.ClauseSwap().fit(rows)(rows[0])
        'The soup was cold, and people came to us.'
    """

    def stretches(self, tokens: Tokens) -> tuple[Array, Array, pa.Array]:
        flags = tokens.flags
        spaced_after = np.roll(tokens.having(f.SPACED | f.END), -1)
        hi = np.flatnonzero((np.isin(tokens.hashes, _EDGES) & spaced_after) | tokens.having(f.END))
        lo = np.concatenate(([0], hi[:-1] + 1))[: len(hi)]
        fixed, words = offsets(tokens.having(tokens.locked | f.ANCHOR)), offsets(tokens.having(f.WORD))
        marks = offsets(~tokens.having(f.WORD))  # a bracket or a quotation mark might lose its partner
        sizes, rows = words[hi] - words[lo], tokens.rows_of(lo)
        left, right = (edge[rows] for edge in tokens.outer)
        usable = (fixed[hi] == fixed[lo]) & (marks[hi] == marks[lo]) & ((hi <= left) | (lo >= right))
        usable &= (
            (sizes >= _FEWEST_WORDS) & (sizes < tokens.word_counts[rows]) & (not tokens.batch.notes.answers)
        )
        usable &= ~np.isin(tokens.hashes[hi], _COMMAS)  # what follows might depend on the clause
        lo, hi, rows = lo[usable], hi[usable], rows[usable]
        opens = pa.array(np.where(flags[lo] & f.INITIAL, "opening", "later"), pa.string())
        group = joined(opens, tokens.lower_case(lo), tokens.lower_case(hi))
        labels = tokens.batch.notes.labels
        return lo, hi, group if labels is None else joined(labels.take(rows), group)


class FittingWords(_Borrowing):
    """Replace a word with one that stood between the same two words in a training row, and ends as it does.

    It needs no vectors and no language. Short words, names and the words between a row's entities stay.

    Example:
        >>> rows = ["We watched the flowers in spring.", "They counted the towers in town."]
        >>> ta.FittingWords().fit(rows)(rows[0])
        'We watched the towers in spring.'
    """

    def stretches(self, tokens: Tokens) -> tuple[Array, Array, pa.Array]:
        usable = tokens.editable() & ~tokens.having(f.CAPITAL) & (tokens.end - tokens.start >= _SHORTEST_WORD)
        left, right = tokens.outer
        usable &= (parts_of(tokens) != INNER) | (left == right)[tokens.row]
        beside_entity = tokens.having(f.ANCHOR)
        usable &= ~np.roll(beside_entity, 1) & ~np.roll(beside_entity, -1) & (not tokens.batch.notes.answers)
        lo = np.flatnonzero(usable)
        ending = pc.utf8_slice_codeunits(tokens.lower_case(lo), -_ENDING)
        return lo, lo + 1, joined(tokens.lower_case(lo - 1), ending, tokens.lower_case(lo + 1))

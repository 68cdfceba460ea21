"""Changing the text before the first entity and after the last, which moves the entities in their row."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine import Draws, Edits, Fit, Tokens
from ..engine import flags as f
from ..engine.batch import readable
from ..engine.characters import E1_OPEN, E2_OPEN
from ..engine.compiled import Array, offsets
from ..engine.hashing import hash_ranges
from ..errors import unknown
from .checks import check_share
from .editor import Editor
from .pools import Pooled, joined, row_labels

SIDES = {"both": (0, 1), "left": (0,), "right": (1,)}


class _Contexts(NamedTuple):
    """Tokens `lo` to `hi` of `rows`, which lie on the right of the entities or else on the left."""

    lo: Array
    hi: Array
    rows: Array
    right: Array

    def take(self, which: Array) -> "_Contexts":
        return _Contexts(*(values[which] for values in self))


class _Outer(Editor, abstract=True):
    sides: str = "both"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sides not in SIDES:
            raise unknown("value of sides", self.sides, SIDES)

    def _contexts(self, tokens: Tokens) -> _Contexts:
        left, right = tokens.outer
        rows = np.flatnonzero(left < right)
        lo = np.column_stack((tokens.first[rows], right[rows])).ravel()
        hi = np.column_stack((left[rows], tokens.first[rows + 1] - 1)).ravel()
        found = _Contexts(lo, hi, np.repeat(rows, 2), np.arange(len(lo)) % 2)
        return found if self.sides == "both" else found.take(found.right == SIDES[self.sides][0])

    def _kept(self, tokens: Tokens) -> Array:
        """A mask of the tokens that may be neither dropped nor copied to another row."""
        return tokens.having(tokens.locked & (f.NEGATION | f.USER))


class ContextCrop(_Outer):
    """Trim the text outside the entities, up to any negation or cue. A row without entities stays as it is.

    Args:
        rate: The most of each side that may go, as a share of it.
        sides: "both", "left" or "right".

    Example:
        >>> ta.ContextCrop()("Last week a <e1>storm</e1> caused a <e2>flood</e2> in the north.")
        'A <e1>storm</e1> caused a <e2>flood</e2>.'
    """

    rate: float = 1.0

    brings_words = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(rate=check_share("rate", self.rate))

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        lo, hi, rows, right = self._contexts(tokens)
        flags, left = tokens.flags, right == 0
        hi = hi - (~left & (lo < hi) & (flags[hi - 1] & f.WORD == 0))  # the final full stop stays

        kept = np.concatenate(([-1], np.flatnonzero(self._kept(tokens) | tokens.having(f.CUE)), [len(flags)]))
        # A cut falls at a space, and on the left before a word or the entity.
        cuts = np.flatnonzero((flags & (f.SPACED | f.BOUND) == f.SPACED) & (flags & (f.WORD | f.ANCHOR) != 0))
        lowest = np.where(left, lo + 1, np.maximum(lo, kept[np.searchsorted(kept, hi) - 1] + 1))
        highest = np.where(left, np.minimum(hi, kept[np.searchsorted(kept, lo)]), hi - 1)
        begin, end = np.searchsorted(cuts, lowest), np.searchsorted(cuts, highest, "right")
        options = np.ceil(self.rate * np.maximum(end - begin, 0)).astype(np.int64)

        depth = draws.turns(rows, right, options + 1)
        # Where neither side drew a cut, the first that can be cut is.
        idle = np.flatnonzero((np.bincount(rows, depth, len(draws.keys))[rows] == 0) & (options > 0))
        depth[idle[np.unique(rows[idle], return_index=True)[1]]] = 1
        some = depth > 0
        cut = cuts[np.where(left, begin + depth - 1, end - depth)[some]]
        # On the right, a comma that would be left hanging goes too.
        hanging = ~left[some] & (cut > lo[some]) & (tokens.hashes[cut - 1] == ord(","))
        return Edits.deleting(
            np.where(left[some], lo[some], cut - hanging), np.where(left[some], cut, hi[some])
        )


class ContextSplice(_Outer, Pooled):
    """Replace the text outside the entities with another row's. A side that holds a negation is left out.

    One that holds a cue is exchanged only for another of the same label that holds one too.

    Rows with extractive answers stay as they are, since the evidence lies outside the answer.

    Args:
        same_label: Borrow only from rows of the same label. With False, rows of any label lend a side that the
            training rows have shown to carry no label; with `unprotect="cues"` too, any side.
        sides: "both", "left" or "right".

    Example:
        >>> rows = ta.read("examples/relations.jsonl")
        >>> ta.ContextSplice().fit(rows)(rows[0])["sentence"]
        'The <e1>storm</e1> caused a long <e2>blackout</e2> in the cellar.'
    """

    same_label: bool = True

    def offers(self, tokens: Tokens) -> Iterable[tuple[str | None, str]]:
        found, starts, stops = self._movable(tokens)
        texts = readable(tokens.batch.data, starts, stops, tokens.batch.tokenized)
        return zip(self._group_names(tokens, found).to_pylist(), texts, strict=True)

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        pool, (found, starts, stops) = self._pool, self._movable(tokens)
        own = hash_ranges(tokens.batch.data, starts, stops, True)
        which, possible = pool.draw(pool.find(self._group_names(tokens, found)), own, found.rows, draws)
        return Edits.of(found.lo[possible], found.hi[possible], pool.texts, which[possible], Fit.CONTEXT)

    def _movable(self, tokens: Tokens) -> tuple[_Contexts, Array, Array]:
        """The contexts that can part from their entities, and their bytes, spaces included."""
        found = self._contexts(tokens)
        lo, hi, _, right = found
        kept = offsets(self._kept(tokens))
        # The word next to the entity may be glued to it, as in "anti-<e1>war</e1>".
        words = np.concatenate(([-1], np.flatnonzero(tokens.having(f.WORD)), [len(tokens.flags) - 1]))
        nearest = words[np.where(right, np.searchsorted(words, lo), np.searchsorted(words, hi) - 1)]
        spaces = offsets(tokens.having(f.SPACED))
        apart = np.where(right, spaces[nearest + 1] > spaces[lo], spaces[hi + 1] > spaces[nearest + 1])
        glued = (lo <= nearest) & (nearest < hi) & ~apart & (tokens.flags[nearest] & f.GLUED != 0)
        found = found.take((kept[hi] == kept[lo]) & ~glued & (not tokens.batch.notes.answers))
        starts = np.where(found.right, tokens.end[found.lo - 1], tokens.batch.bounds[found.rows])
        return found, starts, tokens.start[found.hi]

    def _group_names(self, tokens: Tokens, found: _Contexts) -> pa.Array:
        # Tokens and running text are spaced differently, so neither lends to the other.
        sides = pa.array(["left tokens", "right tokens"] if tokens.batch.tokenized else ["left", "right"])
        marked = np.isin(
            tokens.batch.data[tokens.start[found.hi[found.right == 0]]], (E1_OPEN, E2_OPEN)
        ).any()
        batch, names = tokens.batch, sides.take(found.right)
        cues, free = offsets(tokens.having(f.CUE)), np.full(2, not self.same_label)
        cued = cues[found.hi] > cues[found.lo]
        names = pc.if_else(cued, joined(names, "cued"), names)
        if self.heeds_cues(batch):
            free &= np.isin(("left", "right"), batch.cues.free_sides)
        crosses = free[found.right] & ~cued
        unlabelled = batch.notes.labels is None and not (marked and self.same_label)  # tags have no row label
        if crosses.all() or unlabelled:
            return names
        return pc.if_else(crosses, names, joined(row_labels(batch, self).take(found.rows), names))

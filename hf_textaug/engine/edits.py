"""The one form of edit, and how it is fitted into its row: spacing, capitals and articles."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from . import characters as ch
from . import flags as f
from .articles import article_patches
from .batch import Batch
from .compiled import Array, copy, helper, kernel
from .strings import NEW, Strings, set_patch, splice
from .tokens import Tokens

_N = np.array([ord("n")], np.uint8)
_NO_TEXT = np.empty(0, np.uint8)
_CASES = f.CAPITAL | f.INNER_CAPITAL


class Fit(IntEnum):
    """How new text settles into its place."""

    WORD = 0  # it takes the capitals of the word that it replaces
    MOVE = 1  # it is another token of the batch, and gains a capital only by starting a sentence
    EXACT = 2  # it is spelled as given
    CONTEXT = 3  # it is spelled as given, brings its own spaces, and stands for none of the old tokens


class Edits(NamedTuple):
    """Edit `i` puts `text[start[i]:stop[i]]` in the place of tokens `lo[i]` to `hi[i]`.

    An empty range of tokens is an insertion before `lo`, and empty text a deletion. Edits come in any
    order, but none may overlap another or cover an anchor.
    """

    lo: Array
    hi: Array
    text: Array
    start: Array
    stop: Array
    fit: Fit = Fit.WORD

    @classmethod
    def of(
        cls, lo: Array, hi: Array, texts: Strings, which: Array | None = None, fit: Fit = Fit.WORD
    ) -> "Edits":
        """Edits whose texts are all of `texts` in turn, or those numbered `which`."""
        data, bounds = texts
        if which is None:
            return cls(lo, hi, data, bounds[:-1], bounds[1:], fit)
        return cls(lo, hi, data, bounds[which], bounds[which + 1], fit)

    @classmethod
    def deleting(cls, lo: Array, hi: Array) -> "Edits":
        return cls(lo, hi, _NO_TEXT, lo, lo)

    def apply(self, tokens: Tokens, *, capitals: bool = True, articles: bool = False) -> Batch:
        batch = tokens.batch
        if not len(self.lo):
            return batch
        data, bounds, origin, cuts, free = _apply(
            batch.data, batch.bounds, batch.origin, batch.tokenized,
            tokens.first, tokens.start, tokens.end, tokens.flags, tokens.locked,
            self.lo, self.hi, self.text, self.start, self.stop, int(self.fit),
            self.lo.argsort(kind="stable"), capitals,
        )  # fmt: skip
        if articles:
            cuts = article_patches(data, bounds, cuts, free)
            if len(cuts):
                data, bounds, origin = splice(data, bounds, origin, cuts, _N)
        return batch.with_bytes(data, bounds, origin)


@helper
def deletion_breaks(flags: Array, lo: int, hi: int) -> bool:
    """Whether deleting these tokens would empty a row, an entity, a clause or the stretch between entities."""
    left, right = flags[lo - 1], flags[hi]  # before the very first token, this finds the last END
    if left & (f.URL | f.EMAIL) and not right & (f.SPACED | f.END):
        return True  # punctuation would join the address
    if (left | right) & f.WORD:
        return False
    return (left & f.ANCHOR) == (right & f.ANCHOR) or flags[lo] & f.ENTITY != 0


@helper
def _check(flags: Array, lo: int, hi: int) -> None:
    """Kernels test no index, so a faulty augmenter has to be stopped before it writes anywhere."""
    if not 0 <= lo <= hi < len(flags):
        raise ValueError("An edit lies outside the batch.")
    for t in range(lo, hi):
        if flags[t] & (f.ANCHOR | f.END):
            raise ValueError("An edit covers an anchor or the end of a row.")


@helper
def _kept_gap(data: Array, start: Array, end: Array, flags: Array, lo: int, hi: int) -> int:
    """Of the gaps around and among deleted tokens, the token after the one that stays."""
    if flags[lo - 1] & f.END or flags[hi] & f.END:
        return hi if flags[hi] & f.END else lo
    if not flags[lo] & flags[hi] & f.SPACED:
        return hi if flags[lo] & f.SPACED else lo
    best, best_weight = lo, 0
    for t in range(lo, hi + 1):
        weight = 0  # line breaks outrank tabs, and those outrank spaces
        for i in range(end[t - 1], start[t]):
            weight += 16 if data[i] == ord("\n") else 1 if data[i] == ord("\t") else 0
        if weight > best_weight:
            best, best_weight = t, weight
    return best


@helper
def _capitalise(text: Array, start: int, stop: int, throughout: bool) -> None:
    i = start
    while i < stop and not throughout:
        code, i = ch.read(text, i)
        if ch.kind_of(code) == ch.SPACE:
            break
        if ch.kind_of(code) == ch.CAPITAL:
            return  # "iPhone" is spelled one way only
    while start < stop:
        code, after = ch.read(text, start)
        if ch.upper(code) != code:
            ch.write(text, start, ch.upper(code))
        start = after if throughout else stop


@kernel
def _apply(
    data: Array, bounds: Array, origin: Array, tokenized: bool,
    first: Array, start: Array, end: Array, flags: Array, locked: int,
    los: Array, his: Array, text: Array, text_starts: Array, text_stops: Array, fit: int,
    order: Array, capitals: bool,
) -> tuple[Array, Array, Array, Array, Array]:  # fmt: skip
    """Turn edits of tokens into patches of bytes, and splice them in."""
    room = len(data) + 5 * len(los)
    for e in range(len(los)):
        if text_starts[e] != text_stops[e] and not 0 <= text_starts[e] < text_stops[e] <= len(text):
            raise ValueError("An edit's text lies outside its buffer.")
        room += text_stops[e] - text_starts[e]
    new, cuts, free = (
        np.empty(room, np.uint8),
        np.empty((len(los), 6), np.int64),
        np.empty(len(los), np.bool_),
    )
    n = size = row = k = 0
    while k < len(order):
        e = order[k]
        k += 1
        lo, hi = los[e], his[e]
        _check(flags, lo, hi)
        while first[row + 1] <= lo:
            row += 1
        row_start = bounds[row] if lo == first[row] else end[lo - 1]
        opening = capitals and flags[lo] & f.OPENING == f.OPENING
        begun, source = size, NEW

        if text_starts[e] == text_stops[e] and fit != Fit.CONTEXT:
            while k < len(order) and los[order[k]] == hi and text_starts[order[k]] == text_stops[order[k]]:
                hi = his[order[k]]
                k += 1
            hi -= deletion_breaks(flags, lo, hi)
            if hi <= lo:
                continue
            a, b = row_start, start[hi]
            kept = _kept_gap(data, start, end, flags, lo, hi)
            size = copy(new, size, data, a if kept == lo else end[kept - 1], start[kept])
            untouched = k == len(order) or los[order[k]] != hi
            if opening and untouched and flags[hi] & (f.WORD | locked | _CASES) == f.WORD:
                b = ch.read(data, b)[1]  # the next word now starts the sentence
                letter, size = size, copy(new, size, data, start[hi], b)
                _capitalise(new, letter, size, False)
                source = origin[start[hi]] if len(origin) else NEW
        else:
            a, b = (row_start, start[hi]) if fit == Fit.CONTEXT else (start[lo], end[hi - 1])
            inserting = lo == hi and fit != Fit.CONTEXT
            trailing = inserting and flags[lo] & f.END != 0
            if inserting:
                a = b = row_start if trailing else start[lo]
            separated = tokenized or (a > bounds[row] and data[a - 1] == ch.SEPARATOR)
            space = ch.SEPARATOR if separated else ord(" ")
            new[size] = space
            word = size + trailing
            size = copy(new, word, text, text_starts[e], text_stops[e])
            if tokenized and fit != Fit.MOVE:
                for i in range(word, size):
                    new[i] = space if new[i] == ord(" ") else new[i]
            if inserting:
                new[size] = space
                size += not trailing
            elif fit != Fit.CONTEXT:
                if (opening and fit == Fit.MOVE) or (capitals and fit == Fit.WORD and flags[lo] & f.CAPITAL):
                    shouted = fit == Fit.WORD and flags[lo] & (_CASES | f.SMALL) == _CASES
                    _capitalise(new, word, size, shouted)
                if len(origin):
                    source = origin[text_starts[e] if fit == Fit.MOVE else a]

        set_patch(cuts, n, row, a, b, begun, size, source)
        free[n] = not flags[lo - 1] & f.USER
        n += 1
    data, bounds, origin = splice(data, bounds, origin, cuts[:n], new)
    return data, bounds, origin, cuts[:n], free[:n]

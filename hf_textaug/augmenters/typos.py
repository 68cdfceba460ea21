"""Slips of the finger, and of a scanner."""

from functools import cached_property

import numpy as np

from ..engine import Batch, Draws, Edits, Fit, Tokens
from ..engine import characters as ch
from ..engine import flags as f
from ..engine.compiled import Array, copy, helper, kernel
from ..engine.draws import ELIGIBLE, UNUSABLE, pick, turn
from ..engine.hashing import MISSING, below, find, hash_bytes, hash_word, mix
from ..errors import unknown
from .checks import as_tuple
from .keyboards import KEYBOARDS, keyboard_of, lookalikes, neighbours, unaccented
from .words import WordEditor

KINDS = ("keyboard", "swap", "drop", "double", "case", "accents", "ocr")
_KEYBOARD, _SWAP, _DROP, _DOUBLE, _CASE, _ACCENTS, _OCR = range(len(KINDS))


class Typos(WordEditor):
    """Make one slip in each chosen word, to whole graphemes only. No slip spells a negation.

    Args:
        kinds: Any of "keyboard" (a neighbouring key), "swap", "drop", "double", "case", "accents" (lost) and "ocr"
            (a letter that looks alike). By default all but the last.
        keyboard: "qwerty", "swedish", "danish", "norwegian", "qwertz", "azerty", "spanish" or "russian";
            by default that of `lang`.
        rate: The share of a row's words to edit; at least one, where the rate is above 0.

    Example:
        >>> ta.Typos(kinds=["swap", "drop"], rate=0.2)("The doctor bought a new car for the long trip.")
        'The doctor bought a nw ar for the long trip.'
    """

    kinds: tuple[str, ...] = KINDS[:-1]
    keyboard: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(kinds=as_tuple(self.kinds))
        unknown_kinds = [kind for kind in self.kinds or [""] if kind not in KINDS]
        if unknown_kinds:
            raise unknown("kind of typo", unknown_kinds[0], KINDS)
        if self.keyboard not in (None, *KEYBOARDS):
            raise unknown("keyboard", str(self.keyboard), KEYBOARDS)

    @cached_property
    def _tables(self) -> tuple[Array, ...]:
        kinds = np.array([KINDS.index(kind) for kind in self.kinds])
        near = np.stack([neighbours(self.keyboard or keyboard_of(self.lang)), lookalikes()])
        return kinds, near, unaccented(), self._lists.slots

    def rewrite(self, batch: Batch, draws: Draws) -> Batch:
        tokens = self.tokens(batch, draws)
        return self.choose(tokens, draws).apply(tokens)  # a slip does not change the article before it

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        picks, text, starts, stops = _typos(
            tokens.batch.data, tokens.first, tokens.start, tokens.end, tokens.word_counts,
            self.eligible(tokens), draws.keys, draws.copy, self.rate, *self._tables,
        )  # fmt: skip
        return Edits(picks, picks + 1, text, starts, stops, Fit.EXACT)


@helper
def _slip(
    out: Array, size: int, data: Array, start: int, at: int, end: int,
    kind: int, draw: int, near: Array, bare: Array,
) -> int:  # fmt: skip
    """Write the word `data[start:end]` with a slip in the grapheme at `at`. Returns its end; 0 if none fits."""
    code, second = ch.read(data, at)
    after = ch.grapheme_end(data, at, end)
    if ch.kind_of(code) < ch.LETTER:
        return 0
    if kind in (_SWAP, _DROP, _DOUBLE):
        # A letter after a bare virama would be swallowed by it.
        if (kind == _DROP and after - at == end - start) or ch.ends_open(data, at, after):
            return 0
        later = ch.grapheme_end(data, after, end) if kind == _SWAP and after < end else after
        if kind == _SWAP and (
            ch.kind_at(data, after, end) < ch.LETTER
            or ch.ends_open(data, after, later)
            or hash_word(data, at, after) == hash_word(data, after, later)
        ):
            return 0
        size = copy(out, copy(out, size, data, start, at), data, after, later)
        for _ in range(0 if kind == _DROP else 1 if kind == _SWAP else 2):
            size = copy(out, size, data, at, after)
        return copy(out, size, data, later, end)

    new = code
    table = 1 if kind == _OCR else 0
    if kind in (_KEYBOARD, _OCR) and code < near.shape[1] and near[table, code, 0] and second == after:
        new = near[table, code, 1 + below(draw, near[table, code, 0])]
    elif kind == _CASE:
        new = ch.lower(code) if ch.lower(code) != code else ch.upper(code)
    elif kind == _ACCENTS:
        new = bare[code] if code < len(bare) and bare[code] else code
        if second < after and 0x300 <= ch.read(data, second)[0] < 0x370:  # the accent is a mark of its own
            return copy(out, copy(out, size, data, start, second), data, after, end)
    if new == code:
        return 0
    return copy(out, ch.write(out, copy(out, size, data, start, at), new), data, second, end)


@helper
def _misspell(
    out: Array, size: int, data: Array, start: int, end: int, key: int, copy_number: int,
    kinds: Array, near: Array, bare: Array, lists: Array,
) -> int:  # fmt: skip
    """Try each kind of slip at each grapheme, from a random one on. Returns where the word ends, or 0."""
    target, first = start + below(mix(key, copy_number), end - start), start
    for _ in range(target - start):
        after = ch.grapheme_end(data, first, end)
        if after > target:
            break
        first = after
    kind = turn(key, -1, copy_number, len(kinds))
    for _ in range(len(kinds)):
        at = first
        while True:
            stop = _slip(
                out, size, data, start, at, end, kinds[kind], mix(key + at - start, copy_number), near, bare
            )
            if stop:
                listed = find(lists, hash_word(out, size, stop))
                if listed == MISSING or not listed & f.NEGATION:
                    return stop
            at = ch.grapheme_end(data, at, end)
            at = start if at == end else at
            if at == first:
                break
        kind = kind + 1 if kind + 1 < len(kinds) else 0
    return 0


@kernel
def _typos(
    data: Array, first: Array, start: Array, end: Array, word_counts: Array,
    eligible: Array, keys: Array, copy_number: int, rate: float,
    kinds: Array, near: Array, bare: Array, lists: Array,
) -> tuple[Array, Array, Array, Array]:  # fmt: skip
    state, out = eligible.astype(np.uint8), np.empty(2 * len(data) + 8, np.uint8)
    while True:  # again, without the words in which no slip fitted
        picks, rows, _ = pick(first, state, keys, copy_number, rate, word_counts, 1)
        bounds, complete = np.zeros(len(picks) + 1, np.int64), True
        for i, t in enumerate(picks):
            key = mix(keys[rows[i]], hash_bytes(data, start[t], end[t]))
            stop = _misspell(
                out, bounds[i], data, start[t], end[t], key, copy_number, kinds, near, bare, lists
            )
            bounds[i + 1] = stop
            if not stop:  # that is rare unless few kinds are allowed, and then it pays to try all
                complete, state[t] = False, UNUSABLE
                for u in range(len(state)):
                    if state[u] == ELIGIBLE and not _misspell(
                        out, 0, data, start[u], end[u], 0, 0, kinds, near, bare, lists
                    ):
                        state[u] = UNUSABLE
                break
        if complete:
            return picks, out, bounds[:-1], bounds[1:]

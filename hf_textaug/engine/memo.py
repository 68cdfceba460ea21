"""Work that is done once for each distinct word and then found by kernels."""

import threading
from collections.abc import Callable, Sequence

import numpy as np

from . import flags as f
from .compiled import Array, kernel, offsets
from .draws import DUD, ELIGIBLE, UNKNOWN, Draws, pick, turn
from .hashing import MISSING, HashTable, find, hash_bytes, mix
from .strings import Strings
from .tokens import Tokens

Question = tuple[str, int, bool]  # a word as written, its tag, and whether its capital starts a sentence
_OPENING = f.INITIAL | f.CAPITAL


class WordMemo:
    """Remembers a number that `work` gives for each word."""

    def __init__(self, work: Callable[[list[Question]], Array]) -> None:
        self._work, self._table, self._lock = work, HashTable(), threading.RLock()

    def known(self, tokens: Tokens, wanted: Array, tags: Array) -> tuple[Array, Array]:
        """The key of each wanted token, and its number: `MISSING` if it is not yet known, 0 if not wanted."""
        with self._lock:
            slots = self._table.slots
            return _look_up(slots, tokens.batch.data, tokens.start, tokens.end, tokens.flags, wanted, tags)

    def learn(self, tokens: Tokens, new: Array, keys: Array, tags: Array) -> None:
        distinct, first = np.unique(keys[new], return_index=True)
        new = new[first]
        opening = tokens.flags[new] & _OPENING == _OPENING
        with self._lock:
            numbers = self._work(
                list(zip(tokens.texts(new), tags[new].tolist(), opening.tolist(), strict=True))
            )
            self._table.add(distinct, numbers)

    def all(self, tokens: Tokens, wanted: Array) -> Array:
        tags = np.zeros(len(wanted), np.uint8)
        keys, numbers = self.known(tokens, wanted, tags)
        if len(new := np.flatnonzero(numbers == MISSING)):
            self.learn(tokens, new, keys, tags)
            _, numbers = self.known(tokens, wanted, tags)
        return numbers


class Candidates:
    """The texts that may stand in for each word. They are worked out only for words that are drawn."""

    def __init__(self, work: Callable[[list[Question]], Sequence[Sequence[str]]]) -> None:
        self._work, self._memo = work, WordMemo(self._store)
        self.texts = Strings(np.empty(0, np.uint8), np.zeros(1, np.int64))

    def _store(self, questions: list[Question]) -> Array:
        """Append each word's candidates to `texts`; its number packs where they begin and how many they are."""
        lists = self._work(questions)
        counts = np.array([len(candidates) for candidates in lists], np.int64)
        old, new = self.texts, Strings.of(text for candidates in lists for text in candidates)
        self.texts = Strings(
            np.append(old.data, new.data), np.append(old.bounds, new.bounds[1:] + old.bounds[-1])
        )
        return (offsets(counts)[:-1] + len(old.bounds) - 1) << 20 | counts

    def draw(
        self, tokens: Tokens, eligible: Array, tags: Array, draws: Draws, rate: float
    ) -> tuple[Array, Array, Strings, Array]:
        """Pick words that have candidates. Returns them, their rows, `texts`, and the one that each drew."""
        while True:
            keys, numbers = self._memo.known(tokens, eligible, tags)
            picks, rows, which, unknown = _draw(
                tokens.first, eligible, keys, numbers, draws.keys, draws.copy, rate, tokens.word_counts
            )
            if not len(unknown):
                return picks, rows, self.texts, which
            self._memo.learn(tokens, unknown, keys, tags)


@kernel
def _look_up(
    slots: Array, data: Array, start: Array, end: Array, flags: Array, wanted: Array, tags: Array
) -> tuple[Array, Array]:
    keys, numbers = np.empty(len(wanted), np.int64), np.zeros(len(wanted), np.int64)
    for t in range(len(wanted)):
        if wanted[t]:
            keys[t] = mix(hash_bytes(data, start[t], end[t]), 2 * tags[t] + (flags[t] & _OPENING == _OPENING))
            numbers[t] = find(slots, keys[t])
    return keys, numbers


@kernel
def _draw(
    first: Array,
    eligible: Array,
    words: Array,
    numbers: Array,
    keys: Array,
    copy: int,
    rate: float,
    totals: Array,
) -> tuple[Array, Array, Array, Array]:
    state = np.empty(len(eligible), np.uint8)
    for t in range(len(state)):
        state[t] = eligible[t] * (
            UNKNOWN if numbers[t] == MISSING else ELIGIBLE if numbers[t] & 0xFFFFF else DUD
        )
    picks, rows, unknown = pick(first, state, keys, copy, rate, totals, 1)
    which = np.empty(len(picks), np.int64)
    for i, t in enumerate(picks):
        which[i] = (numbers[t] >> 20) + turn(keys[rows[i]], words[t], copy, numbers[t] & 0xFFFFF)
    return picks, rows, which, unknown

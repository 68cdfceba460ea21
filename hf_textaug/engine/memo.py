"""Work that is done once for each distinct word and then found by kernels."""

import struct
import threading
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from ..cache import KeyValueCache
from . import flags as f
from .compiled import Array, kernel, offsets
from .draws import ELIGIBLE, INELIGIBLE, UNKNOWN, UNUSABLE, Draws, pick, turn
from .hashing import MISSING, HashTable, find, hash_bytes, mix
from .strings import Strings
from .tokens import Tokens, word_lists

Query = tuple[str, int, bool]  # a word as written, its tag, and whether its capital starts a sentence
_HEADER = "4q"  # the sizes of the parts of a record
_COUNT_BITS = 20
_COUNT = (1 << _COUNT_BITS) - 1


class _Memo:
    """A number for each word that has been met."""

    def __init__(self) -> None:
        self._table, self._lock = HashTable(), threading.Lock()

    def _find(self, tokens: Tokens, wanted: Array, tags: Array) -> tuple[Array, Array]:
        """The key of each wanted token, and its number: `MISSING` if it is not yet known, 0 if not wanted."""
        data = tokens.batch.data
        return _look_up(self._table.slots, data, tokens.start, tokens.end, tokens.flags, wanted, tags)


def _distinct(new: Array, keys: Array) -> Array:
    return new[np.unique(keys[new], return_index=True)[1]]


def _queries(tokens: Tokens, new: Array, tags: Array) -> list[Query]:
    opening = tokens.flags[new] & f.OPENING == f.OPENING
    return list(zip(tokens.texts(new), tags[new].tolist(), opening.tolist(), strict=True))


class WordMemo(_Memo):
    """Remembers the number that `work` gives for each word."""

    def __init__(self, work: Callable[[list[Query]], Array]) -> None:
        super().__init__()
        self._work = work

    def all(self, tokens: Tokens, wanted: Array) -> Array:
        tags = np.zeros(len(wanted), np.uint8)
        with self._lock:
            keys, numbers = self._find(tokens, wanted, tags)
            new = np.flatnonzero(numbers == MISSING)
            if not len(new):
                return numbers
            new = _distinct(new, keys)
            self._table.add(keys[new], self._work(_queries(tokens, new, tags)))
            return self._find(tokens, wanted, tags)[1]


class Candidates(_Memo):
    """The texts that may stand in for each word. They are worked out only for words that are drawn.

    If just a known `vocabulary` has any when untagged, no other word is looked up, and one round settles a batch.
    Each round is one record in `cache`, from which other processes take it.
    A word's number packs where its candidates begin in `_texts`, and how many they are.
    """

    def __init__(
        self,
        work: Callable[[list[Query]], Sequence[Sequence[str]]],
        cache: KeyValueCache,
        vocabulary: Iterable[str] | None = None,
    ) -> None:
        super().__init__()
        self._work, self._cache = work, cache
        self._texts = Strings(np.empty(0, np.uint8), np.zeros(1, np.int64))
        self._vocabulary = None if vocabulary is None else word_lists({1: vocabulary})

    def draw(
        self, tokens: Tokens, eligible: Array, tags: Array, draws: Draws, rate: float, totals: Array
    ) -> tuple[Array, Array, Strings, Array]:
        """Pick `rate * totals` words in each row, among those that have candidates.

        Returns them, their rows, some texts, and the one that each drew.
        """
        wanted = eligible
        if self._vocabulary is not None:
            wanted = eligible & (self._vocabulary.get(tokens.hashes, 0) | tags != 0)
        while True:
            with self._lock:
                keys, numbers = self._find(tokens, wanted, tags)
            picks, rows, which, unknown = _draw(
                tokens.first, eligible, keys, numbers, draws.keys, draws.copy, rate, totals
            )
            if not len(unknown):
                return picks, rows, self._texts, which
            with self._lock:
                records = self._cache.new_values()
                if not records:
                    new = unknown if self._vocabulary is None else np.flatnonzero(numbers == MISSING)
                    new = _distinct(new, keys)
                    records = [self._record(tokens, new, keys, tags)]
                    self._cache.put({keys[new].tobytes().hex(): records[0]})
                self._absorb(records)

    def _record(self, tokens: Tokens, new: Array, keys: Array, tags: Array) -> bytes:
        lists = self._work(_queries(tokens, new, tags))
        data, bounds = Strings.of(chain.from_iterable(lists))
        counts = np.array(list(map(len, lists)), np.int64)
        return _pack(keys[new], counts, np.diff(bounds), data)

    def _absorb(self, records: list[bytes]) -> None:
        *numbers, data = map(bytearray().join, zip(*map(_unpack, records), strict=True))
        keys, counts, lengths = (np.frombuffer(column, np.int64) for column in numbers)
        old = self._texts
        bounds = np.append(old.bounds, offsets(lengths)[1:] + old.bounds[-1])
        self._texts = Strings(np.append(old.data, np.frombuffer(data, np.uint8)), bounds)
        self._table.add(keys, (offsets(counts)[:-1] + len(old.bounds) - 1) << _COUNT_BITS | counts)


def _pack(keys: Array, counts: Array, lengths: Array, text: Array) -> bytes:
    """The words' keys, how many candidates each has, the candidates' lengths, and their text."""
    header = struct.pack(_HEADER, keys.nbytes, counts.nbytes, lengths.nbytes, text.nbytes)
    return header + b"".join(array.tobytes() for array in (keys, counts, lengths, text))


def _unpack(record: bytes) -> list[bytes]:
    bounds = accumulate(struct.unpack_from(_HEADER, record), initial=struct.calcsize(_HEADER))
    return [record[start:end] for start, end in pairwise(bounds)]


@kernel
def _look_up(
    slots: Array, data: Array, start: Array, end: Array, flags: Array, wanted: Array, tags: Array
) -> tuple[Array, Array]:
    keys, numbers = np.empty(len(wanted), np.int64), np.zeros(len(wanted), np.int64)
    for t in range(len(wanted)):
        if wanted[t]:
            keys[t] = mix(
                hash_bytes(data, start[t], end[t]), 2 * tags[t] + (flags[t] & f.OPENING == f.OPENING)
            )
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
        found = UNKNOWN if numbers[t] == MISSING else ELIGIBLE if numbers[t] & _COUNT else UNUSABLE
        state[t] = found if eligible[t] else INELIGIBLE
    picks, rows, unknown = pick(first, state, keys, copy, rate, totals, 1)
    which = np.empty(len(picks), np.int64)
    for i, t in enumerate(picks):
        which[i] = (numbers[t] >> _COUNT_BITS) + turn(keys[rows[i]], words[t], copy, numbers[t] & _COUNT)
    return picks, rows, which, unknown

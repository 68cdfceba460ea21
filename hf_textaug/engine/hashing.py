"""Hashes that are the same in every process, and a table that kernels can look them up in."""

from typing import Any

import numpy as np

from .characters import SEPARATOR, lower, read
from .compiled import Array, at, helper, kernel

# Hashes are signed, since Numba turns a mix of signed and unsigned integers into floats.
ODD = 0x2545F4914F6CDD1D
MISSING = -1


@helper
def mix(a: int, b: int) -> int:
    """A well-scrambled, non-negative function of two integers (SplitMix's finaliser)."""
    x = np.uint64(np.int64(a) * ODD + b) + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64((x ^ x >> np.uint64(31)) >> np.uint64(1))  # type: ignore[return-value]


@helper
def below(draw: int, count: int) -> int:
    """A number below `count` from the result of `mix`, without a division."""
    return (draw >> 32) * count >> 31


@helper
def hash_bytes(data: Array, start: int, stop: int) -> int:
    value: Any = np.int64(stop - start)
    while start + 8 <= stop:
        eight = 0
        for k in range(8):  # compiles to one load
            eight |= at(data, start + k) << 8 * k
        value = (value ^ eight) * ODD
        value ^= value >> 32
        start += 8
    for i in range(start, stop):
        value = value * 257 + at(data, i)
    return mix(value, 0)


@helper
def with_letter(value: int, code: int) -> int:
    """One step of `hash_word`."""
    optional = 0x64B <= code <= 0x652  # Arabic's vowel marks
    return value if optional else np.int64(value + lower(code)) * ODD  # type: ignore[return-value]


@helper
def hash_word(data: Array, start: int, stop: int) -> int:
    """A hash that ignores case, and takes a separator for a space."""
    value = 0
    while start < stop:
        code, start = read(data, start)
        value = with_letter(value, ord(" ") if code == -SEPARATOR else code)
    return value


@kernel
def hash_ranges(data: Array, starts: Array, stops: Array, as_words: bool) -> Array:
    hashes = np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        hashes[i] = (
            hash_word(data, starts[i], stops[i]) if as_words else hash_bytes(data, starts[i], stops[i])
        )
    return hashes


@helper
def _slot(slots: Array, key: int) -> int:
    mask = len(slots) - 1
    slot = key >> 32 & mask
    while slots[slot, 1] != MISSING and slots[slot, 0] != key:
        slot = (slot + 1) & mask
    return slot


@helper
def find(slots: Array, key: int) -> int:
    """The value of `key` in a `HashTable`'s slots, or `MISSING`."""
    return slots[_slot(slots, key), 1]


@kernel
def _find_all(keys: Array, slots: Array, default: int) -> Array:
    values = np.empty(len(keys), np.int64)
    for i in range(len(keys)):
        value = find(slots, keys[i])
        values[i] = default if value == MISSING else value
    return values


@kernel
def _store(keys: Array, values: Array, slots: Array) -> None:
    for i in range(len(keys)):
        slot = _slot(slots, keys[i])
        slots[slot, 0], slots[slot, 1] = keys[i], values[i]


class HashTable:
    """Hashes to non-negative integers, by open addressing."""

    def __init__(self) -> None:
        self.slots = np.full((64, 2), MISSING, np.int64)
        self._size = 0

    def get(self, keys: Array, default: int = MISSING) -> Array:
        return _find_all(keys, self.slots, default)

    def add(self, keys: Array, values: Array) -> None:
        self._size += len(keys)
        # It is kept sparse, since most look-ups miss and a miss is a full probe.
        if 4 * self._size > len(self.slots):
            kept = self.slots[self.slots[:, 1] != MISSING]
            self.slots = np.full((4 << self._size.bit_length(), 2), MISSING, np.int64)
            _store(kept[:, 0].copy(), kept[:, 1].copy(), self.slots)
        _store(keys, values, self.slots)

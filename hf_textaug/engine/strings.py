"""Many strings in one buffer, as Arrow keeps them, and the one routine that rewrites such a buffer."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from .compiled import Array, append_word, copy, helper, kernel, offsets
from .hashing import hash_ranges

UNTRACKED = np.empty(0, np.int32)
NEW = -1  # the origin of text that the input did not hold


class Strings(NamedTuple):
    """String `i` is the UTF-8 in `data[bounds[i]:bounds[i + 1]]`."""

    data: Array
    bounds: Array

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Strings":
        encoded = [text.encode() for text in texts]
        # Writable, like every other buffer: a read-only array would have each kernel compiled twice.
        data = np.frombuffer(bytearray().join(encoded), np.uint8)
        if len(encoded) == 1:
            return cls(data, np.array((0, len(data))))
        return cls(data, offsets(np.fromiter(map(len, encoded), np.int64, len(encoded))))

    @classmethod
    def from_arrow(cls, array: pa.Array) -> "Strings":
        """The strings of an Arrow array; a null becomes an empty string."""
        if array.type not in (pa.string(), pa.large_string()):
            array = array.cast(pa.large_string())
        if array.null_count:
            array = array.fill_null("")
        if not len(array):
            return cls.of([])
        _, ends, data = array.buffers()
        width = np.int32 if array.type == pa.string() else np.int64
        bounds = np.frombuffer(ends, width, len(array) + 1, array.offset * width().itemsize).astype(np.int64)
        return cls(np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]].copy(), bounds - bounds[0])

    def to_arrow(self) -> pa.Array:
        kind, width = (pa.string(), np.int32) if len(self.data) < 2**31 else (pa.large_string(), np.int64)
        buffers = [None, pa.py_buffer(self.bounds.astype(width)), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(kind, len(self.bounds) - 1, buffers)

    def to_list(self) -> list[str]:
        data = self.data.tobytes()
        return [data[start:stop].decode() for start, stop in pairwise(self.bounds.tolist())]

    def hashes(self, as_words: bool) -> Array:
        return hash_ranges(self.data, self.bounds[:-1], self.bounds[1:], as_words)

    def without(self, unwanted: Array) -> "Strings":
        """These strings less the bytes at the sorted positions `unwanted`."""
        return Strings(_drop(self.data, unwanted), self.bounds - np.searchsorted(unwanted, self.bounds))


@kernel
def _drop(data: Array, unwanted: Array) -> Array:
    out = np.empty(len(data) - len(unwanted), np.uint8)
    size = done = 0
    for position in unwanted:
        size, done = copy(out, size, data, done, position), position + 1
    copy(out, size, data, done, len(data))
    return out


@kernel
def gather(data: Array, starts: Array, stops: Array) -> tuple[Array, Array]:
    """The ranges `data[start:stop]` as strings of their own."""
    bounds = np.zeros(len(starts) + 1, np.int64)
    for i in range(len(starts)):
        bounds[i + 1] = bounds[i] + stops[i] - starts[i]
    out = np.empty(bounds[-1], np.uint8)
    for i in range(len(starts)):
        append_word(out, bounds[i], data, starts[i], stops[i])
    return out, bounds


# A patch puts `text[TEXT_START:TEXT_STOP]`, whose origin is SOURCE, in the place of `data[START:STOP]`.
ROW, START, STOP, TEXT_START, TEXT_STOP, SOURCE = range(6)


def patches(rows: Array, starts: Array, stops: Array, text_starts: Array, text_stops: Array) -> Array:
    return np.column_stack((rows, starts, stops, text_starts, text_stops, np.full(len(rows), NEW)))


@helper
def set_patch(
    cuts: Array, n: int, row: int, start: int, stop: int, text_start: int, text_stop: int, source: int
) -> None:
    cuts[n, ROW], cuts[n, START], cuts[n, STOP] = row, start, stop
    cuts[n, TEXT_START], cuts[n, TEXT_STOP], cuts[n, SOURCE] = text_start, text_stop, source


@kernel
def splice(data: Array, bounds: Array, origin: Array, cuts: Array, text: Array) -> tuple[Array, Array, Array]:
    """Apply patches that are sorted and do not overlap. `origin`, a value per byte, follows unless empty."""
    total = len(data)
    for c in range(len(cuts)):
        if c and cuts[c, START] < cuts[c - 1, STOP]:
            raise ValueError("Two edits overlap.")
        total += cuts[c, TEXT_STOP] - cuts[c, TEXT_START] - cuts[c, STOP] + cuts[c, START]
    out, out_bounds = np.empty(total, np.uint8), np.empty_like(bounds)
    out_origin = np.empty(total if len(origin) else 0, np.int32)
    size = done = row = 0
    for c in range(len(cuts) + 1):
        last = c == len(cuts)
        while row <= (len(bounds) - 1 if last else cuts[c, ROW]):
            out_bounds[row] = bounds[row] + size - done
            row += 1
        kept_until = len(data) if last else cuts[c, START]
        if len(origin):
            copy(out_origin, size, origin, done, kept_until)
        size = copy(out, size, data, done, kept_until)
        if not last:
            end = copy(out, size, text, cuts[c, TEXT_START], cuts[c, TEXT_STOP])
            for i in range(size, min(end, len(out_origin))):
                out_origin[i] = cuts[c, SOURCE]
            size, done = end, cuts[c, STOP]
    return out, out_bounds, out_origin

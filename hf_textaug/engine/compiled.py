"""How loops are compiled, and the arrays that they pass around."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

Array: TypeAlias = np.ndarray[Any, Any]
F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a loop that Python or another kernel calls."""
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)


def helper(function: F) -> F:
    """Compile a small function that allocates nothing.

    Without reference counting, passing it an array is free; with it, each call costs more than its work.
    """
    return numba.njit(_nrt=False, forceinline=True, error_model="numpy", no_cpython_wrapper=True)(function)


@helper
def at(array: Array, index: int) -> int:
    """`array[index]` as a plain integer, without the test for a negative index."""
    return np.int64(array[np.uint64(index)])  # type: ignore[return-value]


@intrinsic
def _move(_: Any, target: Any, to: Any, source: Any, start: Any, count: Any) -> Any:
    """C's `memmove`, which on short stretches is several times as quick as a compiled loop."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        first, second = (
            context.make_array(signature.args[i])(context, builder, args[i]).data for i in (0, 2)
        )
        places = builder.gep(first, [args[1]]), builder.gep(second, [args[3]])
        cgutils.raw_memmove(builder, *places, args[4], args[4].type(target.dtype.bitwidth // 8))

    return numba.void(target, numba.int64, source, numba.int64, numba.int64), build


@helper
def copy(target: Array, to: int, source: Array, start: int, stop: int) -> int:
    """Write `source[start:stop]` at `to`, and return where it ends. Both are contiguous and of one type."""
    _move(target, to, source, start, max(stop - start, 0))
    return to + stop - start


@helper
def append_word(target: Array, to: int, source: Array, start: int, stop: int) -> int:
    """`copy` of bytes to the end of what is written so far. A fixed width spares a wrong guess for each word."""
    if stop - start <= 16 and start + 16 <= len(source) and to + 16 <= len(target):
        _move(target, to, source, start, 16)
        return to + stop - start
    return copy(target, to, source, start, stop)


def offsets(lengths: Array) -> Array:
    """Where each of a run of pieces with these lengths begins, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=bounds[1:], dtype=np.int64)
    return bounds


def owners(bounds: Array) -> Array:
    """For each element, the piece that it belongs to."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


@kernel
def find_bytes(data: Array, low: int, high: int) -> Array:
    """The positions of the bytes from `low` to `high`."""
    found, n = np.empty(len(data), np.int64), 0
    for block in range(0, len(data), 32):
        hits = 0  # a bit for each byte; a whole block is tested at once, and a hit costs no wrong guess
        for k in range(32 if block + 32 <= len(data) else len(data) - block):
            hits |= int(np.uint8(at(data, block + k) - low) <= np.uint8(high - low)) << k
        while hits:
            found[n] = block + trailing_zeros(hits)
            n, hits = n + 1, hits & hits - 1
    return found[:n]

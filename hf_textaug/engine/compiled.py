"""How loops are compiled, and the arrays that they pass around."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np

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


@helper
def copy(target: Array, to: int, source: Array, start: int, stop: int) -> int:
    """Write `source[start:stop]` at `to`, and return where it ends."""
    for i in range(stop - start):
        target[np.uint64(to + i)] = source[np.uint64(start + i)]
    return to + stop - start


def offsets(lengths: Array) -> Array:
    """Where each of a run of pieces with these lengths begins, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def owners(bounds: Array) -> Array:
    """For each element, the piece that it belongs to."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))

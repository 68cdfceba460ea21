"""How loops are compiled, and the arrays that they pass around."""

import time
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable, typeof_impl

Array: TypeAlias = np.ndarray[Any, Any]
F = TypeVar("F", bound=Callable[..., Any])


# Compiling a job's kernels takes up to ten seconds. So they run as plain Python until some job is too large for that:
# by the size of a kernel's first argument, or by the time that they have taken together. All later jobs are compiled.
INTERPRETED_SIZE, INTERPRETED_SECONDS = 80_000, 2.0


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.seconds = function, 0.0
        self.run = self._while_cold

    @cached_property
    def compiled(self) -> Any:
        compile = partial(numba.njit, self.function, nogil=True, error_model="numpy")
        try:
            return compile(cache=True)
        except RuntimeError:  # there is no folder that its cache may be written to
            return compile()

    @cached_property
    def _is_cached(self) -> bool:
        folder, name = self.compiled.stats.cache_path, self.function.__name__
        return bool(folder) and any(Path(folder).glob(f"*.{name}-*.nbi"))

    def _while_cold(self, *args: Any) -> Any:
        small = (
            np.size(args[0]) <= INTERPRETED_SIZE and sum(k.seconds for k in _KERNELS) < INTERPRETED_SECONDS
        )
        if small and not any(k.run != k._while_cold or k._is_cached for k in _KERNELS):
            began = time.thread_time()
            with np.errstate(over="ignore"):  # hashes wrap around
                result = self.function(*args)
            self.seconds += time.thread_time() - began
            return result
        self.run = self.compiled
        return self.compiled(*args)

    def __call__(self, *args: Any) -> Any:
        try:
            return self.run(*args)
        except (EOFError, UnpicklingError):  # a crash has left a file of Numba's cache cut short
            for kernel in _KERNELS:
                kernel.compiled.recompile()
            return self.run(*args)


_KERNELS: list[_Kernel] = []
typeof_impl.register(_Kernel)(
    lambda kernel, _: numba.typeof(kernel.compiled)
)  # for calls from another kernel


def kernel(function: F) -> F:
    """A loop that Python or another kernel calls. It must give the same result compiled and not."""
    _KERNELS.append(_Kernel(function))
    return cast(F, _KERNELS[-1])


def helper(function: F) -> F:
    """A small function that allocates nothing, and is compiled into the kernels that call it.

    Without reference counting, passing it an array is free; with it, each call costs more than its work.
    """
    return register_jitable(_nrt=False, forceinline=True, error_model="numpy")(function)


@helper
def at(array: Array, index: int) -> int:
    """`array[index]` as a plain integer, without the test for a negative index."""
    return np.int64(array[np.uint64(index)])  # type: ignore[return-value]


@intrinsic
def _memmove(_: Any, target: Any, to: Any, source: Any, start: Any, count: Any) -> Any:
    """C's `memmove`, which on short stretches is several times as quick as a compiled loop."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        first, second = (
            context.make_array(signature.args[i])(context, builder, args[i]).data for i in (0, 2)
        )
        places = builder.gep(first, [args[1]]), builder.gep(second, [args[3]])
        cgutils.raw_memmove(builder, *places, args[4], args[4].type(target.dtype.bitwidth // 8))

    return numba.void(target, numba.int64, source, numba.int64, numba.int64), build


@intrinsic
def _cttz(_: Any, number: Any) -> Any:
    return number(number), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.false_bit)


def _move(target: Array, to: int, source: Array, start: int, count: int) -> None:
    target[to : to + count] = source[start : start + count]


def _trailing_zeros(number: int) -> int:
    return (int(number) & -int(number)).bit_length() - 1


# In compiled code these two are single instructions.
_INLINED = {"strict": False, "jit_options": {"_nrt": False, "forceinline": True}}
overload(_move, **_INLINED)(
    lambda *types: lambda target, to, source, start, count: _memmove(target, to, source, start, count)
)
overload(_trailing_zeros, **_INLINED)(lambda *types: lambda number: _cttz(number))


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
            found[n] = block + _trailing_zeros(hits)
            n, hits = n + 1, hits & hits - 1
    return found[:n]

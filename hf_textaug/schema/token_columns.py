"""How a list with a value for each token follows its tokens, unless it holds tags."""

import numpy as np
import pyarrow as pa

from ..engine.compiled import Array, owners
from ..engine.strings import NEW


def follow(values: pa.Array, origin: Array, first: Array) -> pa.Array:
    """Values that go where their tokens went. A new token repeats the value before it, or else the next."""
    known = np.flatnonzero(origin != NEW)
    if len(known) < len(origin):
        before = np.searchsorted(known, np.arange(len(origin)), "right") - 1
        elsewhere = (before < 0) | (known[before] < first[owners(first)])
        origin = origin[known[np.minimum(before + elsewhere, len(known) - 1)]]
    return values.take(origin)


def positions(first: Array, kind: pa.DataType) -> pa.Array:
    """Each token's number in its row, from 1."""
    return pa.array(np.arange(first[-1]) - first[owners(first)] + 1).cast(kind)

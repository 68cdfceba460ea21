"""How a list with a value for each token follows its tokens, unless it holds tags."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine.compiled import Array, owners
from ..engine.strings import NEW
from .nested import is_text


def follow(values: pa.Array, origin: Array, first: Array) -> pa.Array:
    """Values that go where their tokens went. A new token repeats the value before it, or else the next."""
    known = np.flatnonzero(origin != NEW)
    if len(known) < len(origin):
        before = np.searchsorted(known, np.arange(len(origin)), "right") - 1
        elsewhere = (before < 0) | (known[before] < first[owners(first)])
        origin = origin[known[np.minimum(before + elsewhere, len(known) - 1)]]
    return values.take(origin)


def follow_heads(heads: pa.Array, old_first: Array, origin: Array, first: Array) -> pa.Array:
    """Dependency heads, counted from 1. A deleted word's dependents go to its own head."""
    numbers = pc.replace_substring_regex(heads, r"^\D*$", "0") if is_text(heads.type) else heads
    old = numbers.cast(pa.int64()).fill_null(0).to_numpy()
    if not old.any():  # the text was never parsed
        return follow(heads, origin, first)
    old_rows, rows = owners(old_first), owners(first)
    root = len(old)
    inside = (old > 0) & (old <= np.diff(old_first)[old_rows])
    parent = np.append(np.where(inside, old_first[old_rows] + old - 1, root), root)
    place = np.full(root + 1, -1)
    place[origin[::-1]] = (np.arange(len(origin)) - first[rows] + 1)[::-1]
    place[root] = 0
    for _ in range(root.bit_length()):  # each round doubles the stretch of deleted words that is passed
        parent = np.where(place[parent] < 0, parent[parent], parent)
    own = np.arange(len(origin)) - first[rows] + 1
    added = (origin == NEW) | (place[origin] != own)  # such a word hangs on its neighbour
    return pa.array(
        np.where(added, np.where(own > 1, own - 1, 2), np.maximum(place[parent[origin]], 0))
    ).cast(heads.type)


def positions(first: Array, kind: pa.DataType) -> pa.Array:
    """Each token's number in its row, from 1."""
    return pa.array(np.arange(first[-1]) - first[owners(first)] + 1).cast(kind)

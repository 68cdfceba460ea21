"""Spans written as short lists, such as [7, 10, "PER"], read as if their members had names.

The first two whole numbers are the `start` and the `end`, and the remaining member is the `label`.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine.compiled import Array, offsets, owners
from .json_values import MIXED, python_values

MEMBERS = ("start", "end", "label")
FIRST = "first"  # the first member, as of Label Studio's `labels: ["PER"]`


def _spelled(tuples: pa.Array) -> pa.Array:
    values = tuples.flatten()
    return (values.storage if values.type == MIXED else values).cast(pa.string())


def _places(tuples: pa.Array, name: str) -> Array:
    """Where each tuple's member lies among the members of all, or -1."""
    bounds = offsets(tuples.value_lengths().fill_null(0).to_numpy())
    if name == FIRST:
        return np.where(np.diff(bounds) > 0, bounds[:-1], -1)
    owner, numeric = owners(bounds), np.asarray(pc.utf8_is_digit(_spelled(tuples)).fill_null(False))
    counted = offsets(numeric)
    rank = np.where(numeric, counted[:-1] - counted[bounds[owner]], 2).clip(max=2)
    places, chosen = np.full(len(tuples), -1), np.flatnonzero(rank == MEMBERS.index(name))
    places[owner[chosen]] = chosen
    return places


def malformed(tuples: pa.Array) -> Array:
    """A mask of those that are no start and end, or hold more than a label beside them."""
    return (_places(tuples, "end") < 0) | (tuples.value_lengths().fill_null(0).to_numpy() > len(MEMBERS))


def member(tuples: pa.Array, name: str) -> pa.Array:
    places = _places(tuples, name)
    taken = pa.array(places, mask=places < 0)
    if name in ("start", "end"):
        return _spelled(tuples).take(taken).cast(pa.int64())
    values = python_values(tuples.flatten().take(taken))
    return pa.array([None if value is None else str(value) for value in values], pa.string())


def members_with(tuples: pa.Array, name: str, numbers: pa.Array) -> pa.Array:
    """The members of all tuples, with these numbers as their starts or their ends."""
    spelled = _spelled(tuples)
    chosen = np.isin(np.arange(len(spelled)), _places(tuples, name))
    return pc.replace_with_mask(spelled, chosen, numbers.cast(pa.string())).cast(tuples.type.value_type)

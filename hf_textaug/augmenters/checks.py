"""Checks of the settings that users give."""

from numbers import Integral, Real
from typing import Any

from ..errors import TextAugError


def check_share(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise TextAugError(f"{name} must be a number from 0 to 1, not {value!r}.")
    return float(value)


def check_integer(name: str, value: Any, low: int = 0, high: int = 2**31) -> int:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise TextAugError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def as_tuple(value: Any) -> tuple[Any, ...]:
    """A setting that takes one thing or many, as a tuple whose order is the same in every process."""
    if isinstance(value, set | frozenset):
        return tuple(sorted(value, key=repr))
    return tuple(value) if isinstance(value, list | tuple) else (value,)

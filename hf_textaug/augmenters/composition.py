"""Augmenters made of others."""

import re
from collections.abc import Sequence
from dataclasses import field
from functools import cached_property
from numbers import Real

import numpy as np

from ..engine import Batch, Draws, Strings
from ..engine.compiled import Array
from ..errors import TextAugError
from .base import Augmenter
from .checks import as_tuple
from .editor import protections


class _Group(Augmenter, abstract=True):
    steps: Sequence[Augmenter] = field(kw_only=False)
    protect: tuple[str | re.Pattern[str], ...] = ()

    def __post_init__(self) -> None:
        self._set(steps=as_tuple(self.steps), protect=protections(self.protect))
        for step in self.steps:
            if not isinstance(step, Augmenter):
                raise TextAugError(
                    f"{type(self).__name__} takes augmenters, such as RandomSwap(), not {step!r}."
                )
        self._set(steps=tuple(protecting(step, self.protect) for step in self.steps))
        super().__post_init__()


class Compose(_Group):
    """Apply each step to the result of the one before.

    Args:
        steps: The augmenters.
        protect: Words, phrases and patterns that every step leaves alone.

    Example:
        >>> ta.Compose([ta.RandomDelete(), ta.RandomSwap()], protect="dog")("a very small dog")
        'small a dog'
    """

    def rewrite(self, batch: Batch, draws: Draws) -> Batch:
        for number, step in enumerate(self.steps):
            batch = step.run(batch, draws.fork(number))
        return batch


class OneOf(_Group):
    """Apply one of the steps to each row.

    Args:
        steps: The augmenters.
        weights: How often each is drawn. Without them, a row's copies take the steps in turn.
        fallback: Where a step finds nothing to change, the next takes its turn.
        protect: Words, phrases and patterns that every step leaves alone.

    Example:
        >>> ta.OneOf([ta.RandomDelete(), ta.RandomSwap()]).variants("a very small dog", 2)
        ['a dog small very', 'a small dog']
    """

    weights: Sequence[float] | None = None
    fallback: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.steps:
            raise TextAugError("OneOf needs at least one augmenter to choose from.")
        if self.weights is not None:
            weights = as_tuple(self.weights)
            sound = all(isinstance(weight, Real) and 0 <= float(weight) < np.inf for weight in weights)
            if not sound or len(weights) != len(self.steps) or not any(weights):
                raise TextAugError(f"weights needs {len(self.steps)} numbers, none negative and not all 0.")
            self._set(weights=tuple(map(float, weights)))

    @cached_property
    def _thresholds(self) -> Array:
        totals = np.cumsum(self.weights or ())
        return totals[:-1] / totals[-1]

    def rewrite(self, batch: Batch, draws: Draws) -> Batch:
        if self.weights is None:
            choices = draws.row_turns(len(self.steps))
        else:
            choices = np.searchsorted(self._thresholds, draws.uniform(0), "right")
        return one_each(self.steps, choices, batch, draws, self.fallback)


def one_each(steps: Sequence[Augmenter], choices: Array, batch: Batch, draws: Draws, fallback: bool) -> Batch:
    """Each row through the step that it has chosen; with `fallback`, then through the next until one changes it."""
    before = _hashes(batch) if fallback else None
    for turn in range(len(steps) if fallback else 1):
        if turn:
            draws, choices = draws.only(_hashes(batch) == before), (choices + 1) % len(steps)
        for number in sorted(set(choices[draws.active].tolist())):
            batch = steps[number].run(batch, draws.only(choices == number).fork(number))
    return batch


def _hashes(batch: Batch) -> Array:
    return Strings(batch.data, batch.bounds).hashes(as_words=False)


def protecting(step: Augmenter, protect: tuple[str | re.Pattern[str], ...]) -> Augmenter:
    """`step`, leaving these alone too."""
    if not protect:
        return step
    settings = step.settings()
    if "protect" in settings:
        changed = {"protect": tuple(dict.fromkeys(settings["protect"] + protect))}
    else:
        changed = {k: protecting(v, protect) for k, v in settings.items() if isinstance(v, Augmenter)}  # type: ignore[misc]
    return step.with_settings(**changed)

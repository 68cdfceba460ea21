"""Paired differences, their intervals, and verdicts that allow for how many were looked at."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev
from typing import TypeVar

from scipy.special import stdtr, stdtrit

HELPS, HURTS, UNCLEAR = "helps", "hurts", "no clear effect"
ALPHA = 0.05
# Seeds share their test rows, so they can agree on a fluke. Fewer rows than this, all won by one side, would
# not pass McNemar's test.
_FEWEST_ROWS = 4

K = TypeVar("K")


def _quantile(alpha: float, seeds: int) -> float:
    return float(stdtrit(seeds - 1, 1 - alpha / 2))


@dataclass(frozen=True)
class Estimate:
    """A mean over seeds with its interval, which one seed does not give. `of` makes Student's at 95%."""

    mean: float
    low: float | None
    high: float | None
    p: float = 1.0  # of the true mean being zero
    seeds: int = 1

    @classmethod
    def of(cls, values: Sequence[float]) -> "Estimate":
        mean, count = fmean(values), len(values)
        if count < 2:
            return cls(mean, None, None, 1.0)
        error = stdev(values) / math.sqrt(count)
        reach = _quantile(ALPHA, count) * error
        p = 2 * float(stdtr(count - 1, -abs(mean) / error)) if error else float(mean == 0)
        return cls(mean, mean - reach, mean + reach, p, count)

    def widened(self, alpha: float, least: float) -> "Estimate":
        """With the interval that misses once in 1 / `alpha` times, and reaches at least `least` each way."""
        if self.high is None:
            return self
        reach = (self.high - self.mean) * _quantile(alpha, self.seeds) / _quantile(ALPHA, self.seeds)
        return replace(self, low=self.mean - max(reach, least), high=self.mean + max(reach, least))

    @property
    def verdict(self) -> str | None:
        """For a difference: on which side of zero its interval lies. One seed gives none."""
        if self.low is None or self.high is None:
            return None
        return HELPS if self.low > 0 else HURTS if self.high < 0 else UNCLEAR

    def in_points(self) -> str:
        """As a difference: `+1.2 (-0.3 to +2.7)`."""
        if self.low is None or self.high is None:
            return f"{100 * self.mean:+.1f}"
        return f"{100 * self.mean:+.1f} ({100 * self.low:+.1f} to {100 * self.high:+.1f})"


def judged(differences: Mapping[K, Estimate], rows: int) -> dict[K, Estimate]:
    """Each difference with the interval by which Holm's method tests it, so that its verdict can be read off.

    The chance of any false "helps" or "hurts" among them is at most 5%. `rows` were scored.
    """
    found, left = dict(differences), len(differences)
    for key in sorted(differences, key=lambda key: differences[key].p):
        found[key] = differences[key].widened(ALPHA / left, (_FEWEST_ROWS - 0.5) / rows)
        if differences[key].p < ALPHA / left:  # after the first that fails, the level stays
            left -= 1
    return found

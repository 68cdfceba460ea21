"""Paired differences, their intervals, and verdicts that allow for how many were looked at."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import TypeVar

HELPS, HURTS, UNCLEAR = "helps", "hurts", "no clear effect"
ALPHA = 0.05
# Seeds share their test rows, so they can agree on a fluke. Fewer rows than this, all won by one side, would
# not pass McNemar's test.
_FEWEST_ROWS = 4

K = TypeVar("K")


@dataclass(frozen=True)
class Estimate:
    """A mean over seeds with its 95% t interval, which one seed does not give."""

    mean: float
    low: float | None
    high: float | None
    p: float  # of the true mean being zero

    @classmethod
    def of(cls, values: Sequence[float]) -> "Estimate":
        from scipy.stats import t

        mean, count = fmean(values), len(values)
        if count < 2:
            return cls(mean, None, None, 1.0)
        error = stdev(values) / math.sqrt(count)
        reach = float(t.ppf(1 - ALPHA / 2, count - 1)) * error
        p = 2 * float(t.sf(abs(mean) / error, count - 1)) if error else float(mean == 0)
        return cls(mean, mean - reach, mean + reach, p)

    def in_points(self) -> str:
        """As a difference: `+1.2 (-0.3 to +2.7)`."""
        if self.low is None or self.high is None:
            return f"{100 * self.mean:+.1f}"
        return f"{100 * self.mean:+.1f} ({100 * self.low:+.1f} to {100 * self.high:+.1f})"


def verdicts(differences: Mapping[K, Estimate], rows: int) -> dict[K, str | None]:
    """Holm's method: the chance of any false "helps" or "hurts" among these is at most 5%.

    `rows` is the number of rows that were scored. One seed gives no verdict.
    """
    found: dict[K, str | None] = {key: None if d.low is None else UNCLEAR for key, d in differences.items()}
    for rank, key in enumerate(sorted(differences, key=lambda key: differences[key].p)):
        difference = differences[key]
        if difference.p > ALPHA / (len(differences) - rank):
            break
        if abs(difference.mean) * rows >= _FEWEST_ROWS:
            found[key] = HELPS if difference.mean > 0 else HURTS
    return found

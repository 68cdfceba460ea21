"""What a model would score without reading the text."""

from collections import Counter
from statistics import fmean
from typing import Any

import numpy as np

from ...schema.targets import PerWord, Target
from ..inputs.examples import Examples

_SHUFFLES = 5


def guessing_score(target: Target, metric: str, rows: Examples) -> float:
    """The better of always giving the commonest answer, and drawing answers as often as they occur."""
    score, true = target.metrics[metric], rows.targets
    if isinstance(target, PerWord):
        words = rows.words(target)
        tags = Counter(tag for row in map(target.to_tags, true, words) for tag in row)
        commonest = max(tags, key=tags.__getitem__, default="O")
        return score([target.from_tags([commonest] * len(row.texts), row) for row in words], true).score
    counts = Counter(map(repr, true))
    constant: Any = max(true, key=lambda value: counts[repr(value)])
    orders = (np.random.default_rng(seed).permutation(len(true)) for seed in range(_SHUFFLES))
    drawn = fmean(score([true[row] for row in order], true).score for order in orders)
    return max(score([constant] * len(true), true).score, drawn)

"""A number for each row, such as a rating or a similarity."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa

from ...errors import RowError, TextAugError
from . import scores
from .base import Described, Metric, Target
from .labels import label_name, plain_values

_STRATA = 5


def as_number(value: Any) -> float | None:
    """A number, which a spreadsheet may have written with a decimal comma; None for anything else."""
    try:
        number = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) else None


@dataclass(frozen=True)
class Number(Target):
    """A value is a float. A model's head works in standard deviations from the training rows' mean."""

    mean: float = 0.0
    scale: float = 1.0

    task = "number"
    purpose = "a number for a text"
    problem_type = "regression"
    metrics: ClassVar[Mapping[str, Metric]] = {
        "pearson": scores.pearson,
        "spearman": scores.spearman,
        "r2": scores.r2,
    }

    def values(self, table: pa.Table, schema: Described) -> list[Any]:
        values = plain_values(table[self.column])
        numbers = list(map(as_number, values))
        for row, (value, number) in enumerate(zip(values, numbers, strict=True)):
            if number is None and label_name(value, None) is not None:
                raise RowError(
                    row, f"{self.column!r} holds {value!r}, not a number. Correct or remove the row."
                )
        return numbers

    def learned(self, table: pa.Table, schema: Described) -> Self:
        values = self.read(table, schema)
        if min(values) == max(values):
            raise TextAugError(f"There is nothing to learn: {self.column!r} is {values[0]} in every row.")
        return replace(self, classes=(self.column,), mean=float(np.mean(values)), scale=float(np.std(values)))

    def labels_in(self, value: float) -> Sequence[str]:
        return []

    def config(self) -> dict[str, Any]:
        return super().config() | {"label_mean": self.mean, "label_scale": self.scale}

    def encode(self, values: Sequence[float]) -> list[Any]:
        return list(values)

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        raise TextAugError("The model predicts a number, which has no probabilities. Call predict.")

    def confidence(self, logits: np.ndarray) -> None:
        return None

    def margin(self, logits: np.ndarray) -> float:
        return np.inf  # a number is never a close call

    def decode(self, logits: np.ndarray) -> float:
        return float(logits[0])

    def as_text(self, prediction: float) -> str:
        return f"{prediction:.6g}"

    def strata(self, values: Sequence[float]) -> list[Any]:
        numbers = np.array(values, float)
        edges = np.nanquantile(numbers, np.linspace(0, 1, _STRATA + 1)[1:-1])
        return np.searchsorted(edges, numbers).tolist()

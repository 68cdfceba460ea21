"""How long an encoder trains: as long as it needs, within a budget that keeps a run practical on a CPU."""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch

from ....inference.device import best_device, fast_dtype
from ..schedules import Schedule
from ..settings import Settings
from .encoders import Encoder

BUDGET = 250_000  # the tokens that a base-sized encoder trains on in about six minutes of two cores
_TOKENS_A_BATCH = 2000  # more would need over 6 GB
_ROWS_A_BUDGET = 1000
# What such an encoder trains on in a second of one core.
_TOKENS_A_SECOND = {torch.bfloat16: 380, torch.float32: 100}
_MOST_CORES = 8  # small batches gain little from more


def is_large(lengths: np.ndarray) -> bool:
    """Whether rows of so many tokens would keep a base-sized encoder busy for hours."""
    return bool(lengths.sum() > 2 * BUDGET) and best_device().type == "cpu"


@dataclass(frozen=True)
class Workload:
    """A schedule, and the `cost` of one of its epochs in tokens of a base-sized encoder."""

    schedule: Schedule
    cost: float

    @classmethod
    def of(cls, encoder: Encoder, lengths: np.ndarray, wanted: Schedule, passes: float = 1) -> "Workload":
        """The fewest epochs of `wanted` that make its steps; fewer where they would overrun the budget.

        A step costs as much as `passes` plain ones.
        """
        batch_size = int(np.clip(_TOKENS_A_BATCH / passes // np.quantile(lengths, 0.9), 4, wanted.batch_size))
        epochs = max(wanted.fewest_epochs, math.ceil(wanted.steps / math.ceil(len(lengths) / batch_size)))
        cost = passes * encoder.cost * float(lengths.sum())
        # After one epoch a model is not yet worth having. A third may overrun the budget only for many rows.
        fewest = 3 if 3 * cost <= BUDGET * len(lengths) / _ROWS_A_BUDGET else 2
        epochs = min(epochs, wanted.most_epochs, max(int(BUDGET // cost), fewest))
        rate = wanted.learning_rate * encoder.rate
        fitted = replace(
            wanted, learning_rate=rate, batch_size=batch_size, fewest_epochs=epochs, most_epochs=epochs
        )
        return cls(fitted, cost)

    def total(self, settings: Settings) -> float:
        return (settings.epochs or self.schedule.most_epochs) * self.cost

    def described(self, settings: Settings) -> str:
        epochs, device = settings.epochs or self.schedule.most_epochs, best_device()
        if device.type != "cpu":
            return f"It trains for {epochs} epochs on the GPU; the bar shows how long that takes."
        speed = _TOKENS_A_SECOND[fast_dtype(device)] * min(torch.get_num_threads(), _MOST_CORES)
        return f"Its {epochs} epochs take about {math.ceil(self.total(settings) / speed / 60)} min."

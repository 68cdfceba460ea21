"""How long, how fast and in which precision a model trains."""

import math
import os
import re
from collections.abc import Collection
from dataclasses import dataclass

import torch

from ...errors import TextAugError
from ...inference.device import fast_dtype
from .settings import Settings

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_WARM_UP = 0.05


@dataclass(frozen=True)
class Plan:
    """What one run does."""

    epochs: int
    batch_size: int
    learning_rate: float
    precision: str
    max_grad_norm: float
    plain_adam: bool
    head_speed: float
    layer_decay: float

    def speeds(self, names: Collection[str]) -> list[float]:
        """For the weights with these names, the multiple of the rate at which each learns."""
        layers = [
            int(found[1]) if (found := re.search(r"\blayers?\.(\d+)\.", name)) else -1 for name in names
        ]
        return [
            self.head_speed if name.startswith("classifier.") else self.layer_decay ** (max(layers) - layer)
            for name, layer in zip(names, layers, strict=True)
        ]

    def rate(self, step: int, steps: int) -> float:
        if self.plain_adam:
            return self.learning_rate
        warm_up = math.ceil(_WARM_UP * steps)
        return self.learning_rate * (step / warm_up if step < warm_up else (steps - step) / (steps - warm_up))

    def autocast(self, device: torch.device) -> torch.autocast:
        return torch.autocast(device.type, _DTYPES[self.precision], enabled=self.precision != "fp32")

    def described(self) -> dict[str, object]:
        """For the model card."""
        names = ("epochs", "batch_size", "learning_rate", "precision")
        return {name.replace("_", " "): getattr(self, name) for name in names}


@dataclass(frozen=True)
class Schedule:
    """A model's defaults. It trains for about `steps`, within the bounds on epochs."""

    learning_rate: float
    batch_size: int
    steps: int
    fewest_epochs: int
    most_epochs: int
    max_grad_norm: float = 0.0
    plain_adam: bool = False  # a constant rate, and no weight decay
    head_speed: float = 1  # a new head has much further to go than the encoder under it
    layer_decay: float = 1  # each layer learns at this share of the rate of the one above

    def plan(self, settings: Settings, rows: int, device: torch.device) -> Plan:
        batch_size = settings.batch_size or self.batch_size
        wanted = round(self.steps / math.ceil(rows / batch_size))
        return Plan(
            settings.epochs or min(max(wanted, self.fewest_epochs), self.most_epochs),
            batch_size,
            settings.learning_rate or self.learning_rate,
            _precision(settings, device),
            self.max_grad_norm,
            self.plain_adam,
            self.head_speed,
            self.layer_decay,
        )


def _precision(settings: Settings, device: torch.device) -> str:
    precision = settings.precision
    if precision is None and "LOCAL_RANK" in os.environ:
        precision = {"bf16": "bf16", "fp16": "fp16"}.get(os.environ.get("ACCELERATE_MIXED_PRECISION", ""))
    if precision == "fp16" and device.type == "cpu":
        raise TextAugError("fp16 needs a GPU. On a CPU, use bf16 or fp32.")
    return precision or ("bf16" if fast_dtype(device) == torch.bfloat16 else "fp32")


_WORD_MODELS = {
    "cnn": Schedule(2e-3, 32, 5000, 10, 50),
    "att-blstm": Schedule(4e-3, 32, 4500, 8, 40),
    "deep-cnn": Schedule(1e-3, 32, 1000, 5, 20, plain_adam=True),
}
_WORD_TAGGER = Schedule(8e-3, 16, 2000, 8, 50)
_ENCODER = Schedule(5e-5, 16, 1000, 3, 15, max_grad_norm=1.0)


def schedule_for(model: str, per_word: bool) -> Schedule:
    if model not in _WORD_MODELS:
        return _ENCODER
    return _WORD_TAGGER if per_word else _WORD_MODELS[model]

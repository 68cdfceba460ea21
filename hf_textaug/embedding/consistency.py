"""A penalty for two predictions of one row that differ."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from .base import EmbeddingMethod

if TYPE_CHECKING:
    from torch import Tensor

    from .step import Step


@dataclass(frozen=True, kw_only=True)
class Consistency(EmbeddingMethod):
    """Shows each row twice, and adds the divergence of the two predictions to the loss.

    The two differ by dropout and by the other methods, and in `fit` by their text edits as well.
    The divergence is the symmetric KL divergence, or for a number the squared difference.

    Args:
        weight: What the divergence is multiplied by.
        p: The chance that a row's divergence counts in a step.

    Example:
        >>> ta.Consistency(weight=2.0).to_dict()
        {'name': 'consistency', 'p': 1.0, 'weight': 2.0}
    """

    weight: float = 1.0

    compares_variants: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_range("weight")

    def loss(self, loss: Tensor, step: Step) -> Tensor:
        import torch

        first, second = step.logits.float().chunk(2)
        divergence = step.objective.divergence(first, second)
        if self.p < 1:
            chosen = torch.rand(len(first), 1, device=first.device) < self.p
            divergence = (divergence.view(len(first), -1) * chosen).view_as(divergence)
        return loss + self.weight * step.objective.mean(divergence, step.labels.chunk(2)[0])

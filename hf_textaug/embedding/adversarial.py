"""Training on the worst small change to each row."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from .base import EmbeddingMethod

if TYPE_CHECKING:
    from torch import Tensor

    from .step import Step


@dataclass(frozen=True, kw_only=True)
class Adversarial(EmbeddingMethod):
    """Also trains on each row moved in the direction that raises its loss most (Miyato et al. 2017).

    The loss is the mean of the plain and the adversarial one, so a step runs the model twice.

    Args:
        epsilon: The length of the move, over the whole row, in mean lengths of the row's word vectors.
        p: The chance that a row is treated in a step.

    Example:
        >>> ta.Adversarial(epsilon=0.05).to_dict()
        {'name': 'adversarial', 'p': 1.0, 'epsilon': 0.05}
    """

    epsilon: float = 0.15

    needs_gradient: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_range("epsilon")

    def loss(self, loss: Tensor, step: Step) -> Tensor:
        if not loss.requires_grad:  # as under torch.no_grad()
            return loss
        mask = step.choose(self.p)
        gradient, half = step.learn(loss / 2)
        gradient = (gradient.float() * mask).nan_to_num()
        lengths = step.vectors.detach().norm(dim=2, keepdim=True) * mask
        mean_length = lengths.sum(1, keepdim=True) / mask.sum(1, keepdim=True).clamp(min=1)
        scale = self.epsilon * mean_length / gradient.norm(dim=(1, 2), keepdim=True).clamp(min=1e-20)
        return half + step.loss_with(gradient * scale) / 2

"""Blends of two rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from ..errors import TextAugError
from .base import EmbeddingMethod

if TYPE_CHECKING:
    from torch import Tensor

    from .step import Step


@dataclass(frozen=True, kw_only=True)
class Mixup(EmbeddingMethod):
    """Blends each row with another of its batch, word by word, and their labels in the same proportion.

    Args:
        alpha: A row's own share is the larger side of a draw from Beta(alpha, alpha).
        p: The chance that a row is treated in a step.

    Example:
        >>> ta.Mixup(alpha=0.4).to_dict()
        {'name': 'mixup', 'p': 1.0, 'alpha': 0.4}
    """

    alpha: float = 0.2

    blends_labels: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.alpha > 0:
            raise TextAugError(f"Mixup: alpha must be above 0, not {self.alpha}.")

    def draw(self, rows: int) -> tuple[Tensor, Tensor]:
        """For each row a partner, and the partner's share."""
        import torch

        shares = torch.distributions.Beta(self.alpha, self.alpha).sample((rows,))
        return torch.randperm(rows), torch.minimum(shares, 1 - shares)

    def perturb(self, vectors: Tensor, step: Step) -> Tensor:
        partners, shares = self.draw(len(vectors))
        partners, shares = partners.to(vectors.device), shares.to(vectors.device)
        shares = shares[:, None, None] * step.choose(self.p) * step.mask[partners]
        step.blend_labels(partners, shares[..., 0])
        return vectors.addcmul(vectors.index_select(0, partners) - vectors, shares.to(vectors.dtype))

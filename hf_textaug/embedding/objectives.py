"""For each problem type: the loss of one prediction, and how far two predictions lie apart.

A prediction is a row's, or for tags a word's. So results are [rows], or [rows, words].
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ..schema.targets import IGNORED


class Objective(ABC):
    @abstractmethod
    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        """For each prediction. Their `mean` is the model's own loss."""

    @abstractmethod
    def divergence(self, first: Tensor, second: Tensor) -> Tensor:
        """Between two sets of logits, for each prediction. It is symmetric, and 0 where they agree."""

    def blended_loss(self, logits: Tensor, own: Tensor, other: Tensor, shares: Tensor) -> Tensor:
        """Against labels that hold `shares` of `other`. A cross-entropy is linear in its labels."""
        return self.loss(logits, own).lerp(self.loss(logits, other), shares)

    def counted(self, labels: Tensor) -> Tensor:
        """Which predictions have a label."""
        return torch.ones(len(labels), dtype=torch.bool, device=labels.device)

    def mean(self, values: Tensor, labels: Tensor) -> Tensor:
        """Over the predictions that have a label."""
        counted = self.counted(labels)
        return (values * counted).sum() / counted.sum().clamp(min=1)


class Classes(Objective):
    """One class for each row or word: cross-entropy, and the mean of the two KL divergences."""

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        losses = functional.cross_entropy(logits.flatten(0, -2), labels.flatten(), reduction="none")
        return losses.view(logits.shape[:-1])

    def divergence(self, first: Tensor, second: Tensor) -> Tensor:
        first, second = first.log_softmax(-1), second.log_softmax(-1)
        return ((first.exp() - second.exp()) * (first - second)).sum(-1) / 2

    def blended_loss(self, logits: Tensor, own: Tensor, other: Tensor, shares: Tensor) -> Tensor:
        # Flattened once for both losses. Twice would sum the gradients in another order, and round otherwise.
        losses = super().blended_loss(logits.flatten(0, -2), own.flatten(), other.flatten(), shares.flatten())
        return losses.view_as(shares)

    def counted(self, labels: Tensor) -> Tensor:
        return labels != IGNORED


class SeveralLabels(Objective):
    """A yes or no for each label: the same two measures, averaged over the labels."""

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        labels = labels.to(logits).view_as(logits)
        return functional.binary_cross_entropy_with_logits(logits, labels, reduction="none").mean(-1)

    def divergence(self, first: Tensor, second: Tensor) -> Tensor:
        return ((first.sigmoid() - second.sigmoid()) * (first - second)).mean(-1) / 2


@dataclass(frozen=True)
class Number(Objective):
    """Squared error in units of `scale`, from the label or from the other prediction."""

    scale: float = 1

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        return self.divergence(logits, labels.to(logits).view_as(logits))

    def divergence(self, first: Tensor, second: Tensor) -> Tensor:
        return (first - second).square().mean(-1) / self.scale**2

    def blended_loss(self, logits: Tensor, own: Tensor, other: Tensor, shares: Tensor) -> Tensor:
        own, other = own.to(logits).view_as(logits), other.to(logits).view_as(logits)
        return self.loss(logits, own.lerp(other, shares[:, None]))


def objective_of(config: Any, logits: Tensor, labels: Tensor) -> Objective:
    """Asked after the forward pass, in which transformers' own heads fill in a missing `problem_type`."""
    problem_type = getattr(config, "problem_type", None)
    if problem_type is None and labels.is_floating_point():
        problem_type = "regression" if logits.shape[-1] == 1 else "multi_label_classification"
    if problem_type == "regression":
        return Number(getattr(config, "label_scale", 1))
    if problem_type == "multi_label_classification":
        return SeveralLabels()
    return Classes()

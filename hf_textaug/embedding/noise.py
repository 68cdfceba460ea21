"""Something random, added to every word."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from .base import EmbeddingMethod

if TYPE_CHECKING:
    from torch import Generator, Tensor, device

    from .step import Step

_BANK_SIZE = 1 << 21


@dataclass(frozen=True, kw_only=True)
class Noise(EmbeddingMethod, ABC):
    """Each word reads a stretch of a bank of draws, since fresh ones would cost a CPU half a step."""

    @abstractmethod
    def draw(self, count: int, generator: Generator) -> Tensor:
        """This many independent draws."""

    def offset(self, vectors: Tensor, step: Step) -> Tensor:
        """The noise for each word: a random stretch, or for an appended copy the same one in every epoch."""
        import torch

        stretches = _bank(self, vectors.device).unfold(0, vectors.shape[-1], 1)
        if step.copy is None:
            starts = torch.randint(len(stretches), vectors.shape[:-1], device=vectors.device)
        else:
            starts = _word_hashes(step.ids, step.mask, step.copy) % len(stretches)
        return stretches.index_select(0, starts.flatten()).view_as(vectors).to(vectors.dtype)

    def perturb(self, vectors: Tensor, step: Step) -> Tensor:
        return vectors.addcmul(self.offset(vectors, step), step.choose(self.p))


@lru_cache(maxsize=4)
def _bank(noise: Noise, where: device) -> Tensor:
    import torch

    return noise.draw(_BANK_SIZE, torch.Generator().manual_seed(0)).to(where)


def _word_hashes(ids: Tensor, mask: Tensor, copy: Tensor) -> Tensor:
    """A number for each word that depends on its row, its place and the copy, but not on the padding."""
    is_word = mask[..., 0] > 0
    places = is_word.cumsum(1)
    rows = (ids * places * is_word).sum(1, keepdim=True)
    return rows * 1_000_003 + copy[:, None] * 777_737 + places * 1_296_041


@dataclass(frozen=True, kw_only=True)
class RandomNoise(Noise):
    """w' = w + x, where x is standard normal, truncated to [0, high] (the Indic paper's eq. 3).

    Args:
        high: The largest value of an element of x.
        keep: The chance that an element of x is kept. The others are 0.
        p: The chance that a row is treated in a step.

    Example:
        >>> ta.RandomNoise(high=0.1).to_dict()
        {'name': 'random-noise', 'p': 1.0, 'high': 0.1, 'keep': 0.3}
    """

    high: float = 0.3
    keep: float = 0.3

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_range("high")
        self._check_range("keep", high=1)

    def draw(self, count: int, generator: Generator) -> Tensor:
        import torch

        quantiles, chances = torch.rand(2, count, generator=generator)
        truncated = (quantiles * math.erf(self.high / 2**0.5)).erfinv() * 2**0.5
        return truncated.where(chances < self.keep, 0)


@dataclass(frozen=True, kw_only=True)
class GaussianNoise(Noise):
    """w' = w + x, where x is normal around 0.

    Args:
        std: The standard deviation of x.
        multiplicative: Use w' = w * (1 + x), which suits vectors of any size.
        p: The chance that a row is treated in a step.

    Example:
        >>> ta.GaussianNoise(multiplicative=True).to_dict()
        {'name': 'gaussian-noise', 'p': 1.0, 'std': 0.1, 'multiplicative': True}
    """

    std: float = 0.1
    multiplicative: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_range("std")

    def draw(self, count: int, generator: Generator) -> Tensor:
        import torch

        return torch.randn(count, generator=generator) * self.std

    def offset(self, vectors: Tensor, step: Step) -> Tensor:
        noise = super().offset(vectors, step)
        return noise * vectors if self.multiplicative else noise

"""The embedding-level methods: their settings and their formulas. `embedding.py` applies them."""

import math
import re
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, ClassVar

import torch
from torch import Tensor

from ..errors import TextAugError, unknown
from ..lexicon import UNIVERSAL

_BANK_SIZE = 1 << 21


@dataclass(frozen=True, kw_only=True)
class EmbeddingMethod:
    """`p` is the chance that a row is treated in a step."""

    p: float = 1.0

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            limit = 1 if name in ("p", "keep", "rate") else math.inf
            if isinstance(value, int | float) and not 0 <= value <= limit:
                raise TextAugError(f"{type(self).__name__}: {name} must lie from 0 to {limit}, not {value}.")

    @classmethod
    def name(cls) -> str:
        return re.sub(r"(?<=.)(?=[A-Z])", "-", cls.__name__).lower()

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name(), **asdict(self)}


@dataclass(frozen=True, kw_only=True)
class Interpolation(EmbeddingMethod):
    """w' = (centroid - w) * strength + w, with the centroid of w's nearest neighbours (the paper's eq. 1).

    Only words with a Universal tag in `pos` move; None moves all.
    """

    strength: float = 0.25
    neighbours: int = 3
    pos: tuple[str, ...] | None = ("NOUN", "PROPN", "ADJ", "ADV")
    direction: ClassVar[int] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.neighbours < 1:
            raise TextAugError(f"neighbours must be at least 1, not {self.neighbours}.")
        if self.pos is not None:
            object.__setattr__(self, "pos", (self.pos,) if isinstance(self.pos, str) else tuple(self.pos))
            for tag in set(self.pos) - set(UNIVERSAL):
                raise unknown("Universal tag", tag, UNIVERSAL)

    def offset(self, vectors: Tensor, centroids: Tensor) -> Tensor:
        return (centroids - vectors) * (self.direction * self.strength)


@dataclass(frozen=True, kw_only=True)
class Extrapolation(Interpolation):
    """w' = (w - centroid) * strength + w (the paper's eq. 2)."""

    direction: ClassVar[int] = -1


@dataclass(frozen=True, kw_only=True)
class Noise(EmbeddingMethod):
    """A method that adds something random to every word."""

    def draw(self, count: int, generator: torch.Generator) -> Tensor:
        raise NotImplementedError

    def offset(self, vectors: Tensor, keys: Tensor | None = None) -> Tensor:
        """Each word reads a stretch of a bank of draws, since fresh ones would cost a CPU half a step.

        The stretch is a random one, or the one that the word's number in `keys` stands for.
        """
        stretches = _bank(self, vectors.device).unfold(0, vectors.shape[-1], 1)
        if keys is None:
            keys = torch.randint(len(stretches), vectors.shape[:-1], device=vectors.device)
        return stretches.index_select(0, keys.flatten() % len(stretches)).view_as(vectors).to(vectors.dtype)


@lru_cache(maxsize=4)
def _bank(noise: Noise, device: torch.device) -> Tensor:
    return noise.draw(_BANK_SIZE, torch.Generator().manual_seed(0)).to(device)


@dataclass(frozen=True, kw_only=True)
class RandomNoise(Noise):
    """w' = w + x: x is standard normal, truncated to [0, high], and each element is kept with chance `keep`
    (the paper's eq. 3)."""

    high: float = 0.3
    keep: float = 0.3

    def draw(self, count: int, generator: torch.Generator) -> Tensor:
        quantiles, chances = torch.rand(2, count, generator=generator)
        return (quantiles * math.erf(self.high / 2**0.5)).erfinv() * 2**0.5 * (chances < self.keep)


@dataclass(frozen=True, kw_only=True)
class GaussianNoise(Noise):
    """w' = w + x, or w * (1 + x) if `multiplicative`, with x normal around 0."""

    std: float = 0.1
    multiplicative: bool = False

    def draw(self, count: int, generator: torch.Generator) -> Tensor:
        return torch.randn(count, generator=generator) * self.std

    def offset(self, vectors: Tensor, keys: Tensor | None = None) -> Tensor:
        noise = super().offset(vectors, keys)
        return noise * vectors if self.multiplicative else noise


@dataclass(frozen=True, kw_only=True)
class Mixup(EmbeddingMethod):
    """Blends each row with another of its batch, word by word, and their labels in the same proportion.

    A row's own share is the larger side of a draw from Beta(alpha, alpha).
    """

    alpha: float = 0.2

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.alpha:
            raise TextAugError("Mixup: alpha must be above 0.")

    def draw(self, rows: int) -> tuple[Tensor, Tensor]:
        """For each row a partner, and the partner's share."""
        shares = torch.distributions.Beta(self.alpha, self.alpha).sample((rows,))
        return torch.randperm(rows), torch.minimum(shares, 1 - shares)


@dataclass(frozen=True, kw_only=True)
class Adversarial(EmbeddingMethod):
    """Also trains on each row moved in the direction that raises its loss most (Miyato et al. 2017).

    The step's length, over the whole row, is `epsilon` times the mean length of the row's word vectors.
    The loss is the mean of the plain and the adversarial one.
    """

    epsilon: float = 0.15

    def offset(self, vectors: Tensor, gradient: Tensor, mask: Tensor) -> Tensor:
        """`mask` is [rows, words, 1], and 1 on the words that may move."""
        gradient = (gradient.float() * mask).nan_to_num()
        length = (vectors.norm(dim=2, keepdim=True) * mask).sum(1, True) / mask.sum(1, True).clamp(min=1)
        return gradient * (self.epsilon * length / gradient.norm(dim=(1, 2), keepdim=True).clamp(min=1e-20))


@dataclass(frozen=True, kw_only=True)
class Consistency(EmbeddingMethod):
    """Shows each row twice, and adds `weight` times the symmetric KL divergence of the two predictions.

    The two differ by dropout and by the other methods, and in `fit` by their text edits as well.
    """

    weight: float = 1.0

    def divergence(self, logits: Tensor) -> Tensor:
        """Of each prediction in the first half from its twin in the second."""
        first, second = logits.float().log_softmax(-1).chunk(2)
        return ((first.exp() - second.exp()) * (first - second)).sum(-1) / 2


NAMES: dict[str, type[EmbeddingMethod]] = {
    method.name(): method
    for method in (Interpolation, Extrapolation, RandomNoise, GaussianNoise, Mixup, Adversarial, Consistency)
}


def from_dict(saved: dict[str, Any]) -> EmbeddingMethod:
    settings = dict(saved)
    if (name := settings.pop("name", None)) not in NAMES:
        raise unknown("embedding method", name, NAMES)
    known = asdict(NAMES[name]())
    for setting in settings.keys() - known:
        raise unknown(f"setting of {name}", setting, known)
    return NAMES[name](**settings)

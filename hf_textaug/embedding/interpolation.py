"""Words moved towards their nearest neighbours, or away from them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from ..errors import TextAugError, unknown
from ..lexicon import UNIVERSAL
from .base import EmbeddingMethod

if TYPE_CHECKING:
    from torch import Tensor

    from .neighbours import Neighbours
    from .step import Setup, Step


@dataclass(frozen=True, kw_only=True)
class Interpolation(EmbeddingMethod):
    """w' = w + strength * (c - w), with c the centroid of w's nearest neighbours (the Indic paper's eq. 1).

    Args:
        strength: How far a word moves. At 1 it reaches the centroid.
        neighbours: How many neighbours in the model's own table make up the centroid.
        pos: The Universal tags of the words that move. None moves all, and needs no tagger.
        p: The chance that a row is treated in a step.

    Example:
        >>> ta.Interpolation(pos="NOUN")
        Interpolation(p=1.0, strength=0.25, neighbours=3, pos=('NOUN',))
    """

    strength: float = 0.25
    neighbours: int = 3
    pos: tuple[str, ...] | None = ("NOUN", "PROPN", "ADJ", "ADV")

    direction: ClassVar[int] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_range("strength")
        if self.neighbours < 1:
            raise TextAugError(f"neighbours must be at least 1, not {self.neighbours}.")
        if self.pos is None:
            return
        tags = (self.pos,) if isinstance(self.pos, str) else tuple(self.pos)
        others = [tag for tag in tags if tag not in UNIVERSAL]
        if others:
            raise unknown("Universal tag", others[0], UNIVERSAL)
        object.__setattr__(self, "pos", tags)

    @property
    def needs_tagger(self) -> bool:
        return self.pos is not None

    def prepare(self, setup: Setup) -> Neighbours:
        from .neighbours import Neighbours
        from .word_choice import WordChoice

        choice = None
        if self.pos is not None and setup.tagger is not None:
            choice = WordChoice(setup.tokenizer, setup.tagger, self.pos)
        return Neighbours(setup.table, self.neighbours, setup.reserved, choice)

    def perturb(self, vectors: Tensor, step: Step) -> Tensor:
        from torch.nn import functional

        neighbours: Neighbours = step.prepared
        nearest = neighbours(step.ids)
        has_neighbours = nearest[..., :1] != step.ids[..., None]
        moves = step.choose(self.p) * has_neighbours
        if neighbours.choice is not None:
            moves = moves * neighbours.choice.in_sentences(step.ids, step.mask)
        moves = moves * (self.direction * self.strength)
        # Weighing the neighbours as they are summed spares two passes over the batch's vectors.
        weights = (moves * (step.scale / neighbours.count)).expand_as(nearest).flatten(0, -2)
        pulls = functional.embedding_bag(
            nearest.flatten(0, -2), step.table.detach(), mode="sum", per_sample_weights=weights
        )
        return vectors.addcmul(step.plain, moves, value=-1).add_(pulls.view_as(vectors))


@dataclass(frozen=True, kw_only=True)
class Extrapolation(Interpolation):
    """w' = w + strength * (w - c), with c the centroid of w's nearest neighbours (the Indic paper's eq. 2).

    Args:
        strength: How far a word moves. At 1 its distance from the centroid doubles.
        neighbours: How many neighbours in the model's own table make up the centroid.
        pos: The Universal tags of the words that move. None moves all, and needs no tagger.
        p: The chance that a row is treated in a step.

    Example:
        >>> ta.Extrapolation(pos=None).needs_tagger
        False
    """

    direction: ClassVar[int] = -1

"""The models "auto" and "frozen": a pretrained encoder, with a head and a schedule that suit few labels."""

from .choice import choose, spreads_labels
from .frozen import FrozenRecipe

__all__ = ["FrozenRecipe", "choose", "spreads_labels"]

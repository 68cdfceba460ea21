"""What a model learns to predict. Each kind owns its encoding, loss, metric and decoding."""

from .base import IGNORED, Target
from .classes import Classes
from .multi_label import MultiLabel
from .number import Number
from .scores import Scores
from .tagging import CharacterSpans, PerWord, Tags, Words

__all__ = [
    "IGNORED",
    "TARGETS",
    "CharacterSpans",
    "Classes",
    "MultiLabel",
    "Number",
    "PerWord",
    "Scores",
    "Tags",
    "Target",
    "Words",
]

TARGETS: dict[str, type[Target]] = {
    kind.task: kind for kind in (Classes, MultiLabel, Number, Tags, CharacterSpans)
}

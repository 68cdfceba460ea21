"""The augmenters, a small file for each family."""

from .base import Augmenter
from .composition import Compose, OneOf
from .context import ContextCrop, ContextSplice
from .contextual import ContextualWords
from .eda import EDA, EDDA
from .editor import Editor
from .filters import SimilarityFilter, semantic_deviation
from .insertion import ContextInsert
from .mentions import MentionReplace
from .punctuation import AEDA
from .shuffling import RandomDelete, RandomSwap
from .substitution import TSSR, RandomInsert, SimilarWords, Synonyms
from .translation import BackTranslate
from .typos import Typos
from .words import WordAugmenter

__all__ = [
    "AEDA",
    "EDA",
    "EDDA",
    "TSSR",
    "Augmenter",
    "BackTranslate",
    "Compose",
    "ContextCrop",
    "ContextInsert",
    "ContextSplice",
    "ContextualWords",
    "Editor",
    "MentionReplace",
    "OneOf",
    "RandomDelete",
    "RandomInsert",
    "RandomSwap",
    "SimilarWords",
    "SimilarityFilter",
    "Synonyms",
    "Typos",
    "WordAugmenter",
    "semantic_deviation",
]

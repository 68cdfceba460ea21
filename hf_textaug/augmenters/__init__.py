"""The augmenters, a small file for each family."""

from .base import Augmenter
from .borrowing import ClauseSwap, FittingWords
from .casing import ChangeCase
from .composition import Compose, OneOf
from .context import ContextCrop, ContextSplice
from .contextual import ContextualWords
from .eda import EDA, EDDA
from .editor import Editor
from .filters import SimilarityFilter, semantic_deviation
from .insertion import ContextInsert
from .mentions import MentionReplace
from .paraphrase import Paraphrase
from .punctuation import AEDA
from .rewording import Reword
from .shortening import Shorten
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
    "ChangeCase",
    "ClauseSwap",
    "Compose",
    "ContextCrop",
    "ContextInsert",
    "ContextSplice",
    "ContextualWords",
    "Editor",
    "FittingWords",
    "MentionReplace",
    "OneOf",
    "Paraphrase",
    "RandomDelete",
    "RandomInsert",
    "RandomSwap",
    "Reword",
    "Shorten",
    "SimilarWords",
    "SimilarityFilter",
    "Synonyms",
    "Typos",
    "WordAugmenter",
    "semantic_deviation",
]

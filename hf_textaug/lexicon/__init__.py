"""What is known about words: vectors, WordNet, taggers, word lists, and the substitutes drawn from them."""

from .checkpoint import Checkpoint
from .encoder import encode
from .frequency import language_code
from .language import Word, WordLists
from .resource import Resource
from .similar import VectorSubstitutes
from .substitutes import Substitutes
from .synonyms import WordNetSubstitutes
from .tagger import Tagger
from .tags import UNIVERSAL, universal
from .vectors import Vectors
from .word_lists import negations, stopwords
from .wordnet import WordNet

__all__ = [
    "UNIVERSAL",
    "Checkpoint",
    "Resource",
    "Substitutes",
    "Tagger",
    "VectorSubstitutes",
    "Vectors",
    "Word",
    "WordLists",
    "WordNet",
    "WordNetSubstitutes",
    "encode",
    "language_code",
    "negations",
    "stopwords",
    "universal",
]

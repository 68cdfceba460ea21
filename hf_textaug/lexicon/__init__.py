"""What is known about words: vectors, WordNet, taggers, word lists, and the substitutes drawn from them."""

from ..inference.checkpoint import Checkpoint
from ..inference.encoder import encode
from ..resources import Resource
from .frequency import language_code
from .language import Word, WordLists
from .substitutes import Substitutes
from .synonyms import WordNetSubstitutes
from .tagger import Tagger
from .tags import UNIVERSAL, universal
from .vectors.similar import VectorSubstitutes
from .vectors.table import Vectors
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

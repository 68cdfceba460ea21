"""What is known about words: vectors, WordNet, taggers, word lists, and the substitutes drawn from them."""

from ..inference.checkpoint import Checkpoint
from ..inference.encoder import encode
from ..resources import Resource
from .english.synonyms import WordNetSubstitutes
from .english.wordnet import WordNet
from .frequency import language_code
from .language import Word, WordLists
from .substitutes import Substitutes
from .taggers.base import Tagger
from .taggers.lookup import LexiconTagger
from .taggers.model import ModelTagger
from .taggers.perceptron import PerceptronTagger
from .taggers.spacy_pipeline import SpacyTagger
from .taggers.tags import UNIVERSAL, universal
from .vectors.similar import VectorSubstitutes
from .vectors.table import Vectors
from .word_lists import likely_language, negations, stopwords

__all__ = [
    "UNIVERSAL",
    "Checkpoint",
    "LexiconTagger",
    "ModelTagger",
    "PerceptronTagger",
    "Resource",
    "SpacyTagger",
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
    "likely_language",
    "negations",
    "stopwords",
    "universal",
]

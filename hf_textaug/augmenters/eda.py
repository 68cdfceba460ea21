"""Easy data augmentation (Wei and Zou 2019), and its form for languages without a word net."""

from dataclasses import fields
from functools import cached_property
from typing import ClassVar

from ..engine import Batch, Draws
from .base import Augmenter
from .composition import one_each
from .shuffling import RandomDelete, RandomSwap
from .substitution import RandomInsert, SimilarWords, Substituting, Synonyms


class _FourOperations(Substituting, abstract=True):
    """Replace, insert, swap or delete. A copy gets one of the four, and the next copy the next."""

    fallback: bool = True

    replacing: ClassVar[type[Augmenter]]

    @cached_property
    def _operations(self) -> list[Augmenter]:
        given = self.settings()
        del given["p"]
        return [
            kind(**{setting.name: given[setting.name] for setting in fields(kind) if setting.name in given})
            for kind in (self.replacing, RandomInsert, RandomSwap, RandomDelete)
        ]

    def rewrite(self, batch: Batch, draws: Draws) -> Batch:
        return one_each(self._operations, draws.row_turns(len(self._operations)), batch, draws, self.fallback)


class EDA(_FourOperations, Synonyms):
    """Replace, insert, swap or delete, with WordNet's synonyms. Four copies cover all four.

    Args:
        lang: The text's language code. It must be "en", unless `wordnet` is given.
        rate: The share of a row's words to edit; at least one, where the rate is above 0.
        wordnet: A `WordNet` or its folder; by default NLTK's English one.
        fallback: Where one of the four finds nothing to change, the next takes its turn.

    Example:
        >>> for variant in ta.EDA(lang="en").variants("The doctor bought a new car.", 4):
        ...     print(variant)
        The doctor bought a physician new car.
        The doctor bought new a car.
        The doctor bought new car.
        The doctor bought a new auto.
    """

    replacing = Synonyms


class EDDA(_FourOperations, SimilarWords):
    """Replace, insert, swap or delete, with neighbours among word vectors. Four copies cover all four.

    Args:
        lang: The text's language code.
        rate: The share of a row's words to edit; at least one, where the rate is above 0.
        vectors: What `Vectors.load` takes; by default the vectors of `lang`.
        fallback: Where one of the four finds nothing to change, the next takes its turn.

    Example:
        >>> for variant in ta.EDDA(lang="en").variants("The doctor bought a new car.", 4):
        ...     print(variant)
        The doctor bought a new automobile car.
        The doctor bought car new a.
        The doctor bought new car.
        The doctor purchased a new car.
    """

    replacing = SimilarWords

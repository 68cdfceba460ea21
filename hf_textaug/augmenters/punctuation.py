"""An easier data augmentation (Karimi et al. 2021): punctuation at random places."""

from functools import cached_property

import numpy as np

from ..engine import Draws, Edits, Fit, Strings, Tokens
from ..errors import TextAugError
from .checks import as_tuple, check_share
from .editor import Editor

_MARKS = {
    "। , ? ! ; :": "as bn hi mai ne or pa sa",
    ". ، ؟ ! ؛ :": "ar ckb fa ps",
    "۔ ، ؟ ! ؛ :": "ur",
    "。 ， ？ ！ ； ：": "yue zh",
    "。 、 ？ ！": "ja",
    ". , ; ! · :": "el",
    "։ , ՝ .": "hy",
    "። ፣ ፤ ፥ ? !": "am ti",
    "။ ၊": "my",
}
_COMMON_MARKS = ". , ? ! ; :"


class AEDA(Editor):
    """Insert the language's own punctuation marks between words.

    Args:
        rate: How many marks to insert, as a share of the row's words.
        marks: The marks to draw from, in the place of the language's.

    Example:
        >>> ta.AEDA(lang="en")("The doctor bought a new car for the long trip.")
        'The doctor bought . a new car for . the long trip.'
    """

    rate: float = 0.15
    marks: tuple[str, ...] | None = None

    brings_words = removes_words = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(
            rate=check_share("rate", self.rate), marks=None if self.marks is None else as_tuple(self.marks)
        )
        if self.marks == () or not all(isinstance(m, str) and m.split() == [m] for m in self.marks or ()):
            raise TextAugError(
                f"marks must be punctuation without spaces, such as ['.', '!'], not {self.marks!r}."
            )

    @cached_property
    def _marks(self) -> Strings:
        own = next((marks for marks, langs in _MARKS.items() if self.lang in langs.split()), _COMMON_MARKS)
        return Strings.of(self.marks or own.split())

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        gaps = tokens.gaps()
        gaps[tokens.first[:-1]] = False  # no row begins with a mark
        gaps &= tokens.in_editable_rows()  # nor gets one if all is protected
        places = draws.pick(tokens.first, gaps, self.rate, tokens.word_counts)
        rows = tokens.rows_of(places)
        which = draws.turns(rows, tokens.hashes[places - 1], np.full(len(rows), len(self._marks.bounds) - 1))
        return Edits.of(places, places, self._marks, which, Fit.EXACT)

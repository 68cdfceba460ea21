"""Text in another letter case."""

import numpy as np

from ..engine import Draws, Edits, Fit, Strings, Tokens
from ..errors import unknown
from .checks import as_tuple
from .editor import Editor

STYLES = {"lower": str.lower, "upper": str.upper, "title": str.capitalize}


class ChangeCase(Editor):
    """Write a row's words in lower case, in capitals, or each with a capital. Protected words stay as they are.

    Args:
        styles: Any of "lower", "upper" and "title". A row's copies take them in turn.

    Example:
        >>> ta.ChangeCase(styles="upper")("Mail it to bo@a.example today")
        'MAIL IT TO bo@a.example TODAY'
    """

    styles: tuple[str, ...] = tuple(STYLES)

    brings_words = removes_words = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(styles=as_tuple(self.styles))
        if strange := [style for style in self.styles or [""] if style not in STYLES]:
            raise unknown("style", strange[0], STYLES)

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        words = np.flatnonzero(tokens.editable())
        styles = draws.row_turns(len(self.styles))[tokens.rows_of(words)].tolist()
        texts = (
            STYLES[self.styles[style]](text) for style, text in zip(styles, tokens.texts(words), strict=True)
        )
        return Edits.of(words, words + 1, Strings.of(texts), fit=Fit.EXACT)

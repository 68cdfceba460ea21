"""Rows of text on their way from step to step."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from .characters import OPEN, SEPARATOR
from .compiled import Array
from .strings import UNTRACKED, Strings, gather


class Notes:
    """What the other columns say about a batch. Layouts fill it in; bare text has none of it."""

    labels: pa.Array | None = None  # one string a row; a `ClassLabel`'s name
    span_kinds: pa.Array | None = None  # for each OPEN anchor, the type of a mention that may be replaced
    word_tags: pa.Array | None = None  # a part of speech for each token of the input, found by `origin`
    answers = False  # the text is the evidence for answers to a question
    segmented = False  # the user's tokenizer has put separators between the words


class Batch(NamedTuple):
    """Row `i` is `data[bounds[i]:bounds[i + 1]]`: UTF-8, with anchors at the edges of its annotations."""

    data: Array
    bounds: Array
    origin: Array = UNTRACKED  # for tokenized rows: the input token that each byte came from
    tokenized: bool = False
    notes: Notes = Notes()
    cues: Any = None  # those of a fitted pipeline, for each of its steps

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    def with_bytes(self, data: Array, bounds: Array, origin: Array) -> "Batch":
        return Batch(data, bounds, origin, self.tokenized, self.notes, self.cues)

    def texts(self) -> list[str]:
        """Each row as a reader would see it."""
        texts = readable(self.data, self.bounds[:-1], self.bounds[1:], self.tokenized)
        return [text.removesuffix(" ") for text in texts] if self.tokenized else texts

    def where(self, chosen: Array, other: "Batch") -> "Batch":
        """The rows of this batch where `chosen` is true, and those of `other` elsewhere."""
        starts = np.where(chosen, self.bounds[:-1], other.bounds[:-1] + len(self.data))
        lengths = np.where(chosen, np.diff(self.bounds), np.diff(other.bounds))
        data, bounds = gather(np.concatenate((self.data, other.data)), starts, starts + lengths)
        if not len(self.origin):
            return self._replace(data=data, bounds=bounds)
        taken = np.arange(len(data)) + np.repeat(starts - bounds[:-1], lengths)
        return self._replace(
            data=data, bounds=bounds, origin=np.concatenate((self.origin, other.origin))[taken]
        )


def readable(data: Array, starts: Array, stops: Array, tokenized: bool) -> list[str]:
    """Ranges of a batch's bytes as text, without anchors and with spaces between tokens."""
    pieces = Strings(*gather(data, starts, stops))
    if tokenized:
        pieces.data[pieces.data == SEPARATOR] = ord(" ")
    return pieces.without(np.flatnonzero(pieces.data >= OPEN)).to_list()

"""Putting other rows' words between the entities, so that a model cannot rely on their exact distance."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from ..engine import Draws, Edits, Fit, Tokens
from ..engine import flags as f
from ..engine.batch import readable
from .checks import check_integer
from .pools import Pooled
from .words import WordEditor

_GROUP = "phrases"


class ContextInsert(Pooled, WordEditor):
    """Insert a few words that stood outside the entities of some training row. The result is not grammatical.

    Args:
        rate: How many phrases to insert, as a share of the row's words.
        longest: The most words in a phrase.
        pos: Only phrases made of these parts of speech.

    Example:
        >>> rows = ta.read("examples/relations.jsonl")
        >>> ta.ContextInsert().fit(rows)(rows[0])["sentence"]
        'Last winter the <e1>storm</e1> Monday an caused a long <e2>blackout</e2> in the northern villages.'
    """

    rate: float = 0.03
    where: str = "between"
    longest: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(longest=check_integer("longest", self.longest, low=1, high=20))

    def offers(self, tokens: Tokens) -> Iterable[tuple[str | None, str]]:
        left, right = tokens.outer
        index = np.arange(len(tokens.flags))
        # The cue of a relation lies between its entities, and must not travel to a row with another label.
        usable = tokens.editable() & ((index < left[tokens.row]) | (index >= right[tokens.row]))
        usable &= tokens.flags & (f.INITIAL | f.SPACED | f.ENTITY) == f.SPACED
        if self.pos is not None:
            usable &= self._allowed[self.tags(tokens, usable)]
        lo, stops = np.flatnonzero(usable), np.flatnonzero(~usable)
        wanted = 1 + (tokens.hashes[lo] ^ tokens.hashes[lo + 1]) % self.longest
        hi = np.minimum(lo + wanted, stops[np.searchsorted(stops, lo)])
        texts = readable(tokens.batch.data, tokens.start[lo], tokens.end[hi - 1], tokens.batch.tokenized)
        return ((_GROUP, " ".join(text.split())) for text in texts)

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        pool, gaps = self._pool, self.placed(tokens, tokens.gaps(), gaps=True)
        places = draws.pick(tokens.first, gaps, self.rate, tokens.word_counts)
        rows = tokens.row[places]
        groups = pool.find(pa.array([_GROUP])).repeat(len(places))
        which, possible = pool.draw(groups, tokens.hashes[places], rows, draws)
        return Edits.of(places[possible], places[possible], pool.texts, which[possible], Fit.EXACT)

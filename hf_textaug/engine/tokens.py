"""A batch seen as tokens."""

import unicodedata
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from . import flags as f
from .batch import Batch, readable
from .characters import OPEN, SEPARATOR
from .compiled import Array, offsets, owners
from .hashing import HashTable
from .scanner import scan
from .strings import Strings, gather


def word_lists(lists: Mapping[int, Iterable[str]]) -> HashTable:
    """A table that gives each listed word, in any case and composed or not, the flag of its list."""
    flags: dict[int, int] = {}
    for flag, words in lists.items():
        spellings = Strings.of(unicodedata.normalize(form, w) for w in words for form in ("NFC", "NFD"))
        for word in spellings.hashes(as_words=True).tolist():
            flags[word] = flags.get(word, 0) | flag
    table = HashTable()
    table.add(np.fromiter(flags, np.int64), np.fromiter(flags.values(), np.int64))
    return table


class Tokens:
    """Parallel arrays over the tokens of a batch's active rows.

    Token `t` is `batch.data[start[t]:end[t]]`. Row `r` has tokens `first[r]` to `first[r + 1]`, of which
    `word_counts[r]` are words and the last is an empty END; a row that is not active has only that.
    `hashes` ignore case. `locked` holds the flags that put a word out of reach.
    """

    def __init__(self, batch: Batch, active: Array, lists: HashTable, locked: int = f.LOCKED) -> None:
        self.batch = batch
        self.locked = locked & ~f.UNSPACED if batch.tokenized or batch.notes.segmented else locked
        found = scan(batch.data, batch.bounds, active, batch.tokenized, lists.slots)
        self.first, self.word_counts, self.start, self.end, self.flags, self.hashes, self.seen = found

    @cached_property
    def row(self) -> Array:
        return owners(self.first)

    def rows_of(self, tokens: Array) -> Array:
        """`row[tokens]`, without working it out for all the others."""
        return np.searchsorted(self.first, tokens, "right") - 1

    def having(self, flags: int) -> Array:
        return self.flags & flags != 0

    def editable(self) -> Array:
        """A mask of the words that nothing protects."""
        return self.flags & (f.WORD | self.locked) == f.WORD

    def in_editable_rows(self) -> Array:
        """A mask of the tokens whose row has a word that nothing protects."""
        return (np.diff(offsets(self.editable())[self.first]) > 0)[self.row]

    def gaps(self) -> Array:
        """A mask of the tokens before which a new word may go."""
        closed = f.BOUND | (f.IN_ENTITY if self.locked & f.ENTITY else 0)
        flags = self.flags
        free = flags & (f.SPACED | f.END | closed) == f.SPACED
        free[1:] |= (flags[1:] & f.END != 0) & (flags[:-1] & f.WORD != 0)  # after a row's last word
        # A word before a sentence's capital would need it lowered, and it may be a name's.
        opening = flags & f.OPENING == f.OPENING
        opening[:-1] |= opening[1:] & (flags[:-1] & (f.WORD | f.END) == 0)
        return free & ~opening

    @cached_property
    def outer(self) -> tuple[Array, Array]:
        """For each row, its first anchor and the token after its last; both are END if it has none."""
        anchors = np.flatnonzero(self.having(f.ANCHOR))
        before = np.searchsorted(anchors, self.first)
        some, ends = before[:-1] < before[1:], self.first[1:] - 1
        anchors = np.append(anchors, 0)
        return np.where(some, anchors[before[:-1]], ends), np.where(some, anchors[before[1:] - 1] + 1, ends)

    def texts(self, tokens: Array) -> list[str]:
        return Strings(*gather(self.batch.data, self.start[tokens], self.end[tokens])).to_list()

    def lower_case(self, tokens: Array) -> pa.Array:
        """Their texts; an anchor's is empty."""
        ends = np.where(self.flags[tokens] & f.ANCHOR, self.start[tokens], self.end[tokens])
        return pc.utf8_lower(Strings(*gather(self.batch.data, self.start[tokens], ends)).to_arrow())

    def sentences(self) -> tuple[list[list[str]], Array]:
        """The words and punctuation of each row, and the token that each of them is."""
        visible = np.flatnonzero(~self.having(f.ANCHOR | f.END))
        words = self.texts(visible)
        return [words[a:b] for a, b in pairwise(np.searchsorted(visible, self.first).tolist())], visible

    def positions(self) -> tuple[Array, Array]:
        """Where each token begins and ends, in code points of `batch.texts()` joined end to end.

        A tokenized row counts one more, for the space after its last token.
        """
        data = self.batch.data
        counted = (data & 0xC0 != 0x80) & ((data < OPEN) | (self.batch.tokenized & (data == SEPARATOR)))
        before = offsets(counted)
        return before[self.start], before[self.end]

    def protect(self, patterns: Iterable[regex.Pattern], seconds: float) -> None:
        """Flag as USER what the patterns match, or just their group "phrase".

        Raises TimeoutError if one takes `seconds` over a row.
        """
        batch = self.batch
        texts = readable(batch.data, batch.bounds[:-1], batch.bounds[1:], batch.tokenized)
        bases = offsets(np.array([len(text) for text in texts], np.int64)).tolist()
        spans = [
            np.add(match.span(pattern.groupindex.get("phrase", 0)), base)
            for pattern in patterns
            for base, text, words in zip(bases, texts, self.word_counts, strict=False)
            if words
            for match in pattern.finditer(text, timeout=seconds)
        ]
        starts, ends = self.positions()
        for start, end in (span for span in spans if span[0] < span[1]):
            lo, hi = np.searchsorted(ends, start, "right"), np.searchsorted(starts, end)
            self.flags[lo:hi] |= f.USER
            self.flags[lo + 1 : hi] |= f.BOUND

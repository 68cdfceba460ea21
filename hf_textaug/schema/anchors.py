"""Anchors into text and out again, for a column of strings and for a column of tokens."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine import Batch, Notes, Strings
from ..engine.characters import CLOSE, OPEN, SEPARATOR
from ..engine.compiled import Array, append_word, at, find_bytes, kernel, offsets
from ..engine.strings import UNTRACKED, gather, patches, splice
from ..errors import RowError
from .nested import as_lists, cast, items, lengths
from .roles import Tokenizer
from .spans import Spans

_INSERTS = np.array([CLOSE, SEPARATOR, OPEN, CLOSE], np.uint8)  # in their order at one position
_STRIDE = 16  # origins are written this many at a time, and the next token overwrites what was too much


class Text:
    """A column of strings, in which spans count code points."""

    def __init__(self, strings: Strings, tokenizer: Tokenizer | None = None) -> None:
        self.strings, self.tokenizer = strings, tokenizer

    @cached_property
    def _trailing(self) -> Array:
        """The bytes that begin no code point."""
        return find_bytes(self.strings.data, 0x80, 0xBF)

    def _points(self, positions: Array) -> Array:
        return positions - np.searchsorted(self._trailing, positions)

    def _bytes(self, rows: Array, points: Array) -> Array:
        points = points + self.first[rows]
        return points + np.searchsorted(self._trailing - np.arange(len(self._trailing)), points, "right")

    @cached_property
    def first(self) -> Array:
        return self._points(self.strings.bounds)

    def insert_anchors(self, spans: Spans, notes: Notes) -> Batch:
        if not len(spans.rows) and not self.tokenizer:
            return Batch(*self.strings, notes=notes)
        rows = [spans.rows, spans.rows]
        points = [spans.starts, spans.ends]
        ranks = [np.full(len(spans.rows), 2), np.where(spans.starts == spans.ends, 3, 0)]
        if self.tokenizer:
            cut_rows, cuts = _word_edges(self.strings.to_list(), self.tokenizer)
            rows, points, ranks = [*rows, cut_rows], [*points, cuts], [*ranks, np.ones_like(cuts)]
        row, rank = np.concatenate(rows), np.concatenate(ranks)
        place = self._bytes(row, np.concatenate(points))
        order = np.argsort((place + row) * len(_INSERTS) + rank)
        cuts = patches(row, place, place, rank, rank + 1)[order]
        return Batch(*splice(*self.strings, UNTRACKED, cuts, _INSERTS), notes=notes)

    def remove_anchors(self, batch: Batch, spans: Spans) -> tuple["Text", Spans]:
        if not len(spans.rows) and not self.tokenizer:
            return Text(Strings(batch.data, batch.bounds)), spans
        places = find_bytes(batch.data, OPEN, SEPARATOR)
        text = Text(Strings(batch.data, batch.bounds).without(places))
        kinds, points = batch.data[places], text._points(places - np.arange(len(places)))
        return text, _moved(spans, self.first, text.first, points[kinds == OPEN], points[kinds == CLOSE])

    def slices(self, spans: Spans) -> pa.Array:
        starts, ends = self._bytes(spans.rows, spans.starts), self._bytes(spans.rows, spans.ends)
        return Strings(*gather(self.strings.data, starts, ends)).to_arrow()

    def to_arrow(self, like: pa.Array) -> pa.Array:
        array = self.strings.to_arrow()
        return cast(pc.if_else(like.is_valid(), array, None) if like.null_count else array, like.type)


class TokenLists(NamedTuple):
    """A column of token lists, in which spans count tokens. Row `r` has tokens `first[r]` to `first[r + 1]`."""

    tokens: Strings
    first: Array
    origin: Array = UNTRACKED  # after editing: the token that each one came from

    @classmethod
    def from_arrow(cls, array: pa.Array) -> "TokenLists":
        tokens, first = items(array), offsets(lengths(array))
        if tokens.null_count:
            row = np.searchsorted(first, pc.index(tokens.is_null(), True).as_py(), "right") - 1
            raise RowError(int(row), 'a token is null. Was it the word "NA" or "null"? Put that back.')
        return cls(Strings.from_arrow(tokens), first)

    @property
    def strings(self) -> Strings:
        return Strings(self.tokens.data, self.tokens.bounds[self.first])

    def _anchored(self, spans: Spans) -> Spans:
        """An empty range has no token to hold on to, so it borrows one beside it."""
        last = np.diff(self.first)[spans.rows] - 1
        starts = np.minimum(spans.starts, last)
        return Spans(spans.rows, starts, np.maximum(spans.ends, starts + 1))

    def insert_anchors(self, spans: Spans, notes: Notes) -> Batch:
        rows, starts, ends = self._anchored(spans)
        base, count = self.first[rows], self.first[-1]
        opens, closes = (np.bincount((base + at)[starts >= 0], minlength=count) for at in (starts, ends - 1))
        return Batch(*_join(*self.tokens, self.first, opens, closes), tokenized=True, notes=notes)

    def remove_anchors(self, batch: Batch, spans: Spans) -> tuple["TokenLists", Spans]:
        data, bounds, first, origin, opens, closes = _split(batch.data, batch.bounds, batch.origin)
        anchored = self._anchored(spans)
        held = anchored.starts >= 0
        moved = _moved(anchored.take(held), self.first, first, opens, closes)
        starts, ends = spans.starts.copy(), spans.ends.copy()
        starts[held] += moved.starts - anchored.starts[held]
        ends[held] = np.where((spans.starts == spans.ends)[held], starts[held], moved.ends)
        return TokenLists(Strings(data, bounds), first, origin), Spans(spans.rows, starts, ends)

    def slices(self, spans: Spans) -> pa.Array:
        counts = spans.ends - spans.starts
        bounds = offsets(counts)
        taken = np.arange(bounds[-1]) + np.repeat(self.first[spans.rows] + spans.starts - bounds[:-1], counts)
        words = pa.ListArray.from_arrays(bounds, self.tokens.to_arrow().take(taken))
        return pc.binary_join(words, " ")

    def to_arrow(self, like: pa.Array) -> pa.Array:
        return as_lists(cast(self.tokens.to_arrow(), like.type.value_type), self.first, like)


def _moved(spans: Spans, old_first: Array, new_first: Array, opens: Array, closes: Array) -> Spans:
    """Anchors keep their order, so the n-th one found is the n-th one that was put in."""
    starts, ends = np.empty_like(spans.starts), np.empty_like(spans.ends)
    base = old_first[spans.rows] + spans.rows
    starts[np.argsort(base + spans.starts, kind="stable")] = opens
    ends[np.argsort(base + spans.ends, kind="stable")] = closes
    return Spans(spans.rows, starts - new_first[spans.rows], ends - new_first[spans.rows])


def _word_edges(texts: list[str], tokenizer: Tokenizer) -> tuple[Array, Array]:
    """The row and position of each place where two of the tokenizer's words touch."""
    edges = []
    for row, text in enumerate(texts):
        end = 0
        for word in filter(str.strip, tokenizer(text)):
            start = text.find(word, end)
            if start < 0:
                raise RowError(
                    row, f"the tokenizer gave {word!r}, which is not in the text. It may only split."
                )
            # Cutting a marker or a URL would hide it, and their words are ASCII.
            if start == end > 0 and not text[start - 1 : start + 1].isascii():
                edges.append((row, start))
            end = start + len(word)
    rows, points = np.array(edges, np.int64).reshape(-1, 2).T
    return rows, points


@kernel
def _join(
    data: Array, bounds: Array, first: Array, opens: Array, closes: Array
) -> tuple[Array, Array, Array]:
    """Tokens as one text, each followed by a separator, with the given numbers of anchors around them."""
    total = len(data) + len(opens) + 2 * opens.sum()
    out, origin = np.empty(total, np.uint8), np.empty(total + _STRIDE, np.int32)
    places, size = np.empty_like(bounds), 0
    for t in range(len(opens)):
        places[t] = begin = size
        for _ in range(at(opens, t)):
            out[size], size = OPEN, size + 1
        size = append_word(out, size, data, at(bounds, t), at(bounds, t + 1))
        for _ in range(at(closes, t)):
            out[size], size = CLOSE, size + 1
        out[np.uint64(size)], size = SEPARATOR, size + 1
        while begin < size:
            for k in range(_STRIDE):
                origin[np.uint64(begin + k)] = t
            begin += _STRIDE
    places[-1] = size
    return out, places[first], origin[:total]


@kernel
def _split(data: Array, bounds: Array, origin: Array) -> tuple[Array, Array, Array, Array, Array, Array]:
    """The reverse of `_join`; also each token's origin, and the token positions of the anchors."""
    marks = find_bytes(data, OPEN, SEPARATOR)
    out, first, origins = np.empty_like(data), np.zeros_like(bounds), np.empty(len(marks), np.int32)
    ends, opens, closes = np.zeros(len(marks) + 1, np.int64), np.empty_like(marks), np.empty_like(marks)
    size = done = begin = n = row = opened = closed = 0
    for i in marks:
        while at(bounds, row) <= i:
            first[row], row = n, row + 1
        size, done = append_word(out, size, data, done, i), i + 1
        if at(data, i) == SEPARATOR:
            origins[n], ends[n + 1] = at(origin, begin), size
            n, begin = n + 1, done
        elif at(data, i) == OPEN:
            opens[opened], opened, begin = n, opened + 1, done
        else:
            closes[closed], closed = n + 1, closed + 1
    first[row:] = n
    return out[:size], ends[: n + 1], first, origins[:n], opens[:opened], closes[:closed]

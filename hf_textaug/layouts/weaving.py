"""Anchors into text and out again, for a column of strings and for a column of tokens."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine import Batch, Notes, Strings
from ..engine.characters import CLOSE, OPEN, SEPARATOR
from ..engine.compiled import Array, at, kernel, offsets
from ..engine.strings import UNTRACKED, gather, patches, splice
from ..errors import RowError
from .nested import as_lists, lengths
from .spans import Spans

Tokenizer = Callable[[str], Sequence[str]]
_INSERTS = np.array([CLOSE, SEPARATOR, OPEN, CLOSE], np.uint8)  # in their order at one position


class Text:
    """A column of strings, in which spans count code points."""

    def __init__(self, strings: Strings, tokenizer: Tokenizer | None = None) -> None:
        self.strings, self.tokenizer = strings, tokenizer

    @cached_property
    def _trailing(self) -> Array:
        """The bytes that begin no code point."""
        return np.flatnonzero(self.strings.data.view(np.int8) < -0x40)

    def _points(self, positions: Array) -> Array:
        return positions - np.searchsorted(self._trailing, positions)

    def _bytes(self, rows: Array, points: Array) -> Array:
        points = points + self.first[rows]
        return points + np.searchsorted(self._trailing - np.arange(len(self._trailing)), points, "right")

    @cached_property
    def first(self) -> Array:
        return self._points(self.strings.bounds)

    def weave(self, spans: Spans, notes: Notes) -> Batch:
        rows = [spans.rows, spans.rows]
        points = [spans.starts, spans.ends]
        ranks = [np.full(len(spans.rows), 2), np.where(spans.starts == spans.ends, 3, 0)]
        if self.tokenizer:
            cut_rows, cuts = _word_edges(self.strings.to_list(), self.tokenizer)
            rows, points, ranks = [*rows, cut_rows], [*points, cuts], [*ranks, np.ones_like(cuts)]
        row, rank = np.concatenate(rows), np.concatenate(ranks)
        if not len(row):
            return Batch(*self.strings, notes=notes)
        place = self._bytes(row, np.concatenate(points))
        order = np.argsort((place + row) * len(_INSERTS) + rank)
        cuts = patches(row, place, place, rank, rank + 1)[order]
        return Batch(*splice(*self.strings, UNTRACKED, cuts, _INSERTS), notes=notes)

    def unweave(self, batch: Batch, spans: Spans) -> tuple["Text", Spans]:
        if not len(spans.rows) and not self.tokenizer:
            return Text(Strings(batch.data, batch.bounds)), spans
        places = np.flatnonzero(batch.data >= OPEN)
        text = Text(Strings(batch.data, batch.bounds).without(places))
        kinds, points = batch.data[places], text._points(places - np.arange(len(places)))
        return text, _moved(spans, self.first, text.first, points[kinds == OPEN], points[kinds == CLOSE])

    def slices(self, spans: Spans) -> pa.Array:
        starts, ends = self._bytes(spans.rows, spans.starts), self._bytes(spans.rows, spans.ends)
        return Strings(*gather(self.strings.data, starts, ends)).to_arrow()

    def to_arrow(self, like: pa.Array) -> pa.Array:
        array = self.strings.to_arrow()
        return (pc.if_else(like.is_valid(), array, None) if like.null_count else array).cast(like.type)


class TokenLists(NamedTuple):
    """A column of token lists, in which spans count tokens. Row `r` has tokens `first[r]` to `first[r + 1]`."""

    tokens: Strings
    first: Array
    origin: Array = UNTRACKED  # after editing: the token that each one came from

    @classmethod
    def from_arrow(cls, array: pa.Array) -> "TokenLists":
        return cls(Strings.from_arrow(array.flatten()), offsets(lengths(array)))

    @property
    def strings(self) -> Strings:
        return Strings(self.tokens.data, self.tokens.bounds[self.first])

    def _anchored(self, spans: Spans) -> Spans:
        """An empty range has no token to hold on to, so it borrows one beside it."""
        last = np.diff(self.first)[spans.rows] - 1
        starts = np.minimum(spans.starts, last)
        return Spans(spans.rows, starts, np.maximum(spans.ends, starts + 1))

    def weave(self, spans: Spans, notes: Notes) -> Batch:
        rows, starts, ends = self._anchored(spans)
        base, count = self.first[rows], self.first[-1]
        opens, closes = (np.bincount((base + at)[starts >= 0], minlength=count) for at in (starts, ends - 1))
        return Batch(*_join(*self.tokens, self.first, opens, closes), tokenized=True, notes=notes)

    def unweave(self, batch: Batch, spans: Spans) -> tuple["TokenLists", Spans]:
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
        words = pa.ListArray.from_arrays(bounds, self.tokens.to_arrow().take(taken).cast(pa.string()))
        return pc.binary_join(words, " ")

    def to_arrow(self, like: pa.Array) -> pa.Array:
        return as_lists(self.tokens.to_arrow().cast(like.type.value_type), self.first, like)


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
    out, origin, out_bounds = np.empty(total, np.uint8), np.empty(total, np.int32), np.zeros_like(first)
    size = np.uint64(0)
    for row in range(len(first) - 1):
        for t in range(first[row], first[row + 1]):
            start, end = at(bounds, t), at(bounds, t + 1)
            for i in range(start - at(opens, t), end + at(closes, t)):
                out[size], origin[size] = OPEN if i < start else CLOSE if i >= end else at(data, i), t
                size += np.uint64(1)
            out[size], origin[size] = SEPARATOR, t
            size += np.uint64(1)
        out_bounds[row + 1] = size
    return out, out_bounds, origin


@kernel
def _split(data: Array, bounds: Array, origin: Array) -> tuple[Array, Array, Array, Array, Array, Array]:
    """The reverse of `_join`; also each token's origin, and the token positions of the anchors."""
    out, ends, first = np.empty_like(data), np.empty(len(data) + 1, np.int64), np.zeros_like(bounds)
    origins, opens, closes = (
        np.empty_like(origin),
        np.empty(len(data), np.int64),
        np.empty(len(data), np.int64),
    )
    size = n = opened = closed = ends[0] = 0
    for row in range(len(bounds) - 1):
        begin = bounds[row]
        for i in range(bounds[row], bounds[row + 1]):
            byte = at(data, i)
            if byte < OPEN:
                out[np.uint64(size)] = byte
                size += 1
            elif byte == SEPARATOR:
                origins[n], ends[n + 1] = origin[begin], size
                n, begin = n + 1, i + 1
            elif byte == OPEN:
                opens[opened] = n
                opened, begin = opened + 1, i + 1
            else:
                closes[closed] = n + 1
                closed += 1
        first[row + 1] = n
    return out[:size], ends[: n + 1], first, origins[:n], opens[:opened], closes[:closed]

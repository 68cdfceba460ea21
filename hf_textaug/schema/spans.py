"""Annotations that give a start and an end: entity spans, answers, and a relation's two arguments."""

import unicodedata
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine.compiled import Array
from ..errors import RowError
from .nested import Path, cast, column, flatten, replaced


class Spans(NamedTuple):
    """Half-open ranges within rows, in code points or tokens."""

    rows: Array
    starts: Array
    ends: Array

    def take(self, which: Array | slice) -> "Spans":
        return Spans(self.rows[which], self.starts[which], self.ends[which])

    @classmethod
    def joined(cls, parts: list["Spans"]) -> "Spans":
        if len(parts) > 1:
            return cls(*map(np.concatenate, zip(*parts, strict=True)))
        return parts[0] if parts else _NO_SPANS


_NO_SPANS = Spans(*np.empty((3, 0), np.int64))


@dataclass(frozen=True)
class SpanColumn:
    """Where one annotation's values lie.

    The end is at `end`; or second in a pair, if that is the same path as `start`; or, without `end`, as far
    on as the `text` is long.
    """

    start: Path
    end: Path | None
    text: Path | None = None
    kind: Path | None = None
    role: str | None = None  # "e1" or "e2", for a relation's arguments
    inclusive: bool = False
    answer: bool = False
    suggested: bool = (
        False  # by a model, or as a relation's end: it moves, but is no mention to replace or to lend
    )
    quoted: bool = False  # `text` repeats the span's characters, where a name in a knowledge base need not
    links: tuple[Path, ...] = ()  # ids of the thing that is mentioned, which another mention does not share
    # Beside a table of tokens: where the numbers of the span's first and last token are kept.
    first_tokens: tuple[Path, ...] = ()
    last_tokens: tuple[Path, ...] = ()

    @property
    def paths(self) -> list[Path]:
        paths = (self.start, self.end, self.text, *self.first_tokens, *self.last_tokens)
        return [path for path in paths if path]

    def read(self, table: pa.Table, sizes: Array) -> tuple[Spans, Array]:
        """The spans, checked against their rows' `sizes`, and which of the column's entries they are."""
        starts, rows = flatten(table, self.start)
        if self.end == self.start:
            _require(np.isin(np.bincount(rows), (0, 2)), f"{self.name} must hold a start and an end.")
            starts, ends, rows = starts[0::2], starts[1::2], rows[0::2]
        else:
            ends, end_rows = flatten(table, self.end or self.text or ())
            counts = (np.bincount(of, minlength=len(table)) for of in (rows, end_rows))
            _require(np.equal(*counts), f"the lists in {self.name} differ in length. Give each span its end.")
            if self.end is None:
                ends = pc.add(starts.cast(pa.int64()), pc.utf8_length(ends.cast(pa.string())))
        given = np.arange(len(rows))
        if starts.null_count or ends.null_count:
            given = np.flatnonzero(pc.and_(starts.is_valid(), ends.is_valid()))
            starts, ends, rows = starts.take(given), ends.take(given), rows[given]
        spans = Spans(rows, _integers(starts), _integers(ends) + self.inclusive)
        wrong = (spans.starts < 0) | (spans.ends < spans.starts) | (spans.ends > sizes[rows])
        if wrong.any():
            i = wrong.argmax()
            span = f"({spans.starts[i]}, {spans.ends[i] - self.inclusive}) in {self.name}"
            fix = "Correct it or, if it is about something else, name its column in --passthrough."
            raise RowError(
                int(rows[i]), f"the span {span} does not fit a text of length {sizes[rows[i]]}. {fix}"
            )
        return spans, given

    def kinds(self, table: pa.Table, given: Array) -> pa.Array:
        """What each span is a mention of; null for an answer, which only its question could vouch for."""
        if self.answer or self.suggested:
            return pa.nulls(len(given), pa.string())
        if self.kind is None:
            return pa.repeat(self.role or "", len(given))
        kinds = flatten(table, self.kind)[0].cast(pa.string())
        kinds = kinds if len(kinds) == len(given) else kinds.take(given)
        return pc.binary_join_element_wise(self.role, kinds.fill_null(""), " ") if self.role else kinds

    def check_texts(self, table: pa.Table, spans: Spans, given: Array, found: pa.Array) -> None:
        """A span whose own text is not at its offsets is broken, or belongs to another column."""
        claimed = flatten(table, self.text or ())[0].take(given).cast(found.type)
        exact = self.text is not None and self.text[-1] == "text"
        for i in np.flatnonzero(pc.not_equal(claimed, found).fill_null(False)):
            if not exact and _letters(claimed[i].as_py()) == _letters(found[i].as_py()):
                continue
            problem = f"{self.name} puts {claimed[i].as_py()!r} at {spans.starts[i]}, where the text has"
            fix = f"Correct the offset or, if it is about another column, use .on(passthrough=[{self.name}])."
            raise RowError(int(spans.rows[i]), f"{problem} {found[i].as_py()!r}. {fix}")

    def write(
        self, table: pa.Table, out: dict[str, pa.Array], given: Array, spans: Spans, texts: pa.Array | None
    ) -> None:
        """Put the moved spans into `out`, and those of their `texts` that are not null."""

        put = partial(put_at, table, out)
        if not len(given):
            return
        if self.end == self.start:
            pairs = np.column_stack((spans.starts, spans.ends)).ravel()
            put(self.start, pa.array(pairs), np.column_stack((2 * given, 2 * given + 1)).ravel())
        else:
            put(self.start, pa.array(spans.starts), given)
            if self.end:
                put(self.end, pa.array(spans.ends - self.inclusive), given)
        if texts is None or texts.null_count == len(texts):
            return
        if self.text:
            put(self.text, texts, given)
        for path in self.links:
            old = flatten(table, path)[0]
            stale = np.isin(np.arange(len(old)), given[np.asarray(texts.is_valid())])
            out[path[0]] = replaced(out[path[0]], path[1:], pc.if_else(stale, None, old))

    @property
    def name(self) -> str:
        return repr(self.start[0])


def put_at(table: pa.Table, out: dict[str, pa.Array], path: Path, values: pa.Array, places: Array) -> None:
    """Write those `values` that are not null into `out`, at these `places` among the table's own."""
    old = flatten(table, path)[0]
    if len(places) < len(old) or values.null_count:
        chosen = np.isin(np.arange(len(old)), places[np.asarray(values.is_valid())])
        values = pc.replace_with_mask(old, chosen, values.drop_null().cast(old.type))
    out[path[0]] = replaced(out.get(path[0]) or column(table, path[0]), path[1:], values)


def _letters(text: str) -> str:
    """A tagger's `word` may have lost its case, accents and spacing, and gained a "##"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _integers(values: pa.Array) -> Array:
    return cast(values, pa.int64()).to_numpy()


def _require(fine: Array, problem: str) -> None:
    if not fine.all():
        raise RowError(int(np.argmin(fine)), problem)

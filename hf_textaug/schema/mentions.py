"""Keeping an entity the same wherever a row repeats it: in another text, or in a column that quotes it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import regex

from ..engine import Batch, Edits, Fit, Strings, Tokens
from ..engine import flags as f
from ..engine.batch import readable
from ..engine.characters import CLOSE, OPEN
from ..engine.compiled import Array, offsets
from ..engine.hashing import HashTable
from .nested import column, flatten, replaced
from .passages import Passages
from .spans import Spans

Place = tuple[int, int]  # a field, and a passage of it
_IN_A_WORD = regex.compile(r"(?V1)[[\w\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}]]{2}")
_MARKED = regex.compile(r"<e([12])>.*?</e\1>", regex.S)


def innermost(tokens: Tokens) -> tuple[Array, Array, Array]:
    """The entities that hold no others: tokens `lo` to `hi`, and the anchor that opens each."""
    anchors = np.flatnonzero(tokens.having(f.ANCHOR))
    codes = tokens.batch.data[tokens.start[anchors]]
    pairs = np.flatnonzero((codes[:-1] % 2 == 1) & (codes[1:] == codes[:-1] + (CLOSE - OPEN)))
    return anchors[pairs] + 1, anchors[pairs + 1], codes[pairs]


class _Entities(NamedTuple):
    """The innermost entities of a batch. Anchors keep their order, so an edit leaves each in its place here."""

    tokens: Tokens
    lo: Array
    hi: Array
    passages: list[int]
    texts: list[str]

    @classmethod
    def of(cls, batch: Batch) -> "_Entities":
        tokens = Tokens(batch, np.ones(batch.size, bool), HashTable())
        lo, hi, _ = innermost(tokens)
        starts = tokens.start[lo]
        texts = readable(batch.data, starts, np.where(lo < hi, tokens.end[hi - 1], starts), batch.tokenized)
        return cls(tokens, lo, hi, tokens.rows_of(lo).tolist(), texts)


class SharedMentions:
    """Anchors the repeats of a row's entities before an edit, and brings them into line after it.

    The first passage that annotates an entity decides what becomes of it.
    """

    def __init__(self, fields: list[Passages]) -> None:
        self.fields, self.table = fields, fields[0].table
        self.deciding: defaultdict[int, dict[str, Place]] = defaultdict(dict)  # by row and text
        for number, field in enumerate(fields):
            found = _Entities.of(field.batch)
            for passage, text in zip(found.passages, found.texts, strict=True):
                if text:
                    self.deciding[field.owners[passage]].setdefault(text, (number, passage))
        quoted: defaultdict[int, list[str]] = defaultdict(list)
        for quote in fields[0].schema.quotes:
            values, rows = flatten(self.table, quote.path)
            for row, text in zip(rows.tolist(), values.to_pylist(), strict=True):
                if text and text.strip() and text.strip() not in self.deciding[row]:
                    quoted[row].append(text.strip())
        for number, field in enumerate(fields):
            if held := list(self._repeats(number, quoted)):
                field.hold(Spans(*np.array(held, np.int64).T))

    def _repeats(self, number: int, quoted: dict[int, list[str]]) -> Iterator[tuple[int, int, int]]:
        """Where a field repeats another's entity, or holds what a column quotes, outside its own entities."""
        field = self.fields[number]
        annotated = defaultdict(list)
        for passage, start, end in np.column_stack(field.spans).tolist():
            annotated[passage].append((start, end))
        for passage, (row, text) in enumerate(zip(field.owners.tolist(), field.strings(), strict=True)):
            names = [name for name, place in self.deciding[row].items() if place != (number, passage)]
            if not names and not quoted[row]:
                continue
            units = _Units(field, passage)
            taken = annotated[passage] + [units.covering(*marked.span()) for marked in _MARKED.finditer(text)]
            for name in sorted({*names, *quoted[row]}, key=lambda name: (-len(name), name)):
                places = list(_occurrences(name, text))
                if not places and name in quoted[row] and name in text:  # "1990" in "the 1990s"
                    places = [(text.find(name), text.find(name) + len(name))]
                for start, end in (units.covering(*place) for place in places):
                    if not any(_clashes(start, end, *other) for other in taken):
                        taken.append((start, end))
                        yield passage, start, end

    def aligned(self, edited: list[Batch], articles: bool) -> tuple[list[Batch], dict[str, pa.Array]]:
        """The batches with every repeat changed as its entity was, and the quoting columns that change."""
        before = [_Entities.of(field.batch) for field in self.fields]
        after = list(map(_Entities.of, edited))
        outcomes: defaultdict[int, dict[str, str]] = defaultdict(dict)  # by row and old text
        for number, (field, old, new) in enumerate(zip(self.fields, before, after, strict=True)):
            for passage, was, now in zip(old.passages, old.texts, new.texts, strict=True):
                row = field.owners[passage]
                if was and self.deciding[row].setdefault(was, (number, passage)) == (number, passage):
                    # Where two entities read the same and part ways, no repeat could tell which it is.
                    outcomes[row][was] = now if outcomes[row].get(was, now) == now else was

        batches = []
        for number, (field, old, new) in enumerate(zip(self.fields, before, after, strict=True)):
            stale = {}
            for index, (passage, was, now) in enumerate(zip(old.passages, old.texts, new.texts, strict=True)):
                row = field.owners[passage]
                if was and now != outcomes[row][was]:
                    stale[index] = outcomes[row][was]
            batches.append(_with_texts(new, stale, articles) if stale else edited[number])
        return batches, self._quoting_columns(outcomes)

    def _quoting_columns(self, outcomes: dict[int, dict[str, str]]) -> dict[str, pa.Array]:
        columns: dict[str, pa.Array] = {}
        for quote in self.fields[0].schema.quotes:
            values, rows = flatten(self.table, quote.path)
            old = values.to_pylist()
            new = [
                text and _renamed(text, outcomes[row]) for row, text in zip(rows.tolist(), old, strict=True)
            ]
            if new != old:
                name = quote.path[0]
                whole = columns.get(name) or column(self.table, name)
                columns[name] = replaced(whole, quote.path[1:], pa.array(new, pa.string()))
        return columns


class _Units:
    """From places in a passage's string to those that its spans count: characters, or tokens."""

    def __init__(self, field: Passages, passage: int) -> None:
        self.starts = None
        if field.field.tokenized:
            tokens = field.values[passage].as_py() or []
            self.starts = offsets(np.array([len(token) + 1 for token in tokens], np.int64))

    def covering(self, start: int, end: int) -> tuple[int, int]:
        if self.starts is None:
            return start, end
        return int(np.searchsorted(self.starts, start, "right")) - 1, int(np.searchsorted(self.starts, end))


def _clashes(start: int, end: int, other_start: int, other_end: int) -> bool:
    """A repeat may enclose an entity, but neither lie in one nor cut one."""
    apart = other_end <= start or end <= other_start
    encloses = start <= other_start and other_end <= end and (start, end) != (other_start, other_end)
    return not (apart or encloses)


def _occurrences(name: str, text: str) -> Iterator[tuple[int, int]]:
    """Where `name` stands in `text` as whole words."""
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        if not any(_IN_A_WORD.match(text, edge - 1) for edge in (start, end) if edge):
            yield start, end
        start = text.find(name, end)


def _renamed(text: str, outcomes: dict[str, str]) -> str:
    """A quote with each entity in it as it has become."""
    for old, new in outcomes.items():
        if old.casefold() == text.strip().casefold():
            return text if old == new else new
    pieces, done = [], 0
    found = [(start, -end, new) for old, new in outcomes.items() for start, end in _occurrences(old, text)]
    for start, minus_end, new in sorted(found):  # of two that begin together, the longer
        if start >= done:
            pieces += [text[done:start], new]
            done = -minus_end
    return "".join([*pieces, text[done:]])


def _with_texts(entities: _Entities, texts: dict[int, str], articles: bool) -> Batch:
    which = np.fromiter(texts, np.int64)
    edits = Edits.of(entities.lo[which], entities.hi[which], Strings.of(texts.values()), fit=Fit.EXACT)
    return edits.apply(entities.tokens, capitals=False, articles=articles)

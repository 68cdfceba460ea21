"""A table's rows as an engine batch, and an edited batch as columns again."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine import Batch, Notes, Strings
from ..engine.characters import E1_OPEN, E2_OPEN
from ..engine.compiled import Array, offsets
from ..errors import RowError
from .anchors import Text, TokenLists
from .changes import EDITS, changes
from .markers import MARKERS, fold_markers, unfold_markers
from .nested import as_lists, column, is_text, lengths
from .spans import Spans
from .strays import check_values
from .tags import HEAD_COLUMNS, TagColumn, follow, follow_heads, holds_entities, is_per_token

if TYPE_CHECKING:
    from .layout import Layout

MAX_TEXT_BYTES = 10_000_000


def check_lengths(strings: Strings) -> None:
    if len(strings.data) > MAX_TEXT_BYTES:
        for row in np.flatnonzero(np.diff(strings.bounds) > MAX_TEXT_BYTES)[:1]:
            raise RowError(int(row), f"the text is over the limit of {MAX_TEXT_BYTES:,} bytes. Split it.")


class Labels(Notes):
    """The notes of rows that have a text, perhaps a label, and nothing else that matters."""

    def __init__(self, layout: "Layout", table: pa.Table) -> None:
        self.layout, self.table = layout, table
        check_values(table, layout.suspects)

    @cached_property
    def labels(self) -> pa.Array | None:  # type: ignore[override]
        if not (name := self.layout.label):
            return None
        labels = column(self.table, name).cast(pa.string())
        if names := self.layout.class_names.get(name):  # so that a pool suits any numbering of the classes
            numbers = pa.array(map(str, range(len(names))))
            labels = pc.coalesce(pa.array(names).take(pc.index_in(labels, numbers)), labels)
        return labels.fill_null("")


class Rows(Labels):
    """`batch` holds the table's text with anchors for all its annotations; `columns` takes it back."""

    def __init__(self, layout: "Layout", table: pa.Table) -> None:
        super().__init__(layout, table)
        self.segmented = layout.roles.tokenizer is not None
        self.answers = any(span.answer for span in layout.spans)
        self._column = column(table, layout.text)
        self.text: Text | TokenLists
        if layout.tokenized:
            self.text = TokenLists.from_arrow(self._column)
        else:
            self.text = Text(Strings.from_arrow(self._column), layout.roles.tokenizer)
        check_lengths(self.text.strings)

        self._read = [span.read(table, np.diff(self.text.first)) for span in layout.spans]
        for span, (spans, given) in zip(layout.spans, self._read, strict=True):
            if span.text and span.text[-1] == "text" and (span.answer or not layout.tokenized):
                span.check_texts(table, spans, given, self.text.slices(spans))
        self._lists = {name: column(table, name) for name in layout.lists if self._is_per_token(name)}
        self._tags = {name: tags for name in self._lists if (tags := self._tag_column(name))}
        self._entities = [
            tags for name, tags in self._tags.items() if "chunk" not in name or name == layout.tags
        ]
        self._spans = Spans.joined(
            [spans for spans, _ in self._read] + [tags.spans for tags in self._entities]
        )

    @cached_property
    def _anchored(self) -> Batch:
        return self.text.insert_anchors(self._spans, self)

    @cached_property
    def batch(self) -> Batch:
        return fold_markers(self._anchored)

    @property
    def identity(self) -> Strings:
        """What a row's draws depend on."""
        name = self.layout.roles.id
        return Strings.from_arrow(column(self.table, name)) if name else self.text.strings

    def _is_per_token(self, name: str) -> bool:
        sizes = np.diff(self.text.first)
        given = lengths(column(self.table, name))
        fits = given == sizes
        by_name = name in (self.layout.tags, self.layout.roles.pos_tags) or is_per_token(name)
        if not by_name and 2 * np.count_nonzero(fits & (sizes > 0)) <= np.count_nonzero(sizes):
            return False
        for row in np.flatnonzero(~fits)[:1]:
            raise RowError(
                int(row),
                f"{name!r} has {given[row]} values for {sizes[row]} tokens. Give each token one, or leave the "
                f"column as it is with .on(passthrough=[{name!r}]) or --passthrough.",
            )
        return True

    def _tag_column(self, name: str) -> TagColumn | None:
        values, names = self._lists[name].flatten(), self.layout.class_names.get(name)
        strict = name == self.layout.tags or holds_entities(name) or "chunk" in name
        if is_text(values.type) or (pa.types.is_integer(values.type) and (names or strict)):
            tags = TagColumn(name, values, self.text.first, names, strict)
            if tags.unnamed:
                tags.check_zero_is_outside(self.layout.seen_tags[name])
            return tags
        return None

    def columns(self, edited: Batch) -> dict[str, pa.Array]:
        """The columns that change when the rows become `edited`."""
        layout, out = self.layout, {self.layout.text: self._column}
        text = self.text
        if edited is not self.batch:
            edited = edited if self.batch is self._anchored else unfold_markers(edited)
            text, moved = self.text.remove_anchors(edited, self._spans)
            out[layout.text] = text.to_arrow(self._column)
            starts = offsets(np.array([len(given) for _, given in self._read], np.int64))
            for i, (span, (old, given)) in enumerate(zip(layout.spans, self._read, strict=True)):
                new = moved.take(slice(starts[i], starts[i + 1]))
                texts = _differing(text.slices(new), self.text.slices(old)) if span.text else None
                span.write(self.table, out, given, new, texts)
            if isinstance(text, TokenLists):
                out |= {name: self._follow(name, text) for name in self._lists}
            if layout.mirror:
                beside = column(self.table, layout.mirror)
                rewritten = _differing(_whole_rows(text), _whole_rows(self.text))
                out[layout.mirror] = pc.coalesce(rewritten.cast(beside.type), beside)
        if layout.roles.edits:
            pairs = zip(_whole_rows(self.text).to_pylist(), _whole_rows(text).to_pylist(), strict=True)
            out[layout.roles.edits] = pa.array([changes(*pair) for pair in pairs], EDITS)
        return out

    def _follow(self, name: str, tokens: TokenLists) -> pa.Array:
        values = self._lists[name].flatten()
        if name in HEAD_COLUMNS:
            values = follow_heads(values, self.text.first, tokens.origin, tokens.first)
        elif (
            name == "deps" and "head" in self._lists
        ):  # CoNLL-U's second, optional graph, which does not survive a change of tokens
            same = np.asarray(_differing(_whole_rows(tokens), _whole_rows(self.text)).is_null())
            kept = np.repeat(same, np.diff(tokens.first))
            values = pc.if_else(kept, follow(values, tokens.origin, tokens.first), "_")
        elif name == "id":  # CoNLL-U's word numbers
            numbers = np.arange(tokens.first[-1]) - np.repeat(tokens.first[:-1], np.diff(tokens.first))
            values = pa.array(numbers + 1).cast(values.type)
        elif name in self._tags:
            values = self._tags[name].follow(tokens.origin, tokens.first)
        else:
            values = follow(values, tokens.origin, tokens.first)
        return as_lists(values, tokens.first, self._lists[name])

    @cached_property
    def word_tags(self) -> pa.Array | None:  # type: ignore[override]
        tags = self._tags.get(self.layout.roles.pos_tags or "")
        return pa.array(tags.tags, pa.string()).take(tags.codes) if tags else None

    @cached_property
    def span_kinds(self) -> pa.Array:  # type: ignore[override]
        kinds = [
            span.kinds(self.table, given)
            for span, (_, given) in zip(self.layout.spans, self._read, strict=True)
        ]
        kinds += [tags.span_kinds() for tags in self._entities]
        rows, starts, ends = self._spans
        base = self.text.first[rows] + rows
        order = np.lexsort((-ends, base + starts))  # of spans that open together, the innermost opens last
        ends = np.sort(base + ends)
        # A span that another ends in is no mention, although its two anchors may be next to each other.
        crossed = np.searchsorted(ends, base + starts, "right") != np.searchsorted(
            ends, base + self._spans.ends
        )
        return pa.concat_arrays([pa.array([], pa.string()), *kinds]).take(
            pa.array(order, mask=crossed[order])
        )

    def _arguments(self) -> tuple[Spans, Array] | None:
        """The spans that are a relation's arguments, if any are, and which of them are e2."""
        roles = [(span.role, spans) for span, (spans, _) in zip(self.layout.spans, self._read, strict=True)]
        if parts := [(role, spans) for role, spans in roles if role]:
            second = np.concatenate([np.full(len(spans.rows), role == "e2") for role, spans in parts])
            return Spans.joined([spans for _, spans in parts]), second
        pairs = np.repeat(np.arange(len(self.table)), 2)
        if self.layout.label and len(roles) == 1 and np.array_equal(roles[0][1].rows, pairs):
            return roles[0][1], np.arange(len(pairs)) % 2 == 1
        return None

    def has_arguments(self) -> bool:
        return self._arguments() is not None or bool(np.isin(self.batch.data, (E1_OPEN, E2_OPEN)).any())

    def sentences(self) -> list[str]:
        self.batch  # noqa: B018 (refuses broken markers)
        arguments = self._arguments()
        units = self._column.to_pylist()
        if arguments is None:
            return [" ".join(row or ()) if self.layout.tokenized else row or "" for row in units]
        glue = " " if self.layout.tokenized else ""
        marks: list[list[tuple[int, int, str]]] = [[] for _ in units]
        for row, start, end, second in zip(*arguments[0], arguments[1], strict=True):
            marks[row] += [
                (start, 1, MARKERS[2 * second]),
                (end, 0 if end > start else 2, MARKERS[2 * second + 1]),
            ]
        sentences = []
        for row, row_marks in zip(units, marks, strict=True):
            pieces = list(row or ())
            for place, _, marker in sorted(row_marks, reverse=True):
                pieces.insert(place, marker)
            sentences.append(glue.join(pieces))
        return sentences


def _whole_rows(text: Text | TokenLists) -> pa.Array:
    sizes = np.diff(text.first)
    return text.slices(Spans(np.arange(len(sizes)), np.zeros_like(sizes), sizes))


def _differing(new: pa.Array, old: pa.Array) -> pa.Array:
    """`new`, null where it equals `old`."""
    return pc.if_else(pc.equal(new, old), None, new)

"""One text field of a table as an engine batch, and an edited batch as columns again."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine import Batch, Notes, Strings
from ..engine.compiled import Array, offsets
from ..errors import RowError, rows_from
from .anchors import Text, TokenLists
from .changes import changes
from .fields import Holds, TextField, TokenColumn
from .markers import fold_markers, unfold_markers
from .nested import as_lists, column, flatten, is_list, items, lengths, replaced
from .schema import Schema
from .spans import Spans
from .tags import TagColumn
from .token_columns import follow, positions
from .token_table import follow_token_table, rehashed
from .trees import follow_tree

MAX_TEXT_BYTES = 10_000_000
_TAGGED = (Holds.ENTITIES, Holds.ENTITIES_OR_POS, Holds.TAGS, Holds.CHUNKS)


def check_lengths(strings: Strings) -> None:
    if len(strings.data) > MAX_TEXT_BYTES and (long := np.diff(strings.bounds) > MAX_TEXT_BYTES).any():
        raise RowError(
            int(long.argmax()), f"the text is over the limit of {MAX_TEXT_BYTES:,} bytes. Split it."
        )


class RowLabels(Notes):
    """The notes of rows that have a text, perhaps a label, and nothing else that matters."""

    def __init__(self, schema: Schema, table: pa.Table) -> None:
        self.schema, self.table = schema, table

    @cached_property
    def labels(self) -> pa.Array | None:  # type: ignore[override]
        return self._row_labels()

    def _row_labels(self) -> pa.Array | None:
        if not (name := self.schema.label):
            return None
        labels = column(self.table, name)
        if is_list(labels.type):
            return pc.binary_join(labels.cast(pa.list_(pa.string())), ",").fill_null("")
        labels = labels.cast(pa.string())
        if names := self.schema.class_names.get(name):  # so that a pool suits any numbering of the classes
            numbers = pa.array(map(str, range(len(names))))
            labels = pc.coalesce(pa.array(names).take(pc.index_in(labels, numbers)), labels)
        return labels.fill_null("")


class Passages(RowLabels):
    """The texts of one field. Each is a row of the engine; `owners` says which row of the table it is in.

    The two differ for a chat, in which every turn is a passage.
    """

    def __init__(self, schema: Schema, field: TextField, table: pa.Table) -> None:
        super().__init__(schema, table)
        self.field = field
        self.segmented = schema.roles.tokenizer is not None
        self.answers = any(span.answer for span in field.spans) or any(
            quote.answer for quote in schema.quotes
        )
        if len(field.path) > 1:
            self.values, self.owners = flatten(table, field.path)
        else:
            self.values, self.owners = column(table, field.column), np.arange(len(table))
        self.text: Text | TokenLists
        if field.tokenized:
            self.text = TokenLists.from_arrow(self.values)
        else:
            self.text = Text(Strings.from_arrow(self.values), schema.roles.tokenizer)
        with self.numbering():
            check_lengths(self.text.strings)
        self.read_spans = [span.read(table, np.diff(self.text.first)) for span in field.spans]
        for span, (spans, given) in zip(field.spans, self.read_spans, strict=True):
            if span.quoted:
                span.check_texts(table, spans, given, self.text.slices(spans))
        self._held: list[Spans] = []

    def numbering(self) -> AbstractContextManager[None]:
        """Within this, an error about a passage names its row of the table."""
        return rows_from(0, self.owners)

    @property
    def turns(self) -> Array:
        """Each passage's place in its row."""
        return np.arange(len(self.owners)) - np.searchsorted(self.owners, self.owners)

    @cached_property
    def speakers(self) -> pa.Array:
        assert self.field.chat
        return flatten(self.table, (self.field.column, self.field.chat.speaker))[0].cast(pa.string())

    @cached_property
    def labels(self) -> pa.Array | None:  # type: ignore[override]
        labels = self._row_labels()
        return labels.take(self.owners) if labels is not None and self.field.chat else labels

    # To the engine

    @cached_property
    def _lists(self) -> dict[TokenColumn, pa.Array]:
        """The values of each per-token column."""
        lists = {}
        for listed in self.field.token_columns:
            name, values = listed.column, column(self.table, listed.column)
            given, sizes = lengths(values), np.diff(self.text.first)
            leave = f"leave it as it is with .on(passthrough=[{name!r}]) or --passthrough"
            if listed.holds == Holds.UNKNOWN:
                if (doubtful := (given == sizes) & (sizes > 0)).any():
                    raise RowError(
                        int(doubtful.argmax()),
                        f"{name!r} is as long as the tokens, perhaps by chance. Call aug.fit(ds) first, which "
                        f"looks at many rows. Or move it along with .on(per_token=[{name!r}]), or {leave}.",
                    )
            elif (wrong := given != sizes).any():
                row = int(wrong.argmax())
                problem = f"{name!r} has {given[row]} values for {sizes[row]} tokens."
                raise RowError(row, f"{problem} Give each token one, or {leave}.")
            else:
                lists[listed] = values
        return lists

    @cached_property
    def _tags(self) -> dict[TokenColumn, TagColumn]:
        names = self.schema.class_names
        return {
            listed: TagColumn(listed, items(values), self.text.first, names.get(listed.column))
            for listed, values in self._lists.items()
            if listed.holds in _TAGGED
        }

    @property
    def _entity_tags(self) -> list[TagColumn]:
        return [tags for listed, tags in self._tags.items() if listed.holds != Holds.CHUNKS]

    @cached_property
    def spans(self) -> Spans:
        """All that is anchored: the span columns, then the entities among the tags, then what is held."""
        tagged = [tags.spans for tags in self._entity_tags]
        return Spans.joined([*(spans for spans, _ in self.read_spans), *tagged, *self._held])

    @property
    def has_entities(self) -> bool:
        """Whether anything but answers is annotated."""
        answers = [
            spans for span, (spans, _) in zip(self.field.spans, self.read_spans, strict=True) if span.answer
        ]
        return (
            len(self.spans.rows) > sum(len(spans.rows) for spans in answers)
            or self.batch is not self._anchored
        )

    def hold(self, spans: Spans) -> None:
        """Anchor these stretches too, though no column annotates them."""
        self._held.append(spans)
        self.release()

    def release(self) -> None:
        """Forget the batch. It refers back to these notes, so its memory would wait for the garbage collector."""
        for made in ("spans", "span_kinds", "_anchored", "batch"):
            self.__dict__.pop(made, None)

    @cached_property
    def _anchored(self) -> Batch:
        return self.text.insert_anchors(self.spans, self)

    @cached_property
    def batch(self) -> Batch:
        with self.numbering():
            return fold_markers(self._anchored)

    @cached_property
    def word_tags(self) -> pa.Array | None:  # type: ignore[override]
        for listed, tags in self._tags.items():
            if listed.column == self.schema.roles.pos_tags:
                return pa.array(tags.tags, pa.string()).take(tags.codes)
        return None

    @cached_property
    def span_kinds(self) -> pa.Array:  # type: ignore[override]
        kinds = [
            span.kinds(self.table, given)
            for span, (_, given) in zip(self.field.spans, self.read_spans, strict=True)
        ]
        kinds += [tags.span_kinds() for tags in self._entity_tags]
        kinds += [pa.nulls(len(spans.rows), pa.string()) for spans in self._held]
        rows, starts, ends = self.spans
        base = self.text.first[rows] + rows
        order = np.lexsort((-ends, base + starts))  # of spans that open together, the innermost opens last
        closes = np.sort(base + ends)
        # A span that another ends in is no mention, although its two anchors may be next to each other.
        crossed = np.searchsorted(closes, base + starts, "right") != np.searchsorted(closes, base + ends)
        return pa.concat_arrays([pa.array([], pa.string()), *kinds]).take(
            pa.array(order, mask=crossed[order])
        )

    # From the engine

    def columns(self, edited: Batch) -> tuple[dict[str, pa.Array], Text | TokenLists]:
        """The columns that change when the passages become `edited`, and the new text."""
        field = self.field
        if edited is self.batch:
            return {field.column: column(self.table, field.column)}, self.text
        edited = edited if self.batch is self._anchored else unfold_markers(edited)
        text, moved = self.text.remove_anchors(edited, self.spans)
        values = text.to_arrow(self.values)
        if len(field.path) > 1:
            values = replaced(column(self.table, field.column), field.path[1:], values)
        out = {field.column: values}
        starts = offsets(np.array([len(given) for _, given in self.read_spans], np.int64))
        placed = []
        for i, (span, (old, given)) in enumerate(zip(field.spans, self.read_spans, strict=True)):
            new = moved.take(slice(starts[i], starts[i + 1]))
            placed.append((new, given))
            texts = _differing(text.slices(new), self.text.slices(old)) if span.text or span.links else None
            span.write(self.table, out, given, new, texts)
        if isinstance(text, TokenLists):
            for listed, lists in self._lists.items():
                out[listed.column] = as_lists(self._follow(listed, text), text.first, lists)
            if any(listed.holds == Holds.HEADS for listed in self._lists):
                out |= follow_tree(self._lists, out, self.text.first, text, self.changed(text))
        if field.token_table:
            follow_token_table(field, self.table, out, self._rewritten(text).to_pylist(), placed)
        for name in field.hashes:
            out[name] = rehashed(column(self.table, name), self._rewritten(text))
        if field.joined:
            beside = column(self.table, field.joined)
            out[field.joined] = pc.coalesce(self._rewritten(text).cast(beside.type), beside)
        return out, text

    def changed(self, text: Text | TokenLists) -> Array:
        """A mask of the passages that differ in `text`."""
        return np.asarray(self._rewritten(text).is_valid())

    def _rewritten(self, text: Text | TokenLists) -> pa.Array:
        """Each passage of `text` as one string, or null where it has not changed."""
        return _differing(_whole(text), _whole(self.text))

    def _follow(self, listed: TokenColumn, tokens: TokenLists) -> pa.Array:
        if listed in self._tags:
            return self._tags[listed].follow(tokens.origin, tokens.first)
        values = items(self._lists[listed])
        if listed.holds == Holds.POSITIONS:
            return positions(tokens.first, values.type)
        return follow(values, tokens.origin, tokens.first)

    def edits(self, text: Text | TokenLists) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each edit that led to `text`, with its row of the table."""
        texts = self.strings(), _whole(text).to_pylist()
        for row, turn, old, new in zip(self.owners, self.turns, *texts, strict=True):
            name = f"{self.field.column}[{turn}]" if self.field.chat else self.field.column
            yield from ((row, {"field": name, **edit}) for edit in changes(old, new))

    def strings(self) -> list[str]:
        """Each passage as one string."""
        return _whole(self.text).to_pylist() if self.field.tokenized else self.text.strings.to_list()


def _whole(text: Text | TokenLists) -> pa.Array:
    sizes = np.diff(text.first)
    return text.slices(Spans(np.arange(len(sizes)), np.zeros_like(sizes), sizes))


def _differing(new: pa.Array, old: pa.Array) -> pa.Array:
    """`new`, null where it equals `old`."""
    return pc.if_else(pc.equal(new, old), None, new)

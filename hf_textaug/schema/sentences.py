"""Rows as strings, for people and models to read."""

import numpy as np
import pyarrow as pa

from ..engine import Batch
from ..engine.compiled import Array
from ..errors import RowError
from .markers import MARKERS, fold_markers, with_markers
from .passages import Passages
from .schema import Schema
from .spans import Spans


def field_strings(schema: Schema, table: pa.Table) -> list[list[str]]:
    """For each text field, a string for each row. A relation's arguments stand between inline markers."""
    return [_strings(Passages(schema, field, table)) for field in schema.texts]


def sentences(schema: Schema, table: pa.Table) -> list[str]:
    """Each row as one string, with a line for each of its text fields."""
    fields = field_strings(schema, table)
    return fields[0] if len(fields) == 1 else ["\n".join(texts) for texts in zip(*fields, strict=True)]


def _strings(passages: Passages) -> list[str]:
    strings, field = passages.strings(), passages.field
    with passages.numbering():
        fold_markers(Batch(*passages.text.strings))  # refuses broken markers
    if field.chat:
        turns: list[list[str]] = [[] for _ in range(len(passages.table))]
        for row, speaker, text in zip(passages.owners, passages.speakers.to_pylist(), strings, strict=True):
            turns[row].append(f"{speaker}: {text}")
        return ["\n".join(row) for row in turns]
    if not (passages.schema.relation and field.spans):
        return strings
    spans, second = _arguments(passages, strings)
    entities: list[list[tuple[int, int, bool]]] = [[] for _ in strings]
    for row, start, end, is_second in zip(*spans, second, strict=True):
        entities[row].append((start, end, is_second))
    rows = zip(passages.values.to_pylist(), entities, strict=True)
    return [(" " if field.tokenized else "").join(with_markers(units or (), own)) for units, own in rows]


def _arguments(passages: Passages, strings: list[str]) -> tuple[Spans, Array]:
    """The spans that are a relation's arguments, and which of them are e2."""
    columns = passages.field.spans
    roles = [(span.role, spans) for span, (spans, _) in zip(columns, passages.read_spans, strict=True)]
    if sides := [(role, spans) for role, spans in roles if role]:
        second = np.concatenate([np.full(len(spans.rows), role == "e2") for role, spans in sides])
        return Spans.joined([spans for _, spans in sides]), second
    unmarked = np.array([MARKERS[0] not in text for text in strings], bool)
    spans = roles[0][1].take(unmarked[roles[0][1].rows])
    counts = np.bincount(spans.rows, minlength=len(strings))
    if (wrong := unmarked & (counts != 2)).any():
        row = int(wrong.argmax())
        raise RowError(row, f"{columns[0].name} has {counts[row]} spans. A relation needs two.")
    return spans, np.arange(len(spans.rows)) % 2 == 1

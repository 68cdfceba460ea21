"""Rows with several entities, as one marked sentence for each pair of them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from datasets import Dataset

from ...data.frames import as_dataset
from ...errors import RowError, TextAugError
from ...schema import Schema, schemes
from ...schema.guess.spans import entity_spans
from ...schema.markers import with_markers
from ...schema.nested import flatten
from ...schema.passages import Passages
from ...schema.sources import as_table
from ...schema.targets.labels import label_name
from ...schema.targets.scores import UNRELATED

FARTHEST = 60  # words between two entities that are still a pair
MOST_PAIRS = 1_000_000
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?।؟])\s+|(?<=\s[.!?।؟])\s+|(?<=[。！？])|\n+")


class Entity(NamedTuple):
    """`start` and `end` count what the row's spans count: characters or tokens."""

    start: int
    end: int
    label: str | None


Pair = tuple[Entity, Entity]


class Document(NamedTuple):
    """`relations` is None where the row does not say."""

    text: str | list[str]
    entities: list[Entity]
    relations: dict[Pair, list[str]] | None = None

    def pairs(self) -> Iterator[tuple[Pair, str]]:
        """Each ordered pair that is near or related, with its sentences, in which the two are marked."""
        text, starts, ends = self._characters()
        breaks = [0, *(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]
        words = [found.start() for found in re.finditer(r"\S+", text)]
        entities = sorted(
            set(self.entities), key=lambda entity: (entity.start, entity.end, entity.label or "")
        )
        for pair in permutations(entities, 2):
            (a, b), (c, d) = places = [(starts[entity.start], ends[entity.end]) for entity in pair]
            between = bisect_left(words, max(a, c)) - bisect_left(words, min(b, d))
            if places[0] != places[1] and (between <= FARTHEST or pair in (self.relations or ())):
                first, last = (
                    breaks[bisect_right(breaks, min(a, c)) - 1],
                    breaks[bisect_left(breaks, max(b, d))],
                )
                within = (a - first, b - first, False), (c - first, d - first, True)
                yield pair, "".join(with_markers(text[first:last], within)).strip()

    def described(self, entity: Entity) -> dict[str, Any]:
        words = self.text[entity.start : entity.end]
        return entity._asdict() | {"text": words if isinstance(words, str) else " ".join(words)}

    def _characters(self) -> tuple[str, Any, Any]:
        """The text as one string, and where in it a span's start and end lie."""
        if isinstance(self.text, str):
            return self.text, range(len(self.text) + 1), range(len(self.text) + 1)
        starts = np.cumsum([0, *(len(token) + 1 for token in self.text)])
        return " ".join(self.text), starts.tolist(), (starts - 1).tolist()


def documents(table: pa.Table, schema: Schema) -> list[Document]:
    """The rows with their entities, from spans or tags, and with any relations that they list."""
    field = schema.texts[0]
    passages, found = Passages(schema, field, table), [list[Entity]() for _ in range(len(table))]
    texts = [text or "" for text in passages.values.to_pylist()]
    if spans := entity_spans(field):
        ranges, given = passages.read_spans[field.spans.index(spans[0])]
        kinds = spans[0].kinds(table, given).to_pylist()
        for (row, start, end), kind in zip(np.column_stack(ranges).tolist(), kinds, strict=True):
            found[row].append(Entity(start, end, kind or None))
    elif schema.target and schema.target.finds_entities:
        for kind, row, start, end in schemes.entities(schema.target.read(table, schema)):
            found[row].append(Entity(start, end, kind))
    else:
        raise TextAugError(
            "These rows mark no entities. Name a tagger that finds them, with entities= or --entities."
        )
    listed = _relations(table, passages, found) if schema.links else [None] * len(table)
    return list(map(Document, texts, ([own for own in row if own.start < own.end] for row in found), listed))


def _relations(table: pa.Table, passages: Passages, entities: list[list[Entity]]) -> list[Any]:
    links, field = passages.schema.links, passages.field
    assert links is not None
    spans = {span.start: read for span, read in zip(field.spans, passages.read_spans, strict=True)}
    named: list[dict[Any, Entity]] = [{} for _ in entities]
    ids = iter(flatten(table, links.ids)[0].take(spans[links.entities][1]).to_pylist()) if links.ids else None
    for own, row_entities in zip(named, entities, strict=True):
        for place, entity in enumerate(row_entities):
            own.setdefault(str(next(ids) if ids else place), entity)
            own.setdefault(entity[:2], entity)

    def names(path: tuple[str, ...]) -> list[Any]:
        if path in spans:
            return [(start, end) for _, start, end in np.column_stack(spans[path][0]).tolist()]
        return [None if name is None else str(name) for name in flatten(table, path)[0].to_pylist()]

    labels, rows = flatten(table, links.label)
    found = [
        None if unknown else dict[Pair, list[str]]() for unknown in table[links.head[0]].is_null().to_pylist()
    ]
    directions = names(links.direction) if links.direction else [None] * len(rows)
    columns = rows.tolist(), labels.to_pylist(), directions, names(links.head), names(links.tail)
    for row, label, direction, *ends in zip(*columns, strict=True):
        if ends == [None, None]:  # Label Studio lists entities and relations together
            continue
        for end in ends:
            if end not in named[row] and not isinstance(end, tuple):
                raise RowError(row, f"a relation names the entity {end!r}, which the row lacks. Correct it.")
        head, tail = (named[row].get(end) or Entity(end[0], end[1], None) for end in ends)
        entities[row] += {head, tail}.difference(entities[row])
        ways: dict[Any, list[Pair]] = {"left": [(tail, head)], "bi": [(head, tail), (tail, head)]}
        for pair in ways.get(direction, [(head, tail)]):
            found[row].setdefault(pair, []).append(label_name(label, None) or "related")
    return found


def pair_table(rows: list[Document]) -> pa.Table:
    """A row for each pair and label. Those of one document share a `source_index`, so no split parts them."""
    texts, labels, sources = [], [], []
    for source, document in enumerate(rows):
        for pair, text in document.pairs():
            own: list[Any] = (
                [None] if document.relations is None else document.relations.get(pair, [UNRELATED])
            )
            for label in dict.fromkeys(own):
                texts.append(text)
                labels.append(label)
                sources.append(source)
        if len(texts) > MOST_PAIRS:
            raise TextAugError(
                f"The entities make more than {MOST_PAIRS:,} pairs, which is the limit. Give fewer rows."
            )
    columns = {"text": pa.array(texts, pa.string()), "relation": pa.array(labels, pa.string())}
    return pa.table(
        columns | {"source_index": pa.array(sources, pa.int64()), "copy": pa.repeat(0, len(texts))}
    )


def lists_relations(table: pa.Table, schema: Schema) -> bool:
    """Whether the relations that the rows list are what a model is to learn from them."""
    if not schema.links or schema.roles.task not in (None, "relation"):
        return False
    if schema.roles.label and schema.roles.label != schema.links.head[0]:
        return False
    return len(flatten(table, schema.links.head)[0].drop_null()) > 0


def relation_pairs(data: Any, **roles: Any) -> Dataset:
    """A marked sentence for each pair of entities in rows that list relations, as `fit` makes them.

    Args:
        data: A Dataset or a DataFrame.
        **roles: Which column is which, as in `Augmenter.on`.

    Example:
        >>> from datasets import Dataset
        >>> entities = [{"start": 0, "end": 3}, {"start": 13, "end": 17}]
        >>> relations = [{"head": 0, "tail": 1, "label": "in"}]
        >>> row = {"text": "Ann lives in Lund", "entities": entities, "relations": relations}
        >>> pairs = ta.models.relation_pairs(Dataset.from_list([row]))
        >>> pairs["text"][0], pairs["relation"][:]
        ('<e1>Ann</e1> lives in <e2>Lund</e2>', ['in', 'no_relation'])
    """
    data = as_dataset(data)
    return as_pairs(data, Schema.infer(data, **roles))


def as_pairs(data: Dataset, schema: Schema) -> Dataset:
    """The pairs of rows in the layout of `schema`."""
    table = as_table(data)
    own = schema.applied_to(table)
    found = documents(table, own)
    found = [
        row._replace(relations=None) if no else row
        for row, no in zip(found, own.rejected(table), strict=True)
    ]
    pairs = pair_table(found)
    if own.lineage:
        origins = pairs["source_index"]
        pairs = pairs.drop_columns(["source_index", "copy"])
        for name in ("source_index", "copy"):
            pairs = pairs.append_column(name, table[name].take(origins))
    return Dataset(pairs)

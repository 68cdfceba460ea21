"""A tag for each word: given as tags, or as spans from which tags are made."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import RowError
from .. import schemes
from ..nested import column, flatten, lengths
from ..token_table import WORD
from . import scores
from .base import Described, Metric, Target
from .labels import class_labels, label_name, needs_names

Span = tuple[str, int, int]  # a label, a start and an end
_UNTYPED = "entity"  # the label of a span that has none


class Words(NamedTuple):
    """The words that a row's tags belong to, and where each lies in the units that its spans count."""

    texts: list[str]
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def of_tokens(cls, tokens: list[str]) -> "Words":
        return cls(tokens, range(len(tokens)), range(1, len(tokens) + 1))


@dataclass(frozen=True)
class PerWord(Target):
    """A target that a model learns as tags. `encode` takes rows of tags, and `decode` gives one."""

    def words(self, text: str | list[str]) -> Words:
        return Words.of_tokens(text.split() if isinstance(text, str) else text)

    def to_tags(self, value: Any, words: Words) -> list[str]:
        return value

    def from_tags(self, tags: list[str], words: Words) -> Any:
        return tags

    def scored_as(self, label: str) -> str:
        return schemes.parse(label).kind if self.finds_entities else label

    def config(self) -> dict[str, Any]:
        return super().config() | {"problem_type": None}  # transformers has no name for this loss

    def encode(self, values: Sequence[list[str]]) -> list[Any]:
        return self._ids(values)

    def decode(self, logits: np.ndarray) -> list[str]:
        return [self.names[index] for index in logits.argmax(-1)]


@dataclass(frozen=True)
class Tags(PerWord):
    """A value is a list of tags. They mark `entities`, or else something like parts of speech."""

    entities: bool = True

    task = "tags"
    purpose = "a tag for each token"
    metrics: ClassVar[Mapping[str, Metric]] = {
        "entity_f1": scores.entity_f1,
        "token_accuracy": scores.token_accuracy,
    }

    def values(self, table: pa.Table, schema: Described) -> list[Any]:
        names, sizes = schema.class_names.get(self.column), lengths(column(table, schema.texts[0].column))
        values = []
        for row, size, tags in zip(count(), sizes, table[self.column].to_pylist()):
            named = [label_name(tag, names) for tag in tags or ()]
            if tags is not None and len(tags) != size:
                raise RowError(row, f"it has {size} tokens and {len(tags)} tags. Give each token one tag.")
            values.append(None if None in named or len(named) != size else named)
        return values

    def learned(self, table: pa.Table, schema: Described) -> Self:
        self.read(table, schema)
        if names := schema.class_names.get(self.column):
            return self._with_classes(names)
        tags = class_labels(pc.list_flatten(table[self.column]))
        if not self.entities:
            return self._with_classes(tags)
        if tags and all(str(tag).isdecimal() for tag in tags):
            raise needs_names(self.column, "entities cannot be scored without them")
        class_labels(pa.array({schemes.parse(tag).kind for tag in tags} - {""}, pa.string()))
        return self._with_classes(schemes.completed(tags))

    def labels_in(self, value: list[str]) -> Sequence[str]:
        return value

    def spelled(self, value: list[str]) -> list[Any]:
        return list(map(self._spelling, value))

    def as_text(self, prediction: list[Any]) -> str:
        return " ".join(map(str, prediction))

    def sample_size(self, values: Sequence[list[str]]) -> int:
        return len(schemes.entities(values) if self.entities else values)

    @property
    def finds_entities(self) -> bool:
        return self.entities

    def default_metric(self) -> str:
        return "entity_f1" if self.entities else "token_accuracy"


@dataclass(frozen=True)
class CharacterSpans(PerWord):
    """A value is a list of spans. Beside a column of tokens they count tokens."""

    task = "spans"
    purpose = "labelled spans of a text"
    metrics: ClassVar[Mapping[str, Metric]] = {"entity_f1": scores.span_f1}

    def values(self, table: pa.Table, schema: Described) -> list[Any]:
        field = schema.texts[0]
        text = column(table, field.column) if field.tokenized else flatten(table, field.path)[0]
        sizes = lengths(text) if field.tokenized else pc.utf8_length(text).fill_null(0).to_numpy()
        described = next(span for span in field.spans if span.start[0] == self.column)
        spans, given = described.read(table, sizes)
        values: list[list[Span]] = [[] for _ in sizes]
        names = schema.class_names.get(".".join(described.kind or ()))
        labels = [label_name(kind, names) for kind in described.kinds(table, given).to_pylist()]
        for label, (row, start, end) in zip(labels, np.column_stack(spans).tolist(), strict=True):
            values[row].append((label or _UNTYPED, start, end))
        # An empty list says that a row has no entities. An empty cell says nothing.
        blank = table[self.column].is_null().to_pylist()
        return [
            None if unknown else list(dict.fromkeys(own)) for unknown, own in zip(blank, values, strict=True)
        ]

    def learned(self, table: pa.Table, schema: Described) -> Self:
        labels = [label for spans in self.read(table, schema) for label, _, _ in spans]
        kinds = class_labels(pa.array(labels, pa.string()))
        return self._with_classes(["O", *(f"{letter}-{kind}" for kind in kinds for letter in "BI")])

    @property
    def finds_entities(self) -> bool:
        return True

    def labels_in(self, value: list[Span]) -> Sequence[str]:
        return [f"B-{label}" for label, _, _ in value]

    def words(self, text: str | list[str]) -> Words:
        if not isinstance(text, str):
            return Words.of_tokens(text)
        found = list(WORD.finditer(text))
        return Words([word[0] for word in found], [w.start() for w in found], [w.end() for w in found])

    def to_tags(self, value: list[Span], words: Words) -> list[str]:
        """A span takes every word that it touches. Of spans that overlap, the longest is learnt."""
        tags = ["O"] * len(words.texts)
        for label, start, end in sorted(value, key=lambda span: span[1] - span[2]):
            lo, hi = np.searchsorted(words.ends, start, "right"), np.searchsorted(words.starts, end)
            if start < end and set(tags[lo:hi]) == {"O"}:
                tags[lo:hi] = [f"B-{label}", *[f"I-{label}"] * (hi - lo - 1)]
        return tags

    def from_tags(self, tags: list[str], words: Words) -> list[Span]:
        found = schemes.entities([tags])
        return [(kind, words.starts[start], words.ends[end - 1]) for kind, _, start, end in found]

    def spelled(self, value: list[Span]) -> list[dict[str, Any]]:
        return [{"start": start, "end": end, "label": label} for label, start, end in value]

    def as_text(self, prediction: list[dict[str, Any]]) -> str:
        return json.dumps(prediction, ensure_ascii=False)

    def sample_size(self, values: Sequence[list[Span]]) -> int:
        return sum(map(len, values))

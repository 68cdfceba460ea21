"""Labelled rows as the classifiers read them, whatever their layout."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from datasets import ClassLabel, Dataset, Features

from ..data.labels import class_labels
from ..data.splits import as_table
from ..errors import RowError, TextAugError
from ..schema import Layout
from .collator import check_markers, label_values


@dataclass
class Examples:
    table: pa.Table
    layout: Layout

    @classmethod
    def of(cls, data: Any, **roles: Any) -> "Examples":
        """From a Dataset, an Arrow table, or a list of texts or of token lists."""
        if isinstance(data, list):
            data = pa.table(
                {"tokens" if data and isinstance(data[0], list) else "text": data or pa.array([], "str")}
            )
            roles = {}
        if not isinstance(data, Dataset | pa.Table):
            raise TextAugError(
                f"Expected a Dataset or a list of texts, not {type(data).__name__}. Pass one split."
            )
        table = as_table(data) if isinstance(data, Dataset) else data
        return cls(table, Layout.of(table, **roles))

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def task(self) -> str:
        return self.layout.task(self.table)

    @cached_property
    def sentences(self) -> list[str]:
        return [text or "" for text in self.layout.sentences(self.table)]

    @cached_property
    def tokens(self) -> list[list[str]]:
        if not self.layout.tokenized:
            return [text.split() for text in self.sentences]
        return [tokens or [] for tokens in self.table[self.layout.text].to_pylist()]

    @cached_property
    def label_column(self) -> str:
        if name := self.layout.tags if self.task == "tags" else self.layout.label:
            return name
        raise TextAugError(
            f"Cannot tell which column holds the labels: {', '.join(map(repr, self.table.column_names))}. "
            "Name it with label= or --label."
        )

    @cached_property
    def class_names(self) -> list[str] | None:
        """The names behind a `ClassLabel` column's numbers."""
        feature = Features.from_arrow_schema(self.table.schema)[self.label_column]
        feature = getattr(feature, "feature", feature)
        return (
            feature.names
            if isinstance(feature, ClassLabel)
            else self.layout.class_names.get(self.label_column)
        )

    @cached_property
    def targets(self) -> list:
        """The label of each row as a string, or its list of tags."""
        names = self.class_names

        def name(row: int, value: Any) -> str:
            if value is None or (names and not 0 <= value < len(names)):
                raise RowError(row, f"{self.label_column!r} has no label. Label the row or remove it.")
            return names[value] if names else str(value)

        values = enumerate(label_values(self.table[self.label_column]))
        if self.task != "tags":
            return [name(row, value) for row, value in values]
        targets = [[name(row, tag) for tag in tags or ()] for row, tags in values]
        for row, (tokens, tags) in enumerate(zip(self.tokens, targets, strict=True)):
            if len(tokens) != len(tags):
                raise RowError(
                    row, f"it has {len(tokens)} tokens and {len(tags)} tags. Give each token one tag."
                )
        return targets

    def _tags(self) -> list:
        tags = class_labels(pc.list_flatten(self.table[self.label_column])) or ["O"]
        class_labels(pa.array([tag[2:] for tag in map(str, tags) if tag[1:2] == "-"], pa.string()))
        return tags

    def classes(self) -> list:
        """The labels that a model trained on these rows can give. Rows unfit for training are refused."""
        _ = self.targets
        if self.task == "relation":
            check_markers(self.sentences)
        if self.class_names:
            classes = list(self.class_names)
        elif self.task != "tags":
            classes = class_labels(self.table[self.label_column])
        elif isinstance((classes := self._tags())[0], str):
            tags = set(classes)
            # An augmenter may lengthen or shorten an entity, and so bring in a tag that no row has.
            prefixes = {tag[:2] for tag in tags if tag[1:2] == "-"}
            prefixes |= {"I-"} if "B-" in prefixes else set()
            classes = sorted(
                tags | {prefix + tag[2:] for tag in tags if tag[1:2] == "-" for prefix in prefixes}
            )
        if len(classes) < 2:
            raise TextAugError(
                f"A classifier needs two labels or more, and {self.label_column!r} has {classes}."
            )
        return classes

"""Rows as the classifiers read them, whatever their layout."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa
from datasets import Dataset

from ...data.frames import as_dataset
from ...data.twins import Twins, find_twins
from ...errors import RowError, TextAugError
from ...schema import Schema
from ...schema.json_values import arrow_column
from ...schema.markers import check_markers
from ...schema.records import is_row, text_list
from ...schema.sentences import field_strings
from ...schema.sources import as_table, is_frame
from ...schema.targets import PerWord, Target, Words

logger = logging.getLogger(__name__)


def is_single(data: Any, schema: Schema) -> bool:
    """Whether `data` is one string, one row or one chat, and not a batch of them."""
    if isinstance(data, Mapping):
        return not hasattr(data, "column_names") and is_row(data, schema.roles)
    if (chat := schema.texts[0].chat) and isinstance(data, list) and data:
        return isinstance(data[0], Mapping) and chat.speaker in data[0]
    return isinstance(data, str)


def has_column_names(data: Any) -> bool:
    return (
        is_frame(data)
        or isinstance(data, Dataset | pa.Table | Mapping)
        or isinstance(next(iter(data), None), Mapping)
    )


def table_of(data: Any, pairs: bool = False) -> pa.Table:
    """A Dataset, a batch, or a list of texts, token lists, rows or chats, as a table. With `pairs`, a list of pairs."""
    if isinstance(data, pa.Table):
        return data
    if isinstance(data, Dataset) or is_frame(data):
        return as_table(as_dataset(data))
    if isinstance(data, Mapping) and all(isinstance(values, list) for values in data.values()):
        return pa.table({name: arrow_column(values) for name, values in data.items()})
    if (texts := text_list(data)) is not None:
        return pa.table({"text": pa.array(texts, pa.string())})
    if isinstance(data, Mapping | str) or not hasattr(data, "__len__") or hasattr(data, "columns"):
        raise TextAugError(
            f"Expected a Dataset, a DataFrame or a list of texts, not {type(data).__name__}. Pass one split."
        )
    items = list(data)
    try:
        if all(isinstance(item, Mapping) for item in items):
            names = dict.fromkeys(name for item in items for name in item)
            return pa.table({name: arrow_column([item.get(name) for item in items]) for name in names})
        if pairs:
            return pa.table(list(zip(*items, strict=True)), ["text", "text_pair"])
        listed = pa.array(items)
        return pa.table({"messages" if pa.types.is_struct(listed.type.value_type) else "tokens": listed})
    except (ValueError, TypeError, AttributeError) as error:
        wanted = "pairs of texts" if pairs else "texts, token lists, chats or rows"
        raise TextAugError(f"Expected a list of {wanted}, all of one kind.") from error


@dataclass
class Examples:
    """A table with its schema.

    Example:
        >>> rows = ta.models.Examples.of(ta.read("examples/reviews.csv"))
        >>> rows.sentences[0], rows.targets[0]
        ('The soup was rich and the bread came warm from the oven.', 'positive')
    """

    table: pa.Table
    schema: Schema

    @classmethod
    def of(cls, data: Any, **roles: Any) -> "Examples":
        """Read rows of any layout.

        Args:
            data: A Dataset, an Arrow table, or a list of texts, token lists, chats or rows.
            **roles: Which column is which, as in `Augmenter.on`.
        """
        table = table_of(data)
        return cls(table, Schema.infer(table, **roles))

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def fields(self) -> list[list[str]]:
        """For each text field, a string for each row, with markers around a relation's arguments."""
        return field_strings(self.schema, self.table)

    @cached_property
    def sentences(self) -> list[str]:
        """Each row as one string, with a line for each text field."""
        return ["\n".join(texts) for texts in zip(*self.fields, strict=True)]

    @cached_property
    def targets(self) -> list[Any]:
        """Each row's label as a string, or its labels, number, tags or spans."""
        if any(rejected := self.schema.rejected(self.table)):
            raise RowError(
                rejected.index(True), "its annotation was not accepted, so it has no label. Remove it."
            )
        return self.schema.required_target().read(self.table, self.schema)

    @cached_property
    def twins(self) -> Twins | None:
        """Where most rows have a near copy with another label, which one that is."""
        return find_twins(self.table, self.schema)

    def accepted(self) -> "Examples":
        """Without the rows that their annotators turned down or skipped."""
        if not any(rejected := self.schema.rejected(self.table)):
            return self
        logger.warning(
            "%s row(s) were rejected or skipped in annotation, and are left out.", f"{sum(rejected):,}"
        )
        return Examples(self.table.filter([not each for each in rejected]), self.schema)

    def words(self, target: PerWord) -> list[Words]:
        field = self.schema.texts[0]
        texts = self.table[field.column].to_pylist() if field.tokenized else self.fields[0]
        return [target.words(text or []) for text in texts]

    def learned_target(self) -> Target:
        """The target of a model that is trained on these rows. Rows unfit for training are refused."""
        if not len(self):
            raise TextAugError("There are no rows to train on.")
        target = self.schema.required_target().learned(self.table, self.schema)
        if self.schema.relation:
            check_markers(self.sentences)
        if isinstance(target, PerWord) and len(self.schema.texts) > 1:
            raise TextAugError("A tagger reads one text. Name the tagged one with text= or --text.")
        return target

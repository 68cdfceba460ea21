"""Online rows as the inputs and labels that transformers' own models and collators take."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa
from datasets import Dataset

from ..augmenters import Augmenter
from ..data.frames import as_dataset
from ..data.online import Online
from ..errors import TextAugError
from ..models import Examples
from ..models.inputs.collator import DataCollatorForRelations, Encoded
from ..schema.sources import as_table, in_arrow
from ..schema.targets import Classes


class Tokenized(Online):
    """Made by `online` with a tokenizer.

    Attributes:
        id2label, label2id: For the model's config.
    """

    row_type = dict

    def __init__(
        self,
        data: Dataset,
        augmenter: Augmenter,
        tokenizer: Any,
        label2id: Mapping[Any, int] | None,
        max_length: int | None,
    ) -> None:
        assert augmenter.schema is not None
        self.schema = augmenter.schema
        rows = Examples(as_table(data), self.schema).accepted()
        super().__init__(in_arrow(Dataset(rows.table)), augmenter, None)
        self.collator = DataCollatorForRelations(tokenizer, label2id, max_length=max_length)
        # A stock tokenizer reads the markers as text.
        self.collator.entities = self.schema.relation and self.collator.inputs.has_markers
        target = rows.learned_target()
        classes = self.collator.classes or target.classes
        if isinstance(target, Classes) and not label2id and _are_ids(classes):
            classes = tuple(range(max(classes) + 1))  # a class that these rows lack keeps its number
        self.target = replace(target, classes=classes)
        self.id2label = dict(enumerate(self.target.names))
        self.label2id = {name: number for number, name in self.id2label.items()}

    def encode(self, data: Any) -> Dataset:
        """Other rows, such as those for evaluation: not edited, and with the same numbers for the labels."""
        table = as_table(as_dataset(data))
        return Dataset.from_dict(self._encoded(Examples(table, self.schema.applied_to(table)).accepted()))

    def _plain(self, table: pa.Table) -> Encoded:
        return self._encoded(Examples(table, self.schema))

    def _encoded(self, rows: Examples) -> Encoded:
        if rows.schema.target is None:
            raise TextAugError(
                f"These rows lack the labels in {self.target.column!r}. Tokenise them yourself."
            )
        encoded = self.collator.encode_labelled(
            rows, replace(rows.schema.target, classes=self.target.classes)
        )
        return encoded | {"attention_mask": [[1] * len(ids) for ids in encoded["input_ids"]]}


def _are_ids(classes: tuple[Any, ...]) -> bool:
    """Numbers from 0 are a model's own; those from 1, such as stars, are names."""
    return (
        all(type(label) is int for label in classes) and min(classes) == 0 and max(classes) < 2 * len(classes)
    )

"""One class for each row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa

from . import scores
from .base import Described, Metric, Target
from .labels import class_labels, label_name, plain_values


@dataclass(frozen=True)
class Classes(Target):
    """A value is the name of a class."""

    task = "classes"
    purpose = "a label for a text"
    metrics: ClassVar[Mapping[str, Metric]] = {
        "macro_f1": scores.macro_f1,
        "accuracy": scores.accuracy,
        "semeval_f1": scores.semeval_f1,
        "kbp37_f1": scores.kbp37_f1,
        "relation_f1": scores.relation_f1,
    }

    def values(self, table: pa.Table, schema: Described) -> list[Any]:
        names = schema.class_names.get(self.column)
        return [label_name(value, names) for value in plain_values(table[self.column])]

    def learned(self, table: pa.Table, schema: Described) -> Self:
        self.read(table, schema)
        return self._with_classes(schema.class_names.get(self.column) or class_labels(table[self.column]))

    def labels_in(self, value: str) -> Sequence[str]:
        return [value]

    def value_of(self, name: str) -> str:
        return name

    def encode(self, values: Sequence[str]) -> list[Any]:
        return [ids[0] for ids in self._ids([[value] for value in values])]

    def decode(self, logits: np.ndarray) -> str:
        return self.names[logits.argmax()]

    def spelled(self, value: str) -> Any:
        return self._spelling(value)

    def default_metric(self) -> str:
        if any(map(scores.DIRECTION.search, self.names)):
            return "kbp37_f1" if "no_relation" in self.names else "semeval_f1"
        return "macro_f1"

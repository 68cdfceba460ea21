"""Any number of labels for each row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa

from ...errors import RowError
from ..nested import is_list
from . import scores
from .base import Described, Metric, Target
from .labels import class_labels, label_name, plain_values


@dataclass(frozen=True)
class MultiLabel(Target):
    """A value is a list of names. The column holds lists, or else strings such as "joy,anger".

    Args:
        separator: What stands between the labels in a string.
        multi_hot: Whether a list has a 0 or 1 for each label, as in [1, 0, 1].
        at_least_one: Whether every training row had a label, so that every prediction gets one.
    """

    separator: str = ","
    multi_hot: bool = False
    at_least_one: bool = False

    task = "multi-label"
    purpose = "any number of labels for a text"
    problem_type = "multi_label_classification"
    metrics: ClassVar[Mapping[str, Metric]] = {
        "micro_f1": scores.micro_f1,
        "macro_f1": scores.label_macro_f1,
        "accuracy": scores.subset_accuracy,
    }

    def _lists(self, table: pa.Table) -> list[Any]:
        """Each row's labels as the column spells them, or None."""
        listed, lists = is_list(table[self.column].type), []
        for row, value in enumerate(plain_values(table[self.column])):
            if value is None or (listed and None in value):
                value = None
            elif not listed:
                value = [part.strip() for part in str(value).split(self.separator) if part.strip()]
            elif self.multi_hot:
                width = len(self.classes) or len(table[self.column][0])
                if len(value) != width or not set(value) <= {0, 1}:
                    raise RowError(row, f"{self.column!r} must hold a 0 or a 1 for each of {width} labels.")
                value = [place for place, flag in enumerate(value) if flag]
            lists.append(value)
        return lists

    def values(self, table: pa.Table, schema: Described) -> list[Any]:
        names = None if self.multi_hot else schema.class_names.get(self.column)
        values = [labels and [label_name(label, names) for label in labels] for labels in self._lists(table)]
        return [None if None in (labels or ()) else labels for labels in values]

    def learned(self, table: pa.Table, schema: Described) -> Self:
        self.read(table, schema)
        lists = self._lists(table)
        classes: Sequence[Any]
        if self.multi_hot:
            classes = range(len(table[self.column][0]))
        else:
            found = pa.array([label for labels in lists for label in labels])
            classes = schema.class_names.get(self.column) or class_labels(found)
        return replace(self._with_classes(classes), at_least_one=all(lists))

    def labels_in(self, value: list[str]) -> Sequence[str]:
        return value

    def encode(self, values: Sequence[list[str]]) -> list[Any]:
        flags = np.zeros((len(values), len(self.classes)))
        for row, ids in enumerate(self._ids(values)):
            flags[row, ids] = 1
        return flags.tolist()

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -logits))

    def _chosen(self, logits: np.ndarray) -> np.ndarray:
        chosen = logits > 0
        chosen[logits.argmax()] |= self.at_least_one
        return chosen

    def confidence(self, logits: np.ndarray) -> float:
        return float(self.probabilities(np.where(self._chosen(logits), logits, -logits)).min())

    def decode(self, logits: np.ndarray) -> list[str]:
        return [self.names[index] for index in np.flatnonzero(self._chosen(logits))]

    def spelled(self, value: list[str]) -> list[Any]:
        if self.multi_hot:
            return [int(name in value) for name in self.names]
        return list(map(self._spelling, value))

    def as_text(self, prediction: list[Any]) -> str:
        return self.separator.join(map(str, prediction))

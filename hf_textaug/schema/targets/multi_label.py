"""Any number of labels for each row."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa

from ...errors import RowError
from . import scores
from .base import Described, Metric, Target
from .labels import class_labels, label_name, plain_values

_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|(\d+)(?:\.0*)?""")


def written_list(text: str) -> list[Any]:
    """The names or whole numbers of a list as Python or NumPy prints it: ['joy', 'anger'] or [1 0 1]."""
    return [int(number) if number else one or other for one, other, number in _ITEM.findall(text)]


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
        values, lists = list(map(self._parts, plain_values(table[self.column]))), []
        width = len(self.classes) or len(next(filter(None, values), ()))
        for row, labels in enumerate(values):
            flags = labels is not None and len(labels) == width and set(labels) <= {0, 1}
            if self.multi_hot and labels is not None and not flags:
                raise RowError(row, f"{self.column!r} must hold a 0 or a 1 for each of {width} labels.")
            # A list of ids holds none twice, so beyond two classes flags cannot be mistaken for one.
            if labels is not None and flags and (self.multi_hot or len(self.classes) > 2):
                labels = [place for place, flag in enumerate(labels) if flag]
            lists.append(labels)
        return lists

    def _parts(self, value: Any) -> list[Any] | None:
        if value is None or isinstance(value, list):
            return None if value is None or None in value else value
        if str(value).startswith("["):
            return written_list(value)
        # Other rows may use another separator, unless a class has it in its name.
        others = [mark for mark in ",|;" if self.classes and mark not in "".join(self.names)]
        parts = re.split("|".join(map(re.escape, [self.separator, *others])), str(value))
        return [part.strip() for part in parts if part.strip()]

    def values(self, table: pa.Table, schema: Described) -> list[Any]:
        names = None if self.multi_hot else schema.class_names.get(self.column)
        values = [labels and [label_name(label, names) for label in labels] for labels in self._lists(table)]
        return [None if None in (labels or ()) else labels for labels in values]

    def learned(self, table: pa.Table, schema: Described) -> Self:
        self.read(table, schema)
        lists = self._lists(table)
        classes: Sequence[Any]
        if self.multi_hot:
            classes = range(len(self._parts(table[self.column][0].as_py()) or ()))
        else:
            found = pa.array([label for labels in lists for label in labels])
            classes = schema.class_names.get(self.column) or class_labels(found)
        return replace(self._with_classes(classes), at_least_one=all(lists))

    def labels_in(self, value: list[str]) -> Sequence[str]:
        return value

    def value_of(self, name: str) -> list[str]:
        return [name]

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

    def margin(self, logits: np.ndarray) -> float:
        return float(np.abs(logits).min())

    def decode(self, logits: np.ndarray) -> list[str]:
        return [self.names[index] for index in np.flatnonzero(self._chosen(logits))]

    def spelled(self, value: list[str]) -> list[Any]:
        if self.multi_hot:
            return [int(name in value) for name in self.names]
        return list(map(self._spelling, value))

    def as_text(self, prediction: list[Any]) -> str:
        return self.separator.join(map(str, prediction))

"""What every target does."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pyarrow as pa

from ...errors import RowError, TextAugError, unknown
from ..fields import TextField
from .scores import Scores

IGNORED = -100  # the label of padding, and of a token's later pieces
Metric = Callable[[Sequence, Sequence], Scores]


class Described(Protocol):
    """What a target needs of its schema."""

    @property
    def texts(self) -> tuple[TextField, ...]: ...

    @property
    def class_names(self) -> Mapping[str, list[str]]: ...


@dataclass(frozen=True)
class Target:
    """The column that a model learns to predict.

    `read` gives a *value* for each row, in a form that does not depend on how the column spells it. `encode`
    turns a value into what the loss takes, and `decode` a model's outputs into a value again.

    Args:
        classes: The model's outputs, as the data spells them. They are known once the target has `learned`.
    """

    column: str
    classes: tuple[Any, ...] = ()

    task: ClassVar[str]
    purpose: ClassVar[str]  # what a model predicts, for its card
    problem_type: ClassVar[str] = "single_label_classification"  # transformers' name for the loss
    metrics: ClassVar[Mapping[str, Metric]]

    def values(self, table: pa.Table, schema: Described) -> list[Any]:
        """Each row's value, or None where it has no label."""
        raise NotImplementedError

    def read(self, table: pa.Table, schema: Described) -> list[Any]:
        """The values of rows that must all have one."""
        values = self.values(table, schema)
        if None in values:
            raise RowError(values.index(None), f"{self.column!r} has no label. Label the row or remove it.")
        return values

    def learned(self, table: pa.Table, schema: Described) -> Self:
        """This target with what the training rows tell. Rows that are unfit for training are refused."""
        raise NotImplementedError

    def reads_like(self, other: "Target") -> bool:
        return type(other) is type(self) and other.column == self.column

    def labels_in(self, value: Any) -> Sequence[str]:
        """The classes that a value holds."""
        raise NotImplementedError

    def value_of(self, name: str) -> Any:
        """The value of a row that has just this class, or None where there can be no such row."""

    def scored_as(self, label: str) -> str:
        """What a label counts as in a score; "" for nothing."""
        return label

    def config(self) -> dict[str, Any]:
        """The settings of a transformers head for this target."""
        id2label = dict(enumerate(self.names))
        label2id = {name: index for index, name in id2label.items()}
        return {"id2label": id2label, "label2id": label2id, "problem_type": self.problem_type}

    def encode(self, values: Sequence[Any]) -> list[Any]:
        raise NotImplementedError

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        shifted = np.exp(logits - logits.max(-1, keepdims=True))
        return shifted / shifted.sum(-1, keepdims=True)

    def confidence(self, logits: np.ndarray) -> float | None:
        """The chance that the model gives to the least sure part of one row's prediction."""
        return float(self.probabilities(logits).max(-1).min(initial=1))

    def margin(self, logits: np.ndarray) -> float:
        """By how much one row's logits would have to change for another prediction."""
        best = np.partition(logits, -2, axis=-1)
        return float(np.min(best[..., -1] - best[..., -2], initial=np.inf))

    def decode(self, logits: np.ndarray) -> Any:
        """One row's value."""
        raise NotImplementedError

    def spelled(self, value: Any) -> Any:
        """A value as the training rows would hold it."""
        return value

    def as_text(self, prediction: Any) -> str:
        """A spelled value, for one line of output."""
        return str(prediction).lower() if isinstance(prediction, bool) else str(prediction)

    def strata(self, values: Sequence[Any]) -> list[Any]:
        """What a split spreads evenly: by default each row's rarest class."""
        rows = [[] if value is None else self.labels_in(value) for value in values]
        counts = Counter(label for labels in rows for label in labels)
        return [min(labels, key=counts.__getitem__, default=None) for labels in rows]

    def sample_size(self, values: Sequence[Any]) -> int:
        """How many things a score of these values rests on."""
        return len(values)

    @property
    def finds_entities(self) -> bool:
        return False

    def default_metric(self) -> str:
        return next(iter(self.metrics))

    def metric(self, asked: str | None = None) -> str:
        """The metric that was asked for, or else the one that the classes call for."""
        if asked and asked not in self.metrics:
            raise TextAugError(
                f"The metric {asked!r} does not fit these labels. Use {' or '.join(self.metrics)}."
            )
        return asked or self.default_metric()

    @cached_property
    def names(self) -> list[str]:
        return list(map(str, self.classes))

    def _with_classes(self, classes: Sequence[Any]) -> Self:
        if len(classes) < 2:
            raise TextAugError(
                f"A classifier needs two labels or more, and {self.column!r} has {list(classes)}."
            )
        return replace(self, classes=tuple(classes))

    def _ids(self, rows: Sequence[Sequence[str]]) -> list[list[int]]:
        """The number of each class in each row."""
        ids = {name: index for index, name in enumerate(self.names)}
        for row, labels in enumerate(rows):
            for label in labels:
                if label not in ids:
                    raise RowError(row, str(unknown("label", label, ids)))
        return [[ids[label] for label in labels] for labels in rows]

    def _spelling(self, name: str) -> Any:
        return self.classes[self.names.index(name)]

"""Predictions for a file of any size, a part at a time, shared among a launcher's processes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from tqdm.auto import tqdm

from ..errors import rows_from
from ..schema import Schema
from ..schema.json_values import dumps
from ..schema.sources import tables
from ..schema.targets import CharacterSpans, MultiLabel, Number, Tags
from .classifier import Classifier
from .inputs.examples import Examples
from .training.processes import Processes

PREDICTION = "prediction"
_ROWS = 5000  # in a part; enough for batches of like length
_SPAN = {"start": pa.int64(), "end": pa.int64(), "label": pa.string()}
_ENTITY = pa.struct(_SPAN | {"text": pa.string()})
_RELATION = pa.struct({"head": _ENTITY, "tail": _ENTITY, "label": pa.string(), "confidence": pa.float64()})

Part = tuple[pa.Table, list[Any], list[Any]]  # rows, their predictions and their confidences


@dataclass
class Labeller:
    """Without a `schema`, each row's prediction is a list of relations, among entities that `tagger` may find."""

    model: Classifier
    schema: Schema | None
    tagger: Classifier | None
    roles: dict[str, Any]
    done: int = 0

    @classmethod
    def of(
        cls, model: Classifier, first: pa.Table, entities: str | None, roles: dict[str, Any]
    ) -> "Labeller":
        """The `first` rows decide how all are read."""
        if entities or model.reads_documents(first, **roles):
            return cls(model, None, Classifier.load(entities) if entities else None, roles)
        return cls(model, model.examples(first, **roles).schema, None, roles)

    def stream(self, parts: Iterable[pa.Table]) -> Iterator[Part]:
        processes = Processes.joined(alone=False)
        with tqdm(
            unit=" rows", unit_scale=True, leave=False, disable=True if processes.rank else None
        ) as bar:
            for table in tables(parts, _ROWS):

                def share(rows: range, table: pa.Table = table) -> list[tuple[Any, Any]]:
                    with rows_from(self.done, rows):
                        return self._predicted(
                            table if len(rows) == len(table) else table.take(pa.array(rows, "int64"))
                        )

                found = processes.shared(share, len(table))
                self.done += len(table)
                bar.update(len(table))
                yield table, [prediction for prediction, _ in found], [confidence for _, confidence in found]

    def _predicted(self, table: pa.Table) -> list[tuple[Any, Any]]:
        if self.schema is None:
            return [(found, None) for found in self.model.predict_relations(table, self.tagger, **self.roles)]
        return list(zip(*self.model.predict_with_confidence(Examples(table, self.schema)), strict=True))

    def table(self, rows: pa.Table, predictions: list[Any], confidences: list[Any]) -> pa.Table:
        """The rows with a column for each, of one type in all parts."""
        rows = rows.append_column(PREDICTION, pa.array(predictions).cast(self._type))
        if self.schema is None or isinstance(self.model.target, Number):
            return rows
        name = "prediction_confidence" if "confidence" in rows.column_names else "confidence"
        return rows.append_column(name, pa.array([round(each, 4) for each in confidences], pa.float64()))

    @property
    def _type(self) -> pa.DataType:
        target = self.model.target
        if self.schema is None or isinstance(target, CharacterSpans):
            return pa.list_(_RELATION if self.schema is None else pa.struct(_SPAN))
        if isinstance(target, Number):
            return pa.float64()
        label = pa.array(target.classes).type
        return pa.list_(label) if isinstance(target, Tags | MultiLabel) else label

    def as_text(self, prediction: Any) -> str:
        return dumps(prediction) if self.schema is None else self.model.target.as_text(prediction)

    def described(self) -> str:
        if self.schema is None:
            return f"Found the relations among the entities of {self.done:,} rows."
        return self.schema.described(input=self.done)

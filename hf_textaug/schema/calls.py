"""One call of an augmenter, on whatever it is given: a string, a list, a row, a batch or a table."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..engine import Batch, Draws, Notes, Strings
from ..errors import rows_from
from .markers import fold_markers, unfold_markers
from .passages import RowLabels, check_lengths
from .records import text_list, update_records
from .roles import Roles
from .rows import Rewrite, Rows, check_editable
from .schema import Schema
from .sources import BATCH_ROWS

_NO_NOTES = Notes()


class Call(NamedTuple):
    """`articles` keeps English "a" and "an" right before an entity that follows its twin in another field."""

    rewrite: Rewrite
    schema_for: Callable[[pa.Schema], Schema]
    roles: Roles
    copy: int
    epoch: int
    articles: bool

    def on(self, data: Any, from_map: Sequence[Any] = ()) -> Any:
        """`from_map` may hold the rows' indices, then a process's rank, and then the split's name."""
        first = 0
        for extra in reversed(from_map):
            if isinstance(extra, int | list | np.ndarray | np.integer):
                first = int(np.ravel(extra)[0]) if np.size(extra) else 0
            elif extra is not None and not str(extra).startswith("train"):
                return self._replace(rewrite=_unchanged).on(data) if self.roles.edits else data
        if isinstance(data, str) and not self.roles.tokenizer:
            return self._on_string(data)
        if data is None or isinstance(data, str):
            return self.on([data])[0]
        if (texts := text_list(data)) is not None:
            table = pa.table({"text": pa.array(texts, pa.large_string())})
            return self._columns(table, Schema.plain(self.roles.tokenizer))["text"].to_pylist()
        with rows_from(first):
            if isinstance(data, pa.Table):
                return self.on_table(data)
            return update_records(data, self.roles, self._columns)

    def on_table(self, table: pa.Table) -> pa.Table:
        for name, values in self._columns(table).items():
            if (index := table.schema.get_field_index(name)) < 0:
                table = table.append_column(name, values)
            else:
                table = table.set_column(index, table.field(index).with_type(values.type), values)
        return table

    def _on_string(self, text: str, notes: Notes = _NO_NOTES) -> str:
        """The short way for a single string, which has no annotation in another column."""
        strings = Strings.of((text,))
        check_lengths(strings)
        batch, marked = Batch(*strings, notes=notes), "<" in text
        edited = self.rewrite(
            fold_markers(batch) if marked else batch, Draws.of(*strings, self.copy, self.epoch)
        )
        return (unfold_markers(edited) if marked else edited).data.tobytes().decode()

    def _columns(self, table: pa.Table, schema: Schema | None = None) -> dict[str, Any]:
        """The columns that change."""
        schema = schema or self.schema_for(table.schema)
        if len(table) == 1 and (name := schema.lone_text) and (text := table[name][0].as_py()) is not None:
            check_editable(schema, table)
            return {name: pa.array([self._on_string(text, RowLabels(schema, table))], table[name].type)}
        starts, parts = range(0, max(len(table), 1), BATCH_ROWS), []
        for start in starts:
            with rows_from(start):
                rows = Rows(schema, table.slice(start, BATCH_ROWS))
                parts.append(rows.rewritten(self.rewrite, self.copy, self.epoch, self.articles))
        if len(parts) == 1:
            return parts[0]
        return {
            name: pa.chunked_array(
                part[name] if name in part else table[name].slice(start, BATCH_ROWS).combine_chunks()
                for part, start in zip(parts, starts, strict=True)
            )
            for name in dict.fromkeys(name for part in parts for name in part)
        }


def _unchanged(batch: Batch, draws: Draws) -> Batch:
    return batch

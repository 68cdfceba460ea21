"""Rows without labels, from any layout, in the one plain layout in which a model then labels them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import Dataset

from ...errors import RowError, TextAugError
from ...schema import Schema
from ...schema.fields import TextField
from ...schema.markers import check_markers
from ...schema.targets import PerWord
from ..inputs.examples import Examples, has_column_names, table_of


def plain_rows(rows: Examples, schema: Schema) -> Examples:
    """Only what a model with `schema` reads of the rows: their words, their text or their pair of texts."""
    columns: dict[str, pa.Array]
    if isinstance(target := schema.required_target(), PerWord):
        words = [row.texts for row in rows.words(target)]
        columns = {"tokens": pa.array(words, pa.list_(pa.string()))}
    else:
        first, *others = rows.fields
        columns = {"text": pa.array(first, pa.string())}
        if others:
            columns["text_pair"] = pa.array(map(" ".join, zip(*others, strict=True)), pa.string())
    return Examples(pa.table(columns), Schema(tuple(TextField(name, name == "tokens") for name in columns)))


def with_labels(rows: Examples, values: list[Any], schema: Schema) -> Examples:
    """Plain rows with these values of the schema's target; for a tagger, with these tags."""
    role, task = ("tags", "tags") if isinstance(schema.target, PerWord) else ("label", schema.task)
    listed = task in ("tags", "multi-label")
    table = rows.table.append_column(role, pa.array(values, pa.list_(pa.string()) if listed else None))
    return Examples(table, Schema.infer(table, text=rows.table.column_names, task=task, **{role: role}))


def sample(rows: Examples, most: int) -> Examples:
    """At most so many of the rows, and always the same ones."""
    chosen = np.sort(np.random.default_rng(0).permutation(len(rows))[:most])
    return Examples(rows.table.take(chosen), rows.schema)


def separated(train: Dataset, unlabelled: Any, schema: Schema) -> tuple[Dataset, Examples]:
    """The rows of `train` that have a label; and as plain rows, each text once, its others and `unlabelled`."""
    rows = Examples(table_of(train), schema)
    values = schema.required_target().values(rows.table, schema)
    blank = np.array([value is None for value in values], bool) | np.array(schema.rejected(rows.table), bool)
    if blank.any() and schema.relation:  # now, while a fault can still be named by its row
        check_markers(rows.sentences)
    if blank.all() and len(rows):
        raise TextAugError(f"No row has a label in {schema.required_target().column!r}. Label some of them.")
    parts = [plain_rows(Examples(rows.table.filter(blank), schema), schema)]
    if blank.any():
        train = train.select(np.flatnonzero(~blank), keep_in_memory=True)
    if unlabelled is not None:
        given = unlabelled if isinstance(unlabelled, Examples) else _read_like(unlabelled, schema)
        parts.append(plain_rows(given, schema))
    joined = Examples(pa.concat_tables(part.table for part in parts), parts[0].schema)
    distinct = {text: row for row, text in enumerate(joined.sentences) if text.strip()}
    return train, Examples(joined.table.take(np.array(list(distinct.values()), int)), joined.schema)


def report_shared(
    pool: Examples, held_out: Mapping[str, Examples], schema: Schema, say: Callable[[str], None]
) -> None:
    for split, rows in held_out.items():
        if shared := len(set(pool.sentences).intersection(plain_rows(rows, schema).sentences)):
            say(
                f"{shared:,} unlabelled row(s) are also {split} rows. Their labels are not seen, but their "
                "texts are."
            )


def _read_like(data: Any, schema: Schema) -> Examples:
    table = table_of(data, pairs=len(schema.texts) > 1)
    if not len(table):
        raise TextAugError("There are no unlabelled rows. Give some, or leave them out.")
    found = schema.applied_to(table, **({} if has_column_names(data) else {"text": table.column_names}))
    if len(found.texts) != len(schema.texts) or bool(found.texts[0].chat) != bool(schema.texts[0].chat):
        own, theirs = (" and ".join(map(str, each.texts)) for each in (schema, found))
        raise TextAugError(
            f"The training rows have the text {own}, and the unlabelled rows {theirs}. Give all rows one layout."
        )
    rows = Examples(table, found)
    if schema.relation:
        try:
            check_markers(rows.sentences)
        except RowError as error:
            raise TextAugError(f"Among the unlabelled rows: {error}") from None
    return rows

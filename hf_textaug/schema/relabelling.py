"""Another label for the rows that an edit has changed, as when a typo makes a correct sentence incorrect."""

import pyarrow as pa
import pyarrow.compute as pc

from ..engine.compiled import Array
from ..errors import TextAugError, unknown
from .nested import column
from .schema import Schema


def relabelled(schema: Schema, table: pa.Table, changed: Array) -> dict[str, pa.Array]:
    """The label column, with the role `relabel` in the `changed` rows."""
    name, new = schema.label, schema.roles.relabel
    if name is None or pa.types.is_nested(table[name].type):
        raise TextAugError("relabel needs a column with one label a row. Name it with label= or --label.")
    labels, names = column(table, name), schema.class_names.get(name, [])
    if names and new not in names:
        raise unknown("label", str(new), names)
    try:
        value = pa.array([str(names.index(new)) if new in names else new]).cast(labels.type)[0]
        return {name: pc.if_else(changed, value, labels)}
    except pa.ArrowException:
        raise TextAugError(
            f"The labels in {name!r} are of type {labels.type}, which cannot hold {new!r}. Give them and relabel one "
            "type. For a ClassLabel in a stream, call aug.fit(ds) or .on(features=ds.features) first."
        ) from None

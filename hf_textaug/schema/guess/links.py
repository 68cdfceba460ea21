"""Where a row lists the relations among its entities."""

from .. import tuples
from ..fields import Links, TextField
from ..nested import Path
from . import names
from .columns import Columns
from .spans import entity_spans


def find_links(columns: Columns, field: TextField) -> Links | None:
    if not (entities := entity_spans(field)):
        return None
    start, starts = entities[0].start, {span.start[:-1]: span.start for span in field.spans}
    # Label Studio keeps an entity's id beside the object that holds its offsets.
    ids = next(
        ((*record, "id") for record in (start[:-1], start[:-2]) if "id" in columns.keys(*record)), None
    )
    for record, keys in columns.records.items():
        if (
            not (label := _label(columns, record))
            or record in starts
            or not names.LINK_LISTS.search(record[-1])
        ):
            continue
        for head, tail in (((*record, first), (*record, second)) for first, second in names.ENDS):
            if head in starts and tail in starts:
                return Links(start, starts[head], starts[tail], label)
            if head[-1] in keys and tail[-1] in keys:
                return Links(
                    start, head, tail, label, ids, (*record, "direction") if "direction" in keys else None
                )
    return None


def _label(columns: Columns, record: Path) -> Path | None:
    keys = columns.keys(*record)
    key = next((key for key in names.LINK_LABELS if key in keys and keys[key][1]), None)
    if key is None:
        return None
    listed = keys[key][1] > min(depth for _, depth in keys.values())
    return (*record, key, tuples.FIRST) if listed else (*record, key)

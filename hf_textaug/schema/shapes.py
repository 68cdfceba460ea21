"""The shapes in which data sets keep spans."""

import re
from collections.abc import Collection, Mapping

import pyarrow as pa

from ..errors import TextAugError
from .nested import Path, leaves
from .spans import SpanColumn

Types = Mapping[str, pa.DataType]
_ARGUMENTS = (("e1", "subj", "h", "e1|subj|head"), ("e2", "obj", "t", "e2|obj|tail"))


def span_columns(types: Types, tokenized: bool, declared: Collection[str]) -> list[SpanColumn]:
    found = []
    for role, side, holder, _ in _ARGUMENTS:
        if tokenized and {f"{side}_start", f"{side}_end"} <= types.keys():  # TACRED
            kind = (f"{side}_type",) if f"{side}_type" in types else None
            found.append(SpanColumn((f"{side}_start",), (f"{side}_end",), None, kind, role, inclusive=True))
        elif "pos" in (inner := _fields(types, holder)) and inner["pos"][1] == 1:  # OpenNRE
            text = (holder, "name") if "name" in inner else None
            found.append(SpanColumn((holder, "pos"), (holder, "pos"), text, None, role))
    # Ranges of tokens may or may not include their end, so they have to be declared.
    for name in declared if tokenized else types:
        column = _nested(types, name) or (_side_by_side(types, name) if name in declared else None)
        if column and not any(name == path[0] for span in found for path in span.paths):
            found.append(column)
    for name in set(declared) - {path[0] for span in found for path in span.paths}:
        if any(not pa.types.is_null(kind) for _, kind, _ in leaves(types[name], ())):
            raise TextAugError(
                f"{name!r} is not spans. It needs the fields 'start' and 'end', or a column beside it whose "
                "name has 'end' where its own has 'start'."
            )
    return found


def _fields(types: Types, name: str) -> dict[str, tuple[pa.DataType, int]]:
    inside = leaves(types[name], ()) if name in types else ()
    return {path[0]: (kind, depth) for path, kind, depth in inside if len(path) == 1}


def _nested(types: Types, name: str) -> SpanColumn | None:
    inner = _fields(types, name)

    def path(*options: str) -> Path | None:
        return next(((name, option) for option in options if option in inner), None)

    if (start := path("answer_start")) and path("text"):
        return SpanColumn(start, path("answer_end"), path("text"), answer=True)
    start, end = (
        path("start", "start_offset", "start_char", "begin", "from"),
        path("end", "end_offset", "end_char", "to"),
    )
    kinds = [inner[side[1]][0] for side in (start, end) if side]
    if start and end and all(pa.types.is_integer(kind) or pa.types.is_null(kind) for kind in kinds):
        text = path("text", "word", "mention", "term", "value")
        return SpanColumn(start, end, text, path("label", "type", "entity_group", "entity", "tag"))
    return None


def _side_by_side(types: Types, name: str) -> SpanColumn | None:
    end = re.sub("start|begin", "end", name).replace("from", "to")
    role = next((role for role, _, _, names in _ARGUMENTS if re.match(names, name)), None)
    return SpanColumn((name,), (end,), role=role) if end != name and end in types else None

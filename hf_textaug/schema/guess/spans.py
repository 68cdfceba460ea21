"""The shapes in which data sets keep spans."""

import re
from dataclasses import replace

import pyarrow as pa

from ...errors import TextAugError
from ..nested import Path, leaves
from ..spans import SpanColumn
from . import names
from .columns import Columns


def span_columns(
    columns: Columns, texts: list[str], tokenized: list[str]
) -> dict[str, tuple[SpanColumn, ...]]:
    """The spans of each text."""
    found: dict[str, tuple[SpanColumn, ...]] = dict.fromkeys(texts, ())
    taken = set(texts)
    # A relation's arguments come first, in their order.
    for name in dict.fromkeys(("subj_start", "h", "obj_start", "t", *columns.types)):
        if name in columns.types and name not in taken:
            text = columns.owner(name, texts)
            if span := _span_column(columns, name, text in tokenized):
                found[text] += (span,)
                taken.update(path[0] for path in span.paths)
    if shapeless := set(columns.roles.spans) - taken:
        raise TextAugError(
            f"{min(shapeless)!r} is not spans. It needs the fields 'start' and 'end', or a column beside it whose "
            "name has 'end' where its own has 'start'."
        )
    return found


def _span_column(columns: Columns, name: str, tokenized: bool) -> SpanColumn | None:
    keys, declared = columns.keys(name), name in columns.roles.spans
    if tokenized and name in ("subj_start", "obj_start") and (tacred := _side_by_side(columns, name)):
        kind = name.replace("start", "type")
        return replace(tacred, kind=(kind,) if kind in columns.types else None, inclusive=True)
    if name in ("h", "t") and "pos" in keys and keys["pos"][1] == 1:  # OpenNRE
        text = (name, "name") if "name" in keys else None
        return SpanColumn((name, "pos"), (name, "pos"), text, role=_role(name), links=_links(columns, name))
    if declared and all(pa.types.is_null(kind) for _, kind, _ in leaves(columns.types[name], ())):
        return SpanColumn((name, "start"), (name, "end"))  # no row has a span, so the column has no shape
    if declared:
        return _nested(columns, name, tokenized) or _side_by_side(columns, name)
    # Ranges of tokens may or may not include their end, so they have to be declared.
    return None if tokenized or not keys else _nested(columns, name, tokenized)


def _role(name: str) -> str | None:
    side = re.split("[_ ]|(?=start|begin)", name.lower())[0]
    return next((role for role, sides in names.ARGUMENTS.items() if side in sides), None)


def _links(columns: Columns, name: str) -> tuple[Path, ...]:
    # In a list of spans, `id` numbers the annotation, and relations refer to it.
    keys = [key for key in columns.keys(name) if names.LINKS.fullmatch(key) or (key == "id" and _role(name))]
    return tuple((name, key) for key in keys)


def _nested(columns: Columns, name: str, tokenized: bool) -> SpanColumn | None:
    keys = columns.keys(name)

    def path(*options: str) -> Path | None:
        return next(((name, option) for option in options if option in keys), None)

    if (start := path("answer_start")) and path("text"):
        return SpanColumn(start, path("answer_end"), path("text"), answer=True, quoted=True)
    start = path("start", "start_offset", "start_char", "begin", "from")
    end = path("end", "end_offset", "end_char", "to")
    if not start or not end:
        return None
    if not all(
        pa.types.is_integer(keys[key][0]) or pa.types.is_null(keys[key][0]) for _, key in (start, end)
    ):
        return None
    quote = path(
        "text", "word", "mention", "term", "surface", "span_text", "entity_text", "phrase", "content"
    )
    return SpanColumn(
        start,
        end,
        text=quote or path("value", "name"),
        kind=path(
            "label",
            "type",
            "entity_group",
            "entity",
            "tag",
            "entity_type",
            "category",
            "class",
            "ner",
            "kind",
        ),
        role=_role(name) if keys[start[1]][1] == 0 else None,
        quoted=bool(quote) and not tokenized,
        links=_links(columns, name),
    )


def _side_by_side(columns: Columns, name: str) -> SpanColumn | None:
    end = re.sub("start|begin", "end", name).replace("from", "to")
    return SpanColumn((name,), (end,), role=_role(name)) if end != name and end in columns.types else None

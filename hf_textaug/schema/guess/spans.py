"""The shapes in which data sets keep spans: objects at any depth, tuples, and columns side by side."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import TextAugError
from .. import tuples
from ..fields import TextField
from ..nested import Path, flatten, leaves
from ..spans import SpanColumn
from . import names
from .columns import Columns

_STARTS = ("start", "start_offset", "start_char", "begin", "from", "startOffset")
_ENDS = ("end", "end_offset", "end_char", "to", "endOffset")
_QUOTES = ("text", "word", "mention", "term", "surface", "span_text", "entity_text", "phrase", "content")
_KINDS = (
    *("label", "labels", "type", "entity_group", "entity", "tag"),
    *("entity_type", "category", "class", "ner", "kind"),
)
_FEWEST_RANGES = 10  # that must be seen to tell whether ranges of tokens include their end


def span_columns(
    columns: Columns, texts: list[str], tokenized: list[str]
) -> dict[str, tuple[SpanColumn, ...]]:
    """The spans of each text."""
    found: dict[str, tuple[SpanColumn, ...]] = dict.fromkeys(texts, ())
    taken = {*texts, token_table(columns)}
    # A relation's arguments come first, in their order.
    for name in dict.fromkeys(("subj_start", "h", "obj_start", "t", *columns.types)):
        if name in columns.types and name not in taken:
            text = columns.owner(name, texts)
            for span in _spans_in(columns, name, text if text in tokenized else None):
                found[text] += (span,)
                taken.update(path[0] for path in span.paths)
    if shapeless := set(columns.roles.spans) - taken:
        raise TextAugError(
            f"{min(shapeless)!r} is not spans. It needs the fields 'start' and 'end', or a column beside it whose "
            "name has 'end' where its own has 'start'."
        )
    # Of spans that cover the same words, the last is the innermost, and that is the one which is replaced.
    return {text: tuple(sorted(spans, key=lambda span: not span.suggested)) for text, spans in found.items()}


def entity_spans(field: TextField) -> list[SpanColumn]:
    """The spans that mark entities; those that an annotator made come first."""
    return sorted(
        (span for span in field.spans if not span.answer and not span.role), key=lambda s: s.suggested
    )


def token_table(columns: Columns) -> str | None:
    """The column that lists a running text's tokens, each with its offsets."""
    tables = [name for name in columns.lists if {"text", "start", "end"} <= columns.keys(name).keys()]
    return names.first_named(names.TOKENS, tables)


def _spans_in(columns: Columns, name: str, tokens: str | None) -> list[SpanColumn]:
    """`tokens` names the text, if that is a list of tokens."""
    keys, declared = columns.keys(name), name in columns.roles.spans
    if tokens and name in ("subj_start", "obj_start") and (tacred := _side_by_side(columns, name)):
        kind = name.replace("start", "type")
        return [replace(tacred[0], kind=(kind,) if kind in columns.types else None, inclusive=True)]
    if name in ("h", "t") and "pos" in keys and keys["pos"][1] == 1:  # OpenNRE
        text, links = (name, "name") if "name" in keys else None, _links(columns, (name,))
        return [SpanColumn((name, "pos"), (name, "pos"), text, role=_role(name), links=links)]
    inside = list(leaves(columns.types[name], (name,)))
    if declared and all(pa.types.is_null(kind) for _, kind, _ in inside):
        return [SpanColumn((name, "start"), (name, "end"))]  # no row has a span, so the column has no shape
    records = (_record(columns, path, bool(tokens)) for path in columns.records if path[0] == name)
    found = [span for span in records if span]
    found += [
        SpanColumn((*path, "start"), (*path, "end"), kind=(*path, "label"))
        for path, kind, depth in inside
        if depth == 2 and _holds_tuples(columns, path, kind, bool(tokens))
    ]
    if declared:
        return found or _side_by_side(columns, name)
    if not tokens:
        return found
    ranges = ((span, _includes_end(columns, span, tokens)) for span in found)
    return [replace(span, inclusive=inclusive) for span, inclusive in ranges if inclusive is not None]


def _holds_tuples(columns: Columns, path: Path, kind: pa.DataType, tokenized: bool) -> bool:
    if path[0] in columns.roles.spans:
        return len(path) == 1
    if not names.TUPLES.fullmatch(path[-1]) and path[:-1] != ("spans",):
        return False
    # Beside tokens, plain lists may as well hold several tags for each token.
    return isinstance(kind, pa.BaseExtensionType) or (
        pa.types.is_integer(kind) and not tokenized and path[-1] in ("spans", "entities")
    )


def _includes_end(columns: Columns, span: SpanColumn, tokens: str) -> bool | None:
    """Ranges of tokens may or may not. Where nothing tells, they have to be declared."""
    if tokens == "tokenized_text":  # GLiNER
        return True
    if columns.rows is None or span.end is None:
        return None
    starts, ends = (flatten(columns.rows, path)[0] for path in (span.start, span.end))
    if len(starts) < _FEWEST_RANGES or len(starts) != len(ends):
        return None
    rows = flatten(columns.rows, span.end)[1]
    if pc.any(pc.greater(ends, pc.list_value_length(columns.rows[tokens]).take(rows))).as_py():
        return None  # they count characters
    # Among so many entities some are one token long, and that shows how they are counted.
    return {0: True, 1: False}.get(pc.min(pc.subtract(ends, starts)).as_py())


def _role(name: str) -> str | None:
    side = re.split("[_ ]|(?=start|begin)", name.lower())[0]
    return next((role for role, sides in names.ARGUMENTS.items() if side in sides), None)


def _links(columns: Columns, record: Path) -> tuple[Path, ...]:
    # In a list of spans, `id` numbers the annotation, and relations refer to it.
    keys = columns.keys(*record)
    return tuple(
        (*record, key) for key in keys if names.LINKS.fullmatch(key) or (key == "id" and _role(record[0]))
    )


def _record(columns: Columns, record: Path, tokenized: bool) -> SpanColumn | None:
    keys = columns.keys(*record)

    def path(*options: str, depth: int | None = None) -> Path | None:
        present = (option for option in options if option in keys and depth in (None, keys[option][1]))
        return next(((*record, option) for option in present), None)

    if (start := path("answer_start")) and path("text"):
        return SpanColumn(start, path("answer_end"), path("text"), answer=True, quoted=True)
    start, end = path(*_STARTS), path(*_ENDS)
    if not start or not end or (start[-1] == "from" and "relation" in record[-1]):
        return None
    if not all(
        pa.types.is_integer(kind) or pa.types.is_null(kind) for kind, _ in (keys[start[-1]], keys[end[-1]])
    ):
        return None
    depth = keys[start[-1]][1]
    quote, kind = path(*_QUOTES, depth=depth), path(*_KINDS, depth=depth)
    if not kind and (listed := path(*_KINDS, depth=depth + 1)):
        kind = (*listed, tuples.FIRST)
    if len(record) > 1:
        # Deep within a column, a range may be about anything, such as a recording or another version of the text.
        marks = quote or (kind and depth) or any(record[-1] in ends for ends in names.ENDS)
        elsewhere = any("text" in columns.keys(*record[:size]) for size in range(1, len(record)))
        if not marks or elsewhere:
            return None
    span = SpanColumn(
        start,
        end,
        text=quote or path("value", "name"),
        kind=kind,
        role=_role(record[0]) if depth == 0 and len(record) == 1 else None,
        suggested=bool(set(names.SUGGESTED).intersection(record)),
        quoted=bool(quote) and not tokenized,
        links=_links(columns, record),
    )
    if not (token_table(columns) and (first := path("token_start")) and (last := path("token_end"))):
        return span
    # Prodigy's relations also name each entity by its last token: `head` beside `head_span`.
    twin = record[-1].removesuffix("_span")
    twins = [(*record[:-1], twin)] if twin in columns.keys(*record[:-1]) else []
    return replace(span, first_tokens=(first,), last_tokens=(last, *twins))


def _side_by_side(columns: Columns, name: str) -> list[SpanColumn]:
    end = re.sub("start|begin", "end", name).replace("from", "to")
    return [SpanColumn((name,), (end,), role=_role(name))] if end != name and end in columns.types else []

"""Columns that point into the text in a way that cannot be followed. An edit would leave them wrong."""

import re

import pyarrow as pa

from ...errors import TextAugError
from ..fields import Links, TextField
from ..nested import Path, flatten, is_list, is_text, leaves
from . import names
from .columns import Columns

Leaf = tuple[Path, pa.DataType, int]  # with the number of lists that hold it

_EDGE = re.compile(r"(start|end|begin|offset|span)s?|indices|indexes|positions")
_PLACE = re.compile(r"position|pos|idx|index|range")
_IN_TEXT = re.compile(
    r"(head|tail|[eht]|entity|subj(ect)?|obj(ect)?|token|word|char(acter)?|verb|predicate|trigger|aspect|arg"
    r"|answer|mention|target|term|byte)s?|\d+"
)
_NOT_IN_TEXT = re.compile(
    r"time|date|year|month|day|ms|sec|seconds|timestamp|id|image|pixel|box|b?boxes|page|price|num|count"
)
_ANNOTATION = re.compile(
    r"entit(y|ies)|ents|ner|spans?|ann(otations?)?|mentions?|tags?|labels?|slots?|bio|iob"
)
_SPANS_AS_TEXT = r"""^\s*\[\s*[\[(]\s*\d|["'](start|begin|offset)\w*["']\s*:"""
_TAG, _GAP = r"(?:O|[BIESLUM][-_][^\s,;|'\"]+)", r"[\s,;|'\"]+"
_BARE_TAGS = r"^(?=.*\bO\b.*\bO\b)[A-Z_-]+(?:[ ,;|]+[A-Z_-]+)+$"  # such as "PER PER O O"
_IN_A_STRING = re.compile(rf"{_SPANS_AS_TEXT}|{_BARE_TAGS}|^[\['\"]*{_TAG}(?:{_GAP}{_TAG})+(?:{_GAP}|\]|$)")
_IN_A_LIST = re.compile(rf"{_SPANS_AS_TEXT}|^B-\S+$")


def cannot_follow(name: str) -> TextAugError:
    if name in names.MODEL_INPUTS:
        return TextAugError(
            f"The column {name!r} would no longer match the text. Augment before tokenizing, or remove it."
        )
    return TextAugError(
        f"The column {name!r} seems to point into the text, in a way that cannot be followed. Write spans as "
        "{'start': 0, 'end': 4, 'label': 'LOC'} in whole numbers, declare a column of starts with .on(spans=...), "
        f"or give tags their tokens. To leave it as it is, use .on(passthrough=[{name!r}]) or --passthrough."
    )


def loose_leaves(columns: Columns, texts: tuple[TextField, ...], links: Links | None) -> list[Leaf]:
    """The values that no edit moves."""
    followed: set[tuple[str | None, ...]] = {(columns.roles.id,), *((name,) for name in names.LINEAGE)}
    annotated = {links.head, links.tail, links.label, links.ids or ()} if links else set()
    for field in texts:
        followed |= {field.path, (field.joined,)}
        followed |= {(field.token_table, key) for key in columns.keys(field.token_table or "")}
        annotated |= {path for span in field.spans for path in (*span.paths, span.kind or ())}
        for name in (listed.column for listed in field.token_columns):
            # Lists of numbers follow their tokens too, but offsets among them would not change.
            if is_text(columns.types[name].value_type) or not _EDGE.search(name):
                followed.add((name,))
    found = (leaf for name, kind in columns.types.items() for leaf in leaves(kind, (name,)))
    annotated |= {path[:-1] for path in annotated}  # a tuple's members have no type of their own
    loose = (leaf for leaf in found if leaf[0] not in annotated)
    return [leaf for leaf in loose if leaf[0] not in followed or _is_nested_number(columns, leaf)]


def _is_nested_number(columns: Columns, leaf: Leaf) -> bool:
    path, kind, depth = leaf
    return len(path) == 1 and depth > 1 and path[0] not in columns.roles.per_token and not is_text(kind)


def by_name(columns: Columns, texts: tuple[TextField, ...], loose: list[Leaf]) -> list[str]:
    """The columns that a name and a type give away."""
    found = [name for name in names.MODEL_INPUTS if name in columns.types]
    numbers = {path for path, kind, _ in loose if pa.types.is_integer(kind)}
    tokenized = any(field.tokenized for field in texts)
    for path, kind, depth in loose:
        ranged = path[-1] == "from" and {path, (*path[:-1], "to")} <= numbers
        keyed = bool(re.fullmatch(r"\(\d+, \d+\)", path[:2][-1]))  # as spaCy's links are
        if (
            ranged
            or keyed
            or _like_offsets(path, kind, depth)
            or (not tokenized and _needs_tokens(columns, path[0]))
        ):
            found.append(path[0])
    return found


def suspects(loose: list[Leaf]) -> tuple[Path, ...]:
    """The strings that may hold spans or tags, which only their values can show."""
    return tuple(
        path
        for path, kind, _ in loose
        if isinstance(kind, pa.BaseExtensionType)
        or (is_text(kind) and any(map(_ANNOTATION.fullmatch, names.words(path[-1]))))
    )


def in_sample(columns: Columns, loose: list[Leaf]) -> list[str]:
    """The columns that the rows give away. Those that their names do not make suspect get a quick look."""
    if columns.rows is None:
        return []
    strings = tuple(path for path, kind, depth in loose if is_text(kind) and not depth)
    plain = tuple(path for path in strings if len(path) == 1 and path[0] not in names.JOINED)
    return by_value(columns.rows, suspects(loose)) + by_value(columns.rows.slice(0, 5), plain)


def by_value(table: pa.Table, paths: tuple[Path, ...]) -> list[str]:
    """The columns that hold spans or tags in a string, or tags that have no tokens. Each value speaks alone."""
    found = []
    for path in paths:
        whole = table.column(path[0])
        values, sign = (whole, _IN_A_STRING) if is_text(whole.type) else (flatten(table, path)[0], _IN_A_LIST)
        if len(values) > 1 and is_text(values.type):
            values = values.unique()
        if any(isinstance(value, str) and sign.search(value[:500]) for value in values.to_pylist()):
            found.append(path[0])
    return found


def _needs_tokens(columns: Columns, name: str) -> bool:
    if not is_list(columns.types[name]):
        return False
    if name.startswith("rationale") and is_text(columns.types[name].value_type):  # reasons, in words
        return False
    tagged = any(tag.startswith("B-") for tag in columns.class_names.get(name, ()))
    return tagged or name == columns.roles.tags or bool(names.NEEDS_TOKENS.fullmatch(name))


def _like_offsets(path: Path, kind: pa.DataType, depth: int) -> bool:
    words, nested = names.words(path[-1]), len(path) > 1
    if not words or any(map(_NOT_IN_TEXT.fullmatch, words)):
        return False
    if isinstance(kind, pa.BaseExtensionType):  # lists of mixed values, such as [[0, 1, "works for"]]
        return depth > 1
    in_text = [bool(_IN_TEXT.fullmatch(word)) for word in words]
    placed = any(map(_PLACE.fullmatch, words))
    # The last word says what a column holds: `cue_start` is a start, and `start_price` a price.
    edge = bool(_EDGE.fullmatch(words[-1])) or (any(map(_EDGE.fullmatch, words)) and (in_text[-1] or placed))
    if is_text(kind) and not pa.types.is_null(kind):  # such as "0-8"
        annotation = depth > 1 and any(map(_ANNOTATION.fullmatch, words))
        return bool({"indices", "offsets"} & set(words)) or (nested and edge) or annotation
    if not pa.types.is_integer(kind):
        return edge and pa.types.is_floating(kind)
    if placed and (nested or any(in_text) or (depth == 1 and "position" in words)):
        return True
    return edge or depth == 2 or (depth == 1 and (all(in_text) or "ner" in words))

"""Columns that seem to point into the text but have no role. An edit would leave them wrong, so they are refused."""

import re
from collections.abc import Collection, Mapping

import pyarrow as pa

from ..errors import TextAugError
from .nested import Path, flatten, is_text, leaves

_MODEL_INPUTS = ("input_ids", "offset_mapping")
_OFFSET = re.compile(r"(start|end|begin|offset|span|position)s?|indices|indexes")
_NOT_OFFSET = re.compile(r"time|date|year|month|day|ms|sec|seconds|timestamp|id|image|pixel|box|b?boxes")
_PLACE = {"pos", "idx", "index", "range"}
_PLACED = re.compile(
    r"head|tail|[eht]|entity|subj(ect)?|obj(ect)?|token|word|char|verb|predicate|trigger|aspect|arg"
)
_ANNOTATION = re.compile(r"entit(y|ies)|ents|ner|spans?|ann(otations?)?|mentions?|tags?|labels?|slots?")
_SAVED_SPANS = r"""^\s*\[\s*[\[(]\s*\d|["'](start|begin|offset)\w*["']\s*:"""
_IN_A_STRING = re.compile(rf"{_SAVED_SPANS}|^(O +)+B-\S|^B-\S+ (O|[BI]-\S+)( |$)")
_IN_A_LIST = re.compile(rf"{_SAVED_SPANS}|^B-\S+$")
_SAMPLE = 50  # values looked at in each batch


def stray_error(name: str) -> TextAugError:
    return TextAugError(
        f"The column {name!r} seems to point into the text, in a way that cannot be followed. Write spans as "
        "{'start': 0, 'end': 4, 'label': 'LOC'} in whole numbers, declare a column of starts with .on(spans=...), "
        f"or give tags their tokens. To leave it as it is, use .on(passthrough=[{name!r}]) or --passthrough."
    )


def suspects(types: Mapping[str, pa.DataType], followed: Collection[Path]) -> list[Path]:
    """Refuse what a name and type give away, and return the paths whose values have to be looked at."""
    for name in types.keys() & _MODEL_INPUTS:
        raise TextAugError(
            f"The column {name!r} would no longer match the text. Augment before tokenizing, or remove it."
        )
    found = [
        leaf for name, kind in types.items() for leaf in leaves(kind, (name,)) if leaf[0] not in followed
    ]
    numbers = {path for path, kind, _ in found if pa.types.is_integer(kind)}
    for path, kind, depth in found:
        ranged = path[-1] == "from" and {path, (*path[:-1], "to")} <= numbers
        if ranged or _like_offsets(path, kind, depth):
            raise stray_error(path[0])
    return [
        path
        for path, kind, _ in found
        if isinstance(kind, pa.BaseExtensionType)
        or (is_text(kind) and any(map(_ANNOTATION.fullmatch, _words(path))))
    ]


def check_values(table: pa.Table, paths: list[Path]) -> None:
    """Refuse spans that were saved as a string, and tags that have no tokens."""
    for path in paths:
        head = table.select(path[:1]).slice(0, _SAMPLE)
        values, sign = (
            (head[0], _IN_A_STRING) if is_text(head[0].type) else (flatten(head, path)[0], _IN_A_LIST)
        )
        if any(isinstance(value, str) and sign.search(value[:500]) for value in values.to_pylist()):
            raise stray_error(path[0])


def _words(path: Path) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", path[-1])]


def _like_offsets(path: Path, kind: pa.DataType, depth: int) -> bool:
    words, inner = _words(path), len(path) > 1
    if any(map(_NOT_OFFSET.fullmatch, words)):
        return False
    named = any(map(_OFFSET.fullmatch, words))
    if isinstance(kind, pa.BaseExtensionType):  # lists of mixed values, such as [[0, 4, "LOC"]]
        return depth > 1
    if is_text(kind) and not pa.types.is_null(kind):  # such as "0-8"
        return (
            bool({"indices", "offsets"} & set(words))
            or (inner and named)
            or (depth > 1 and any(map(_ANNOTATION.fullmatch, words)))
        )
    if not pa.types.is_integer(kind):
        return named and pa.types.is_floating(kind)
    about_words = any(map(_PLACED.fullmatch, words))
    if _PLACE & set(words) and (inner or about_words):
        return True
    return named or depth == 2 or (depth == 1 and (all(map(_PLACED.fullmatch, words)) or "ner" in words))

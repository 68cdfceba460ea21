"""Which lists have a value for each token, and what those values are."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import schemes
from ..fields import Holds, TokenColumn
from ..nested import column, is_text, lengths
from . import names
from .columns import Columns

_OF_A_TREE = {"deprel": Holds.DEPENDENCIES, "deps": Holds.GRAPH, "misc": Holds.SPACING}


def is_per_token_name(name: str) -> bool:
    return name in names.HEADS or any(p.fullmatch(name) for p in (names.ENTITY_TAGS, names.ALWAYS_PER_TOKEN))


def token_columns(columns: Columns, tokens: str, lists: list[str]) -> tuple[TokenColumn, ...]:
    found = []
    for name in lists:
        per_token = _is_per_token(columns, tokens, name)
        if per_token is None:
            found.append(TokenColumn(name, Holds.UNKNOWN))
        elif per_token:
            found.append(_described(columns, name))
    return tuple(found)


def _is_per_token(columns: Columns, tokens: str, name: str) -> bool | None:
    """None where it cannot be known."""
    roles = columns.roles
    if name in (roles.tags, roles.pos_tags, *roles.per_token):
        return True
    if roles.task == "multi-label" and name == (roles.label or names.first_named(names.LABEL_LISTS, [name])):
        return False
    if is_per_token_name(name):
        return True
    if names.PER_ROW.fullmatch(name):
        return False
    if columns.rows is None:
        return True if names.USUALLY_PER_TOKEN.fullmatch(name) else None
    sizes = lengths(column(columns.rows, tokens))
    fitting = (lengths(column(columns.rows, name)) == sizes) & (sizes > 0)
    return bool(2 * np.count_nonzero(fitting) > np.count_nonzero(sizes))


def _described(columns: Columns, name: str) -> TokenColumn:
    roles, kind = columns.roles, columns.types[name].value_type
    if name in names.HEADS:
        return TokenColumn(name, Holds.HEADS)
    if name in _OF_A_TREE and is_text(kind) and set(names.HEADS).intersection(columns.lists):
        return TokenColumn(name, _OF_A_TREE[name])
    if name == "id":
        return TokenColumn(name, Holds.POSITIONS)
    if not is_text(kind) and not pa.types.is_integer(kind):
        return TokenColumn(name)

    about_entities = name in (roles.tags, roles.label) or bool(names.ENTITY_TAGS.fullmatch(name))
    tags = columns.class_names.get(name)
    if tags is None and pa.types.is_integer(kind):
        if not about_entities or "pos" in name:
            return TokenColumn(name)
        return TokenColumn(name, Holds.ENTITIES if _zero_leads(columns, name) else Holds.UNNAMED_TAGS, "O")
    tags = tags or columns.distinct((name,))
    if not tags:
        return _unseen(name, about_entities)

    inside = "M" if any(schemes.letter(tag) == "M" for tag in tags) else "I"
    outside = next((tag for tag in schemes.OUTSIDE_TAGS if tag in tags), None)
    numbered = name in columns.class_names
    if about_entities and schemes.mark_entities(tags):
        return TokenColumn(name, Holds.ENTITIES, outside if numbered else outside or "O", inside)
    filler = "X" if about_entities else _filler_by_name(name)
    if filler not in tags and (numbered or filler == "O"):
        filler = next((tag for tag in "OoX_0" if tag in tags), None)  # type: ignore[assignment]
    return TokenColumn(name, Holds.CHUNKS if "chunk" in name else Holds.TAGS, filler, inside)


def _unseen(name: str, about_entities: bool) -> TokenColumn:
    if about_entities:
        return TokenColumn(name, Holds.ENTITIES_OR_POS, "O")
    return TokenColumn(name, Holds.CHUNKS if "chunk" in name else Holds.TAGS, _filler_by_name(name))


def _filler_by_name(name: str) -> str:
    if "pos" in name:
        return "X"
    return "_" if re.search("lemma|feat|dep|misc", name) else "O"


def _zero_leads(columns: Columns, name: str) -> bool:
    """Most tokens lie outside any entity, so a number that most of them have is the outside tag."""
    if columns.rows is None:
        return False
    tags = pc.list_flatten(columns.rows[name])
    return 2 * (pc.sum(pc.equal(tags, 0)).as_py() or 0) > len(tags)

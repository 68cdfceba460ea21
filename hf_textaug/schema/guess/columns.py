"""The evidence that guesses rest on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

from ...errors import unknown
from ..nested import Path, flatten, is_list, is_text, leaves
from ..roles import Roles, class_names
from ..targets.labels import plain_values
from . import names

Keys = dict[str, tuple[pa.DataType, int]]  # a struct's fields, each with its type and how many lists hold it


@dataclass(frozen=True)
class Columns:
    """The columns that may have a role. `rows` is None where only names and types are to be used."""

    types: Mapping[str, pa.DataType]
    roles: Roles
    class_names: Mapping[str, list[str]]
    rows: pa.Table | None
    key: str | None = None  # of a text that was declared within its column, as `data.content` is

    @classmethod
    def of(cls, columns: pa.Schema, roles: Roles, rows: pa.Table | None) -> "Columns":
        if len(roles.text) == 1 and roles.text[0] not in columns.names:  # as the command line gives several
            roles = roles.updated(text=[name.strip() for name in roles.text[0].split(",")])
        key = None
        if len(roles.text) == 1 and roles.text[0] not in columns.names:
            column, _, inner = roles.text[0].partition(".")
            if column in columns.names and (inner,) in (
                path for path, _, _ in leaves(columns.field(column).type, ())
            ):
                roles, key = roles.updated(text=column), inner
        single = (roles.tokens, roles.tags, roles.label, roles.id, roles.pos_tags)
        for name in (*single, *roles.text, *roles.spans, *roles.per_token):
            if name and name not in columns.names:
                raise unknown("column", name, columns.names)
        aside = {*roles.passthrough, roles.edits} - {roles.label}
        types = {column.name: column.type for column in columns if column.name not in aside}
        return cls(
            types, roles, {**roles.class_names, **saved_class_names(columns)}, rows if rows else None, key
        )

    @property
    def lists(self) -> list[str]:
        return [name for name, kind in self.types.items() if is_list(kind)]

    @property
    def strings(self) -> list[str]:
        return [name for name, kind in self.types.items() if is_text(kind)]

    @cached_property
    def records(self) -> dict[Path, Keys]:
        """The structs at any depth, the outer ones first."""
        found: dict[Path, Keys] = {}
        for name, column in self.types.items():
            for path, kind, depth in leaves(column, (name,)):
                if len(path) > 1:
                    found.setdefault(path[:-1], {})[path[-1]] = kind, depth
        return dict(sorted(found.items(), key=lambda item: len(item[0])))

    def keys(self, *path: str) -> Keys:
        return self.records.get(path, {})

    def distinct(self, path: Path) -> list[Any] | None:
        """The different values at `path` in the rows, or None without rows."""
        if self.rows is None:
            return None
        return [
            value for value in plain_values(flatten(self.rows, path)[0], distinct=True) if value is not None
        ]

    def owner(self, name: str, texts: list[str]) -> str:
        """The text that an annotation is about: the one that its name points to, or else the main one."""
        for text in texts:
            own = set(names.words(text)).difference(*(names.words(other) for other in texts if other != text))
            if own & set(names.words(name)) - {"text", "sentence"} and not name.startswith(("e1", "e2")):
                return text
        return names.first_named(names.TEXTS, texts) or texts[0]


def saved_class_names(columns: pa.Schema) -> dict[str, list[str]]:
    """`datasets` keeps its features in the Arrow schema."""
    if b"ClassLabel" not in (columns.metadata or {}).get(b"huggingface", b""):
        return {}
    from datasets import Features

    return class_names(Features.from_arrow_schema(columns))

"""Which column plays which role."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import pyarrow as pa

from ..errors import TextAugError, unknown
from .nested import Path, is_list, is_text, leaves
from .spans import SpanColumn
from .tags import HEAD_COLUMNS, holds_entities
from .weaving import Tokenizer

TEXT_COLUMNS = ("text", "sentence", "tokens", "token", "context")
LABEL_COLUMNS = ("label", "relation", "labels", "category", "class", "intent", "sentiment", "target")
_OFFSET_WORDS = re.compile(r"(start|end|begin|offset|span|position|range)s?|indices|indexes")
_NOT_OFFSET_WORDS = re.compile(r"time|date|year|month|day|ms|sec|seconds|timestamp|id")
_MODEL_INPUTS = ("input_ids", "offset_mapping")


@dataclass(frozen=True)
class Roles:
    """What a user declares with `Augmenter.on`. Whatever is left out is found by name and shape."""

    text: str | None = None
    tokens: str | None = None
    tags: str | None = None
    spans: tuple[str, ...] = ()
    label: str | None = None
    id: str | None = None
    pos_tags: str | None = None
    edits: str | None = None
    passthrough: tuple[str, ...] = ()
    class_names: Mapping[str, list[str]] = field(default_factory=dict, hash=False)
    tokenizer: Tokenizer | None = None

    def updated(self, **roles: Any) -> "Roles":
        if features := roles.pop("features", None):
            roles["class_names"] = {**self.class_names, **class_names(features.arrow_schema)}
        for role in roles.keys() - {role.name for role in fields(self)}:
            raise unknown("role", role, [*(role.name for role in fields(self)), "features"])
        for role in roles.keys() & {"spans", "passthrough"}:
            roles[role] = (roles[role],) if isinstance(roles[role], str) else tuple(roles[role] or ())
        return replace(self, **roles)

    def declared(self) -> dict[str, Any]:
        return {role.name: value for role in fields(self) if (value := getattr(self, role.name))}


def class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """The names of each `ClassLabel` column or list of them, which `datasets` keeps in the schema."""
    saved = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    names = {}
    for name, feature in saved.items():
        match feature.get("feature", feature) if isinstance(feature, dict) else None:
            case {"_type": "ClassLabel", "names": list(classes)}:
                names[name] = classes
    return names


class Layout:
    """The roles of a schema's columns. A column that looks like offsets and has no role is refused."""

    def __init__(self, schema: pa.Schema, roles: Roles) -> None:
        self.roles = roles
        self.class_names = {**roles.class_names, **class_names(schema)}
        named = (roles.text, roles.tokens, roles.tags, roles.label, roles.id, roles.pos_tags, *roles.spans)
        for name in named:
            if name and name not in schema.names:
                raise unknown("column", name, schema.names)
        self.types = {f.name: f.type for f in schema if f.name not in (*roles.passthrough, roles.edits)}
        single = [name for name, kind in self.types.items() if not is_list(kind)]
        self.label = roles.label or _first(LABEL_COLUMNS, single)
        self.text = self._text_column()
        self.tokenized = is_list(self.types[self.text])
        if not is_text(self.types[self.text].value_type if self.tokenized else self.types[self.text]):
            raise TextAugError(
                f"The column {self.text!r} holds {self.types[self.text]}, not text. Name the text column "
                "with .on(text=...) or --text, or cast this one to strings."
            )
        self.spans = self._span_columns()
        taken = {self.text, *(span.start[0] for span in self.spans)}
        self.lists = [name for name, kind in self.types.items() if is_list(kind) and name not in taken]
        self.lists = self.lists if self.tokenized else []
        self.tags = roles.tags or next(filter(holds_entities, self.lists), None)
        # A sentence kept beside its tokens is written anew when they change.
        beside = _first(("text", "sentence"), [name for name in single if is_text(self.types[name])])
        self.mirror = beside if self.tokenized else None
        self.bare = not (self.tokenized or self.spans or roles.id or roles.edits or roles.tokenizer)
        self._refuse_strays()

    @classmethod
    def of(cls, data: Any, **roles: Any) -> "Layout":
        """The layout of a `Dataset` or an Arrow table."""
        schema = data.schema if isinstance(data, pa.Table) else data.features.arrow_schema
        return cls(schema, Roles().updated(**roles))

    def task(self, table: pa.Table) -> str:
        """ "relation", "tags" or "sentence"."""
        from .rows import Rows

        if self.tags and not any(span.role for span in self.spans):
            return "tags"
        return "relation" if Rows(self, table.slice(0, 1000)).has_arguments() else "sentence"

    def sentences(self, table: pa.Table) -> list[str]:
        """Each row as one string, with inline markers around a relation's arguments."""
        from .rows import Rows

        return Rows(self, table).sentences()

    def _text_column(self) -> str:
        if declared := self.roles.tokens or self.roles.text:
            if declared not in self.types:
                raise TextAugError(f"The column {declared!r} cannot be both the text and passed through.")
            return declared
        tokens = _first(("tokens", "token", "words"), [n for n, kind in self.types.items() if is_list(kind)])
        about_tokens = self.roles.tags or any(
            (is_list(kind) and holds_entities(name)) or name in ("subj_start", "h")
            for name, kind in self.types.items()
        )
        if tokens and about_tokens:
            return tokens
        strings = [
            n for n, kind in self.types.items() if is_text(kind) and n not in (self.label, self.roles.id)
        ]
        if name := _first(TEXT_COLUMNS, self.types) or tokens or (strings[0] if len(strings) == 1 else None):
            return name
        raise TextAugError(
            f"Cannot tell which column holds the text: {', '.join(map(repr, self.types)) or 'there are none'}. "
            "Name it with .on(text=...) or --text."
        )

    def _span_columns(self) -> list[SpanColumn]:
        found = []
        for role, side, holder in (("e1", "subj", "h"), ("e2", "obj", "t")):
            if self.tokenized and {f"{side}_start", f"{side}_end"} <= self.types.keys():
                kind = (f"{side}_type",) if f"{side}_type" in self.types else None
                found.append(
                    SpanColumn((f"{side}_start",), (f"{side}_end",), None, kind, role, inclusive=True)
                )
            elif "pos" in (inner := self._fields(holder)) and inner["pos"][1] == 1:
                name = (holder, "name") if "name" in inner else None
                found.append(SpanColumn((holder, "pos"), (holder, "pos"), name, None, role))
        for name in self.types:
            # Ranges of tokens may or may not include their end, so they have to be declared.
            column = self._spans_in(name) if not self.tokenized or name in self.roles.spans else None
            if column and all(span.start[0] != name for span in found):
                found.append(column)
            elif not column and name in self.roles.spans and self._fields(name):
                raise TextAugError(f"The spans in {name!r} need the fields 'start' and 'end'. Rename them.")
        return found

    def _fields(self, name: str) -> dict[str, tuple[pa.DataType, int]]:
        inside = leaves(self.types[name], ()) if name in self.types else ()
        return {path[0]: (kind, depth) for path, kind, depth in inside if len(path) == 1}

    def _spans_in(self, name: str) -> SpanColumn | None:
        inner = self._fields(name)

        def path(*options: str) -> Path | None:
            return next(((name, option) for option in options if option in inner), None)

        if (start := path("answer_start")) and path("text") and not path("answer_end"):
            return SpanColumn(start, None, path("text"))
        start, end = (
            path("start", "start_offset", "start_char", "begin"),
            path("end", "end_offset", "end_char"),
        )
        if start and end and all(_whole(inner[side[1]][0]) for side in (start, end)):
            kind = path("label", "type", "entity_group", "entity", "tag")
            return SpanColumn(start, end, path("text", "word", "mention"), kind)
        return None

    def _refuse_strays(self) -> None:
        if name := _first(_MODEL_INPUTS, self.types):
            raise TextAugError(
                f"The column {name!r} would no longer match the text. Augment before tokenizing, or remove it."
            )
        moved = {path for span in self.spans for path in span.paths}
        own = (self.text, self.label, self.roles.id, *(n for n in self.lists if n in HEAD_COLUMNS))
        for name, column in self.types.items():
            tags_alone = (
                not self.tokenized and is_list(column) and (name == self.tags or name.endswith("ner_tags"))
            )
            for path, kind, depth in leaves(column, (name,)):
                if tags_alone or (name not in own and path not in moved and _like_offsets(path, kind, depth)):
                    raise TextAugError(
                        f"The column {name!r} seems to point into the text, in a way that cannot be followed. "
                        "Declare it with .on(spans=...) if it has 'start' and 'end' fields, give tags their "
                        f"tokens, or leave it as it is with .on(passthrough=[{name!r}]) or --passthrough."
                    )


def _first(options: Iterable[str], names: Iterable[str]) -> str | None:
    """The first option among `names`, in whatever case it is written there."""
    spelled = {name.strip().lower(): name for name in names}
    return next((spelled[option] for option in options if option in spelled), None)


def _whole(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_null(kind)


def _like_offsets(path: Path, kind: pa.DataType, depth: int) -> bool:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", path[-1])]
    if any(map(_NOT_OFFSET_WORDS.fullmatch, words)):
        return False
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):  # such as "0-8"
        return bool({"indices", "offsets"} & set(words))
    if not pa.types.is_integer(kind):
        return False
    placed = {"pos", "idx", "index"} & set(words) and (
        len(path) > 1 or {"head", "tail", "e", "entity"} & set(words)
    )
    return depth > 1 or bool(placed) or any(map(_OFFSET_WORDS.fullmatch, words))

"""Which column plays which role."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import pyarrow as pa

from ..errors import TextAugError, unknown
from .anchors import Tokenizer
from .nested import Path, is_list, is_text
from .shapes import span_columns
from .strays import stray_error, suspects
from .tags import holds_entities, is_per_token

TEXT_COLUMNS = ("text", "sentence", "tokens", "token", "context")
LABEL_COLUMNS = ("label", "relation", "labels", "category", "class", "intent", "sentiment", "target")
TOKEN_COLUMNS = ("tokens", "token", "words")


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
        self.spans = span_columns(self.types, self.tokenized, roles.spans)
        taken = {self.text, *(path[0] for span in self.spans for path in span.paths)}
        self.lists = [name for name, kind in self.types.items() if is_list(kind) and name not in taken]
        self.lists = self.lists if self.tokenized else []
        self.tags = roles.tags or next(filter(holds_entities, self.lists), None)
        # A sentence kept beside its tokens is written anew when they change.
        beside = _first(("text", "sentence"), [name for name in single if is_text(self.types[name])])
        self.mirror = beside if self.tokenized else None
        self.bare = not (self.tokenized or self.spans or roles.id or roles.edits or roles.tokenizer)
        self.suspects = self._refuse_strays()
        self.seen_tags: defaultdict[str, Counter[Any]] = defaultdict(Counter)  # see `TagColumn`

    @classmethod
    def of(cls, data: Any, **roles: Any) -> "Layout":
        """The layout of a `Dataset` or an Arrow table."""
        schema = data.schema if isinstance(data, pa.Table) else data.features.arrow_schema
        return cls(schema, Roles().updated(**roles))

    def task(self, table: pa.Table) -> str:
        """What a model would learn from these rows: "relation", "tags" or "sentence"."""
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
        lists = [name for name, kind in self.types.items() if is_list(kind)]
        tokens = _first(TOKEN_COLUMNS, lists)
        if tokens and (
            self.roles.tags or any(map(is_per_token, lists)) or self.types.keys() & {"subj_start", "h"}
        ):
            return tokens
        named = _first(
            TEXT_COLUMNS, [name for name in self.types if name not in TOKEN_COLUMNS or name in lists]
        )
        strings = [
            n for n, kind in self.types.items() if is_text(kind) and n not in (self.label, self.roles.id)
        ]
        if name := named or tokens or (strings[0] if len(strings) == 1 else None):
            return name
        raise TextAugError(
            f"Cannot tell which column holds the text: {', '.join(map(repr, self.types)) or 'there are none'}. "
            "Name it with .on(text=...) or --text."
        )

    def _refuse_strays(self) -> list[Path]:
        for name, kind in self.types.items() if not self.tokenized else ():
            tagged = any(tag.startswith("B-") for tag in self.class_names.get(name, ()))
            if is_list(kind) and (name == self.tags or tagged or name.endswith("ner_tags")):
                raise stray_error(name)
        own = [self.text, self.roles.id]
        for name in self.lists:
            inner = self.types[name].value_type
            if is_text(inner) or (pa.types.is_integer(inner) and (is_per_token(name) or name == self.tags)):
                own.append(name)
        return suspects(
            self.types, {*((name,) for name in own if name), *(p for span in self.spans for p in span.paths)}
        )


def _first(options: Iterable[str], names: Iterable[str]) -> str | None:
    """The first option among `names`, in whatever case it is written there."""
    spelled = {name.strip().lower(): name for name in names}
    return next((spelled[option] for option in options if option in spelled), None)

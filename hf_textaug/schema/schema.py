"""What each column of a data set means."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path as FilePath
from typing import Any

import pyarrow as pa

from .. import versions
from ..errors import TextAugError
from ..serialization import Format
from . import sources
from .changes import EDITS, FIELD_EDITS
from .fields import Holds, Links, Quote, TextField
from .guess import names, offsets
from .guess.columns import Columns, saved_class_names
from .guess.links import find_links
from .guess.target import is_relation, label_column, target, verdict_column
from .guess.texts import quotes, text_fields
from .nested import Path, flatten, leaves
from .roles import Roles, Tokenizer
from .targets import TARGETS, Target
from .targets.labels import needs_names

_FORMAT = Format(versions.SCHEMA_FORMAT, {"schema": dict})
Shape = tuple[tuple[Path, int], ...]  # each value's path, and how many lists hold it


@dataclass(frozen=True)
class Schema:
    """What each column means. It is worked out once, by `infer`, and saved with pipelines and models.

    Attributes:
        texts: The text fields, each with its spans and per-token columns.
        target: What a model would learn from the rows, if anything.
        relation: Whether each row is about two marked entities.
        label: The column that labels a whole row. Tagged rows may have one beside their target.
        quotes: Columns that repeat a stretch of the text, such as `head` or `answer`.
        lineage: Whether `source_index` and `copy` say which rows are copies of which.
        class_names: The names behind the numbers of `ClassLabel` columns.
        roles: What was declared.
        links: Where a row lists relations among its entities.
        verdict: The column in which Prodigy or Label Studio says whether a row was annotated at all.

    Example:
        >>> schema = ta.Schema.infer(ta.read("examples/relations.jsonl"))
        >>> schema.task
        'relation'
        >>> print(schema)
        text 'sentence'; target 'relation' (relation)
    """

    texts: tuple[TextField, ...]
    target: Target | None = None
    relation: bool = False
    label: str | None = None
    quotes: tuple[Quote, ...] = ()
    lineage: bool = False
    class_names: Mapping[str, list[str]] = field(default_factory=dict, hash=False)
    roles: Roles = field(default_factory=Roles)
    # The columns that it describes, those of them that an edit would leave wrong, and those that may be such.
    shape: Shape = field(default=(), repr=False)
    unfollowed: tuple[str, ...] = field(default=(), repr=False)
    suspects: tuple[Path, ...] = field(default=(), repr=False)
    links: Links | None = None
    verdict: str | None = None

    @classmethod
    def infer(cls, data: Any, **roles: Any) -> "Schema":
        """Work out what the columns of a data set mean.

        Args:
            data: A `Dataset`, a stream, a dictionary of splits or an Arrow table, of which the first rows are
                read. An Arrow schema gives what names and types alone can tell.
            **roles: What need not be guessed, as in `Augmenter.on`: `text`, `label`, `task` and the rest.

        Returns:
            The schema.

        Example:
            >>> from datasets import Dataset
            >>> rows = Dataset.from_dict({"premise": ["It rains."], "hypothesis": ["It is wet."], "score": [4.5]})
            >>> print(ta.Schema.infer(rows))
            texts 'premise', 'hypothesis'; target 'score' (number)
        """
        types, rows = _types_and_rows(data)
        declared = Roles().updated(**roles)
        columns = Columns.of(types, declared, rows)
        texts = text_fields(columns)
        links = find_links(columns, texts[0])
        loose = offsets.loose_leaves(columns, texts, links)
        unfollowed = offsets.by_name(columns, texts, loose) + offsets.in_sample(columns, loose)
        label = label_column(columns, texts)
        label = None if label in unfollowed else label
        relation = is_relation(columns, texts, label)
        taken = {name for text in texts for name in text.columns}
        verdict = verdict_column(columns)
        return cls(
            texts,
            target(columns, texts, label, relation),
            relation,
            label,
            quotes(columns, {*taken, label or "", verdict or ""}),
            lineage=set(names.LINEAGE) <= set(types.names),
            class_names=columns.class_names,
            roles=declared,
            shape=_shape(types, declared),
            unfollowed=tuple(dict.fromkeys(unfollowed)),
            suspects=offsets.suspects(loose),
            links=links,
            verdict=verdict,
        )

    @classmethod
    def plain(cls, tokenizer: Tokenizer | None = None) -> "Schema":
        """The schema of bare texts, in a column called "text"."""
        return cls((TextField("text"),), roles=Roles(tokenizer=tokenizer))

    def applied_to(self, data: Any, **roles: Any) -> "Schema":
        """This schema for other rows. Only what it does not say about their columns is guessed.

        Args:
            data: As for `infer`.
            **roles: These come before what this schema says.

        Example:
            >>> rows = ta.read("examples/relations.jsonl")
            >>> ta.Schema.infer(rows).applied_to(rows.remove_columns("relation")).task
            'relation'
        """
        types, rows = _types_and_rows(data)
        known = {
            name: classes
            for name, classes in self.class_names.items()
            if name.partition(".")[0] in types.names and not _holds_names(rows, name, classes)
        }
        declared = self.roles.updated(**roles)
        known |= declared.class_names
        if declared == self.roles and _shape(types, declared) == self.shape:
            lineage = set(names.LINEAGE) <= set(types.names)
            return replace(self, lineage=lineage, class_names=known | saved_class_names(types))
        settled = self._settled(types)
        new = dict(item for item in declared.declared().items() if item not in self.roles.declared().items())
        for alternatives in (("text", "tokens"), ("label", "tags")):
            if new.keys() & alternatives:
                settled = {role: value for role, value in settled.items() if role not in alternatives}
        listed = {*new.get("per_token", ()), *new.get("passthrough", ())}
        for role in ("per_token", "passthrough"):
            roles[role] = [
                *new.get(role, ()),
                *(name for name in settled.get(role, ()) if name not in listed),
            ]
        found = Schema.infer(types if rows is None else rows, **settled | roles | {"class_names": known})
        # A column that had no role does not stand in for one that is missing.
        unused = self.others
        strange = [text.column for text in found.texts if text.column in unused]
        if strange and not new.keys() & {"text", "tokens"}:
            raise TextAugError(
                f"These rows lack the text {self.texts[0].column!r}. If {strange[0]!r} is their text, name it "
                "with text= or --text."
            )
        if found.target and found.target.column in unused and not new.keys() & {"label", "tags", "task"}:
            return replace(found, target=None)
        if self.target and found.target and self.target.reads_like(found.target):
            return replace(found, target=self.target)
        return found

    def _settled(self, types: pa.Schema) -> dict[str, Any]:
        """The roles that declare what this schema says, as far as `types` has those columns."""
        here = set(_shape(types, self.roles))
        roles = self.roles.declared() | {"task": self.task}
        paths = [text.path for text in self.texts]
        same_texts = self.shape and here.issuperset(leaf for leaf in self.shape if leaf[0] in paths)
        if same_texts and all(text.edited for text in self.texts):
            roles["text"] = [".".join(text.path) if text.key else text.column for text in self.texts]
        if self.target:
            roles["tags" if self.target.task == "tags" else "label"] = self.target.column
        shapeless = {path[0] for path, _ in here if len(path) == 1}
        spans = [span for text in self.texts for span in text.spans]
        nested = [span.start[0] for span in spans if len(span.start) == 2 and not span.inclusive]
        roles["spans"] = [*self.roles.spans, *shapeless.intersection(nested)]
        listed = [listed for text in self.texts for listed in text.token_columns]
        roles["per_token"] = [each.column for each in listed if each.holds != Holds.UNKNOWN]
        lists = {path[0] for path, depth in self.shape if depth == 1 and self.texts[0].tokenized}
        per_row = [name for name in self.others if name in lists and name not in self.unfollowed]
        roles["passthrough"] = [*self.roles.passthrough, *per_row]
        return Roles().updated(**roles).within(types.names)

    @property
    def task(self) -> str | None:
        """One of "classes", "relation", "multi-label", "number", "tags" and "spans", or None."""
        task = self.target.task if self.target else self.roles.task
        return "relation" if self.relation and task in (None, "classes") else task

    @property
    def others(self) -> list[str]:
        """The columns that have no role, and are left as they are."""
        used = {self.label, self.roles.id, self.verdict, self.links and self.links.head[0]}
        used.update(quote.path[0] for quote in self.quotes)
        used.update(name for text in self.texts for name in text.columns)
        return [name for name in dict.fromkeys(path[0] for path, _ in self.shape) if name not in used]

    @cached_property
    def lone_text(self) -> str | None:
        """The column of a text that nothing else in its row bears on."""
        text, roles = self.texts[0], self.roles
        declared = roles.id or roles.edits or roles.relabel or roles.tokenizer
        linked = len(self.texts) > 1 or self.quotes or declared
        return None if linked or text != TextField(text.column) else text.column

    @property
    def edits_type(self) -> pa.DataType:
        return FIELD_EDITS if len(self.texts) > 1 or self.texts[0].chat else EDITS

    def check_editable(self) -> None:
        """Refuse columns that an edit would leave wrong."""
        if self.unfollowed:
            raise offsets.cannot_follow(self.unfollowed[0])
        for listed in (listed for text in self.texts for listed in text.token_columns):
            if listed.holds == Holds.UNNAMED_TAGS:
                raise needs_names(listed.column, "nothing says which is the outside tag")

    def rejected(self, table: pa.Table) -> list[bool]:
        """For each row, whether its annotators turned it down or skipped it, so that its label is none."""
        if not self.verdict:
            return [False] * len(table)
        if self.verdict == "answer":
            return [answer in ("reject", "ignore") for answer in table["answer"].to_pylist()]
        return [
            all(each.get("was_cancelled") for each in own or ()) for own in table[self.verdict].to_pylist()
        ]

    def required_target(self) -> Target:
        if self.target is None:
            self.check_editable()
            columns = ", ".join(dict.fromkeys(repr(path[0]) for path, _ in self.shape))
            wanted = self.task if self.task in ("tags", "spans") else "labels"
            raise TextAugError(
                f"Cannot tell which column holds the {wanted}: {columns}. Name it with label= or --label."
            )
        return self.target

    def __str__(self) -> str:
        parts = [f"{'texts' if len(self.texts) > 1 else 'text'} {', '.join(map(str, self.texts))}"]
        parts.append(f"target {self.target.column!r} ({self.task})" if self.target else "no target")
        if self.links:
            parts.append(f"relations listed in {self.links.head[0]!r}")
        if self.quotes:
            parts.append(f"quoted in {', '.join(repr(quote.path[0]) for quote in self.quotes)}")
        if self.lineage:
            parts.append("copies known by 'source_index'")
        if self.others:
            more = f" and {len(self.others) - 6} more" if len(self.others) > 6 else ""
            parts.append(f"left alone {', '.join(map(repr, self.others[:6]))}{more}")
        return "; ".join(parts)

    def described(self, **rows: int) -> str:
        """The line that a command prints, with how many rows it uses for what."""
        counts = [f"{count:,} {purpose}" for purpose, count in rows.items() if count]
        return f"Using {' and '.join(counts) or 'no'} rows: {self}."

    def to_dict(self) -> dict[str, Any]:
        """JSON for `from_dict`. A tokenizer is a function, and is left out."""
        bare = replace(self, roles=Roles())
        roles = {role: value for role, value in self.roles.declared().items() if role != "tokenizer"}
        described = self.target and {"task": self.target.task, **asdict(self.target)}
        return asdict(bare) | {"target": described, "roles": roles}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Schema":
        """The schema that `to_dict` described."""
        try:
            given = _tuples(saved)
            given["texts"] = tuple(map(TextField.from_dict, given["texts"]))
            given["quotes"] = tuple(Quote(**quote) for quote in given["quotes"])
            given["links"] = given.get("links") and Links(**given["links"])
            given["class_names"] = dict(saved["class_names"])
            given["roles"] = Roles().updated(**saved["roles"])
            if described := given["target"]:
                given["target"] = TARGETS[described.pop("task")](**described)
            return cls(**given)
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise TextAugError(f"The saved schema is damaged ({error!r}). Save it again.") from error

    def __getstate__(self) -> tuple[str, Tokenizer | None]:
        # `datasets` hashes a pickle slowly, object by object, and it must not hold what is filled in on use.
        return self._json, self.roles.tokenizer

    @cached_property
    def _json(self) -> str:
        return json.dumps(self.to_dict())

    def __setstate__(self, state: tuple[str, Tokenizer | None]) -> None:
        loaded = self.from_dict(json.loads(state[0]))
        self.__dict__.update(vars(loaded), roles=replace(loaded.roles, tokenizer=state[1]))

    def __deepcopy__(self, memo: dict[int, Any]) -> "Schema":
        return self

    def save(self, file: str | FilePath) -> None:
        """Write the schema as JSON. Pipelines and models save their own.

        Args:
            file: Where to write it.

        Example:
            >>> schema = ta.Schema.infer(ta.read("examples/reviews.csv"))
            >>> schema.save("schema.json")
            >>> ta.Schema.load("schema.json") == schema
            True
        """
        _FORMAT.write(FilePath(file), {"schema": self.to_dict()})

    @classmethod
    def load(cls, file: str | FilePath) -> "Schema":
        """The schema that `save` wrote to `file`."""
        return cls.from_dict(_FORMAT.read(FilePath(file))["schema"])


def _types_and_rows(data: Any) -> tuple[pa.Schema, pa.Table | None]:
    if isinstance(data, pa.Schema):
        return data, None
    rows = sources.sample(data)
    return rows.schema, rows


def _holds_names(rows: pa.Table | None, column: str, classes: list[str]) -> bool:
    """Whether a column's numbers are classes that are called "1", "2" and so on, and not their ids."""
    if rows is None or column not in rows.column_names or not "".join(classes).isdigit():
        return False
    return set(map(str, flatten(rows, (column,))[0].drop_null().unique().to_pylist())) <= set(classes)


def _shape(types: pa.Schema, roles: Roles) -> Shape:
    """What must be the same in two tables for one schema to describe both."""
    columns = [column for column in types if column.name not in (*names.LINEAGE, roles.edits)]
    return tuple(
        (path, depth) for column in columns for path, _, depth in leaves(column.type, (column.name,))
    )


def _tuples(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _tuples(inner) for key, inner in value.items()}
    return tuple(map(_tuples, value)) if isinstance(value, list | tuple) else value

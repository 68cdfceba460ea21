"""What a user may declare about the columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ..errors import unknown

Tokenizer = Callable[[str], Sequence[str]]
TASKS = ("classes", "relation", "multi-label", "number", "tags", "spans")
_COLUMNS = ("tokens", "tags", "label", "id", "pos_tags")
_LISTS = ("text", "spans", "per_token", "turns", "passthrough")


@dataclass(frozen=True)
class Roles:
    """The keywords of `Schema.infer` and `Augmenter.on`. Whatever is left out is guessed."""

    text: tuple[str, ...] = ()
    tokens: str | None = None
    tags: str | None = None
    spans: tuple[str, ...] = ()
    per_token: tuple[str, ...] = ()
    turns: tuple[str, ...] = ()
    label: str | None = None
    task: str | None = None
    id: str | None = None
    pos_tags: str | None = None
    edits: str | None = None
    relabel: str | None = None
    passthrough: tuple[str, ...] = ()
    class_names: Mapping[str, list[str]] = field(default_factory=dict, hash=False)
    tokenizer: Tokenizer | None = None

    def updated(self, **roles: Any) -> "Roles":
        if features := roles.pop("features", None):
            roles["class_names"] = {**self.class_names, **class_names(features)}
        known = [role.name for role in fields(self)]
        for role, value in roles.items():
            if role not in known:
                raise unknown("role", role, [*known, "features"])
            if role in _LISTS:
                roles[role] = (value,) if isinstance(value, str) else tuple(value or ())
        if roles.get("relabel") is not None:
            roles["relabel"] = str(roles["relabel"])
        if roles.get("task") not in (None, *TASKS):
            raise unknown("task", roles["task"], TASKS)
        return replace(self, **roles)

    def declared(self) -> dict[str, Any]:
        """The keywords that give these roles."""
        keywords = {role.name: getattr(self, role.name) for role in fields(self)}
        if len(self.text) == 1:
            keywords["text"] = self.text[0]
        return {role: value for role, value in keywords.items() if value}

    def within(self, columns: Sequence[str]) -> dict[str, Any]:
        """The keywords that give these roles, less those that name a column which is not among `columns`."""
        absent = {role: None for role in _COLUMNS if getattr(self, role) not in columns}
        return replace(
            self,
            text=self.text
            if all({name, name.partition(".")[0]} & set(columns) for name in self.text)
            else (),
            spans=tuple(name for name in self.spans if name in columns),
            per_token=tuple(name for name in self.per_token if name in columns),
            **absent,  # type: ignore[arg-type]
        ).declared()


def class_names(features: Mapping[str, Any]) -> dict[str, list[str]]:
    """The names of each `ClassLabel` among a data set's features. One within a struct is "column.field"."""
    found: dict[str, list[str]] = {}
    for column, feature in features.items():
        feature = getattr(feature, "feature", feature)
        if isinstance(feature, Mapping):
            found |= {f"{column}.{field}": names for field, names in class_names(feature).items()}
        elif hasattr(feature, "int2str"):
            found[column] = list(feature.names)
    return found

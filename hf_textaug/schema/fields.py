"""A text field, and the columns that hang on it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from .nested import Path
from .spans import SpanColumn


class Holds(StrEnum):
    """What a list beside the tokens holds, which decides how it follows an edit."""

    ENTITIES = "entities"  # every tag but the outside one marks an entity
    ENTITIES_OR_POS = "entities or parts of speech"  # no rows were seen, so each tag speaks for itself
    UNNAMED_TAGS = "unnamed tags"  # numbers, of which it is not known which is the outside tag
    CHUNKS = "chunks"  # they stay valid, and protect nothing
    TAGS = "tags"  # only one with a prefix, such as B-, marks an entity
    HEADS = "heads"
    DEPENDENCIES = "dependencies"  # what each word is to its head
    GRAPH = "graph"  # CoNLL-U's second, optional graph
    SPACING = "spacing"  # CoNLL-U's last field, which says where no space follows
    POSITIONS = "positions"  # CoNLL-U's word numbers
    VALUES = "values"
    UNKNOWN = "unknown"  # no rows were seen, and the name does not say whether each token has a value


@dataclass(frozen=True)
class TokenColumn:
    """A list with a value for each token.

    Args:
        filler: The tag of an inserted token. With None, it takes its neighbour's.
        inside: The prefix of an entity's middle tokens: "I", "M", or None where no rows were seen.
    """

    column: str
    holds: Holds = Holds.VALUES
    filler: str | None = None
    inside: str | None = None


@dataclass(frozen=True)
class Chat:
    """The keys of a message, and the speakers whose turns are edited."""

    content: str
    speaker: str
    turns: tuple[str, ...]


@dataclass(frozen=True)
class TextField:
    """A column of strings, of token lists or of chat messages.

    Args:
        edited: False for a field that only follows the entities that are replaced in another.
        joined: A column that holds the same tokens as one string, and is written anew when they change.
        key: Where the column holds objects, as Label Studio's `data` does, the key of the text.
        token_table: A column that lists the text's tokens with their offsets, as Prodigy's does.
        hashes: Columns by which an annotation tool tells one text from another.
    """

    column: str
    tokenized: bool = False
    chat: Chat | None = None
    edited: bool = True
    spans: tuple[SpanColumn, ...] = ()
    token_columns: tuple[TokenColumn, ...] = ()
    joined: str | None = None
    key: str | None = None
    token_table: str | None = None
    hashes: tuple[str, ...] = ()

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "TextField":
        listed = (TokenColumn(**each | {"holds": Holds(each["holds"])}) for each in saved["token_columns"])
        parts: dict[str, Any] = {
            "chat": saved["chat"] and Chat(**saved["chat"]),
            "spans": tuple(SpanColumn(**span) for span in saved["spans"]),
            "token_columns": tuple(listed),
        }
        return cls(**saved | parts)

    @property
    def path(self) -> Path:
        key = self.chat.content if self.chat else self.key
        return (self.column, key) if key else (self.column,)

    @property
    def columns(self) -> list[str]:
        """This column and all that move with it."""
        names = [self.column, *(path[0] for span in self.spans for path in span.paths)]
        names += [listed.column for listed in self.token_columns]
        return [*names, *filter(None, (self.joined, self.token_table)), *self.hashes]

    def __str__(self) -> str:
        notes = []
        if self.chat:
            notes.append(f"turns of {' and '.join(map(repr, self.chat.turns))}")
        if not self.edited:
            notes.append("not edited")
        if self.spans:
            notes.append(f"spans {', '.join(dict.fromkeys(span.name for span in self.spans))}")
        if per_token := [repr(each.column) for each in self.token_columns if each.holds != Holds.UNKNOWN]:
            notes.append(f"per token {', '.join(per_token)}")
        return f"{self.column!r} ({'; '.join(notes)})" if notes else repr(self.column)


@dataclass(frozen=True)
class Links:
    """A row's list of relations among its entities.

    Args:
        entities: The start of the spans that are the entities.
        head, tail: What names a relation's two entities: their `ids`, their places in the list, or, where these
            are the starts of spans, their offsets.
        direction: Label Studio's "left" for a relation that runs from its tail, or "bi" for both ways.
    """

    entities: Path
    head: Path
    tail: Path
    label: Path
    ids: Path | None = None
    direction: Path | None = None


@dataclass(frozen=True)
class Quote:
    """Strings that repeat a stretch of the text without saying where: an entity's name, or an answer."""

    path: Path
    answer: bool = False

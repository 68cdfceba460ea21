"""A table's rows on their way through an augmenter: every text field, and the columns that come back."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine import Batch, Draws, Strings
from ..engine.compiled import Array
from .guess import offsets
from .mentions import SharedMentions
from .nested import column
from .passages import Passages
from .relabelling import relabelled
from .schema import Schema

Rewrite = Callable[[Batch, Draws], Batch]


def check_editable(schema: Schema, table: pa.Table) -> None:
    schema.check_editable()
    if unfollowed := offsets.by_value(table, schema.suspects):
        raise offsets.cannot_follow(unfollowed[0])


class Rows:
    """The rows of `table`, as `schema` describes them."""

    def __init__(self, schema: Schema, table: pa.Table) -> None:
        check_editable(schema, table)
        self.schema, self.table = schema, table
        self.fields = [Passages(schema, field, table) for field in schema.texts]

    def editable(self) -> list[tuple[Batch, Array]]:
        """The batch of each field that is edited, and a mask of the passages that a pool may learn from."""
        accepted = ~np.array(self.schema.rejected(self.table), bool)
        return [
            (field.batch, _active(field) & accepted[field.owners])
            for field in self.fields
            if field.field.edited
        ]

    @cached_property
    def _shared(self) -> SharedMentions | None:
        several = len(self.fields) > 1 or self.schema.texts[0].chat
        if self.schema.quotes or (several and any(field.has_entities for field in self.fields)):
            return SharedMentions(self.fields)
        return None

    def rewritten(self, rewrite: Rewrite, copy: int, epoch: int, articles: bool) -> dict[str, pa.Array]:
        """The columns that change. `articles` keeps English "a" and "an" right before a repeated entity."""
        shared, batches = self._shared, []
        for number, field in enumerate(self.fields):
            batch = field.batch
            if field.field.edited:
                with field.numbering():
                    batch = rewrite(batch, self._draws(field, number, copy, epoch))
            batches.append(batch)
        out: dict[str, pa.Array] = {}
        if shared:
            batches, out = shared.aligned(batches, articles)
        texts = []
        for field, batch in zip(self.fields, batches, strict=True):
            columns, text = field.columns(batch)
            out |= columns
            texts.append(text)
            field.release()
        if self.schema.roles.relabel:
            changed = np.zeros(len(self.table), bool)
            for field, text in zip(self.fields, texts, strict=True):
                changed[field.owners[field.changed(text)]] = True
            out |= relabelled(self.schema, self.table, changed)
        if name := self.schema.roles.edits:
            edits: list[list[dict]] = [[] for _ in range(len(self.table))]
            for field, text in zip(self.fields, texts, strict=True):
                for row, edit in field.edits(text):
                    edits[row].append(edit)
            out[name] = pa.array(edits, self.schema.edits_type)
        return out

    def _draws(self, field: Passages, number: int, copy: int, epoch: int) -> Draws:
        """A passage's draws depend on its text or its row's id, and on which of the edited fields it is in."""
        identity = field.text.strings
        if name := self.schema.roles.id:
            ids = column(self.table, name)
            if field.field.chat:
                ids = ids.cast(pa.string()).take(field.owners)
                ids = pc.binary_join_element_wise(ids, pa.array(field.turns).cast(pa.string()), " ")
            identity = Strings.from_arrow(ids)
        draws = Draws.of(*identity, copy, epoch)
        if salt := sum(earlier.edited for earlier in self.schema.texts[:number]):
            draws = draws.fork(salt)
        return draws.only(_active(field)) if field.field.chat else draws


def _active(passages: Passages) -> Array:
    if chat := passages.field.chat:
        return np.asarray(pc.is_in(pc.utf8_lower(passages.speakers), pa.array(map(str.lower, chat.turns))))
    return np.ones(len(passages.owners), bool)

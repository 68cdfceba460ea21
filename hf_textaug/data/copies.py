"""How many copies each row gets, and the tables that hold them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..augmenters import Augmenter
from ..augmenters.base import MAX_COPIES
from ..augmenters.checks import as_tuple, check_integer
from ..engine import Strings
from ..engine.compiled import Array, offsets, owners
from ..engine.hashing import ODD
from ..errors import TextAugError, rows_from, unknown
from ..io import lineage
from ..schema import Schema
from ..schema.nested import column, flatten, is_list
from ..schema.sources import tables
from ..schema.targets.labels import class_labels, label_strings

ADDED = lineage.SCHEMA
FRESH, UNCHANGED, DUPLICATE = range(3)


class Summary(NamedTuple):
    """`unchanged` copies equal their original; `duplicates` equal an earlier copy of it."""

    rows_in: int = 0
    rows_out: int = 0
    unchanged: int = 0
    duplicates: int = 0

    @classmethod
    def of(cls, rows_in: int, statuses: Array, dropping: bool) -> "Summary":
        fresh, unchanged, duplicates = np.bincount(statuses, minlength=3).tolist()
        return cls(rows_in, fresh if dropping else len(statuses), unchanged, duplicates)

    def plus(self, other: "Summary") -> "Summary":
        return Summary(*(a + b for a, b in zip(self, other, strict=True)))

    def __str__(self) -> str:
        return (
            f"{self.rows_in:,} rows in, {self.rows_out:,} rows out; "
            f"{self.unchanged:,} copies unchanged, {self.duplicates:,} duplicates"
        )


@dataclass(frozen=True)
class Quotas:
    """A number of copies for each row, and the hash by which that row is known."""

    keys: Array
    counts: Array

    def of(self, keys: Array, first: int) -> Array:
        place = slice(first, first + len(keys))
        if np.array_equal(self.keys[place], keys):
            return self.counts[place]
        # A shuffled stream comes in another order each epoch.
        return self.counts[self._order[np.searchsorted(self.keys, keys, sorter=self._order) % len(self.keys)]]

    @cached_property
    def _order(self) -> Array:
        return np.argsort(self.keys, kind="stable")


@dataclass(frozen=True)
class Copier:
    """Turns rows into rows followed by their copies. It has no state, so any process can do any batch."""

    augmenter: Augmenter
    copies: "int | Quotas"
    keep_original: bool
    only_labels: tuple[str, ...] | None

    @classmethod
    def planned(
        cls,
        data: Any,
        augmenter: Augmenter,
        copies: int | None = None,
        keep_original: bool = True,
        only_labels: Any = None,
        balance: bool = False,
        endless: bool = False,
    ) -> "Copier":
        """Fit and count what has to be known beforehand. `endless` data is not read just to check it."""
        if not isinstance(augmenter, Augmenter):
            raise TextAugError(f"Expected an augmenter, such as ta.RandomSwap(), not {augmenter!r}.")
        if copies is None:
            copies = 0 if balance and keep_original else 1
        copies = check_integer("copies", copies, high=MAX_COPIES)
        augmenter = augmenter.ready_for(data)
        if balance and augmenter.roles.relabel:
            raise TextAugError(
                "Copies with another label cannot fill up their class. Leave out balance or relabel."
            )
        if only_labels is None and not balance:
            return cls(augmenter, copies, keep_original, None)

        names = _label_names(augmenter, next(tables(data)))
        wanted = (
            None if only_labels is None else tuple(_spelled(label, names) for label in as_tuple(only_labels))
        )
        if balance or not endless:
            labels, keys = _labels_and_keys(augmenter, tables(data))
            present = label_strings(labels).unique().drop_null().to_pylist()
            if absent := set(wanted or ()) - {*present, *map(str, range(len(names)))}:
                raise unknown("label", min(absent), names or sorted(present)[:50])
            if balance and len(keys):
                return cls(augmenter, _balancing(labels, keys, copies, keep_original), keep_original, wanted)
        return cls(augmenter, copies, keep_original, wanted)

    @property
    def schema(self) -> Schema:
        assert self.augmenter.schema is not None
        return self.augmenter.schema

    def __call__(self, table: pa.Table, first: int, base: int = 0) -> tuple[pa.Table, Array]:
        """The output for rows that begin at index `first`, and the status of each of its rows.

        `base` is added to `source_index`.
        """
        if taken := {*ADDED.names, self.augmenter.roles.edits or "copy"} & set(table.column_names):
            raise TextAugError(
                f"The data already has the column {min(taken)!r}. Augment the original rows, or rename that column."
            )
        schema = self.augmenter.schema_for(table.schema)
        if isinstance(self.copies, Quotas):
            counts = self.copies.of(row_keys(schema, table), first)
        else:
            counts = np.full(len(table), self.copies)
        if self.only_labels is not None:
            counts = counts * np.asarray(
                pc.is_in(label_strings(table[schema.label]), pa.array(self.only_labels))
            )

        bounds = offsets(counts + 1)
        source = owners(bounds)
        copy = np.arange(len(source)) - bounds[source]
        parts, place = (
            [self._original(table, schema)],
            source.copy(),
        )  # `place` is a row's index among the parts
        for number in range(1, counts.max(initial=0) + 1):
            rows = np.flatnonzero(counts >= number)
            with rows_from(first, rows):
                variants = self.augmenter.apply(
                    table if len(rows) == len(table) else table.take(rows), copy=number
                )
            place[bounds[rows] + number] = sum(map(len, parts)) + np.arange(len(rows))
            parts.append(variants.cast(parts[0].schema) if variants.schema != parts[0].schema else variants)

        texts = np.concatenate([_text_hashes(schema, part) for part in parts])[place]
        statuses = np.where(copy == 0, FRESH, np.where(texts == texts[bounds[source]], UNCHANGED, FRESH))
        if len(parts) > 2:
            repeated = np.ones(len(source), bool)
            repeated[np.unique(source * ODD + texts, return_index=True)[1]] = False
            statuses[repeated & (statuses == FRESH)] = DUPLICATE
        kept = slice(None) if self.keep_original else copy > 0
        out = pa.concat_tables(parts).take(place[kept])
        for field, values in zip(ADDED, (base + first + source, copy), strict=True):
            out = out.append_column(field, pa.array(values[kept]))
        return out, statuses[kept].astype(np.int8)

    def _original(self, table: pa.Table, schema: Schema) -> pa.Table:
        if not (name := self.augmenter.roles.edits):
            return table
        return table.append_column(name, pa.repeat(pa.scalar([], schema.edits_type), len(table)))


def _hashes(strings: pa.Array) -> Array:
    return Strings.from_arrow(strings).hashes(as_words=False)


def _text_hashes(schema: Schema, table: pa.Table) -> Array:
    """A number for each row that differs when any of its texts does."""
    hashes = np.zeros(len(table), np.int64)
    for field in schema.texts:
        texts = column(table, field.column)
        if field.key:
            texts = flatten(table, field.path)[0]
        elif field.chat:
            turns, rows = flatten(table, field.path)
            texts = pa.ListArray.from_arrays(
                np.searchsorted(rows, np.arange(len(table) + 1)), turns.fill_null("")
            )
        if is_list(texts.type):
            texts = pc.binary_join(texts.cast(pa.list_(pa.string())), " ")
        hashes = hashes * ODD + _hashes(texts)
    return hashes


def row_keys(schema: Schema, table: pa.Table) -> Array:
    """A number for each row's texts and label."""
    keys = _text_hashes(schema, table) * ODD
    if schema.label and not pa.types.is_nested(table[schema.label].type):
        keys += _hashes(column(table, schema.label).cast(pa.string()))
    return keys


def _label_names(augmenter: Augmenter, table: pa.Table) -> list[str]:
    schema = augmenter.schema_for(table.schema)
    if (name := schema.label) is None:
        raise TextAugError(
            f"only_labels and balance need a label column, and none of {table.column_names} looks like one. "
            "Name it with .on(label=...) or --label."
        )
    if pa.types.is_nested(table[name].type) or schema.task == "multi-label":
        raise TextAugError(f"only_labels and balance need one label a row, but {name!r} holds several.")
    return schema.class_names.get(name, [])


def _spelled(label: Any, names: list[str]) -> str:
    """A label as its column would spell it as a string."""
    return str(names.index(label)) if label in names else pa.scalar(label).cast(pa.string()).as_py()


def _labels_and_keys(augmenter: Augmenter, parts: Iterable[pa.Table]) -> tuple[pa.ChunkedArray, Array]:
    labels, keys = [], []
    for table in parts:
        schema = augmenter.schema_for(table.schema)
        labels.append(pa.concat_arrays(table[schema.label].chunks))  # a copy, so that the text can be freed
        keys.append(row_keys(schema, table))
    return pa.chunked_array(labels), np.concatenate(keys)


def _balancing(labels: pa.ChunkedArray, keys: Array, copies: int, keep_original: bool) -> Quotas:
    """Copies for each row that make every class as large as the largest becomes with `copies`."""
    distinct = class_labels(labels)
    classes = labels.cast(pa.string()).combine_chunks().dictionary_encode().indices.to_numpy()
    sizes = np.bincount(classes, minlength=len(distinct))
    each, extra = np.divmod(sizes.max() * (copies + keep_original) - sizes * keep_original, sizes)
    if (most := (each + (extra > 0)).max()) > MAX_COPIES:
        raise TextAugError(
            f"Balancing would take {most:,} copies of one row; the limit is {MAX_COPIES:,}. Merge or remove "
            "the smallest classes."
        )
    order = np.lexsort((keys, classes))  # the rows that get one more are chosen by content, not by position
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order)) - offsets(sizes)[classes[order]]
    return Quotas(keys, (each[classes] + (rank < extra[classes])).astype(np.int16))

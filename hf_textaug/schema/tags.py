"""A column of tags: the entities that it marks, and valid tags for the edited tokens."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ..engine.compiled import Array, kernel, owners
from ..engine.strings import NEW, Strings, gather
from ..errors import RowError, TextAugError
from . import schemes
from .fields import Holds, TokenColumn
from .nested import cast, is_text
from .schemes import BARE, OUTSIDE, B, E, I, L, S, Tag, U, continues
from .spans import Spans
from .targets.labels import needs_names, tag_name
from .token_columns import follow


class TagColumn:
    """Tags as strings, or as numbers with or without `names`. Row `r` has tags `first[r]` to `first[r + 1]`."""

    def __init__(
        self, described: TokenColumn, values: pa.Array, first: Array, names: Sequence[str] | None
    ) -> None:
        self.described, self.type, self.first, self.names = described, values.type, first, list(names or ())
        encoded = values.dictionary_encode(null_encoding="encode")
        self.values, self.codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy().astype(np.int64)
        self.tags = [tag_name(value, self.names) for value in self.values]
        self.numbered = not is_text(self.type) or any(
            value and value != tag for value, tag in zip(self.values, self.tags, strict=True)
        )
        self.parsed = list(map(self._parse, self.tags))
        self.place, self.kind = schemes.as_arrays(self.parsed)
        found = schemes.find_entities(self.codes, self.place, self.kind, first)
        self.entity, rows, self.starts, self.ends = found
        self.spans = Spans(rows, self.starts - first[rows], self.ends - first[rows])

    def _parse(self, tag: str) -> Tag:
        parsed, holds = schemes.parse(tag), self.described.holds
        if holds == Holds.TAGS and not (parsed.kind and parsed.place in (B, I)):
            return Tag(OUTSIDE, "")
        if holds == Holds.ENTITIES_OR_POS and schemes.is_part_of_speech(tag):
            return Tag(OUTSIDE, "")
        return parsed

    def span_kinds(self) -> pa.Array:
        if self.numbered and not self.names and len(self.starts):
            raise needs_names(self.described.column, "mentions are told apart by their types")
        return pa.array([tag.kind for tag in self.parsed], pa.string()).take(self.codes[self.starts])

    def follow(self, origin: Array, first: Array) -> pa.Array:
        """Valid tags for the edited tokens."""
        codes, places = _retag(
            origin, first, self.codes, self.place, self.kind, self.entity, self.starts, self.ends
        )
        values = list(self.values)
        if len(changed := np.flatnonzero(places > BARE)):
            if self.numbered and not self.names:
                raise needs_names(self.described.column, "an entity changed its length")
            letters = self._letters(places[changed], owners(first)[changed])
            wanted, which = np.unique(codes[changed] << 8 | letters, return_inverse=True)
            codes[changed] = len(values) + which
            for code, letter in zip(*np.divmod(wanted, 256), strict=True):
                values.append(self._value(schemes.with_letter(self.tags[code], chr(letter))))
        if len(new := np.flatnonzero(codes == NEW)):
            if self.described.filler is None:
                kept = np.where(codes == NEW, NEW, np.arange(len(codes)))
                return follow(self._decoded(values, codes % len(values)), kept, first)
            fillers, which = self._fillers(self.described.filler)
            codes[new] = len(values) + which[owners(first)[new]]
            values += map(self._value, fillers)
        return self._decoded(values, codes)

    def _rows_with(self, wanted: Sequence[bool]) -> Array:
        """A mask of the rows that hold one of the wanted tags."""
        rows = owners(self.first)[np.array(wanted)[self.codes]]
        return np.bincount(rows, minlength=len(self.first) - 1) > 0

    def _letters(self, places: Array, rows: Array) -> Array:
        """The letters of these places. The middle of an entity is M in BMES, and I in the other schemes."""
        inside = self.described.inside
        middles = [schemes.letter(tag) == "M" for tag in self.tags]
        if inside is None and any(middles):
            # No rows were seen beforehand, so a row must show its scheme itself.
            unsure = rows[(places == I) & ~self._rows_with(middles)[rows]]
            if len(unsure):
                raise RowError(
                    int(unsure[0]),
                    "its tags do not show their scheme. Call aug.fit(ds) first, or ta.augment.",
                )
            inside = "M"
        return np.where(places == I, ord(inside or "I"), places)

    def _fillers(self, usual: str) -> tuple[list[str], Array]:
        """The tags for inserted tokens, and which of them each row takes."""
        fillers, which = [usual], np.zeros(len(self.first) - 1, np.int64)
        if self.described.holds == Holds.ENTITIES_OR_POS:  # each row follows its own tags
            signs = {"X": list(map(schemes.is_part_of_speech, self.tags))}
            signs |= {outside: [tag == outside for tag in self.tags] for outside in "0oO"}
            for filler, wanted in signs.items():
                if any(wanted) and (len(fillers) > 1 or filler != usual):
                    which[self._rows_with(wanted)] = len(fillers)
                    fillers.append(filler)
        return fillers, which

    def _value(self, tag: str) -> str | int:
        """A tag as the column holds it."""
        if not self.numbered:
            return tag
        if self.names and tag not in self.names:
            raise TextAugError(
                f"An edited entity needs the tag {tag!r}. Add it to the names of {self.described.column!r}."
            )
        number = self.names.index(tag) if self.names else 0
        return str(number) if is_text(self.type) else number

    def _decoded(self, values: list[Any], codes: Array) -> pa.Array:
        if not is_text(self.type) or None in values:
            return pa.array(values, self.type).take(codes)
        data, bounds = Strings.of(values)  # three times as quick as Arrow's `take`
        return cast(Strings(*gather(data, bounds.take(codes), bounds[1:].take(codes))).to_arrow(), self.type)


@kernel
def _retag(
    origin: Array,
    first: Array,
    codes: Array,
    place: Array,
    kind: Array,
    entity: Array,
    starts: Array,
    ends: Array,
) -> tuple[Array, Array]:
    """For each edited token the code of its tag, and the place that must replace that tag's own, or 0."""
    out, new_places = np.empty(len(origin), np.int64), np.zeros(len(origin), np.int64)
    for row in range(len(first) - 1):
        t = first[row]
        while t < first[row + 1]:
            e = -1 if origin[t] == NEW else entity[origin[t]]
            if e < 0:
                out[t] = NEW if origin[t] == NEW else codes[origin[t]]
                t += 1
                continue
            end = t + 1  # of this run of one entity's tokens, with any new ones among them
            for u in range(t + 1, first[row + 1]):
                if origin[u] != NEW:
                    if entity[origin[u]] != e:
                        break
                    end = u + 1
            opener, closer = place[codes[starts[e]]], place[codes[ends[e] - 1]]
            resized = end - t != ends[e] - starts[e]
            for u in range(t, end):
                out[u] = codes[starts[e] + (0 if resized else u - t)]
                new_places[u] = (BARE if opener == BARE else I) if resized else 0
            if resized and opener != BARE:
                new_places[t] = I if opener == I else B
                if closer in (E, S):
                    new_places[end - 1] = S if end - t == 1 else E
                elif closer in (L, U):
                    new_places[end - 1] = U if end - t == 1 else L
            after_its_kind = t > first[row] and out[t - 1] != NEW and kind[out[t - 1]] == kind[out[t]]
            if opener == I and after_its_kind and continues(place[out[t - 1]], I):
                new_places[t] = B
            t = end
    return out, new_places

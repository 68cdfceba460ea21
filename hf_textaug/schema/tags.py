"""Columns with a value for each token: entity tags in any usual scheme, dependency heads, and the rest."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine.compiled import Array, helper, kernel, owners
from ..engine.strings import NEW, Strings, gather
from ..errors import TextAugError
from .nested import cast, is_text
from .spans import Spans

_ENTITY_COLUMN = re.compile(
    r"(?!.*(pos|chunk|dep|stanford))(.*_)?(ner|tags?|labels?|slots?|bio|iob2?)(_.*)?", re.I
)
_PREFIXED = re.compile(r"([BIESLU])(?:[-_](.*))?", re.S)
_NO_ENTITY = re.compile(
    r"[Oo0_-]?|(NN|JJ|RB|VB|PRP|WP)[A-Z$]{0,2}|CC|CD|DT|IN|MD|TO|\W+|ADJ|ADP|ADV|AUX|CCONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|SYM|VERB|X"
)
_PER_TOKEN = re.compile(r".*_tags|[ux]?pos|lemmas?|deprel|stanford_.*")
HEAD_COLUMNS = ("head", "heads", "stanford_head")
_B, _I, _E, _S, _L, _U = b"BIESLU"
_OUTSIDE, _BARE = 0, 1  # in the place of a prefix


def holds_entities(name: str) -> bool:
    return bool(_ENTITY_COLUMN.fullmatch(name))


def is_per_token(name: str) -> bool:
    """Whether a list of this name must have a value for each token."""
    return name in HEAD_COLUMNS or holds_entities(name) or bool(_PER_TOKEN.fullmatch(name))


def follow(values: pa.Array, origin: Array, first: Array) -> pa.Array:
    """Values that go where their tokens went. A new token repeats the value before it, or else the next."""
    known = np.flatnonzero(origin != NEW)
    if len(known) < len(origin):
        before = np.searchsorted(known, np.arange(len(origin)), "right") - 1
        elsewhere = (before < 0) | (known[before] < first[owners(first)])
        origin = origin[known[np.minimum(before + elsewhere, len(known) - 1)]]
    return values.take(origin)


def follow_heads(heads: pa.Array, old_first: Array, origin: Array, first: Array) -> pa.Array:
    """Dependency heads, counted from 1. A deleted word's dependents go to its own head."""
    numbers = pc.replace_substring_regex(heads, r"^\D*$", "0") if is_text(heads.type) else heads
    old = numbers.cast(pa.int64()).fill_null(0).to_numpy()
    if not old.any():  # the text was never parsed
        return follow(heads, origin, first)
    old_rows, rows = owners(old_first), owners(first)
    root = len(old)
    inside = (old > 0) & (old <= np.diff(old_first)[old_rows])
    parent = np.append(np.where(inside, old_first[old_rows] + old - 1, root), root)
    place = np.full(root + 1, -1)
    place[origin[::-1]] = (np.arange(len(origin)) - first[rows] + 1)[::-1]
    place[root] = 0
    for _ in range(root.bit_length()):  # each round doubles the stretch of deleted words that is passed
        parent = np.where(place[parent] < 0, parent[parent], parent)
    own = np.arange(len(origin)) - first[rows] + 1
    added = (origin == NEW) | (place[origin] != own)  # such a word hangs on its neighbour
    return pa.array(
        np.where(added, np.where(own > 1, own - 1, 2), np.maximum(place[parent[origin]], 0))
    ).cast(heads.type)


class TagColumn:
    """Tags as strings, or as numbers with or without `names`. Their entities are `spans`."""

    def __init__(
        self, name: str, values: pa.Array, first: Array, names: Sequence[str] | None, strict: bool
    ) -> None:
        """`strict` says that this column is known to hold entities, so a tag without a prefix names one too."""
        self.name, self.type, self.numbered = name, values.type, not is_text(values.type)
        self.unnamed = self.numbered and names is None
        encoded = values.dictionary_encode(null_encoding="encode")
        self.values, self.codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy().astype(np.int64)
        self.names = list(names or ())
        self.tags = [self._spelled(value) for value in self.values]
        parsed = [_parse(tag, strict) for tag in self.tags]
        self.kinds = [kind for _, kind in parsed]
        self.prefix = np.array([prefix for prefix, _ in parsed], np.int64)
        self.kind = np.array([self.kinds.index(kind) for kind in self.kinds], np.int64)
        self.entity, rows, self.starts, self.ends = _entities(self.codes, self.prefix, self.kind, first)
        self.spans = Spans(rows, self.starts - first[rows], self.ends - first[rows])

    def _spelled(self, value: str | int | None) -> str:
        if isinstance(value, int):
            return self.names[value] if 0 <= value < len(self.names) else str(value) if value > 0 else "O"
        return value or "O"

    def _needs_names(self, why: str) -> TextAugError:
        return TextAugError(
            f"The tags in {self.name!r} are numbers without names, and {why}. Make the column a ClassLabel, "
            f"or name them with .on(features=ds.features) or --class-names {self.name}=O,B-PER,I-PER,..."
        )

    def check_zero_is_outside(self, seen: Counter[Any]) -> None:
        """One row proves little, so `seen` keeps count of the rows before it."""
        seen.update(dict(zip(self.tags, np.bincount(self.codes).tolist(), strict=True)))
        most = max(seen.values(), default=0)
        if most > 1.5 * seen["O"] and (seen.total() >= 40 or most >= max(10, 0.75 * seen.total())):
            seen.clear()
            raise self._needs_names("0 does not seem to be the outside tag")

    def span_kinds(self) -> pa.Array:
        if self.unnamed and len(self.starts):
            raise self._needs_names("mentions are told apart by their types")
        return pa.array(self.kinds, pa.string()).take(self.codes[self.starts])

    def follow(self, origin: Array, first: Array) -> pa.Array:
        """Valid tags for the edited tokens."""
        codes, prefixes = _retag(
            origin, first, self.codes, self.prefix, self.kind, self.entity, self.starts, self.ends
        )
        values = list(self.values)
        if len(changed := np.flatnonzero(prefixes)):
            if self.unnamed:
                raise self._needs_names("an entity changed its length")
            wanted, which = np.unique(codes[changed] << 8 | prefixes[changed], return_inverse=True)
            codes[changed] = len(values) + which
            values += [self._with_prefix(*divmod(pair, 256)) for pair in wanted.tolist()]
        if (codes == NEW).any():
            outside = self._outside()
            if outside is None:
                return follow(self._decoded(values, codes % len(values)), _kept(codes), first)
            codes[codes == NEW] = len(values)
            values.append(outside)
        return self._decoded(values, codes)

    def _decoded(self, values: list[Any], codes: Array) -> pa.Array:
        if self.numbered or None in values:
            return pa.array(values, self.type).take(codes)
        data, bounds = Strings.of(values)  # three times as quick as Arrow's `take`
        return cast(Strings(*gather(data, bounds.take(codes), bounds[1:].take(codes))).to_arrow(), self.type)

    def _with_prefix(self, code: int, prefix: int) -> str | int:
        if prefix == _BARE:
            return self.values[code]
        tag = chr(prefix) + self.tags[code][1:]
        if self.numbered and tag not in self.names:
            raise TextAugError(
                f"An edited entity needs the tag {tag!r}. Add it to the names of {self.name!r}."
            )
        return self.names.index(tag) if self.numbered else tag

    def _outside(self) -> str | int | None:
        """The tag of a new token."""
        if not self.numbered:
            return "X" if "pos" in self.name else "_" if re.search("lemma|feat|dep|misc", self.name) else "O"
        return 0 if self.unnamed else next((self.names.index(t) for t in "OoX_0" if t in self.names), None)


def _kept(codes: Array) -> Array:
    return np.where(codes == NEW, NEW, np.arange(len(codes)))


def _parse(tag: str, strict: bool) -> tuple[int, str]:
    match = _PREFIXED.fullmatch(tag)
    if match and (strict or (match[1] in "BI" and match[2])):
        return ord(match[1]), match[2] or ""
    return (_BARE, tag) if strict and not _NO_ENTITY.fullmatch(tag) else (_OUTSIDE, "")


@helper
def _continues(before: int, prefix: int) -> bool:
    """Whether a tag goes on with an entity of its own type."""
    return prefix in (_I, _E, _L, _BARE) and before in (_B, _I, _BARE)


@kernel
def _entities(codes: Array, prefix: Array, kind: Array, first: Array) -> tuple[Array, Array, Array, Array]:
    """The entity of each token or -1; and each entity's row, first token and end."""
    entity = np.full(len(codes), -1, np.int64)
    rows, starts, ends = np.empty_like(entity), np.empty_like(entity), np.empty_like(entity)
    n = 0
    for row in range(len(first) - 1):
        for t in range(first[row], first[row + 1]):
            code, before = codes[t], codes[t - 1]
            if prefix[code] == _OUTSIDE:
                continue
            if t == first[row] or kind[before] != kind[code] or not _continues(prefix[before], prefix[code]):
                rows[n], starts[n] = row, t
                n += 1
            entity[t], ends[n - 1] = n - 1, t + 1
    return entity, rows[:n], starts[:n], ends[:n]


@kernel
def _retag(
    origin: Array,
    first: Array,
    codes: Array,
    prefix: Array,
    kind: Array,
    entity: Array,
    starts: Array,
    ends: Array,
) -> tuple[Array, Array]:
    """For each edited token the code of its tag, and the prefix that must replace that tag's own, or 0."""
    out, prefixes = np.empty(len(origin), np.int64), np.zeros(len(origin), np.int64)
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
            opener, closer = prefix[codes[starts[e]]], prefix[codes[ends[e] - 1]]
            resized = end - t != ends[e] - starts[e]
            for u in range(t, end):
                out[u] = codes[starts[e] + (0 if resized else u - t)]
                prefixes[u] = (_BARE if opener == _BARE else _I) if resized else 0
            if resized and opener != _BARE:
                prefixes[t] = _I if opener == _I else _B
                if closer in (_E, _S):
                    prefixes[end - 1] = _S if end - t == 1 else _E
                elif closer in (_L, _U):
                    prefixes[end - 1] = _U if end - t == 1 else _L
            after_its_kind = t > first[row] and out[t - 1] != NEW and kind[out[t - 1]] == kind[out[t]]
            if opener == _I and after_its_kind and _continues(prefix[out[t - 1]], _I):
                prefixes[t] = _B
            t = end
    return out, prefixes

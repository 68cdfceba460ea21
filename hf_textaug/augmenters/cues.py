"""Label cues: which words, and which parts of a row, decide its label. They are learnt by counting."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine import Strings, Tokens
from ..engine import flags as f
from ..engine.compiled import Array
from ..engine.hashing import ODD, HashTable

SIDES = ("left", "right")
INNER = len(SIDES)  # a word's part is the number of its side of the entities, or else this

# A weight goes from 0 to 1,000. A word seen once has 333, and one seen twice, with one label, 500.
_NEAR_THE_BEST = 0.7  # a row's cues are the words that weigh this much of its strongest
_FOREIGN = 450  # what a word must weigh more for another label; less, in a row whose own cues are weaker
_STRONG = 600  # such a word counts even on a side that says little about the label


def parts_of(tokens: Tokens) -> Array:
    if not tokens.seen & f.ANCHOR:
        return np.full(len(tokens.flags), INNER)
    left, right = (edges[tokens.row] for edges in tokens.outer)
    index = np.arange(len(tokens.flags))
    return np.where((left == right) | ((left <= index) & (index < right)), INNER, index >= right)


def context_words(tokens: Tokens) -> Array:
    """A mask of the words outside the entities. An entity is known by its type or role, not by its words."""
    return tokens.flags & (f.WORD | f.ENTITY) == f.WORD


def label_strata(labels: pa.Array, edges: Iterable[float]) -> pa.Array:
    """The labels as they are; with `edges`, the range in which each number lies."""
    if not (edges := list(edges)):
        return labels
    text = pc.replace_substring(labels, ",", ".")
    numbers = pc.if_else(pc.match_substring_regex(text, r"^-?\d*\.?\d+$"), text, None).cast(pa.float64())
    ranges = np.searchsorted(edges, numbers.fill_null(0).to_numpy())
    return pc.if_else(numbers.is_valid(), pa.array(ranges).cast(pa.string()), "")


@dataclass(frozen=True)
class Cues:
    """What a pipeline's training rows have shown.

    Args:
        weights: For each label, how strongly each word speaks for it.
        free_sides: The sides of the entities that were shown to say little about the label.
        edges: Where the label is a number, those between its low, middle and high values.
    """

    weights: Mapping[str, Mapping[str, int]]
    free_sides: tuple[str, ...] = ()
    edges: tuple[float, ...] = ()

    def own(self, tokens: Tokens) -> Array:
        """A mask of the words that decide their row's label."""
        weights, _ = self._weighed(tokens)
        strongest = np.maximum.reduceat(weights, tokens.first[:-1])
        return weights >= np.maximum(_NEAR_THE_BEST * strongest, 1)[tokens.row]

    def imported(self, before: Tokens, after: Tokens) -> Array:
        """A mask of the rows to which an edit has brought a cue of another label."""
        own, best = self._weighed(after)
        strongest = np.maximum.reduceat(self._weighed(before)[0], before.first[:-1])
        least = np.where(strongest > 0, np.minimum(strongest, _FOREIGN), _FOREIGN)
        foreign = np.flatnonzero(best - own >= least[after.row])
        rows, found = after.row[foreign], np.zeros(len(least), bool)
        found[rows[~np.isin(rows * ODD + after.hashes[foreign], before.row * ODD + before.hashes)]] = True
        return found

    def rival(self, label: str) -> str | None:
        """The label whose cues are most like this one's."""
        if label not in self._rivals:
            own = self.weights.get(label, {})
            shared = {
                other: sum(min(weight, words.get(word, 0)) for word, weight in own.items())
                for other, words in self.weights.items()
                if other != label
            }
            self._rivals[label] = max(shared, key=shared.__getitem__, default=None)
        return self._rivals[label]

    @cached_property
    def _rivals(self) -> dict[str, str | None]:
        return {}

    def lead(self, label: str, words: Iterable[str]) -> int:
        """How much more these lower-case words speak for `label` than for any other."""
        distinct = set(words)
        support = {name: sum(own.get(word, 0) for word in distinct) for name, own in self.weights.items()}
        return support.pop(label) - max(support.values())

    def _weighed(self, tokens: Tokens) -> tuple[Array, Array]:
        """Each token's weight for its row's label, and for any label. A row of no known label takes the second."""
        labels, for_label, for_any = self._tables
        counted, best = context_words(tokens), for_any.get(tokens.hashes, 0)
        if self.free_sides:
            counted &= (best >= _STRONG) | ~np.isin(parts_of(tokens), list(map(SIDES.index, self.free_sides)))
        best *= counted
        if (given := tokens.batch.notes.labels) is None:
            return best, best
        numbers = pc.index_in(label_strata(given, self.edges), labels).fill_null(-1).to_numpy()[tokens.row]
        return np.where(numbers < 0, best, for_label.get(tokens.hashes * ODD + numbers, 0) * counted), best

    @cached_property
    def _tables(self) -> tuple[pa.Array, HashTable, HashTable]:
        groups = self.weights.values()
        hashes = Strings.of(word for words in groups for word in words).hashes(as_words=True)
        weights = np.array([weight for words in groups for weight in words.values()], np.int64)
        numbers = np.repeat(np.arange(len(groups)), [len(words) for words in groups])
        for_label, for_any, order = HashTable(), HashTable(), np.argsort(weights, kind="stable")
        for_label.add(hashes * ODD + numbers, weights)
        for_any.add(hashes[order], weights[order])  # a word's last entry stays
        return pa.array(list(self.weights), pa.string()), for_label, for_any

    def to_dict(self) -> dict[str, Any]:
        return {"weights": self.weights, "free_sides": self.free_sides, "edges": self.edges}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Cues":
        weights = {label: {w: int(n) for w, n in words.items()} for label, words in saved["weights"].items()}
        sides = tuple(SIDES[SIDES.index(side)] for side in saved["free_sides"])
        return cls(weights, sides, tuple(map(float, saved["edges"])))

    def __getstate__(self) -> str:
        # `datasets` hashes a pickle slowly, object by object.
        return self._json

    def __setstate__(self, state: str) -> None:
        self.__dict__.update(vars(self.from_dict(json.loads(state))), _json=state)

    @cached_property
    def _json(self) -> str:
        return json.dumps(self.to_dict())

    def __deepcopy__(self, memo: dict[int, Any]) -> "Cues":
        return self

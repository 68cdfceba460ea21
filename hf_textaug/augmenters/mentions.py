"""Replacing entities with others of their kind."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine import Draws, Edits, Fit, Tokens
from ..engine import flags as f
from ..engine.batch import readable
from ..engine.characters import E1_OPEN, E2_OPEN, OPEN
from ..engine.compiled import Array, offsets
from ..engine.hashing import ODD, hash_ranges
from ..errors import TextAugError
from ..schema.mentions import innermost
from ..schema.targets.scores import DIRECTION
from .checks import as_tuple, check_share
from .pools import Groups, Pooled, joined, row_labels

_UNCASED_SCRIPTS = 0xD7  # in UTF-8, the first byte of Hebrew, after which few scripts have capitals


class _Mentions(NamedTuple):
    """The innermost entities that hold text: tokens `lo` to `hi`."""

    lo: Array
    hi: Array
    rows: Array
    kinds: pa.Array  # a type, or a relation's "e1" or "e2"


class MentionReplace(Pooled):
    """Replace entities with others of the same type, or, in relations, of the same label and role.

    A mention that is annotated several times in a row changes everywhere, and enclosing spans follow.

    Args:
        rate: The share of a row's distinct mentions to replace.
        mentions: Your own lists, in the place of a fitted pool: {"PER": ["Ada", ...]} or {"e1": [...]}.
        same_label: Take a relation's arguments from rows of the same label only. Labels that end in
            "(e1,e2)" and "(e2,e1)" lend to each other with the roles exchanged.
        skip_labels: Leave rows with these labels alone, such as "no_relation".
        agree: Take only a mention that fits the sentence: one that starts with a capital, a digit or neither, as
            the old one does. A relation's arguments change only where they are names, since another noun seldom
            makes sense.

    Example:
        >>> ta.MentionReplace(mentions={"e1": ["Oslo"]})("<e1>Lund</e1> hosts <e2>MAX IV</e2>.")
        '<e1>Oslo</e1> hosts <e2>MAX IV</e2>.'
    """

    rate: float = 0.5
    mentions: Groups | None = None
    same_label: bool = True
    skip_labels: tuple[str, ...] = ()
    agree: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(
            rate=check_share("rate", self.rate), skip_labels=tuple(map(str, as_tuple(self.skip_labels)))
        )
        if self.mentions is not None:
            lists = (
                {str(k): as_tuple(v) for k, v in self.mentions.items()}
                if hasattr(self.mentions, "items")
                else {}
            )
            if not lists or not all(
                isinstance(text, str) and text.strip() for v in lists.values() for text in v
            ):
                raise TextAugError("mentions takes texts by their type, such as {'PER': ['Ada Lovelace']}.")
            self._set(mentions={kind: [" ".join(text.split()) for text in v] for kind, v in lists.items()})

    def groups(self) -> Groups | None:
        return self.mentions or self.pool

    def collector(self) -> None:
        return None if self.mentions else super().collector()  # type: ignore[return-value]

    def offers(self, tokens: Tokens) -> Iterable[tuple[str | None, str]]:
        found, batch = self._mentions(tokens), tokens.batch
        texts = readable(batch.data, tokens.start[found.lo], tokens.end[found.hi - 1], batch.tokenized)
        return zip(self._groups_of(tokens, found).to_pylist(), texts, strict=True)

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        pool, found = self._pool, self._mentions(tokens)
        groups = pool.find(self._groups_of(tokens, found))
        own = hash_ranges(tokens.batch.data, tokens.start[found.lo], tokens.end[found.hi - 1], True)
        which, possible = pool.draw(groups, own, found.rows, draws)

        if self.skip_labels and (labels := tokens.batch.notes.labels) is not None:
            possible &= ~np.asarray(pc.is_in(labels, pa.array(self.skip_labels)))[found.rows]

        # Repeats of a mention are drawn as one, through the first of them.
        _, firsts, same = np.unique(
            (found.rows * ODD + groups) * ODD + own, return_index=True, return_inverse=True
        )
        eligible = np.zeros(len(own), bool)
        eligible[firsts] = possible[firsts]
        by_row = np.searchsorted(found.rows, np.arange(len(tokens.first)))
        totals = np.bincount(found.rows[eligible], minlength=len(tokens.word_counts))
        chosen = np.zeros(len(own), bool)
        chosen[draws.pick(by_row, eligible, self.rate, totals)] = True
        chosen = chosen[firsts[same]]
        return Edits.of(found.lo[chosen], found.hi[chosen], pool.texts, which[chosen], Fit.EXACT)

    def _groups_of(self, tokens: Tokens, found: _Mentions) -> pa.Array:
        groups = self._group_names(tokens, found)
        if self.mentions or not self.agree:
            return groups
        # A capital that opens a sentence tells nothing, unless the mention has another.
        capitals = offsets(tokens.flags & f.OPENING == f.CAPITAL)
        uncased = tokens.batch.data[tokens.start[found.lo]] >= _UNCASED_SCRIPTS
        named = uncased | (capitals[found.hi] > capitals[found.lo])
        untyped = np.asarray(pc.match_substring_regex(found.kinds, "^e[12]$"))
        shapes = pa.array(tokens.flags[found.lo] & (f.CAPITAL | f.NUMBER)).cast(pa.string())
        return pc.if_else(untyped & ~named, None, joined(groups, shapes))

    def _group_names(self, tokens: Tokens, found: _Mentions) -> pa.Array:
        if self.mentions:  # a user's lists name a role without the type that may follow it
            return pc.replace_substring_regex(found.kinds, "^(e[12]) .*", r"\1")
        argument = pc.match_substring_regex(found.kinds, "^e[12]( |$)")
        if not self.same_label or not pc.any(argument).as_py():
            return found.kinds
        # Under "Cause-Effect(e2,e1)" the cause is e2, so it shares a group with e1 of "Cause-Effect(e1,e2)".
        labels = row_labels(tokens.batch, self)
        backwards = np.asarray(pc.ends_with(labels, "(e2,e1)"))[found.rows]
        relations = pc.replace_substring_regex(labels, DIRECTION.pattern, "").take(found.rows)
        roles = pc.if_else(
            np.asarray(pc.starts_with(found.kinds, "e1").fill_null(False)) != backwards, "e1", "e2"
        )
        kinds = pc.binary_join_element_wise(roles, pc.utf8_slice_codeunits(found.kinds, 2), "")
        return pc.if_else(argument, joined(relations, kinds), found.kinds)

    def _mentions(self, tokens: Tokens) -> _Mentions:
        batch = tokens.batch
        lo, hi, codes = innermost(tokens)
        # One that is part of a longer word, or that the user protects, stays.
        fixed = np.cumsum(tokens.having(f.USER))
        outside = tokens.flags[[lo - 2, hi + 1]] & (f.GLUED | f.WORD) == f.GLUED | f.WORD
        touching = outside & (tokens.flags[[lo - 1, hi + 1]] & f.SPACED == 0)
        keep = (lo < hi) & (fixed[hi] == fixed[lo - 1]) & ~touching.any(axis=0)
        lo, hi, codes = lo[keep], hi[keep], codes[keep]

        which = np.where(codes == E1_OPEN, 0, 1)
        kinds = pa.array(["e1", "e2"])
        if (spans := ~np.isin(codes, (E1_OPEN, E2_OPEN))).any():
            kinds = pa.concat_arrays([kinds, batch.notes.span_kinds])
            which[spans] = 2 + np.searchsorted(
                np.flatnonzero(batch.data == OPEN), tokens.start[lo[spans] - 1]
            )
        return _Mentions(lo, hi, tokens.rows_of(lo), kinds.take(which))

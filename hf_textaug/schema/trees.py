"""How a dependency tree follows its tokens, so that it stays valid in Universal Dependencies."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine.compiled import Array, owners
from ..engine.strings import NEW
from .anchors import TokenLists
from .fields import Holds, TokenColumn
from .nested import as_lists, is_text

_NO_SPACE = "SpaceAfter=No"


def follow_tree(
    lists: Mapping[TokenColumn, pa.Array],
    followed: Mapping[str, pa.Array],
    old_first: Array,
    tokens: TokenLists,
    changed: Array,
) -> dict[str, pa.Array]:
    """The tree's columns, from the old `lists` and from those that have `followed` their tokens.

    `changed` is a mask of the rows whose tokens differ.
    """
    names = {listed.holds: listed.column for listed in lists}
    old = {listed.holds: values.flatten() for listed, values in lists.items()}
    new = {holds: followed[name].flatten() for holds, name in names.items()}
    numbers = old[Holds.HEADS]
    if is_text(numbers.type):
        numbers = pc.replace_substring_regex(numbers, r"^\D*$", "0")
    old_heads = numbers.cast(pa.int64()).fill_null(0).to_numpy()
    if not old_heads.any():  # the text was never parsed
        return {}
    heads, added = _heads(old_heads, old_first, tokens.origin, tokens.first)
    edited = np.repeat(changed, np.diff(tokens.first))
    mended = {Holds.HEADS: pa.array(heads).cast(old[Holds.HEADS].type)}
    if (relations := new.get(Holds.DEPENDENCIES)) is not None:
        was_root = np.asarray(pc.equal(pc.utf8_lower(relations), "root").fill_null(False))
        relations = pc.if_else(edited & (added | was_root) & (heads > 0), "dep", relations)
        mended[Holds.DEPENDENCIES] = relations = pc.if_else(
            edited & (added | ~was_root) & (heads == 0), "root", relations
        )
    if (graph := new.get(Holds.GRAPH)) is not None:  # it does not survive an edit, so the tree stands in
        tree = pa.repeat("_", len(graph))
        if relations is not None:
            tree = pc.binary_join_element_wise(
                pa.array(heads).cast(pa.string()), relations.cast(pa.string()), ":"
            )
        mended[Holds.GRAPH] = pc.if_else(
            edited & np.asarray(pc.not_equal(graph, "_").fill_null(False)), tree, graph
        )
    if Holds.SPACING in new:
        mended[Holds.SPACING] = _spacing(old[Holds.SPACING], tokens, added, edited)
    return {
        names[holds]: as_lists(values.cast(old[holds].type), tokens.first, followed[names[holds]])
        for holds, values in mended.items()
    }


def _heads(old: Array, old_first: Array, origin: Array, first: Array) -> tuple[Array, Array]:
    """Heads, counted from 1, and a mask of the added words. A deleted word's dependents go to its own head."""
    old_rows, rows, root = owners(old_first), owners(first), len(old)
    inside = (old > 0) & (old <= np.diff(old_first)[old_rows])
    parent = np.append(np.where(inside, old_first[old_rows] + old - 1, root), root)
    own = np.arange(len(origin)) - first[rows] + 1
    place = np.full(root + 1, -1)
    place[origin[::-1]] = own[::-1]
    place[root] = 0
    was_root = parent[origin] == root
    for _ in range(root.bit_length()):  # each round doubles the stretch of deleted words that is passed
        parent = np.where(place[parent] < 0, parent[parent], parent)
    added = (origin == NEW) | (place[origin] != own)
    heads = np.where(added, 0, np.maximum(place[parent[origin]], 0))
    # Of a deleted root's dependents, the first takes its place. An added word hangs on the word before it.
    rank = np.where(added, 2, np.where(heads > 0, 3, np.where(was_root, 0, 1)))
    leader = own[np.lexsort((rank, rows))[first[rows]]]
    heads = np.where(((rank == 1) | (rank == 2)) & (own != leader), leader, heads)
    return np.where(added & (own > 1), own - 1, heads), added


def _spacing(old: pa.Array, tokens: TokenLists, added: Array, edited: Array) -> pa.Array:
    """Two tokens touch where they did before, and a closing mark that touched a word touches its new one."""
    fields, words, origin = old.to_pylist(), tokens.tokens.to_list(), tokens.origin.tolist()
    touching = [_NO_SPACE in (field or "") for field in fields]
    last, result = set((tokens.first[1:] - 1).tolist()), []
    for place, source in enumerate(origin):
        field = "_" if added[place] else fields[source]
        if edited[place] and place not in last:
            after = 0 if added[place + 1] else origin[place + 1]
            neighbours = after == source + 1 and not (words[place] + words[place + 1]).isalnum()
            closes = words[place + 1] in tuple(".,;:!?)]")
            notes = [note for note in (field or "_").split("|") if note not in ("_", _NO_SPACE)]
            if after and touching[after - 1] and (neighbours or closes):
                notes.append(_NO_SPACE)
            field = "|".join(notes) or "_"
        result.append(field)
    return pa.array(result, pa.string())

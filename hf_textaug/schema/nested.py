"""Reading and replacing values deep in Arrow columns, whichever way their lists and structs nest."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ..engine.compiled import Array, offsets
from ..errors import RowError
from . import tuples
from .json_values import python_values

Path = tuple[str, ...]  # a column and the struct fields below it; lists are passed through, but for tuples


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def is_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.null())


def _is_tuple(kind: pa.DataType) -> bool:
    return is_list(kind) and not pa.types.is_nested(kind.value_type) and not pa.types.is_null(kind.value_type)


def leaves(kind: pa.DataType, path: Path, depth: int = 0) -> Iterator[tuple[Path, pa.DataType, int]]:
    """Each value inside a type: its path, its own type, and how many lists hold it."""
    if is_list(kind):
        yield from leaves(kind.value_type, path, depth + 1)
    elif pa.types.is_struct(kind):
        for field in kind:
            yield from leaves(field.type, (*path, field.name), depth)
    else:
        yield path, kind, depth


def cast(array: pa.Array, kind: pa.DataType) -> pa.Array:
    """`array.cast`, without its cost where there is nothing to do."""
    return array if array.type == kind else array.cast(kind)


def column(table: pa.Table, name: str) -> pa.Array:
    chunks = table.column(name)
    if not chunks.num_chunks:  # Arrow cannot combine none of an extension type
        return pa.nulls(0, chunks.type)
    return chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()


def lengths(lists: pa.Array) -> Array:
    if lists.null_count or not len(lists) or pa.types.is_fixed_size_list(lists.type):
        return lists.value_lengths().fill_null(0).to_numpy()
    ends = lists.offsets.to_numpy()  # no Arrow kernel, whose fixed cost shows when rows come one by one
    return ends[1:] - ends[:-1]


def items(lists: pa.Array) -> pa.Array:
    """The values of all the lists, end to end."""
    if lists.null_count or not len(lists) or pa.types.is_fixed_size_list(lists.type):
        return lists.flatten()
    ends = lists.offsets.to_numpy()  # as in `lengths`
    return lists.values.slice(ends[0], ends[-1] - ends[0])


def flatten(table: pa.Table, path: Path) -> tuple[pa.Array, Array]:
    """All the values at `path`, and the row of each."""
    array, rows, fields = column(table, path[0]), np.arange(len(table)), list(path[1:])
    while fields or is_list(array.type):
        if fields == [tuples.FIRST] and array.type == pa.list_(pa.null()):
            return pa.nulls(len(array), pa.string()), rows
        if fields and _is_tuple(array.type):
            if fields != [tuples.FIRST] and (wrong := tuples.malformed(array)).any():
                problem = f"{path[0]!r} holds {python_values(array)[wrong.argmax()]!r:.80}, which is no span."
                raise RowError(int(rows[wrong.argmax()]), f'{problem} Write it as [0, 4, "LOC"].')
            return tuples.member(array, fields[0]), rows
        if is_list(array.type):
            array, rows = items(array), rows.repeat(lengths(array))
        elif pa.types.is_null(array.type):  # no row has any
            return array[:0], rows[:0]
        else:
            array = array.flatten()[array.type.get_field_index(fields.pop(0))]
    return array, rows


def as_lists(values: pa.Array, bounds: Array, like: pa.Array) -> pa.Array:
    """Lists of `values`, null where `like` is."""
    maker = pa.LargeListArray if pa.types.is_large_list(like.type) else pa.ListArray
    ends = pa.array(bounds if maker is pa.LargeListArray else bounds.astype(np.int32))
    return maker.from_arrays(ends, values, mask=like.is_null() if like.null_count else None)


def replaced(array: pa.Array, fields: Path, values: pa.Array) -> pa.Array:
    """`array` with `values` in the place of what `flatten` finds at `fields`."""
    if is_list(array.type):
        if fields and _is_tuple(array.type):
            inner = tuples.members_with(array, fields[0], values)
        else:
            inner = replaced(items(array), fields, values)
        return cast(as_lists(inner, offsets(lengths(array)), array), array.type)
    if not fields:
        return cast(values, array.type)
    children, index = array.flatten(), array.type.get_field_index(fields[0])
    children[index] = replaced(children[index], fields[1:], values)
    mask = array.is_null() if array.null_count else None
    return pa.StructArray.from_arrays(children, fields=list(array.type), mask=mask)

"""Parquet and Arrow files, which know their own types."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from ..schema.json_values import dumps, holds
from .input_file import ROWS, InputFile


def _usual_type(kind: pa.DataType) -> pa.DataType:
    """The nearest type that `datasets` and Arrow's kernels take."""
    if pa.types.is_map(kind):
        return pa.list_(_usual_type(pa.struct({"key": kind.key_type, "value": kind.item_type})))
    if pa.types.is_struct(kind):
        return pa.struct(field.with_type(_usual_type(field.type)) for field in kind)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        listed = pa.list_ if pa.types.is_list(kind) else pa.large_list
        return listed(kind.value_field.with_type(_usual_type(kind.value_type)))
    if pa.types.is_binary_view(kind) or pa.types.is_fixed_size_binary(kind):
        return pa.binary()
    return pa.string() if kind in (pa.string_view(), pa.uuid()) else kind


def _usual(table: pa.Table) -> pa.Table:
    for index, field in enumerate(table.schema):
        if (kind := _usual_type(field.type)) == field.type:
            continue
        if holds(field.type, pa.uuid()):
            values = pa.array(json.loads(dumps(table[index].to_pylist())), kind)
        else:
            values = table[index].cast(kind)
        table = table.set_column(index, field.with_type(kind), values)
    return table


def read_parquet(file: InputFile) -> Iterator[pa.Table]:
    with file.seekable() as stream:
        parquet = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
        if not parquet.metadata.num_rows:
            yield _usual(parquet.schema_arrow.empty_table())
        for batch in parquet.iter_batches(ROWS, use_threads=False):
            yield _usual(pa.Table.from_batches([batch], parquet.schema_arrow))


def read_arrow(file: InputFile) -> Iterator[pa.Table]:
    """The stream format, in which `datasets` saves."""
    with file.bytes() as stream:
        for batch in pa.ipc.open_stream(stream):
            yield _usual(pa.Table.from_batches([batch]))


def write_parquet(tables: Iterable[pa.Table], out: IO[bytes]) -> None:
    tables = iter(tables)
    first = next(tables)
    with pq.ParquetWriter(out, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)

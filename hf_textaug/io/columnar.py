"""Parquet and Arrow files, which know their own types."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from .source import ROWS, Source


def read_parquet(source: Source) -> Iterator[pa.Table]:
    with source.seekable() as stream:
        file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
        if not file.metadata.num_rows:
            yield file.schema_arrow.empty_table()
        for batch in file.iter_batches(ROWS, use_threads=False):
            yield pa.Table.from_batches([batch], file.schema_arrow)


def read_arrow(source: Source) -> Iterator[pa.Table]:
    """The stream format, in which `datasets` saves."""
    with source.bytes() as stream:
        for batch in pa.ipc.open_stream(stream):
            yield pa.Table.from_batches([batch])


def write_parquet(tables: Iterable[pa.Table], out: IO[bytes]) -> None:
    tables = iter(tables)
    first = next(tables)
    with pq.ParquetWriter(out, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)

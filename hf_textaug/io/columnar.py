"""Parquet and Arrow files, which know their own types."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from .input_file import ROWS, InputFile


def read_parquet(file: InputFile) -> Iterator[pa.Table]:
    with file.seekable() as stream:
        parquet = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
        if not parquet.metadata.num_rows:
            yield parquet.schema_arrow.empty_table()
        for batch in parquet.iter_batches(ROWS, use_threads=False):
            yield pa.Table.from_batches([batch], parquet.schema_arrow)


def read_arrow(file: InputFile) -> Iterator[pa.Table]:
    """The stream format, in which `datasets` saves."""
    with file.bytes() as stream:
        for batch in pa.ipc.open_stream(stream):
            yield pa.Table.from_batches([batch])


def write_parquet(tables: Iterable[pa.Table], out: IO[bytes]) -> None:
    tables = iter(tables)
    first = next(tables)
    with pq.ParquetWriter(out, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)

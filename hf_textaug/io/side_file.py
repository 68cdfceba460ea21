"""Lineage beside a file that cannot hold it: `more.conll.lineage` for `more.conll`.

The side file is a Parquet table with an entry for each row: a digest of its content, its `source_index` and its
`copy`. Rows find their entries by digest, so the main file may be shuffled or filtered.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from xxhash import xxh3_64_intdigest

from ..errors import TextAugError
from . import compression, conll, lineage, parallel, records, semeval, values
from .formats import PAIRS
from .input_file import ROWS, InputFile

SUFFIX = ".lineage"
_VERSION = b"1"
_SCHEMA = pa.schema([("digest", pa.uint64()), *lineage.SCHEMA])
# For each format, a text for each row that is the same before writing and after reading.
_CONTENTS: dict[str, Callable[[pa.Table], pa.ChunkedArray]] = {
    "conll": conll.contents,
    "semeval": lambda table: values.as_cells(table[semeval.text_column(table)]),
    "lines": lambda table: values.as_cells(table[0]),
    "seq": parallel.contents,
    **dict.fromkeys(("rasa", "json-by-label", *PAIRS), lambda table: values.as_cells(table["text"])),
}


def _beside(path: Path) -> Path:
    return path.with_name(path.name + SUFFIX)


def path_for(path: Path) -> Path:
    """Where the side file of `path` is written. Like the main file, it follows a link."""
    return _beside(path.resolve())


def find(path: Path) -> list[Path]:
    """The side files of `path`, its own first. One may be left from before `path` was packed or unpacked."""
    former = [other for other in compression.all_forms(path) if not other.exists()]
    return [side for side in map(_beside, [path.resolve(), path, *former]) if side.is_file()]


def is_needed(format: str, table: pa.Table) -> bool:
    """Whether the rows have lineage, and the format gives them neither columns nor a comment to hold it."""
    names = set(table.column_names)
    if "source_index" not in names:
        return False
    if format == "conll":
        return "comments" not in names
    if format == "semeval":
        return not names & {"relation", "label"}
    if format == "json-by-label":
        return records.is_bare(table)
    return format in _CONTENTS


def _digests(format: str, table: pa.Table) -> np.ndarray:
    # Editors add and remove blanks and byte-order marks at the ends of lines.
    contents = pc.utf8_trim(_CONTENTS[format](table), " \t\ufeff").cast(pa.binary())
    return np.fromiter(map(xxh3_64_intdigest, contents.to_numpy()), np.uint64, len(table))


@contextmanager
def recorder(path: Path, format: str) -> Iterator[Callable[[pa.Table], pa.Table]]:
    """Yield a function that writes a table's entries to `path`, and hands the table on."""
    schema = _SCHEMA.with_metadata({"lineage": _VERSION, "format": format})
    with pq.ParquetWriter(
        path,
        schema,
        compression="none",
        use_dictionary=False,
        column_encoding=dict.fromkeys(lineage.COLUMNS, "DELTA_BINARY_PACKED"),
        write_statistics=False,
        write_page_checksum=True,
    ) as writer:

        def record(table: pa.Table) -> pa.Table:
            writer.write_table(pa.table([_digests(format, table), *lineage.columns(table)], schema=schema))
            return table

        yield record


class _Index:
    """Entries by digest, for a file whose rows have moved. Equal rows take their entries in turn."""

    def __init__(self, entries: pa.Table, used: int) -> None:
        self.entries = entries.sort_by("digest")  # a stable sort
        self.digests = self.entries["digest"].to_numpy()
        self.taken = np.zeros(len(entries), np.int64)  # counted at the first entry of each digest
        self.take(entries["digest"][:used].to_numpy())

    def unknown(self, digests: np.ndarray) -> np.ndarray:
        return np.flatnonzero(
            self.digests.searchsorted(digests) == self.digests.searchsorted(digests, "right")
        )

    def take(self, digests: np.ndarray) -> pa.Table:
        order = digests.argsort(kind="stable")
        wanted = digests[order]
        first = self.digests.searchsorted(wanted)
        last = self.digests.searchsorted(wanted, "right") - 1
        turn = self.taken[first] + np.arange(len(wanted)) - wanted.searchsorted(wanted)
        np.add.at(self.taken, first, 1)
        places = np.minimum(first + turn, last)  # a row that was repeated by hand shares an entry
        return self.entries.take(places[order.argsort()])


class SideFile:
    """An existing side file. `format` is the format in which its main file was written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as parquet:
            schema = parquet.schema_arrow
        about = schema.metadata or {}
        self.format = about.get(b"format", b"").decode(errors="replace")
        if schema != _SCHEMA or about.get(b"lineage") != _VERSION or self.format not in _CONTENTS:
            raise self._damaged()

    def _damaged(self) -> TextAugError:
        return TextAugError(
            f"{self.path}, which says which rows are copies, is damaged or unreadable. Augment the original "
            "rows again, or delete it and give separate dev rows (--dev)."
        )

    @contextmanager
    def _opened(self) -> Iterator[pq.ParquetFile]:
        try:
            with pq.ParquetFile(self.path, pre_buffer=False, page_checksum_verification=True) as parquet:
                yield parquet
        except (pa.ArrowException, OSError, UnicodeError):
            raise self._damaged() from None

    def _entries(self) -> Iterator[pa.Table]:
        with self._opened() as parquet:
            for batch in parquet.iter_batches(ROWS, use_threads=False):
                yield pa.Table.from_batches([batch])

    def attach(self, file: InputFile, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
        """The tables of `file`, with their lineage. Entries are streamed for as long as the rows are in order."""
        entries = self._entries()
        ahead = _SCHEMA.empty_table()
        index = None
        done = 0
        for table in tables:
            digests = _digests(self.format, table)
            while len(ahead) < len(table) and (more := next(entries, None)) is not None:
                ahead = pa.concat_tables([ahead, more])
            found, ahead = ahead[: len(table)], ahead[len(table) :]
            if index is None and not np.array_equal(found["digest"].to_numpy(), digests):
                index = _Index(pa.concat_tables([_SCHEMA.empty_table(), *self._entries()]), used=done)
            if index is not None:
                self._check_known(file, table, index.unknown(digests), done)
                found = index.take(digests)
            for name in lineage.COLUMNS:
                if name not in table.column_names:
                    table = table.append_column(name, found[name])
            done += len(table)
            yield table

    def _check_known(self, file: InputFile, table: pa.Table, unknown: np.ndarray, before: int) -> None:
        """An edited copy looks like a new row. Taken for one, it could end up across a split from its source."""
        if len(unknown):
            row = int(unknown[0])
            content = _CONTENTS[self.format](table)[row].as_py()
            raise file.error(
                f"row {before + row + 1} ({content!r:.60}) has no entry in {self.path.name}, so it was edited or "
                "added and its source is unknown. Make the change in the original rows and augment them again, "
                f"or delete {self.path.name} and give separate dev rows (--dev)."
            )

"""Augmenting from file to file in bounded memory, alone or as one of several processes."""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from .. import io
from ..errors import TextAugError
from ..io import side_file
from ..schema.sources import BATCH_ROWS
from ..storage import digest, file_hash
from .copies import FRESH, Copier, Summary

PART_ROWS = 100_000
Numbered = tuple[int, pa.Table]  # with the index of its first row


@dataclass
class Input:
    """A file that is read anew each time that it is iterated. A look at its first table costs no second read."""

    name: str
    options: dict[str, Any] = field(default_factory=dict)
    _begun: tuple[pa.Table, Iterator[pa.Table]] | None = None

    def __iter__(self) -> Iterator[pa.Table]:
        if self._begun is None:
            rest = iter(io.tables(self.name, **self.options))
            self._begun = next(rest), rest
        first, rest = self._begun
        yield first
        self._begun = None
        yield from rest

    def numbered(self, part_rows: int = PART_ROWS) -> Iterator[Numbered]:
        """Batches of which none straddles two parts."""
        first = 0
        for table in self:
            while True:
                size = min(len(table), BATCH_ROWS, part_rows - first % part_rows)
                yield first, table.slice(0, size)
                first, table = first + size, table.slice(size)
                if not len(table):
                    break

    def digest(self) -> str:
        path = Path(self.name)
        hashes = [
            file_hash(file)
            for file in sorted([path, *path.rglob("*"), *side_file.find(path)])
            if file.is_file()
        ]
        return digest(hashes or self.name, self.options)


class CopyJob:
    """Runs a copier over a source, keeping count in `summary`."""

    def __init__(
        self, source: Input, copier: Copier, drop_duplicates: bool = False, workers: int = 1
    ) -> None:
        self.source, self.copier, self.dropping, self.workers = source, copier, drop_duplicates, workers
        self.summary = Summary()

    def to_file(self, target: str | Path, overwrite: bool = False) -> None:
        with tqdm(unit=" rows", unit_scale=True, disable=None) as progress:
            rows = self._outputs(self.source.numbered(), progress)
            io.write(rows, target, overwrite=overwrite, like=self.source.name, read_with=self.source.options)

    def to_parts(
        self,
        folder: str | Path,
        rank: int = 0,
        world: int = 1,
        part_rows: int = PART_ROWS,
        overwrite: bool = False,
    ) -> None:
        """Write this process's share of the Parquet parts that are not there yet.

        A part's name holds a digest of all that decides its rows, so processes need not talk to each other.
        """
        copier, folder = self.copier, Path(folder)
        plan = hashlib.sha256(
            np.asarray(getattr(copier.copies, "counts", copier.copies)).tobytes()
        ).hexdigest()
        settings = (
            copier.augmenter.digest,
            plan,
            copier.keep_original,
            copier.only_labels,
            self.dropping,
            part_rows,
        )
        ending = f"-{digest(self.source.digest(), settings)[:12]}.parquet"
        for stale in (part for part in folder.glob("part-*.parquet") if not part.name.endswith(ending)):
            if not overwrite:
                raise TextAugError(
                    f"{folder} holds parts from other input or settings. Add --overwrite to replace them."
                )
            stale.unlink(missing_ok=True)
        with tqdm(unit=" rows", unit_scale=True, disable=True if rank else None) as progress:
            for number, batches in groupby(
                self.source.numbered(part_rows), lambda batch: batch[0] // part_rows
            ):
                part = folder / f"part-{number:05d}{ending}"
                if number % world == rank and not part.exists():
                    io.write(self._outputs(batches, progress), part)

    def _outputs(self, batches: Iterable[Numbered], progress: tqdm) -> Iterator[pa.Table]:
        for size, (table, statuses) in self._copied(batches):
            self.summary = self.summary.plus(Summary.of(size, statuses, self.dropping))
            progress.update(size)
            yield table.filter(statuses == FRESH) if self.dropping else table

    def _copied(self, batches: Iterable[Numbered]) -> Iterator[tuple[int, Any]]:
        # Threads will do, and share one copy of everything: the kernels and Arrow release the interpreter.
        waiting: deque[tuple[int, Future[Any]]] = deque()
        with ThreadPoolExecutor(self.workers) as pool:
            for first, table in batches:
                waiting.append((len(table), pool.submit(self.copier, table, first)))
                if len(waiting) > 2 * self.workers - 2:
                    size, result = waiting.popleft()
                    yield size, result.result()
            yield from ((size, result.result()) for size, result in waiting)

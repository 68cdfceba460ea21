"""Arrow tables as an `IterableDataset`. This has its own module because importing `datasets` takes a second."""

from collections.abc import Callable, Iterator
from tempfile import TemporaryDirectory
from typing import Any

import datasets
import pyarrow as pa

Tables = Callable[[], Iterator[pa.Table]]


class TableBuilder(datasets.ArrowBasedBuilder):
    """A builder passes whole tables on, where `IterableDataset.from_generator` would take them row by row."""

    def __init__(self, tables: Tables, **options: Any) -> None:
        self.tables = tables
        super().__init__(**options)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=datasets.Features.from_arrow_schema(next(self.tables()).schema))

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator("train")]

    def _generate_tables(self) -> Iterator[tuple[int, pa.Table]]:
        yield from enumerate(self.tables())


def stream(tables: Tables) -> datasets.IterableDataset:
    """The rows of `tables`, which is called anew for each pass."""
    # A builder leaves a lock file in its cache, and the user's cache may be read-only.
    with TemporaryDirectory() as cache:
        return TableBuilder(tables, cache_dir=cache).as_streaming_dataset("train")

"""Fresh variants every epoch, for `Trainer` or any PyTorch loader."""

from collections import UserDict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import torch
from accelerate.state import GradientState
from datasets import Dataset
from torch.utils.data import ConcatDataset, Subset, get_worker_info

from ..augmenters import Augmenter
from ..errors import TextAugError
from ..schema.json_values import python_values
from ..schema.sources import as_table

Transform = Callable[[dict[str, list]], Mapping[str, Any]]

# Up to this size an epoch is augmented in one call, which is several times quicker than one for each batch.
_WHOLE_EPOCH_ROWS = 100_000
# One pass may be a look at the data, and the next a single epoch of training. A third is a mistake.
_PASSES_WITHOUT_EPOCH = 2
_NEVER_SET = -1


class RawRow(UserDict):
    """A row on its way to a collator. From a `dict`, Trainer would drop the text as an unused column."""


class _Pass(NamedTuple):
    """An accelerate loader's pass over the rows. A worker sees it as it was when the worker started."""

    loader_id: int
    epoch: int
    batches: int
    persistent_workers: bool


class Online(torch.utils.data.Dataset):
    """The rows of a Dataset, as an augmenter edits them in the current epoch. Made by `online`.

    Under DDP, and in the rest of a resumed epoch, accelerate never calls `set_epoch`. So the epoch is read
    from the accelerate loader that is fetching the rows, and comes from `set_epoch` only where there is none.
    """

    row_type: type = RawRow

    def __init__(self, data: Dataset, augmenter: Augmenter, transform: Transform | None) -> None:
        self.data, self.augmenter, self.transform = data, augmenter, transform
        self._edited: tuple[int, dict[str, list]] | None = None
        # These three are in shared memory, so that workers and the main process see the same values.
        self._given_epoch = _shared(_NEVER_SET)
        self._given_for_loader = _shared(0)
        self._rows_without_epoch = _shared(0)
        # These two are each worker's own.
        self._pass_when_pickled: _Pass | None = None
        self._batches_fetched = 0

    @property
    def epoch(self) -> int:
        """The epoch whose variants the next rows will be."""
        current, worker = self._current_pass(), get_worker_info()
        if current is None:
            return max(int(self._given_epoch), 0)
        if worker is None or not current.persistent_workers:
            return current.epoch
        if self._given_for_loader == current.loader_id:
            return int(self._given_epoch)
        # Nothing tells this worker that an epoch has begun. But batches are dealt to the workers in turn,
        # so it knows how many of them it gets in each.
        share = len(range(worker.id, current.batches, worker.num_workers))
        return current.epoch + self._batches_fetched // max(share, 1)

    def set_epoch(self, epoch: int) -> None:
        """In a loop over a plain `DataLoader`, call this before each epoch. Trainer needs no call."""
        if epoch < 0:
            raise TextAugError(f"The epoch must be 0 or more, not {epoch}.")
        loader = self._loader()
        if loader is not None:
            loader.iteration = (
                epoch  # a loader stays active after a loop that left it early, as Trainer's does
            )
        self._given_epoch.fill_(epoch)
        self._given_for_loader.fill_(0 if loader is None else id(loader))

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: int) -> Mapping[str, Any]:
        return self._rows([range(len(self.data))[index]])[0]

    def __getitems__(self, indices: Sequence[int]) -> list[Mapping[str, Any]]:
        """A loader's batch."""
        if int(self._given_epoch) == _NEVER_SET and self._current_pass() is None:
            self._rows_without_epoch += len(indices)
            if self._rows_without_epoch > _PASSES_WITHOUT_EPOCH * len(self.data):
                raise TextAugError(
                    "This loader gets the same variants in every pass, because nothing tells the rows the "
                    "epoch. Call rows.set_epoch(epoch) on the result of online() before each one."
                )
        return self._rows(indices)

    def __getstate__(self) -> dict[str, Any]:
        """A forked worker inherits the loader. A spawned one does not, so it is told about the pass."""
        return vars(self) | {"_pass_when_pickled": self._current_pass()}

    def _loader(self) -> Any:
        """The latest of the accelerate loaders that are going through these rows, or None."""
        for loader in reversed(GradientState().dataloader_references):
            if loader is not None and _contains(loader.dataset, self):
                return loader
        return None

    def _current_pass(self) -> _Pass | None:
        loader = self._loader()
        if loader is not None:
            return _Pass(id(loader), loader.iteration, len(loader), loader.persistent_workers)
        return None if get_worker_info() is None else self._pass_when_pickled

    def _rows(self, indices: Sequence[int]) -> list[Mapping[str, Any]]:
        batch = self._columns(indices, self.epoch)
        if get_worker_info() is not None:
            self._batches_fetched += 1
        if self.transform:
            batch.update(self.transform(batch))
        kind = dict if self.transform else self.row_type
        return [kind(zip(batch, values, strict=True)) for values in zip(*batch.values(), strict=True)]

    def _columns(self, indices: Sequence[int], epoch: int) -> dict[str, list]:
        if len(self.data) > _WHOLE_EPOCH_ROWS or get_worker_info() is not None:
            return self._edit(self.data[indices], epoch)
        if self._edited is None or self._edited[0] != epoch:
            self._edited = epoch, self._edit(as_table(self.data), epoch)
        return {name: [column[index] for index in indices] for name, column in self._edited[1].items()}

    def _edit(self, table: pa.Table, epoch: int) -> dict[str, list]:
        return self._plain(self.augmenter.apply(table, epoch=epoch))

    def _plain(self, table: pa.Table) -> dict[str, list]:
        """The columns that a loader gets of edited rows."""
        return {name: python_values(table[name]) for name in table.column_names}


def _shared(value: int) -> torch.Tensor:
    return torch.tensor(value, dtype=torch.int64).share_memory_()


def _contains(dataset: Any, rows: Online) -> bool:
    if isinstance(dataset, Subset):
        return _contains(dataset.dataset, rows)
    if isinstance(dataset, ConcatDataset):
        return any(_contains(part, rows) for part in dataset.datasets)
    return dataset is rows

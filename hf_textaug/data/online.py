"""Fresh variants every epoch, for `Trainer` or any PyTorch loader."""

from collections import UserDict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import torch
from accelerate.state import GradientState
from datasets import Dataset

from ..augmenters import Augmenter
from ..errors import TextAugError
from .splits import as_table

Transform = Callable[[dict[str, list]], Mapping[str, Any]]

# Up to this size an epoch is augmented in one call, which is several times quicker than one for each batch.
_WHOLE_EPOCH_ROWS = 100_000


class RawRow(UserDict):
    """A row on its way to a collator. From a `dict`, Trainer would drop the text as an unused column."""


class Online(torch.utils.data.Dataset):
    """The rows of a Dataset, as an augmenter edits them in the current epoch. Made by `online`."""

    def __init__(self, data: Dataset, augmenter: Augmenter, transform: Transform | None) -> None:
        self.data, self.augmenter, self.transform = data.with_format("arrow"), augmenter, transform
        self._epoch = torch.zeros((), dtype=torch.int64).share_memory_()  # persistent workers see it change
        self._edited: tuple[int, dict[str, list]] | None = None

    @property
    def epoch(self) -> int:
        return int(self._epoch)

    def set_epoch(self, epoch: int) -> None:
        """Trainer and accelerate do this themselves. In a loop of your own, call it before each epoch."""
        self._epoch.fill_(epoch)

    def __len__(self) -> int:
        # Under DDP accelerate tells only its sampler the epoch. The sampler then asks for our length, in the
        # main process and before any row is fetched, so this is the moment to look the epoch up.
        loader = GradientState().active_dataloader
        if getattr(loader, "dataset", None) is self:
            self.set_epoch(loader.iteration)
        return len(self.data)

    def __getitem__(self, index: int) -> Mapping[str, Any]:
        return self.__getitems__([range(len(self.data))[index]])[0]

    def __getitems__(self, indices: Sequence[int]) -> list[Mapping[str, Any]]:
        batch = self._batch(indices)
        if self.transform:
            batch.update(self.transform(batch))
        kind = dict if self.transform else RawRow
        return [kind(zip(batch, values, strict=True)) for values in zip(*batch.values(), strict=True)]

    def _batch(self, indices: Sequence[int]) -> dict[str, list]:
        epoch = self.epoch
        if len(self.data) > _WHOLE_EPOCH_ROWS or torch.utils.data.get_worker_info():
            return self._edit(self.data[indices], epoch)
        if self._edited is None or self._edited[0] != epoch:
            self._edited = epoch, self._edit(as_table(self.data), epoch)
        return {name: [column[index] for index in indices] for name, column in self._edited[1].items()}

    def _edit(self, table: pa.Table, epoch: int) -> dict[str, list]:
        return self.augmenter.apply(table, epoch=epoch).to_pydict()


def online(data: Dataset, augmenter: Augmenter, transform: Transform | None = None) -> Online:
    """A training set whose rows are edited anew in each epoch, and in the same way whenever it is replayed.

    `transform` takes a batch of edited rows and returns columns to add, as in `map(batched=True)`: tokenise
    there, or leave it to `DataCollatorForRelations`. A transform set by `with_transform` is used too.
    """
    if not isinstance(data, Dataset):
        raise TextAugError(
            f"online takes one Dataset, not {type(data).__name__}. Pass ds['train'], or augment a stream."
        )
    transform = transform or data.format["format_kwargs"].get("transform")
    if "input_ids" in data.column_names and transform is None:
        raise TextAugError(
            "The rows already hold input_ids, so the model would never see the edits. Pass the rows before "
            "tokenising, with transform=lambda batch: tokenizer(batch['text'])."
        )
    return Online(data, augmenter.fitted(data.with_format(None)), transform)

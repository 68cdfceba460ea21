"""The batches of an epoch."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from ..inputs.collator import DataCollatorForRelations, Encoded
from .processes import Processes

TEACHER = "teacher_logits"


@dataclass(frozen=True)
class Batches:
    """This process's batches, each of rows of about the same length, in random order.

    Args:
        views: Gives an epoch's encoded rows, or two variants of them, which then share a batch.
        rows: How many there are in each epoch. The number of batches depends on nothing else of them.
        copy: The number of each row's copy, where copies were appended.
    """

    views: Callable[[int], list[Encoded]]
    rows: int
    collator: DataCollatorForRelations
    size: int
    seed: int
    processes: Processes
    copy: torch.Tensor | None = None

    def __len__(self) -> int:
        return math.ceil(self.rows / (self.size * self.processes.count))

    def of_epoch(self, epoch: int) -> Iterator[dict[str, Any]]:
        views, rng = self.views(epoch), np.random.default_rng([self.seed, epoch])
        lengths = np.max([list(map(len, view["input_ids"])) for view in views], axis=0)
        # The noise gives each row other companions in every epoch.
        order = np.argsort(lengths * np.exp(rng.normal(0, 0.1, len(lengths))))
        count = len(self) * self.processes.count
        batches = np.array_split(np.resize(order, max(len(order), count)), count)
        for index in rng.permutation(count)[self.processes.rank :: self.processes.count]:
            rows = batches[index].tolist()
            values = {name: [view[name][row] for view in views for row in rows] for name in views[0]}
            taught = values.pop(TEACHER, None)
            tensors = self.collator.pad(**values)
            if taught is not None:
                tensors[TEACHER] = pad_sequence(list(map(torch.tensor, taught)), batch_first=True)
            if self.copy is not None:
                tensors["copy"] = self.copy[rows].repeat(len(views))
            batch: dict[str, Any] = {
                name: tensor.to(self.processes.device) for name, tensor in tensors.items()
            }
            yield batch | {"paired": True} if len(views) == 2 else batch

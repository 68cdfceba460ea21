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

TEACHER, DECISIVE = "teacher_logits", "decisive"


@dataclass(frozen=True)
class Batches:
    """This process's batches, each of rows of about the same length, in random order.

    Args:
        views: Gives an epoch's encoded rows, or two variants of them, which then share a batch.
        twins: For each row of an epoch the number of its twin, or its own. Twins share a batch, so that what
            they have in common cancels out in its gradient. Only the count of rows decides that of batches.
        copy: The number of each row's copy, where copies were appended.
    """

    views: Callable[[int], list[Encoded]]
    twins: np.ndarray
    collator: DataCollatorForRelations
    size: int
    seed: int
    processes: Processes
    copy: torch.Tensor | None = None

    def __len__(self) -> int:
        return math.ceil(len(self.twins) / (self.size * self.processes.count))

    def of_epoch(self, epoch: int) -> Iterator[dict[str, Any]]:
        views, rng = self.views(epoch), np.random.default_rng([self.seed, epoch])
        lengths = np.max([list(map(len, view["input_ids"])) for view in views], axis=0)
        # The noise gives each row other companions in every epoch.
        order = np.argsort(lengths * np.exp(rng.normal(0, 0.1, len(lengths))))
        order = order[self.twins[order] >= order]  # one row stands for both twins
        count = len(self) * self.processes.count
        batches = np.array_split(np.resize(order, max(len(order), count)), count)
        for index in rng.permutation(count)[self.processes.rank :: self.processes.count]:
            chosen = batches[index]
            rows = np.concatenate([chosen, np.setdiff1d(self.twins[chosen], chosen)]).tolist()
            values = {name: [view[name][row] for view in views for row in rows] for name in views[0]}
            beside = {name: values.pop(name) for name in (TEACHER, DECISIVE) if name in values}
            tensors = self.collator.pad(**values)
            for name, lists in beside.items():
                tensors[name] = pad_sequence(list(map(torch.tensor, lists)), batch_first=True)
            if self.copy is not None:
                tensors["copy"] = self.copy[rows].repeat(len(views))
            batch: dict[str, Any] = {
                name: tensor.to(self.processes.device) for name, tensor in tensors.items()
            }
            yield batch | {"paired": True} if len(views) == 2 else batch

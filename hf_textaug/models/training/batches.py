"""`Trainer` for small models, where padding and bookkeeping would cost more than the arithmetic."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from transformers import Trainer

from ..collator import DataCollatorForRelations

View = dict[str, list]  # `input_ids` and `labels` of every row


class Batches:
    """This process's batches of an epoch, each of rows of about the same length, in random order.

    `views(epoch)` gives the encoded rows, or two variants of them, which then share a batch. `copy` marks
    appended copies. The number of batches depends only on the number of rows.
    """

    def __init__(
        self,
        views: Callable[[int], list[View]],
        rows: int,
        collator: DataCollatorForRelations,
        arguments: Any,
        copy: torch.Tensor | None = None,
    ) -> None:
        self.views, self.dataset, self.collator, self.copy = views, range(rows), collator, copy
        self.size, self.seed = arguments.per_device_train_batch_size, arguments.seed
        self.rank, self.processes, self.epoch = arguments.process_index, arguments.world_size, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return math.ceil(len(self.dataset) / (self.size * self.processes))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        views, rng = self.views(self.epoch), np.random.default_rng([self.seed, self.epoch])
        lengths = np.max([list(map(len, view["input_ids"])) for view in views], axis=0)
        # The noise gives each row other companions in every epoch.
        order = np.argsort(lengths * np.exp(rng.normal(0, 0.1, len(lengths))))
        count = len(self) * self.processes
        batches = np.array_split(np.resize(order, max(len(order), count)), count)
        for index in rng.permutation(count)[self.rank :: self.processes]:
            rows = batches[index].tolist()
            batch: dict[str, Any] = self.collator.pad(
                *([view[name][row] for view in views for row in rows] for name in ("input_ids", "labels"))
            )
            if len(views) == 2:
                batch["paired"] = True
            if self.copy is not None:
                batch["copy"] = self.copy[rows].repeat(len(views))
            yield batch


class BatchTrainer(Trainer):
    """Takes `Batches` as its training set."""

    train_dataset: Any
    optimizer: Any

    def get_train_dataloader(self) -> Any:
        return self.train_dataset

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> torch.Tensor:
        if self.state.global_step % len(self.train_dataset) == 0:  # dev rows are scored only between epochs
            model.train()
        loss = model(**self._prepare_inputs(inputs)).loss
        self.accelerator.backward(loss)
        return loss.detach()

    def create_scheduler(self, *args: Any, **kwargs: Any) -> Any:
        # accelerate's wrapper, which only fp16 needs, looks for an optional package on disk in every step.
        if self.accelerator.scaler is None:
            self.optimizer = getattr(self.optimizer, "optimizer", self.optimizer)
        return super().create_scheduler(*args, **kwargs)

    def floating_point_ops(self, inputs: Any) -> int:
        return 0  # Trainer counts the parameters anew in every step

    def _get_grad_norm(self, model: Any, grad_norm: Any = None) -> Any:
        return grad_norm  # without clipping it would be computed for the log alone

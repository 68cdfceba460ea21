"""The processes that train one model together, under a launcher."""

import atexit
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import gather_object

from ...inference.device import best_device

T = TypeVar("T")


def is_main_process() -> bool:
    """Whether this is the first process of a launcher, or the only one.

    Example:
        >>> ta.models.is_main_process()
        True
    """
    return int(os.environ.get("RANK", 0)) == 0


def launched() -> bool:
    return int(os.environ.get("WORLD_SIZE", 1)) > 1


@cache
def _group(cpu: bool) -> PartialState:
    state = PartialState(cpu=cpu)
    # One of its threads that is still tidying up when Python ends would abort the process.
    atexit.register(state.destroy_process_group)
    return state


@dataclass(frozen=True)
class Processes:
    """This process is number `rank` of `count`, and trains on `device`."""

    rank: int
    count: int
    device: torch.device

    @classmethod
    def joined(cls, alone: bool) -> "Processes":
        device = best_device()
        if launched() and not alone:
            state = _group(cpu=device.type == "cpu")
            return cls(state.process_index, state.num_processes, device)
        return cls(0, 1, device)

    def gather(self, value: Any) -> list[Any]:
        """The value of each process, once all have come here."""
        return gather_object([value]) if self.count > 1 else [value]

    def shared(self, work: Callable[[range], Sequence[T]], count: int) -> list[T]:
        """A result for each of `count` items, of which each process works out every n-th."""
        results: list[Any] = [None] * count
        for rank, own in enumerate(self.gather(work(range(self.rank, count, self.count)))):
            results[rank :: self.count] = own
        return results

    def wrapped(self, model: torch.nn.Module) -> torch.nn.Module:
        """`model` on this device, with its gradients averaged over the processes."""
        model.to(self.device)
        return torch.nn.parallel.DistributedDataParallel(model) if self.count > 1 else model

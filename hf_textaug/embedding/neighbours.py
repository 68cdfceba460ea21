"""The nearest neighbours of words in a model's own embedding table."""

import threading
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from .word_choice import WordChoice

_LOCK = threading.Lock()  # DataParallel's replicas share one `Neighbours`, each in a thread of its own


class Neighbours:
    """Finds a word's neighbours when it is first met, in the table as it was at the start.

    So the result does not depend on when that is, and a resumed run agrees with an unbroken one.
    Without a `choice`, every word may move.
    """

    def __init__(self, table: Tensor, count: int, reserved: Sequence[int], choice: WordChoice | None) -> None:
        self.directions = functional.normalize(table.detach().float(), dim=1)
        self.directions[list(reserved)] = 0
        self.usable = self.directions.any(1)
        self.count, self.choice = min(count, max(int(self.usable.sum()) - 1, 1)), choice
        self.nearest = torch.full((len(table), self.count), -1)

    def __call__(self, ids: Tensor) -> Tensor:
        """[..., count] ids of neighbours. A word that must not move is its own."""
        with _LOCK:
            nearest = functional.embedding(ids.cpu(), self.nearest)
            new = ids.cpu()[nearest[..., 0] < 0]
            if len(new):
                if self.directions.is_cpu:  # the table stays on the first GPU that asks
                    self.directions, self.usable = self.directions.to(ids.device), self.usable.to(ids.device)
                self._search(new.unique())
                nearest = functional.embedding(ids.cpu(), self.nearest)
        return nearest.to(ids.device)

    def _search(self, ids: Tensor) -> None:
        found = ids[:, None].repeat(1, self.count)
        moving = self.usable[ids].cpu()
        if self.choice:
            moving &= torch.tensor(self.choice.alone(ids.tolist()))
        for rows in moving.nonzero().flatten().split(256):
            with torch.autocast(self.directions.device.type, enabled=False):
                cosines = self.directions[ids[rows]] @ self.directions.T
            # Vector files often give several spellings one vector, and a word is no neighbour of itself.
            cosines.masked_fill_((cosines > 1 - 1e-6) | ~self.usable, -2)
            cosines[torch.arange(len(rows)), ids[rows]] = -2
            best = cosines.topk(self.count)
            found[rows] = torch.where(best.values.cpu() > -2, best.indices.cpu(), found[rows])
        self.nearest[ids] = found

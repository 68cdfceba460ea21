"""The state of a run, and checkpoints of it that appear whole or not at all."""

import logging
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from ... import versions
from ...errors import TextAugError
from ...serialization import Content, Format, read_json
from ..folders import DRAFTS, RUN_FILE, checkpoints
from .processes import Processes

_TENSORS_FILE = "state.safetensors"
_FORMAT = Format(
    versions.CHECKPOINT_FORMAT,
    {"run": str, "epochs_done": int, "best_score": float | None, "best_epoch": int, "scaler": dict},
)

logger = logging.getLogger(__name__)


@dataclass
class State:
    """All that changes in training. `weights` are those that train, and `best` a copy from `best_epoch`."""

    weights: dict[str, Any]
    optimizer: torch.optim.Optimizer
    scaler: Any
    epochs_done: int = 0
    best_score: float | None = None
    best_epoch: int = 0
    best: dict[str, torch.Tensor] = field(default_factory=dict)


@dataclass(frozen=True)
class Checkpoints:
    """The checkpoints in `folder`, if there is one. `run` names the data and settings that may resume from them."""

    folder: Path | None
    run: str
    processes: Processes
    overwrite: bool

    def resume(self, state: State) -> None:
        if self.folder is None or not (last := self._last_whole(self.folder)):
            return
        saved, tensors = last
        state.epochs_done, state.best_score, state.best_epoch = (
            saved[name] for name in ("epochs_done", "best_score", "best_epoch")
        )
        state.scaler.load_state_dict(saved["scaler"])
        state.best = tensors.get("best", {})
        for name, weight in tensors["weights"].items():
            state.weights[name].data.copy_(weight)
        moments: dict[int, dict[str, torch.Tensor]] = {}
        for key, tensor in tensors["optimizer"].items():
            index, name = key.split(".")
            moments.setdefault(int(index), {})[name] = tensor
        state.optimizer.load_state_dict(state.optimizer.state_dict() | {"state": moments})
        torch.set_rng_state(tensors["random"][f"{self.processes.rank}.cpu"])
        if self.processes.device.type == "cuda":
            torch.cuda.set_rng_state(tensors["random"][f"{self.processes.rank}.cuda"], self.processes.device)

    def _last_whole(self, folder: Path) -> tuple[Content, dict[str, dict[str, torch.Tensor]]] | None:
        """A crash of the machine may leave empty files, even in a folder that was renamed into place."""
        for checkpoint in reversed(checkpoints(folder)):
            try:
                if read_json(checkpoint / RUN_FILE).get("run") == self.run:
                    return _FORMAT.read(checkpoint / RUN_FILE), _load(checkpoint / _TENSORS_FILE)
            except (TextAugError, OSError, SafetensorError):
                logger.warning("%s is damaged, so training goes on from before it.", checkpoint)
                continue
            if not self.overwrite:
                raise TextAugError(
                    f"{checkpoint} belongs to a run with other data or settings. Repeat its command to finish it, "
                    "choose another folder, or pass --overwrite."
                )
        return None

    def save(self, state: State, step: int) -> None:
        if self.folder is None:
            return
        random = {"cpu": torch.get_rng_state()}
        if self.processes.device.type == "cuda":
            random["cuda"] = torch.cuda.get_rng_state(self.processes.device)
        by_process = dict(enumerate(self.processes.gather(random)))
        if self.processes.rank:
            return
        groups = {
            "weights": state.weights,
            "best": state.best,
            "optimizer": _flat(state.optimizer.state_dict()["state"], "."),
            "random": _flat(by_process, "."),
        }
        draft = self.folder / DRAFTS / f"checkpoint-{step}"
        draft.mkdir(parents=True, exist_ok=True)
        save_file(
            {name: tensor.detach() for name, tensor in _flat(groups, "/").items()}, draft / _TENSORS_FILE
        )
        progress = {name: getattr(state, name) for name in ("epochs_done", "best_score", "best_epoch")}
        _FORMAT.write(draft / RUN_FILE, {"run": self.run, **progress, "scaler": state.scaler.state_dict()})
        older, target = checkpoints(self.folder), self.folder / draft.name
        if target in older:
            _discard(older.pop(older.index(target)))
        draft.rename(target)
        # The one before stays, to fall back on.
        spare = [own for own in older if int(own.name.rpartition("-")[2]) < step and self._is_own(own)][-1:]
        for checkpoint in set(older).difference(spare):
            _discard(checkpoint)

    def _is_own(self, checkpoint: Path) -> bool:
        return self.run.encode() in (checkpoint / RUN_FILE).read_bytes()


def _flat(groups: dict[Any, dict[str, Any]], between: str) -> dict[str, Any]:
    return {
        f"{group}{between}{name}": value for group, values in groups.items() for name, value in values.items()
    }


def _load(file: Path) -> dict[str, dict[str, torch.Tensor]]:
    groups: dict[str, dict[str, torch.Tensor]] = {}
    for key, tensor in load_file(file).items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = tensor.clone()  # the file will go
    return groups


def _discard(checkpoint: Path) -> None:
    """It leaves by a rename, so that it is never seen half deleted."""
    discarded = checkpoint.parent / DRAFTS / "old"
    shutil.rmtree(discarded, ignore_errors=True)
    shutil.rmtree(checkpoint.rename(discarded))

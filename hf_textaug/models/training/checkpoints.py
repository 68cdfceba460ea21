"""The choice of epoch on dev rows, and checkpoints that appear whole or not at all."""

import json
import math
import shutil
from pathlib import Path
from typing import Any

from accelerate import PartialState
from safetensors.torch import load_file, save_file
from tqdm.auto import tqdm
from transformers import TrainerCallback

from ...errors import TextAugError
from ...schema.targets.scores import entities
from ..classifier import Classifier
from ..examples import Examples
from ..folders import DRAFTS, RUN_FILE, checkpoints, read_settings
from ..networks.configuration import FORMAT_VERSION

CHECKS = 10  # dev scores and checkpoints in a run, evenly spaced
_BEST_FILE = "best.safetensors"


class Progress(TrainerCallback):
    """Keeps the weights of the last epoch whose dev score is within one standard error of the best.

    On a few dev rows, the very best score mostly marks a lucky epoch, and later ones are better trained.

    Trainer writes its checkpoints under `output / DRAFTS`, and they are moved up once they are complete.
    `run` names the data and settings, so that only the same run resumes from them.
    """

    def __init__(
        self, classifier: Classifier, dev: Examples | None, output: Path | None, run: str, show: bool
    ) -> None:
        self.weights = {
            name: weight for name, weight in classifier.model.named_parameters() if weight.requires_grad
        }
        self.classifier, self.dev, self.output, self.run, self.show = classifier, dev, output, run, show
        self.best: dict[str, Any] = {}
        self.score, self.epoch = 0.0, 0

    def resume(self, overwrite: bool) -> str | None:
        """The checkpoint to go on from, if there is one."""
        if self.output is None or not (found := checkpoints(self.output)):
            return None
        last = found[-1]
        state = read_settings(last / RUN_FILE, {"run": str, "score": float, "epoch": int})
        if state["run"] == self.run:
            self.score, self.epoch, self.best = state["score"], state["epoch"], load_file(last / _BEST_FILE)
            return str(last)
        if not overwrite:
            raise TextAugError(
                f"{last} belongs to a run with other data or settings. Repeat its command to finish it, "
                "choose another folder, or pass --overwrite."
            )
        return None

    def restore_best(self) -> None:
        for name, weight in self.best.items():
            self.weights[name].data.copy_(weight)

    def on_train_begin(self, args: Any, state: Any, control: Any, **unused: Any) -> None:
        hidden = None if self.show and state.is_world_process_zero else True  # None: unless on a terminal
        self.bar = tqdm(total=state.max_steps, initial=state.global_step, unit="step", disable=hidden)

    def on_epoch_end(self, args: Any, state: Any, control: Any, **unused: Any) -> None:
        epoch, epochs = round(state.epoch), state.num_train_epochs
        self.bar.update(state.global_step - self.bar.n)
        if epoch * CHECKS // epochs == (epoch - 1) * CHECKS // epochs:
            return
        control.should_save = self.output is not None and epoch < epochs
        if self.dev is None:
            self.epoch = epoch
            return
        score = self.classifier.measure(self.dev).score
        self.score = max(self.score, score)
        self.bar.set_postfix_str(f"dev score {score:.3f}")
        if score >= self.score - self._standard_error(self.dev):
            self.epoch = epoch
            self.best = {name: weight.detach().to("cpu", copy=True) for name, weight in self.weights.items()}

    def _standard_error(self, dev: Examples) -> float:
        """Of the best score, and never less than one row's worth. Entity F1 rests on the entities alone."""
        count = max(len(entities(dev.targets) if self.classifier.metric == "entity_f1" else dev), 1)
        return max(math.sqrt(self.score * (1 - self.score) / count), 1 / count)

    def on_save(self, args: Any, state: Any, control: Any, **unused: Any) -> None:
        assert self.output is not None
        PartialState().wait_for_everyone()  # each process adds its random state
        if state.is_world_process_zero:
            draft = self.output / DRAFTS / f"checkpoint-{state.global_step}"
            save_file(self.best, draft / _BEST_FILE)
            saved = {
                "format_version": FORMAT_VERSION,
                "run": self.run,
                "score": self.score,
                "epoch": self.epoch,
            }
            (draft / RUN_FILE).write_text(json.dumps(saved))
            (draft / "training_args.bin").unlink(missing_ok=True)  # a pickle that nothing reads
            # Older checkpoints leave by a rename too, so that none is ever seen half deleted.
            older = checkpoints(self.output)
            if (target := self.output / draft.name) in older:
                self._discard(older.pop(older.index(target)))
            draft.rename(target)
            for checkpoint in older:
                self._discard(checkpoint)

    def _discard(self, checkpoint: Path) -> None:
        shutil.rmtree(bin := checkpoint.parent / DRAFTS / "old", ignore_errors=True)
        shutil.rmtree(checkpoint.rename(bin))

    def on_train_end(self, args: Any, state: Any, control: Any, **unused: Any) -> None:
        self.bar.close()

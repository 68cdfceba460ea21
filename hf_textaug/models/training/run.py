"""Train a classifier and score it: the one function behind `train`, `study` and the recipes."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import patch_environment
from datasets import Dataset
from transformers import PrinterCallback, TrainingArguments, set_seed

from ...augmenters import Compose
from ...data.augment import augment
from ...data.splits import split_dev
from ...embedding.layer import Consistency, attach
from ...errors import TextAugError
from ...inference.checkpoint import without_progress_bars
from ...inference.device import best_device, fast_dtype
from ...policy import Method, resolve
from ...schema.targets.scores import Scores
from ...storage import digest
from ..card import without_paths
from ..classifier import Classifier
from ..examples import Examples
from ..folders import DRAFTS, check_replaceable, holds_model
from .batches import Batches, BatchTrainer, View
from .building import build, model_name, schedule_for
from .checkpoints import Progress
from .settings import Settings

_LAUNCHER_VARIABLES = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE")


@dataclass(frozen=True)
class Result:
    """`epoch` is the one that the dev rows chose, and `steps` counts those of all epochs."""

    classifier: Classifier
    dev: Scores | None
    test: Scores | None
    steps: int
    epoch: int
    seconds: float

    def summary(self) -> dict[str, Any]:
        scores = {name: score and asdict(score) for name, score in (("dev", self.dev), ("test", self.test))}
        return {**scores, "steps": self.steps, "epoch": self.epoch, "seconds": self.seconds}


def fit(
    train: Dataset,
    dev: Dataset | None = None,
    test: Dataset | None = None,
    *,
    method: Any = None,
    settings: Settings | None = None,
    seed: int = 0,
    output: str | Path | None = None,
    overwrite: bool = False,
    name: str | None = None,
    progress: bool = False,
    alone: bool = False,
) -> Result:
    """Train on `train`, choose the epoch on `dev`, and score it on `dev` and `test`.

    Without `dev`, dev rows are cut from `train` before any augmentation. Under the "online" protocol every
    method gets the same number of steps. With `output`, checkpoints go there, the same call resumes from
    them, and the finished model takes their place. `name` is that of the data, for the model card.
    Under a launcher the processes train one model together, unless `alone`.
    """
    began, settings, output = time.perf_counter(), settings or Settings(), Path(output) if output else None
    if not isinstance(seed, int) or not 0 <= seed < 2**20:
        raise TextAugError(f"The seed must be a whole number from 0 to {2**20 - 1:,}, not {seed!r}.")
    if output:
        _check_output(output, overwrite)
    given = Examples.of(train, **settings.roles)
    given.classes()  # faults are named by their row, before the split renumbers the rows
    is_svm = model_name(settings, given.task) == "svm"
    if dev is None:
        train, dev = split_dev(train, settings.dev_share, seed, **settings.roles)
    chosen = resolve(
        method,
        train,
        lang=settings.lang,
        vectors=settings.vectors,
        tagger=settings.tagger,
        seed=seed,
        roles=settings.roles,
        embedding=not is_svm,
    )
    set_seed(seed)
    classifier = build(train, settings)
    held_out = {split: classifier.examples(rows) for split, rows in (("dev", dev), ("test", test)) if rows}
    for split, rows in held_out.items():
        classifier.check(rows, strict=split == "dev" and rows.task != "tags")

    if is_svm:
        rows = Examples.of(_with_copies(train, chosen, settings, seed), **settings.roles)
        classifier.model.set_params(random_state=seed).fit(rows.sentences, rows.targets)
        steps = epoch = 0
    else:
        with _launcher_hidden(alone), without_progress_bars(), tempfile.TemporaryDirectory() as scratch:
            arguments = _arguments(classifier, settings, len(train), seed, (output or Path(scratch)) / DRAFTS)
            data = _content(given), _content(held_out.get("dev"))
            run = digest(settings.digest, chosen.digest, seed, data, arguments.world_size)
            tracker = Progress(classifier, held_out.get("dev"), output, run, progress)
            batches = _batches(classifier, train, chosen, settings, arguments)
            steps, epoch = _train(classifier, batches, arguments, tracker, overwrite), tracker.epoch

    scores = {split: classifier.measure(rows) for split, rows in held_out.items()}
    sizes = {f"{split} rows": len(rows) for split, rows in {"training": train, **held_out}.items()}
    described: dict[str, Any] = {"protocol": "paper" if is_svm else settings.protocol, "seed": seed}
    described |= {} if is_svm else {"steps": steps} | ({"chosen epoch": epoch} if "dev" in held_out else {})
    classifier.run["settings"] |= described
    classifier.run |= {
        "data": {"name": without_paths(name or train.info.dataset_name or "unnamed"), **sizes},
        "augmentation": [*map(without_paths, chosen.parts), *["unchanged copies"] * chosen.duplicate],
        "results": {split: asdict(score) for split, score in scores.items()},
    }
    if output and (alone or is_main_process()):
        classifier.save(output)
    return Result(
        classifier, scores.get("dev"), scores.get("test"), steps, epoch, time.perf_counter() - began
    )


def is_main_process() -> bool:
    return int(os.environ.get("RANK", 0)) == 0


def _content(rows: Examples | None) -> list:
    return [] if rows is None else [rows.sentences, rows.targets]


def _check_output(output: Path, overwrite: bool) -> None:
    check_replaceable(output)
    if not overwrite and holds_model(output):
        raise TextAugError(f"{output} already holds a model. Choose another folder, or pass --overwrite.")


@contextmanager
def _launcher_hidden(alone: bool) -> Iterator[None]:
    """Without the launcher's variables, accelerate takes this process for the only one."""
    hidden = {name: os.environ.pop(name) for name in _LAUNCHER_VARIABLES if alone and name in os.environ}
    own_gpu = "LOCAL_RANK" in hidden and torch.cuda.is_available()
    try:
        with patch_environment(
            **{"ACCELERATE_TORCH_DEVICE": f"cuda:{hidden['LOCAL_RANK']}"} if own_gpu else {}
        ):
            yield
    finally:
        os.environ.update(hidden)


def _with_copies(train: Dataset, method: Method, settings: Settings, seed: int) -> Dataset:
    """The papers' protocol: the rows, and copies of them that are made once."""
    if not method:
        return train
    bookkeeping = [name for name in ("source_index", "copy") if name in train.column_names]
    # An augmenter given as an object varies with the run's seed too, and its old pool may hold dev rows.
    steps = [] if method.text is None else [method.text]
    augmenter = Compose(steps, seed=seed).on(**settings.roles).fitted(train)
    return augment(
        train.remove_columns(bookkeeping), augmenter, copies=settings.copies, only_labels=settings.only_labels
    )


def _arguments(
    classifier: Classifier, settings: Settings, rows: int, seed: int, folder: Path
) -> TrainingArguments:
    schedule, device = schedule_for(settings, classifier.task), best_device()
    batch_size = settings.batch_size or schedule.batch_size
    fastest = "bf16" if fast_dtype(device) == torch.bfloat16 else "fp32"
    launched = os.environ.get("ACCELERATE_MIXED_PRECISION") if "LOCAL_RANK" in os.environ else None
    precision = settings.precision or (launched if launched in ("bf16", "fp16") else fastest)
    if precision == "fp16" and device.type == "cpu":
        raise TextAugError("fp16 needs a GPU. On a CPU, use bf16 or fp32.")
    chosen = {
        "epochs": settings.epochs or schedule.epochs(rows, batch_size),
        "batch size": batch_size,
        "learning rate": settings.learning_rate or schedule.learning_rate,
        "precision": precision,
    }
    classifier.run["settings"] |= chosen
    arguments = TrainingArguments(
        str(folder),
        num_train_epochs=classifier.run["settings"]["epochs"],
        learning_rate=classifier.run["settings"]["learning rate"],
        per_device_train_batch_size=batch_size,
        warmup_steps=0 if schedule.plain_adam else 0.05,
        lr_scheduler_type="constant" if schedule.plain_adam else "linear",
        weight_decay=0.0 if schedule.plain_adam else 0.01,
        max_grad_norm=schedule.max_grad_norm,
        optim="adamw_torch_fused",
        bf16=precision == "bf16",
        fp16=precision == "fp16",
        use_cpu=device.type == "cpu",
        seed=seed,
        save_strategy="no",  # `Progress` asks for checkpoints
        logging_strategy="no",
        logging_nan_inf_filter=False,
        disable_tqdm=True,
        report_to="none",
        ddp_find_unused_parameters=False,
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # several GPUs are used through a launcher, not DataParallel
    if device.type == "cuda":  # on its own, every process would take the first GPU
        vars(arguments)["_setup_devices"] = PartialState().device
        torch.cuda.set_device(PartialState().device.index or 0)
    return arguments


def _batches(
    classifier: Classifier, train: Dataset, method: Method, settings: Settings, arguments: TrainingArguments
) -> Batches:
    paper = settings.protocol == "paper"
    if (settings.only_labels is not None or settings.copies != 1) and not paper:
        raise TextAugError('copies and only_labels are about appended copies, so they need protocol="paper".')
    given = _with_copies(train, method, settings, arguments.seed) if paper else train
    rows = Examples.of(given, **settings.roles)
    collator = classifier.collator
    if method.embedding:
        attach(
            classifier.model,
            method.embedding,
            append=paper,
            tokenizer=classifier.tokenizer,
            lang=settings.lang,
            tagger=settings.tagger,
        )
    if paper or method.text is None:
        fixed = [collator.encode(rows.table)]
        copy = torch.tensor(rows.table["copy"].to_pylist()) if paper and method.embedding else None
        return Batches(lambda epoch: fixed, len(rows), collator, arguments, copy)

    augmenter = method.text.fitted(train)
    # The tags of two variants do not line up, so there `Consistency` compares a variant with itself.
    paired = rows.task != "tags" and any(isinstance(part, Consistency) for part in method.embedding)

    def views(epoch: int) -> list[View]:
        # Each seed has its own epochs, so that an augmenter given as an object varies between runs too.
        turn = arguments.seed * 1000 + epoch
        return [
            collator.encode(augmenter.apply(rows.table, copy=copy, epoch=turn)) for copy in range(1 + paired)
        ]

    return Batches(views, len(rows), collator, arguments)


def _train(
    classifier: Classifier, batches: Any, arguments: TrainingArguments, tracker: Progress, overwrite: bool
) -> int:
    checkpoint = tracker.resume(overwrite)
    trainer = BatchTrainer(classifier.model, arguments, train_dataset=batches, callbacks=[tracker])
    trainer.remove_callback(PrinterCallback)
    set_seed(arguments.seed + arguments.process_index)  # each process has its own dropout and noise
    steps = trainer.train(resume_from_checkpoint=checkpoint).global_step
    trainer.accelerator.unwrap_model(classifier.model, keep_fp32_wrapper=False)  # predict in full precision
    tracker.restore_best()
    PartialState().wait_for_everyone()
    return steps

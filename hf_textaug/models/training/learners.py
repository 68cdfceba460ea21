"""How each kind of model learns from its rows and their variants."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset

from ...augmenters import Compose
from ...data.augment import augment
from ...embedding import attach
from ...errors import TextAugError
from ...policy import Method
from ...schema import Schema
from ...schema.guess.names import LINEAGE
from ...schema.sources import as_table
from ...schema.targets import PerWord
from ...storage import digest
from ..classifier import Classifier
from ..inputs.collator import Encoded
from ..inputs.examples import Examples
from ..predictors import SvmPredictor
from . import loop
from .batches import Batches
from .building import model_name
from .checkpoints import Checkpoints
from .processes import Processes
from .schedules import schedule_for
from .settings import Settings


@dataclass(frozen=True)
class Lesson:
    """What a run learns from."""

    train: Dataset
    schema: Schema
    dev: Examples | None
    method: Method
    settings: Settings
    seed: int

    def rows(self) -> Examples:
        return Examples(as_table(self.train), self.schema)

    def rows_and_copies(self) -> Examples:
        """The papers' protocol: the rows, and copies of them that are made once."""
        if not self.method:
            return self.rows()
        # An augmenter given as an object varies with the run's seed too, and its old pool may hold dev rows.
        steps = [] if self.method.text is None else [self.method.text]
        augmenter = (
            Compose(steps, seed=self.seed).on(**self.schema.roles.declared()).fitted(self.train, self.schema)
        )
        rows = self.train.remove_columns([name for name in LINEAGE if name in self.train.column_names])
        copied = augment(rows, augmenter, copies=self.settings.copies, only_labels=self.settings.only_labels)
        return Examples(as_table(copied), self.schema)

    def digest(self) -> str:
        content = [rows and [rows.sentences, rows.targets] for rows in (self.rows(), self.dev)]
        return digest(self.settings.digest, self.method.digest, self.seed, content)


@dataclass(frozen=True)
class Record:
    """What a run did. `settings` are for the model card."""

    settings: dict[str, Any]
    steps: int = 0
    epoch: int = 0


def train_svm(classifier: Classifier, lesson: Lesson) -> Record:
    assert isinstance(classifier.predictor, SvmPredictor)
    rows = lesson.rows_and_copies()
    classifier.model.set_params(random_state=lesson.seed).fit(classifier.predictor.texts(rows), rows.targets)
    return Record({"protocol": "paper", "seed": lesson.seed})


def train_network(
    classifier: Classifier, lesson: Lesson, output: Path | None, overwrite: bool, alone: bool, progress: bool
) -> Record:
    settings, processes = lesson.settings, Processes.joined(alone)
    if (settings.only_labels is not None or settings.copies != 1) and settings.protocol != "paper":
        raise TextAugError('copies and only_labels are about appended copies, so they need protocol="paper".')
    schedule = schedule_for(model_name(settings, classifier.target), isinstance(classifier.target, PerWord))
    plan = schedule.plan(settings, len(lesson.train), processes.device)
    if lesson.method.embedding:
        attach(
            classifier.model,
            lesson.method.embedding,
            append=settings.protocol == "paper",
            tokenizer=classifier.tokenizer,
            lang=settings.lang,
            tagger=settings.tagger,
        )
    batches = _batches(classifier, lesson, plan.batch_size, processes)
    run = digest(lesson.digest(), processes.count) if output else ""
    epoch = loop.train(
        classifier, batches, plan, lesson.dev, Checkpoints(output, run, processes, overwrite), progress
    )
    steps = plan.epochs * len(batches)
    described = plan.described() | {"protocol": settings.protocol, "seed": lesson.seed, "steps": steps}
    if lesson.dev is not None:
        described["chosen epoch"] = epoch
    return Record(described, steps, epoch)


def _batches(classifier: Classifier, lesson: Lesson, size: int, processes: Processes) -> Batches:
    method, collator, paper = lesson.method, classifier.collator, lesson.settings.protocol == "paper"
    rows = lesson.rows_and_copies() if paper else lesson.rows()
    if paper or method.text is None:
        fixed = [collator.encode_labelled(rows, classifier.target)]
        copy = torch.tensor(rows.table["copy"].to_pylist()) if paper and method.embedding else None
        return Batches(lambda epoch: fixed, len(rows), collator, size, lesson.seed, processes, copy)

    augmenter = method.text.fitted(lesson.train, lesson.schema)
    # The tags of two variants do not line up, so there a variant is compared with itself.
    paired = any(part.compares_variants for part in method.embedding) and not isinstance(
        classifier.target, PerWord
    )

    def views(epoch: int) -> list[Encoded]:
        # Each seed has its own epochs, so that an augmenter given as an object varies between runs too.
        turn = lesson.seed * 1000 + epoch
        tables = [augmenter.apply(rows.table, copy=copy, epoch=turn) for copy in range(2 if paired else 1)]
        return [
            collator.encode_labelled(Examples(table, lesson.schema), classifier.target) for table in tables
        ]

    return Batches(views, len(rows), collator, size, lesson.seed, processes)

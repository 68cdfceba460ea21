"""How each kind of model learns from its rows and their variants."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...data.splits import families
from ...data.twins import difference
from ...embedding import attach
from ...errors import TextAugError
from ...schema.guess.names import LINEAGE
from ...schema.targets import IGNORED, PerWord
from ...storage import digest
from ..classifier import Classifier
from ..inputs.collator import Encoded
from ..inputs.examples import Examples
from ..predictors import SvmPredictor
from . import loop
from .batches import DECISIVE, TEACHER, Batches
from .checkpoints import Checkpoints
from .lesson import Lesson
from .processes import Processes
from .schedules import Schedule
from .unlabelled import with_labels


@dataclass(frozen=True)
class RunOptions:
    """The arguments of `fit` that do not change the model."""

    output: Path | None
    overwrite: bool
    alone: bool
    progress: bool
    say: Callable[[str], None]


@dataclass(frozen=True)
class Record:
    """What a run did. `settings` are for the model card."""

    settings: dict[str, Any]
    steps: int = 0
    epoch: int = 0

    @classmethod
    def described_in(cls, settings: dict[str, Any]) -> "Record":
        return cls(settings, settings.get("steps", 0), settings.get("chosen epoch", 0))


def train_svm(classifier: Classifier, lesson: Lesson) -> Record:
    assert isinstance(classifier.predictor, SvmPredictor)
    own = lesson.rows_and_copies()
    texts = [text for rows in (own, *lesson.extra) for text in classifier.predictor.texts(rows)]
    labels = [label for rows in (own, *lesson.extra) for label in rows.targets]
    groups = families(lesson.rows.table, lesson.schema)
    if lesson.method:
        groups = groups[own.table["source_index"].to_numpy()]
    groups = np.concatenate([groups, len(groups) + np.arange(len(texts) - len(own))])
    svm = classifier.model.set_params(random_state=lesson.seed).fit(texts, labels, groups=groups)
    return Record({"protocol": "paper", "seed": lesson.seed, "C": float(f"{svm.C_:.3g}")})


def train_network(classifier: Classifier, lesson: Lesson, schedule: Schedule, options: RunOptions) -> Record:
    settings, processes = lesson.settings, Processes.joined(options.alone)
    if (settings.only_labels is not None or settings.copies != 1) and settings.protocol != "paper":
        raise TextAugError('copies and only_labels are about appended copies, so they need protocol="paper".')
    lesson = _with_overflow(classifier, lesson)
    plan = schedule.plan(settings, len(lesson.train) + sum(map(len, lesson.extra)), processes.device)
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
    run = digest(lesson.digest(), processes.count, repr(classifier.run["settings"])) if options.output else ""
    checkpoints = Checkpoints(options.output, run, processes, options.overwrite)
    epoch = loop.train(classifier, batches, plan, lesson.dev, checkpoints, options.progress)
    steps = plan.epochs * len(batches)
    described = plan.described() | {"protocol": settings.protocol, "seed": lesson.seed, "steps": steps}
    if lesson.dev is not None:
        described["chosen epoch"] = epoch
    return Record(described, steps, epoch)


def _with_overflow(classifier: Classifier, lesson: Lesson) -> Lesson:
    """The words of a tagged document that lie beyond the model's longest input are rows of their own."""
    target, inputs = classifier.target_in(lesson.rows), classifier.collator.inputs
    if not isinstance(target, PerWord):
        return lesson
    tokens, tags = [], []
    for words, value in zip(lesson.rows.words(target), lesson.rows.targets, strict=True):
        for start, end in pairwise(accumulate(len(starts) for _, starts in inputs.windows(words.texts))):
            tokens.append(words.texts[start:end])
            tags.append(target.to_tags(value, words)[start:end])
    if not tokens:
        return lesson
    return replace(lesson, extra=(*lesson.extra, with_labels(Examples.of(tokens), tags, classifier.schema)))


def _batches(classifier: Classifier, lesson: Lesson, size: int, processes: Processes) -> Batches:
    method, paper = lesson.method, lesson.settings.protocol == "paper"
    per_word = isinstance(classifier.target, PerWord)
    parts = [lesson.rows_and_copies() if paper else lesson.rows, *lesson.extra]
    count, collator = sum(map(len, parts)), classifier.collator
    twins = np.arange(count)
    if lesson.rows.twins and size > 1:
        twins[: len(parts[0])] = _twins_among(parts[0], lesson)
    taught = [row for rows in parts for row in lesson.teacher.logits(rows)] if lesson.teacher else None

    def encoded(views: Sequence[Examples]) -> Encoded:
        each = [collator.encode_labelled(rows, classifier.target_in(rows)) for rows in views]
        joined = {name: [value for part in each for value in part[name]] for name in each[0]}
        if taught is not None:
            joined[TEACHER] = list(map(_on_pieces, taught, joined["labels"])) if per_word else taught
        if getattr(classifier.model.config, "votes", False):
            ids = joined["input_ids"]
            joined[DECISIVE] = [difference(own, ids[twin]) for own, twin in zip(ids, twins, strict=True)]
        return joined

    # A new variant takes over its row's logits, but a tagger's belong to words that the edit has moved.
    if paper or method.text is None or (lesson.teacher and per_word):
        fixed, copy = [encoded(parts)], None
        if paper and method.embedding:
            copy = torch.tensor(parts[0].table["copy"].to_pylist() + [0] * (count - len(parts[0])))
        return Batches(lambda epoch: fixed, twins, collator, size, lesson.seed, processes, copy)

    makers = list(map(lesson.variants_of, parts))
    # The tags of two variants do not line up, so there a variant is compared with itself.
    copies = 2 if any(part.compares_variants for part in method.embedding) and not per_word else 1

    def views(epoch: int) -> list[Encoded]:
        return [encoded([variants(epoch, copy) for variants in makers]) for copy in range(copies)]

    return Batches(views, twins, collator, size, lesson.seed, processes)


def _twins_among(rows: Examples, lesson: Lesson) -> np.ndarray:
    """Where `rows` hold copies of the lesson's, a copy's twin is the like copy of its original's."""
    assert lesson.rows.twins
    paired = lesson.rows.twins.paired
    if rows is lesson.rows:
        return paired
    places = {
        key: row
        for row, key in enumerate(zip(*(rows.table[name].to_pylist() for name in LINEAGE), strict=True))
    }
    return np.array([places.get((paired[source], copy), row) for (source, copy), row in places.items()])


def _on_pieces(logits: np.ndarray, labels: list[int]) -> np.ndarray:
    """Each word's logits at the place of its label."""
    placed, starts = (
        np.zeros((len(labels), logits.shape[1]), np.float32),
        np.flatnonzero(np.not_equal(labels, IGNORED)),
    )
    placed[starts] = logits[: len(starts)]
    return placed

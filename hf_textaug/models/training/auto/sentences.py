"""A label for a whole text: the best sentence encoder for these rows, fine-tuned, under a linear head."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ....data.splits import families
from ....errors import MissingResource
from ....inference.checkpoint import free_memory
from ....lexicon.vectors.neighbours import unit
from ....schema.targets import Classes, Target
from ...classifier import Classifier
from ...inputs.examples import Examples
from ..building import pretrained_classifier
from ..learners import Record, RunOptions, train_network
from ..lesson import Lesson
from ..schedules import Schedule
from ..settings import Settings
from ..unlabelled import sample, with_labels
from . import propagation
from .encoders import Encoder
from .heads import LEARNERS, Labelled, features_of
from .workload import Workload

MOST_COMPARED = 1000  # rows on which the encoders are compared
MOST_UNLABELLED = 30_000  # the search for neighbours grows with the square of this
_SCHEDULE = Schedule(5e-5, 32, 30, 5, 30, max_grad_norm=1.0)
_TEMPERATURE = 0.1
_PROTOTYPE_SPEED = 20  # times the encoder's learning rate


def label_names(target: Target) -> list[str]:
    """The classes' names as texts, each of which is one more training row; none if they are codes."""
    names = [re.sub(r"(?<=[a-z])(?=[A-Z])|[_\s]+", " ", name).lower().strip() for name in target.names]
    words = [tuple(re.findall(r"[^\W\d]{2,}|[^\x00-\u052f]", name)) for name in names]
    coded = not all(words) or len(set(words)) == 1  # as in "cat 1" and "class a"
    return [] if coded or target.value_of(target.names[0]) is None else names


def _labelled(target: Target, values: list[Any], groups: np.ndarray, features: np.ndarray) -> Labelled:
    """`features` are those of the rows with these values, and then of any names."""
    names = len(features) - len(values)
    values = values + [target.value_of(name) for name in target.names[:names]]
    return Labelled(features, np.array(target.encode(values)), len(target.classes), groups)


class _Prototypes(nn.Module):
    """The head during fine-tuning: a row's cosine with each class, which starts as the mean of its rows."""

    centre: torch.Tensor
    start: torch.Tensor

    def __init__(self, rows: Labelled) -> None:
        super().__init__()
        centre = rows.features.mean(0)
        sums = np.eye(rows.outputs)[rows.labels].T @ (rows.features - centre)
        self.register_buffer("centre", torch.tensor(centre, dtype=torch.float32))
        self.register_buffer("start", torch.tensor(unit(sums), dtype=torch.float32))
        self.shift = nn.Parameter(torch.zeros_like(self.start))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        with torch.autocast(features.device.type, enabled=False):
            prototypes = functional.normalize(self.start + _PROTOTYPE_SPEED * self.shift, dim=1)
            return functional.normalize(features - self.centre, dim=1) @ prototypes.T / _TEMPERATURE


@dataclass(frozen=True)
class SentenceRecipe:
    """`estimate` says how the encoder did on held-out rows before fine-tuning, where any could be held out.

    `others` holds another model that was compared, if any. It helps to find an unlabelled row's neighbours.
    """

    encoder: Encoder
    others: list[Encoder]
    workload: Workload
    estimate: str

    @classmethod
    def chosen(cls, candidates: Sequence[Encoder], rows: Examples, lengths: np.ndarray) -> "SentenceRecipe":
        target = rows.learned_target()
        learner, names = LEARNERS[target.task], label_names(target)
        some = np.random.default_rng(0).permutation(len(rows))[:MOST_COMPARED]
        texts, values = [rows.sentences[row] for row in some], [rows.targets[row] for row in some]
        groups, tried, missing = families(rows.table, rows.schema)[some], {}, None
        for encoder in candidates:
            try:
                tried[encoder] = learner.held_out(
                    _labelled(target, values, groups, encoder.features(texts + names))
                )
            except MissingResource as error:
                missing = error
        if missing and not tried:
            raise missing
        losses = {encoder: learner.loss(*held) if held else 0.0 for encoder, held in tried.items()}
        losses[next(iter(losses))] -= learner.noise / math.sqrt(len(some))
        best = min(losses, key=losses.__getitem__)
        estimate = _estimate(*held) if (held := tried[best]) and isinstance(target, Classes) else ""
        others = [encoder for encoder in tried if encoder.name != best.name][:1]
        return cls(best, others, Workload.of(best, lengths, _SCHEDULE), estimate)

    def __str__(self) -> str:
        return f"{self.encoder}{self.estimate}"

    def build(self, rows: Examples, settings: Settings) -> Classifier:
        head = {"marker_ids": None, "normalize": True, "dropout": 0.0}
        return pretrained_classifier(
            self.encoder.name, self.encoder.tokenizer(), rows, settings, self.encoder.layers, head
        )

    def train(self, classifier: Classifier, lesson: Lesson, options: RunOptions) -> Record:
        target, model, rows = classifier.target, classifier.model, lesson.rows
        learner, names = LEARNERS[target.task], label_names(target)
        texts = rows.sentences + names
        frozen = _labelled(
            target, rows.targets, families(rows.table, rows.schema), self.encoder.features(texts)
        )
        unlabelled = self._useful(lesson.unlabelled, texts, frozen, options) if lesson.unlabelled else []

        linear = model.classifier
        if isinstance(target, Classes):
            model.classifier = _Prototypes(frozen)
        else:  # a head that is already good does not pull the features about
            learner.fit(frozen).put_in(linear, model.config)
        if names:
            named = with_labels(
                Examples.of(names), list(map(target.value_of, target.names)), classifier.schema
            )
            lesson = replace(lesson, extra=(*lesson.extra, named))
        free_memory()  # comparing encoders, training and spreading labels each take a gigabyte or more
        record = train_network(classifier, lesson, self.workload.schedule, options)
        free_memory()
        model.classifier = linear.to(model.device)

        features = np.stack(features_of(classifier, Examples.of(texts + unlabelled)))
        tuned = frozen._replace(features=features)
        if unlabelled:
            seen = propagation.side_by_side([features, *self._views(texts + unlabelled)], len(texts))
            tuned = tuned._replace(labels=propagation.spread_labels(frozen, seen))
        learner.fit(tuned).put_in(linear, model.config)
        described = {"label names as rows": bool(names), "unlabelled rows": len(unlabelled)}
        return replace(record, settings=record.settings | described)

    def _views(self, texts: list[str]) -> list[np.ndarray]:
        """Each frozen encoder's features. They are cached on disk, and so need not be held during training."""
        return [encoder.features(texts) for encoder in (self.encoder, *self.others)]

    def _useful(
        self, pool: Examples, labelled: list[str], frozen: Labelled, options: RunOptions
    ) -> list[str]:
        """The unlabelled texts to use."""
        if len(pool) > MOST_UNLABELLED:
            options.say(f"Of {len(pool):,} unlabelled rows, a sample of {MOST_UNLABELLED:,} is taken.")
        texts = sample(pool, MOST_UNLABELLED).sentences
        options.say(f"Reading {len(texts):,} unlabelled rows, to see whether labels spread well among them.")
        if propagation.helps(frozen, propagation.side_by_side(self._views(labelled + texts), len(labelled))):
            options.say("Spread labels suit the held-out rows, so the unlabelled rows are used.")
            return texts
        options.say("Spread labels do not suit the held-out rows, so the unlabelled rows are left out.")
        return []


def _estimate(logits: np.ndarray, labels: np.ndarray) -> str:
    right, commonest = np.mean(logits.argmax(1) == labels), np.bincount(labels).max() / len(labels)
    doubt = ", no better than guessing" if right <= commonest else ""
    return f", which gets {right:.1%} of held-out rows right before fine-tuning{doubt}"

"""The model "frozen": logistic or ridge regression on the embeddings of an encoder that does not train."""

from dataclasses import dataclass

import numpy as np

from ....schema.targets import Classes, PerWord
from ...classifier import Classifier
from ...inputs.examples import Examples
from ..learners import Record, RunOptions
from ..lesson import Lesson
from ..processes import Processes
from ..settings import Settings
from . import encoders
from .heads import LEARNERS, Labelled, features_of
from .words import word_classifier
from .workload import is_large


@dataclass(frozen=True)
class FrozenRecipe:
    encoder: encoders.Encoder

    @classmethod
    def chosen(cls, rows: Examples, settings: Settings) -> "FrozenRecipe":
        family = encoders.family_for(encoders.language_of(rows, settings))
        return cls(family.small if is_large(family.reference.lengths(rows.sentences)) else family.reference)

    def build(self, rows: Examples, settings: Settings) -> Classifier:
        return word_classifier(self.encoder, rows, settings)

    def train(self, classifier: Classifier, lesson: Lesson, options: RunOptions) -> Record:
        classifier.model.to(Processes.joined(options.alone).device)
        parts = [_labelled(classifier, rows) for rows in (lesson.rows_and_copies(), *lesson.extra)]
        features, labels = (np.concatenate(values) for values in zip(*parts, strict=True))
        task = Classes.task if isinstance(classifier.target, PerWord) else classifier.target.task
        rows = Labelled(features, labels, len(classifier.labels))
        LEARNERS[task].fit(rows).put_in(classifier.model.classifier, classifier.model.config)
        return Record({"protocol": "paper", "seed": lesson.seed})


def _labelled(classifier: Classifier, rows: Examples) -> tuple[np.ndarray, np.ndarray]:
    """The features and the encoded label of each row or, for a tagger, of each word."""
    target, features = classifier.target_in(rows), features_of(classifier, rows)
    if not isinstance(target, PerWord):
        return np.stack(features), np.array(target.encode(rows.targets))
    tags = target.encode(list(map(target.to_tags, rows.targets, rows.words(target))))
    return np.concatenate(features), np.array([tag for row in tags for tag in row], int)

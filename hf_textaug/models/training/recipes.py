"""How each model is built and trained, behind one protocol."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

from ...errors import MissingResource
from ...schema.targets import PerWord
from ..classifier import Classifier
from ..inputs.examples import Examples
from . import auto
from .building import build_named, model_name
from .learners import Record, RunOptions, train_network, train_svm
from .lesson import Lesson
from .schedules import schedule_for
from .settings import Settings

logger = logging.getLogger(__name__)


class Recipe(Protocol):
    def build(self, rows: Examples, settings: Settings) -> Classifier: ...

    def train(self, classifier: Classifier, lesson: Lesson, options: RunOptions) -> Record: ...


@dataclass(frozen=True)
class NamedRecipe:
    """A word model, the SVM, or an encoder that the user has named. It will also learn from `more_texts`."""

    more_texts: list[str]

    def build(self, rows: Examples, settings: Settings) -> Classifier:
        return build_named(rows, settings, self.more_texts)

    def train(self, classifier: Classifier, lesson: Lesson, options: RunOptions) -> Record:
        name = model_name(lesson.settings, classifier.target)
        if name == "svm":
            return train_svm(classifier, lesson)
        schedule = schedule_for(name, isinstance(classifier.target, PerWord))
        return train_network(classifier, lesson, schedule, options)


def recipe_for(
    rows: Examples, more_texts: list[str], settings: Settings, say: Callable[[str], None]
) -> tuple[Recipe, Settings]:
    """The recipe, and the settings, which name a word model where "auto" can get no encoder."""
    if settings.model == "frozen":
        return auto.FrozenRecipe.chosen(rows, settings), settings
    if settings.model == "auto":
        try:
            recipe = auto.choose(rows, more_texts, settings)
        except MissingResource as error:
            logger.warning("No pretrained encoder can be had, so a word model is trained. %s", error)
            settings = replace(settings, model=model_name(Settings(), rows.schema.required_target()))
        else:
            say(f"Chose {recipe}. {recipe.workload.described(settings)}")
            return recipe, settings
    return NamedRecipe(more_texts), settings

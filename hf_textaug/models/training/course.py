"""The training of one model, and of the teacher or the first model that it learns from."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from datasets import Dataset
from filelock import FileLock
from transformers import set_seed

from ...errors import MissingResource, TextAugError
from ...policy import Method, MethodParser, ModelKind
from ...schema import Schema
from ...storage import cache_dir, digest
from ..card import without_paths
from ..classifier import Classifier
from ..folders import fetch_model, holds_model
from ..inputs.examples import Examples, table_of
from . import auto
from .learners import Record, RunOptions
from .lesson import Lesson
from .processes import Processes
from .recipes import Recipe, recipe_for
from .settings import Settings
from .teacher import Teacher, is_trained
from .unlabelled import sample

# Self-training takes a second run, which fewer unlabelled rows than this for each labelled one cannot repay.
# More than the second figure would drown the true labels.
_FEWEST_UNLABELLED, _MOST_UNLABELLED = 0.5, 10
_KINDS = {"auto": ModelKind.TUNED_ENCODER, "frozen": ModelKind.LINEAR, "svm": ModelKind.LINEAR}


def parse_method(method: Any, train: Any, schema: Schema, settings: Settings, seed: int = 0) -> Method:
    """What `method` stands for in a run with these rows and settings."""
    vectors = None if settings.vectors == "none" else settings.vectors
    offered = {"lang": settings.lang, "vectors": vectors, "tagger": settings.tagger, "seed": seed}
    kind = _KINDS.get(settings.model or "", ModelKind.NETWORK)
    no_embeddings = f"which the model {settings.model!r} does not train" if kind is ModelKind.LINEAR else None
    parser = MethodParser(
        train, lambda: schema, schema.roles.declared(), offered, no_embeddings=no_embeddings, model=kind
    )
    return parser.parse(method)


@dataclass(frozen=True)
class Course:
    """The arguments of `fit`, once the model is named and the rows are split. `pool` is the unlabelled ones."""

    train: Dataset
    dev: Dataset
    pool: Examples
    schema: Schema
    method: Any
    settings: Settings
    seed: int
    options: RunOptions

    @cached_property
    def untrained(self) -> Classifier:
        recipe, settings = self._recipe
        set_seed(self.seed)
        return recipe.build(self._rows, settings)

    def trained(self) -> tuple[Classifier, Record]:
        """`untrained` after training; or the model from the labelled rows alone, if that is the better one."""
        if self.settings.teacher is not None:
            return self._taught(self.settings.teacher)
        if len(self._self_taught):
            return self._self_trained()
        if self._spreads(self.settings):
            return self._finished(replace(self._lesson, unlabelled=self.pool))
        if len(self.pool):
            reason = "they are too few to repay a second training"
            if not self.dev:
                reason = "without dev rows, nothing could show that they help. Give --dev or --dev-share"
            self.options.say(f"The unlabelled rows are left out: {reason}.")
        return self._finished(self._lesson)

    @cached_property
    def _rows(self) -> Examples:
        return Examples(table_of(self.train), self.schema)

    def _spreads(self, settings: Settings) -> bool:
        """Whether labels spread to the unlabelled rows from their neighbours, which takes no second run."""
        return settings.model == "auto" and auto.spreads_labels(self._rows)

    @cached_property
    def _self_taught(self) -> Examples:
        """The unlabelled rows that self-training takes."""
        enough = len(self.pool) >= _FEWEST_UNLABELLED * len(self.train)
        worth_it = self.dev and enough and not self._spreads(self.settings)
        return sample(self.pool, _MOST_UNLABELLED * len(self.train) if worth_it else 0)

    def _parsed(self, method: Any, settings: Settings) -> Method:
        return parse_method(method, self.train, self.schema, settings, self.seed)

    @cached_property
    def _method(self) -> Method:
        return self._parsed(self.method, self.settings)

    @cached_property
    def _recipe(self) -> tuple[Recipe, Settings]:
        _ = self._method  # a fault in it is found before any encoder is fetched
        more = self._self_taught if self.settings.teacher is None else self.pool
        return recipe_for(self._rows, more.sentences, self.settings, self.options.say)

    @cached_property
    def _lesson(self) -> Lesson:
        settings = self._recipe[1]
        method = self._method if settings is self.settings else self._parsed(self.method, settings)
        relabel, names = method.text and method.text.roles.relabel, self.untrained.target.names
        if relabel and settings.teacher is not None:
            raise TextAugError("A teacher labels the variants itself. Leave out either it or relabel.")
        if relabel and self.untrained.target.task == "classes" and relabel not in names:
            raise TextAugError(
                f"No training row has the label {relabel!r}. Label some, or train on the output of ta.augment."
            )
        dev = self.untrained.examples(self.dev).accepted() if self.dev else None
        return Lesson(self.train, self.schema, dev, method, settings, self.seed)

    def _finished(self, lesson: Lesson, described: dict[str, Any] | None = None) -> tuple[Classifier, Record]:
        classifier = self.untrained
        record = self._recipe[0].train(classifier, lesson, self.options)
        steps = [without_paths(part) for part in lesson.method.parts]
        if lesson.method.duplicate:
            steps.append("unchanged copies")
        classifier.run["augmentation"] = steps
        classifier.run["settings"] |= record.settings | (described or {})
        return classifier, record

    def _taught(self, source: str | Path) -> tuple[Classifier, Record]:
        if source != "auto" and is_trained(source):
            teacher, name = self._teacher(fetch_model(source)), without_paths(source)
        else:
            own = {name: getattr(self.settings, name) for name in ("lang", "precision", "metric", "roles")}
            teacher = self._teacher(
                self._stored("teacher", Settings(model=str(source), **own), "auto", self.dev.select([]))
            )
            described = teacher.classifier.run["settings"]
            name = f"{described.get('encoder', described['model'])}, trained on the same rows"
        lesson = self._lesson.taught_by(teacher, self.pool)
        self.options.say(f"The teacher has labelled {sum(map(len, lesson.extra)):,} more rows and variants.")
        return self._finished(lesson, {"teacher": name, "unlabelled rows": len(self.pool)})

    def _self_trained(self) -> tuple[Classifier, Record]:
        """A first model labels the rows, and a second must give their variants the same labels."""
        lesson, pool = self._lesson, self._self_taught
        assert lesson.dev is not None
        first = self._teacher(self._stored("first model", lesson.settings, lesson.method, self.dev))
        extra = (first.labelled(pool),)
        second, record = self._finished(replace(lesson, extra=extra), {"unlabelled rows": len(pool)})
        before, after = (model.measure(lesson.dev).score for model in (first.classifier, second))
        found = f"With the unlabelled rows the dev score is {after:.2%}, and without them {before:.2%}"
        if after > before:
            self.options.say(f"{found}, so they are used.")
            return second, record
        self.options.say(f"{found}, so they are left out.")
        return first.classifier, Record.described_in(first.classifier.run["settings"])

    def _teacher(self, folder: Path) -> Teacher:
        return Teacher(folder, self.untrained.schema, self.options.progress, self.options.alone)

    def _stored(self, role: str, settings: Settings, method: Any, dev: Dataset) -> Path:
        """The folder in the cache of a model with these settings, trained on this run's training rows."""
        pool = self.pool if self._spreads(settings) else sample(self.pool, 0)
        parsed = self._parsed(method, settings)
        lesson = replace(
            self._lesson, settings=settings, method=parsed, dev=self._lesson.dev if dev else None
        )
        folder = cache_dir("teachers") / digest(lesson.digest(), self.schema.to_dict(), pool.sentences)
        options = replace(self.options, output=folder, overwrite=True)
        course = replace(self, dev=dev, pool=pool, method=parsed, settings=settings, options=options)
        processes = Processes.joined(self.options.alone)
        # A launcher's processes train it together. Any others wait for the first, and then find it there.
        with FileLock(folder.with_suffix(".lock")) if processes.count == 1 else nullcontext():
            if not all(processes.gather(holds_model(folder))):
                self.options.say(f"Training the {role}, which is kept in {folder}.")
                if course._recipe[1].model != settings.model:
                    raise MissingResource(
                        f"The {role} needs an encoder from the Hub. Connect, or name a folder."
                    )
                classifier, _ = course.trained()
                if processes.rank == 0:
                    classifier.save(folder)
                processes.gather(None)
        return folder

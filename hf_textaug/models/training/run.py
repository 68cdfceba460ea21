"""Train a classifier and score it: the one function behind `train`, `study` and the recipes."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ...data.frames import as_dataset
from ...data.splits import split_dev
from ...errors import TextAugError
from ...policy import FEW_ROWS
from ...schema import Schema
from ...schema.targets import Scores
from ..card import without_paths
from ..classifier import Classifier
from ..evaluation.guessing import guessing_score
from ..folders import check_replaceable, holds_model
from ..inputs.examples import Examples, table_of
from ..inputs.pairs import as_pairs, lists_relations
from .building import CHOSEN_MODELS, model_name
from .course import Course
from .learners import RunOptions
from .processes import is_main_process
from .settings import Settings
from .unlabelled import report_shared, separated

DEV_SHARE = 0.1

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    """What `fit` gives.

    Attributes:
        classifier: The trained model.
        dev, test: Its scores, where there were such rows.
        steps: Those of all epochs.
        epoch: The one that the dev rows chose.
    """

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
    train: Any,
    dev: Any = None,
    test: Any = None,
    *,
    unlabelled: Any = None,
    method: Any = None,
    settings: Settings | None = None,
    seed: int = 0,
    output: str | Path | None = None,
    overwrite: bool = False,
    name: str | None = None,
    split_names: Mapping[str, str | None] | None = None,
    progress: bool = False,
    alone: bool = False,
    schema: Schema | None = None,
    say: Callable[[str], None] | None = None,
) -> Result:
    """Train on `train`, choose the epoch on `dev`, and score it on `dev` and `test`.

    Args:
        train: Labelled rows in any layout, as a Dataset or a DataFrame.
        dev: By default they are cut from `train`, before any augmentation; see `Settings.dev_share`.
        test: Rows that are only scored.
        unlabelled: A Dataset or a list of texts. They are learnt from where labelled rows speak for that, and
            always with a teacher. Rows of `train` with an empty label count as well.
        method: A name, names joined by "+", a saved pipeline, an augmenter, an embedding method, or a list of
            those. Under the "online" protocol every method gets the same number of steps.
        settings: The model and how to train it.
        seed: It decides the dev rows, the model's start and the edits.
        output: Checkpoints go here, the same call resumes from them, and the finished model takes their place.
        overwrite: Replace a model in `output`.
        name: That of the data, for the model card.
        split_names: Those of the "dev" and the "test" rows.
        progress: Show a bar.
        alone: Under a launcher, train in this process only.
        schema: That of `train`, if it is known already.
        say: It is given a line on what was understood of the rows, and on what was chosen.

    Example:
        >>> from hf_textaug.models import Settings, fit
        >>> rows = ta.read("examples/relations.jsonl")
        >>> result = fit(rows, method="auto", settings=Settings(vectors="none", epochs=2))
        >>> result.classifier.task, result.steps
        ('relation', 2)
    """
    began, settings, output = (
        time.perf_counter(),
        Settings() if settings is None else settings,
        Path(output) if output else None,
    )
    if not isinstance(seed, int) or not 0 <= seed < 2**20:
        raise TextAugError(f"The seed must be a whole number from 0 to {2**20 - 1:,}, not {seed!r}.")
    if output:
        _check_output(output, overwrite)
    if not isinstance(settings, Settings):
        raise TextAugError(f"settings must be a Settings, as in Settings(model='cnn'), not {settings!r:.60}.")
    train, dev, test = (
        as_dataset(train),
        *(rows if rows is None else as_dataset(rows) for rows in (dev, test)),
    )
    options = RunOptions(output, overwrite, alone, progress, say or logger.info)
    schema = schema or Schema.infer(table_of(train), **settings.roles)
    listed = schema if lists_relations(table_of(train), schema) else None
    if listed:
        options.say(f"Each pair of entities in the {len(train):,} rows is a row of its own.")
        given = (train, dev, test, unlabelled if unlabelled is None else as_dataset(unlabelled))
        train, dev, test, unlabelled = (rows and as_pairs(rows, schema) for rows in given)
        schema, settings = Schema.infer(train), for_pairs(settings)
    train, pool = separated(train, unlabelled, schema)
    # Faults are named by their row, before the split renumbers the rows.
    target = Examples(table_of(train), schema).learned_target()
    settings = replace(settings, model="auto" if settings.means_auto else model_name(settings, target))
    names = {"dev": name if dev is None else None} | {k: v for k, v in (split_names or {}).items() if v}
    if dev is None:
        train, dev = split_dev(train, _dev_share(settings, len(train)), seed, schema=schema)
    splits = {split: rows for split, rows in (("dev", dev), ("test", test)) if rows}
    sizes = {split: len(rows) for split, rows in {"training": train, **splits}.items()}
    options.say(schema.described(**sizes, unlabelled=len(pool)))

    course = Course(train, dev, pool, schema, method, settings, seed, options)
    held_out = {split: course.untrained.examples(rows).accepted() for split, rows in splits.items()}
    for rows in held_out.values():
        course.untrained.check(rows)
    report_shared(pool, held_out, schema, options.say)
    classifier, record = course.trained()

    scores = {split: classifier.measure(rows) for split, rows in held_out.items()}
    if say and scores:
        split = list(scores)[-1]
        chance = guessing_score(classifier.target, classifier.metric, held_out[split])
        if scores[split].score <= chance:
            say(f"The model is no better than guessing, which scores {chance:.2%} on the {split} rows.")
    classifier.run |= {
        "data": {"name": without_paths(name or train.info.dataset_name or "unnamed")}
        | {f"{split} data": without_paths(names.get(split) or "unnamed") for split in splits}
        | {f"{split} rows": size for split, size in sizes.items()},
        "results": {split: asdict(score) for split, score in scores.items()},
    }
    if listed:
        classifier.run["documents"] = listed.to_dict()
    if output and (alone or is_main_process()):
        classifier.save(output)
    seconds = time.perf_counter() - began
    return Result(classifier, scores.get("dev"), scores.get("test"), record.steps, record.epoch, seconds)


def for_pairs(settings: Settings) -> Settings:
    """Most pairs have no relation, and that class must not count in the score."""
    return replace(settings, roles={}, metric=settings.metric or "relation_f1")


def _dev_share(settings: Settings, rows: int) -> float:
    if settings.dev_share is not None:
        return settings.dev_share
    # A few labels are worth more in training, where the last epoch is as good as any.
    needs_none = settings.model in CHOSEN_MODELS or settings.teacher is not None
    return 0 if needs_none and rows < FEW_ROWS else DEV_SHARE


def _check_output(output: Path, overwrite: bool) -> None:
    check_replaceable(output)
    if not overwrite and holds_model(output):
        raise TextAugError(f"{output} already holds a model. Choose another folder, or pass --overwrite.")

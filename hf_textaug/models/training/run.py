"""Train a classifier and score it: the one function behind `train`, `study` and the recipes."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from datasets import Dataset
from transformers import set_seed

from ...data.splits import split_dev
from ...errors import TextAugError
from ...policy import Method, MethodParser
from ...schema import Schema
from ...schema.targets import Scores
from ..card import without_paths
from ..classifier import Classifier
from ..folders import check_replaceable, holds_model
from ..inputs.examples import Examples, table_of
from .building import build, model_name
from .learners import Lesson, train_network, train_svm
from .processes import is_main_process
from .settings import Settings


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


def parse_method(method: Any, train: Any, schema: Schema, settings: Settings, seed: int = 0) -> Method:
    """What `method` stands for in a run with these rows and settings."""
    vectors = None if settings.vectors == "none" else settings.vectors
    offered = {"lang": settings.lang, "vectors": vectors, "tagger": settings.tagger, "seed": seed}
    no_embeddings = "which the SVM does not train" if settings.model == "svm" else None
    return MethodParser(
        train, lambda: schema, schema.roles.declared(), offered, no_embeddings=no_embeddings
    ).parse(method)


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
    schema: Schema | None = None,
    say: Callable[[str], None] | None = None,
) -> Result:
    """Train on `train`, choose the epoch on `dev`, and score it on `dev` and `test`.

    Args:
        train: Labelled rows in any layout.
        dev: By default they are cut from `train`, before any augmentation.
        test: Rows that are only scored.
        method: A name, names joined by "+", a saved pipeline, an augmenter, an embedding method, or a list of
            those. Under the "online" protocol every method gets the same number of steps.
        settings: The model and how to train it.
        seed: It decides the dev rows, the model's start and the edits.
        output: Checkpoints go here, the same call resumes from them, and the finished model takes their place.
        overwrite: Replace a model in `output`.
        name: That of the data, for the model card.
        progress: Show a bar.
        alone: Under a launcher, train in this process only.
        schema: That of `train`, if it is known already.
        say: It is given a line on what was understood of the rows.

    Example:
        >>> from hf_textaug.models import Settings, fit
        >>> rows = ta.read("examples/relations.jsonl")
        >>> result = fit(rows, method="auto", settings=Settings(vectors="none", epochs=2))
        >>> result.classifier.task, result.steps
        ('relation', 2)
    """
    began, settings, output = time.perf_counter(), settings or Settings(), Path(output) if output else None
    if not isinstance(seed, int) or not 0 <= seed < 2**20:
        raise TextAugError(f"The seed must be a whole number from 0 to {2**20 - 1:,}, not {seed!r}.")
    if output:
        _check_output(output, overwrite)
    if not isinstance(train, Dataset):
        raise TextAugError(
            f"fit takes one Dataset, not a {type(train).__name__}. Use ta.read(file) or Dataset.from_list(rows)."
        )
    table = table_of(train)
    schema = schema or Schema.infer(table, **settings.roles)
    # Faults are named by their row, before the split renumbers the rows.
    model = model_name(settings, Examples(table, schema).learned_target())
    if dev is None:
        train, dev = split_dev(train, settings.dev_share, seed, schema=schema)
    sizes = {split: len(rows) for split, rows in (("training", train), ("dev", dev), ("test", test)) if rows}
    if say:
        say(schema.described(**sizes))
    chosen = parse_method(method, train, schema, settings, seed)

    set_seed(seed)
    classifier = build(Examples(table_of(train), schema), settings)
    held_out = {split: classifier.examples(rows) for split, rows in (("dev", dev), ("test", test)) if rows}
    for rows in held_out.values():
        classifier.check(rows)
    lesson = Lesson(train, schema, held_out.get("dev"), chosen, settings, seed)
    if model == "svm":
        record = train_svm(classifier, lesson)
    else:
        record = train_network(classifier, lesson, output, overwrite, alone, progress)

    scores = {split: classifier.measure(rows) for split, rows in held_out.items()}
    steps = [without_paths(part) for part in chosen.parts]
    if chosen.duplicate:
        steps.append("unchanged copies")
    classifier.run["settings"] |= record.settings
    classifier.run |= {
        "data": {"name": without_paths(name or train.info.dataset_name or "unnamed")}
        | {f"{split} rows": size for split, size in sizes.items()},
        "augmentation": steps,
        "results": {split: asdict(score) for split, score in scores.items()},
    }
    if output and (alone or is_main_process()):
        classifier.save(output)
    seconds = time.perf_counter() - began
    return Result(classifier, scores.get("dev"), scores.get("test"), record.steps, record.epoch, seconds)


def _check_output(output: Path, overwrite: bool) -> None:
    check_replaceable(output)
    if not overwrite and holds_model(output):
        raise TextAugError(f"{output} already holds a model. Choose another folder, or pass --overwrite.")

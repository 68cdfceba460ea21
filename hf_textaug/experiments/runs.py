"""Training runs that are stored when they finish, so that none is made twice."""

import inspect
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from datasets import Dataset
from filelock import FileLock, Timeout
from joblib import cpu_count
from tqdm.auto import tqdm

from .. import versions
from ..data.splits import take_fraction
from ..errors import TextAugError
from ..inference.device import best_device
from ..models import Examples, Settings, fit, without_paths
from ..models.training.building import WORD_MODELS, model_name
from ..models.training.course import parse_method
from ..models.training.processes import is_main_process, launched
from ..policy import Method
from ..schema import Schema
from ..serialization import Format
from ..storage import digest
from .processes import each_call, quietly

_MOST_WORKERS = 8  # each holds torch and an embedding table


@dataclass(frozen=True)
class Run:
    """One trained model. `score` and `per_class` are those on the test rows, where there are any."""

    method: str
    fraction: float
    seed: int
    rows: int
    steps: int
    metric: str
    score: float
    dev: float | None
    per_class: dict[str, float]
    seconds: float


_FORMAT = Format(versions.STUDY_FORMAT, {field.name: object for field in fields(Run)})


@dataclass(frozen=True)
class Job:
    name: str
    method: Any
    fraction: float
    seed: int


def _content(data: Dataset | None) -> Any:
    return data and [data.features.to_dict(), json.dumps(data.to_dict(), default=str)]


def _own_code(method: Method) -> list[str]:
    """The source of a user's own augmenters, which decides their output as much as their settings do."""
    sources = []
    steps = [] if method.text is None else list(method.text.walk())
    for part in [*steps, *method.embedding]:
        if not type(part).__module__.startswith("hf_textaug."):
            for member in vars(type(part)).values():
                with suppress(OSError, TypeError):
                    sources.append(inspect.getsource(member))
    return sources


@dataclass(frozen=True)
class Runner:
    """Trains on `train`. Without `dev`, each run cuts its own dev rows from its fraction."""

    train: Dataset
    dev: Dataset | None
    test: Dataset | None
    schema: Schema
    settings: Settings
    folder: Path
    unlabelled: Examples | None = None

    @cached_property
    def model(self) -> str:
        """Methods are compared on a word model, unless another is named: it is quick, and gains most from them."""
        return model_name(self.settings, self.schema.required_target())

    @cached_property
    def is_small(self) -> bool:
        """A model over word vectors trains best on one core, with other runs on the others."""
        return self.model in WORD_MODELS and not self.settings.teacher and best_device().type == "cpu"

    @cached_property
    def _digest(self) -> str:
        return digest(
            versions.RELEASE,
            self.settings.digest,
            self.schema.to_dict(),
            *map(_content, (self.train, self.dev, self.test)),
            self.unlabelled and self.unlabelled.sentences,
        )

    def resolve(self, method: Any) -> Method:
        """The method as it would be on all of `train`. A run resolves it anew, on its own rows."""
        return parse_method(method, self.train, self.schema, self.settings)

    def default_workers(self) -> int:
        return min(cpu_count(), _MOST_WORKERS) if self.is_small and not launched() else 1

    def run(self, jobs: Sequence[Job], workers: int | None = None, progress: bool = False) -> list[Run]:
        """The result of each job. Under a launcher, each process takes the next job that none has taken."""
        if workers is not None and workers < 1:
            raise TextAugError(f"workers must be at least 1, not {workers}.")
        methods = {job.name: job.method for job in jobs}
        resolved = {name: self.resolve(method) for name, method in methods.items()}
        keys = {
            name: digest(self._digest, method.digest, _own_code(method)) for name, method in resolved.items()
        }
        paths = [self.folder / f"{digest(keys[job.name], job.fraction, job.seed)}.json" for job in jobs]
        left = {path: job for path, job in zip(paths, jobs, strict=True) if _load(path, job) is None}
        self.folder.mkdir(parents=True, exist_ok=True)
        workers = min(workers or self.default_workers(), max(len(left), 1))

        def describe() -> str:
            return f"{without_paths(self.model)}, {len(jobs) - len(left)} of {len(jobs)} runs"

        with tqdm(
            total=sum(job.fraction for job in left.values()),  # a run's time grows with its rows
            bar_format="{l_bar}{bar}| {elapsed} spent, {remaining} left",
            smoothing=0,
            disable=not (progress and left and is_main_process()),
        ) as bar:
            for wait in (False, True):  # the second round is for the runs that other processes took
                bar.set_description(describe())
                for _ in each_call(self._store, [(job, path, wait) for path, job in left.items()], workers):
                    finished = [path for path, job in left.items() if _load(path, job)]
                    bar.n = min(bar.n + sum(left.pop(path).fraction for path in finished), bar.total)
                    bar.set_description(describe())
        return [run for run in map(_load, paths, jobs) if run]

    def _store(self, job: Job, path: Path, wait: bool) -> None:
        """The lock goes with the process, so a run that was killed is simply made again."""
        with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=-1 if wait else 0):
            if _load(path, job) is None:
                _FORMAT.write(path, asdict(self._train(job)))

    def _train(self, job: Job) -> Run:
        train, dev = (
            rows and take_fraction(rows, self.schema, job.fraction, job.seed)
            for rows in (self.train, self.dev)
        )
        with quietly(one_thread=self.is_small):
            result = fit(
                train,
                dev,
                self.test,
                unlabelled=self.unlabelled,
                method=job.method,
                settings=replace(self.settings, model=self.model),
                seed=job.seed,
                alone=True,
                schema=self.schema,
            )
        if (scores := result.test or result.dev) is None:
            raise TextAugError(
                "There are too few rows to hold any back for scoring. Give more rows of each class."
            )
        return Run(
            job.name,
            job.fraction,
            job.seed,
            rows=sum(len(rows or ()) for rows in (train, dev)),
            steps=result.steps,
            metric=scores.metric,
            score=scores.score,
            dev=None if result.dev is None else result.dev.score,
            per_class=scores.per_class,
            seconds=round(result.seconds, 2),
        )


def _load(path: Path, job: Job) -> Run | None:
    """A run that is missing, damaged or of another format is one still to be made."""
    try:
        return replace(Run(**_FORMAT.read(path)), method=job.name)
    except TextAugError:
        return None

"""A study: methods, by nested fractions of the training rows, by seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from datasets import Dataset

from ..data.splits import as_table, shared_rows, split_dev
from ..errors import TextAugError, unknown
from ..io import check_output, read
from ..io.lineage import COLUMNS
from ..models import Settings
from ..models.card import without_paths
from ..models.examples import Examples
from ..models.training.run import is_main_process
from ..policy import Method
from ..storage import cache_dir
from .processes import take_own_gpu
from .results import BASELINE, FILES, Study
from .runs import Job, Runner

METHODS = {
    "relation": ("auto", "context-crop", "mention-replace"),
    "tags": ("auto", "mention-replace", "random-delete"),
    "sentence": ("auto", "random-delete", "aeda"),
}
TEST_SHARE = 0.2
_EXAMPLES, _EXAMPLE_LENGTH = 3, 600


def settings_of(settings: Settings | None, changes: dict[str, Any]) -> Settings:
    known = [field.name for field in fields(Settings)]
    for name in changes.keys() - set(known):
        raise unknown("setting", name, known)
    return replace(settings or Settings(), **changes)


def rows_of(data: Any, split: str, settings: Settings) -> Dataset:
    """One split, checked now: a fault found within a fraction would be named by the wrong row."""
    if isinstance(data, Mapping):
        if split not in data:
            raise unknown("split", split, data)
        data = data[split]
    data = read(data, split=split) if isinstance(data, str | Path) else data
    rows = Examples.of(data, **settings.roles)
    if not len(rows):
        raise TextAugError(f"There are no {split} rows.")
    if split == "train" and set(COLUMNS) <= set(data.column_names) and any(rows.table["copy"].to_pylist()):
        raise TextAugError(
            "These rows already hold copies, so none would be a baseline. Give the original rows."
        )
    _ = rows.sentences, rows.classes() if split == "train" else rows.targets
    return data


def _name(method: Any) -> str:
    if isinstance(method, list | tuple):
        return "+".join(map(_name, method))
    return BASELINE if method is None else without_paths(method)


def _named(methods: Any) -> dict[str, Any]:
    """The baseline, and then each method under a name of its own."""
    if not isinstance(methods, Mapping):
        given = methods.split(",") if isinstance(methods, str) else methods
        given = given if isinstance(given, list | tuple) else [given]
        methods = {}
        for method in given:
            if methods.setdefault(name := _name(method), method) != method:
                raise TextAugError(f"Two methods are called {name!r}. Rename one, or give a dict of names.")
    if methods.get(BASELINE) not in (None, BASELINE):
        raise TextAugError(f"{BASELINE!r} is the name of the baseline. Give your method another.")
    return {BASELINE: None, **methods}


def seeds_of(seeds: int | Sequence[int]) -> list[int]:
    found = list(dict.fromkeys(range(seeds) if isinstance(seeds, int) else seeds))
    if not found or not all(isinstance(seed, int) and 0 <= seed < 2**20 for seed in found):
        raise TextAugError(
            f"seeds must be a count of at least 1, or a list of small whole numbers, not {seeds!r}."
        )
    return found


def _examples(method: Method, runner: Runner) -> list[list[str]]:
    if method.text is None:
        return []
    table = as_table(runner.train).take(list(range(0, len(runner.train), len(runner.train) // 40 + 1)))
    augmenter = method.text.fitted(runner.train)
    layout = augmenter.layout(table.schema)
    pairs = zip(layout.sentences(table), layout.sentences(augmenter.apply(table, copy=1)), strict=True)
    edited = [[old, new] for old, new in pairs if old != new]
    return sorted(edited, key=lambda pair: len(pair[0]) > _EXAMPLE_LENGTH)[:_EXAMPLES]


def _holds_study(folder: Path) -> bool:
    try:
        return bool(Study.load(folder))
    except TextAugError:
        return False


def study(
    train: Any,
    test: Any = None,
    *,
    dev: Any = None,
    output: str | Path | None = None,
    methods: Any = None,
    fractions: Sequence[float] = (0.5, 1.0),
    seeds: int | Sequence[int] = 3,
    settings: Settings | None = None,
    workers: int | None = None,
    progress: bool = True,
    overwrite: bool = False,
    **changes: Any,
) -> Study:
    """Train with each method and with none, and say which methods help.

    Args:
        train: A Dataset, a DatasetDict, or what `read` takes.
        test: The same. By default a DatasetDict's own, or else a fifth of `train` is held back.
        dev: Rows that choose the epoch and the recommended method. By default each run cuts its own.
        output: The folder for results.csv, report.html and the runs. Without it, runs go to the cache.
        methods: Names, augmenters, embedding methods, lists of those, or a dict that names each.
        fractions: Stratified, nested shares of the training rows. Dev rows count towards them.
        seeds: How many, or which. A seed decides the rows, the dev rows, the model's start and the edits.
        settings: How to train. Its fields, such as `model`, `vectors`, `lang` and `protocol`, may be given
            as keywords instead.
        workers: Processes that train at once. By default one a core, for the models over word vectors.
        overwrite: Replace a results.csv or report.html that no study wrote.
    """
    take_own_gpu()
    settings, seeds = settings_of(settings, changes), seeds_of(seeds)
    if not fractions or not all(0 < fraction <= 1 for fraction in fractions):
        raise TextAugError(f"Each fraction must be above 0 and at most 1, as in 0.1,1; not {fractions!r}.")
    folder = cache_dir("runs") if output is None else Path(output, "runs")
    for name in FILES if output is not None else ():
        inputs = [data for data in (train, dev, test) if isinstance(data, str | Path)]
        check_output(folder.parent / name, overwrite=overwrite or _holds_study(folder.parent), inputs=inputs)

    if isinstance(train, Mapping) and test is None and "test" in train:
        test = train
    train = rows_of(train, "train", settings)
    dev = None if dev is None else rows_of(dev, "validation", settings)
    if test is None:
        train, test = split_dev(train, TEST_SHARE, **settings.roles)
        if not len(test):
            raise TextAugError(
                "There are too few rows of each class to hold some back. Give more, or --test."
            )
    runner = Runner(train, dev, test := rows_of(test, "test", settings), settings, folder)
    named = _named(METHODS[runner.task] if methods is None else methods)
    resolved = {name: runner.resolve(method) for name, method in named.items()}
    examples = {name: _examples(method, runner) for name, method in resolved.items()}
    jobs = [
        Job(name, method, fraction, seed)
        for seed in seeds
        for fraction in sorted(set(map(float, fractions)))
        for name, method in named.items()
    ]
    found = Study(
        runner.run(jobs, workers, progress),
        model=without_paths(runner.model),
        protocol="paper" if runner.model == "svm" else settings.protocol,
        lang=settings.lang,
        test_rows=len(test),
        shared_rows=shared_rows(train, test, **settings.roles),
        code={name: method.python() for name, method in resolved.items()},
        examples=examples,
        shared_dev_rows=sorted(
            {row for part in (train, test) if dev for row in shared_rows(part, dev, **settings.roles)}
        ),
    )
    if output is not None and is_main_process():
        found.save(output)
    return found

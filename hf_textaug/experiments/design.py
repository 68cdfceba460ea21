"""A study: methods, by nested fractions of the training rows, by seeds; and other models beside them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from datasets import Dataset

from ..data.frames import as_dataset
from ..data.splits import shared_rows, split_dev
from ..errors import TextAugError, unknown
from ..io import check_output, read
from ..models import Examples, Settings, is_main_process, without_paths
from ..models.inputs.examples import table_of
from ..models.inputs.pairs import lists_relations
from ..models.training.building import check_model
from ..models.training.run import DEV_SHARE
from ..models.training.unlabelled import report_shared, separated
from ..policy import Method, policy_for
from ..schema import Schema
from ..schema.sentences import sentences
from ..schema.sources import as_table
from ..storage import cache_dir
from .command import train_command
from .findings import BASELINE, REFERENCE
from .results import FILES, Study
from .rivals import rival_names, rival_settings, run_rivals
from .runs import Job, Runner

TEST_SHARE = 0.2
_EXAMPLES, _EXAMPLE_LENGTH = 3, 600


def settings_of(settings: Settings | None, changes: dict[str, Any]) -> Settings:
    known = [field.name for field in fields(Settings)]
    if strange := changes.keys() - set(known):
        raise unknown("setting", min(strange), known)
    settings = replace(settings or Settings(), **changes)
    # Dev rows choose the recommended method, so every model gets some.
    return replace(settings, dev_share=DEV_SHARE) if settings.dev_share is None else settings


def _split(data: Any, split: str) -> Dataset:
    if isinstance(data, Mapping):
        if split not in data:
            raise unknown("split", split, data)
        data = data[split]
    data = read(data, split=split) if isinstance(data, str | Path) else as_dataset(data)
    if not len(table_of(data)):
        raise TextAugError(f"There are no {split} rows.")
    return data


def training_rows(data: Any, settings: Settings, unlabelled: Any = None) -> tuple[Dataset, Schema, Examples]:
    """The labelled rows, their schema and the unlabelled rows.

    They are checked now, since a fault found within a fraction would be named by the wrong row.
    """
    data = _split(data, "train")
    rows = Examples.of(data, **settings.roles)
    if lists_relations(rows.table, rows.schema):
        raise TextAugError(
            "These rows list relations among several entities. Compare methods on their pairs, from "
            "ta.models.relation_pairs(rows), or on their entities, with --task spans."
        )
    if rows.schema.lineage and any(rows.table["copy"].to_pylist()):
        raise TextAugError(
            "These rows already hold copies, so none would be a baseline. Give the original rows."
        )
    data, pool = separated(
        data, read(unlabelled) if isinstance(unlabelled, str | Path) else unlabelled, rows.schema
    )
    Examples(table_of(data), rows.schema).learned_target()
    return data, rows.schema, pool


def _held_out_rows(data: Any, split: str, schema: Schema) -> Dataset:
    data = _split(data, split)
    table = as_table(data)
    rows = Examples(table, schema.applied_to(table))
    _ = rows.sentences, rows.targets  # as for the training rows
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
    variants = method.text.fitted(runner.train, runner.schema).apply(table, copy=1)
    pairs = zip(sentences(runner.schema, table), sentences(runner.schema, variants), strict=True)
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
    unlabelled: Any = None,
    models: Any = None,
    methods: Any = None,
    fractions: Sequence[float] = (0.5, 1.0),
    seeds: int | Sequence[int] = 3,
    settings: Settings | None = None,
    workers: int | None = None,
    progress: bool = True,
    overwrite: bool = False,
    say: Callable[[str], None] | None = None,
    source: Mapping[str, Any] | None = None,
    **changes: Any,
) -> Study:
    """Say what to train: compare models on all the rows, and methods with none on a word model or `model`.

    Args:
        train: A Dataset, a DatasetDict, a DataFrame, or what `read` takes.
        test: The same. By default a DatasetDict's own, or else a fifth of `train` is held back.
        dev: Rows that choose the epoch and the recommended method. By default each run cuts its own.
        output: The folder for results.csv, report.html and the runs. Without it, runs go to the cache.
        unlabelled: Rows without labels, which every model but the reference is given.
        models: Other models to compare, beside the reference "frozen". By default "auto", with as many seeds
            as about ten minutes of two cores allow, unless the settings name a model. `[]` compares none.
        methods: Names, augmenters, embedding methods, lists of those, or a dict that names each.
        fractions: Stratified, nested shares of the training rows. Dev rows count towards them.
        seeds: How many, or which. A seed decides the rows, the dev rows, the model's start and the edits.
        settings: How to train. Its fields, such as `model`, `vectors`, `lang` and `protocol`, may be given
            as keywords instead.
        workers: Processes that train at once. By default one a core, for the models over word vectors.
        overwrite: Replace a results.csv or report.html that no study wrote.
        say: It is given a line on what was understood of the rows.
        source: For the report's command: the files of `train` and `unlabelled`, and the options for reading them.

    Example:
        >>> quick = {"vectors": "none", "epochs": 1, "workers": 1, "progress": False}
        >>> ta.study("examples/reviews.csv", methods=["aeda"], models=[], seeds=1, **quick).verdicts
        {'aeda': None}
    """
    settings, seeds = settings_of(settings, changes), seeds_of(seeds)
    if not fractions or not all(0 < fraction <= 1 for fraction in fractions):
        raise TextAugError(f"Each fraction must be above 0 and at most 1, as in 0.1,1; not {fractions!r}.")
    if output is not None:
        inputs = [data for data in (train, dev, test, unlabelled) if isinstance(data, str | Path)]
        for name in FILES:
            check_output(Path(output, name), overwrite=overwrite or _holds_study(Path(output)), inputs=inputs)

    source = source or {
        name: data if isinstance(data, str | Path) else name.upper()
        for name, data in (("train", train), ("unlabelled", unlabelled))
        if data is not None
    }
    if isinstance(train, Mapping) and test is None and "test" in train:
        test = train
    train, schema, pool = training_rows(train, settings, unlabelled)
    dev = None if dev is None else _held_out_rows(dev, "validation", schema)
    if test is None:
        train, test = split_dev(train, TEST_SHARE, schema=schema)
        if not len(test):
            raise TextAugError(
                "There are too few rows of each class to hold some back. Give more, or --test."
            )
    test = _held_out_rows(test, "test", schema)
    if say:
        say(schema.described(training=len(train), dev=len(dev or ()), test=len(test), unlabelled=len(pool)))
        given = {split: as_table(rows) for split, rows in (("dev", dev), ("test", test)) if rows}
        report_shared(
            pool,
            {split: Examples(rows, schema.applied_to(rows)) for split, rows in given.items()},
            schema,
            say,
        )
    folder = cache_dir("runs") if output is None else Path(output, "runs")
    runner = Runner(train, dev, test, schema, settings, folder, pool or None)
    others = rival_names(models, settings)
    for model in others:
        check_model(rival_settings(model, settings), schema.required_target())
    named = _named(policy_for(schema).compared if methods is None else methods)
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
        shared_rows=shared_rows(train, test, schema),
        code={name: method.python(settings.lang, settings.tagger) for name, method in resolved.items()},
        examples=examples,
        shared_dev_rows=sorted(
            {row for part in (train, test) if dev for row in shared_rows(part, dev, schema)}
        ),
        rivals=run_rivals(
            runner, others, max(map(float, fractions)), seeds, models is not None, workers, progress
        ),
    )
    set_ups = {found.model: (replace(settings, model=runner.model), named[found.recommended or BASELINE])}
    for model in others:
        if runs := found.rivals.get(without_paths(model)):
            set_ups[without_paths(model)] = rival_settings(model, settings), runs[0].method
    commands = {
        model: train_command(source, *set_up, bool(pool) and model != REFERENCE)
        for model, set_up in set_ups.items()
    }
    found = replace(found, commands={model: command for model, command in commands.items() if command})
    if output is not None and is_main_process():
        found.save(output)
    return found

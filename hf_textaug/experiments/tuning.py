"""A search for the text pipeline that suits a data set, on dev rows alone."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from .. import versions
from ..augmenters import Augmenter, Compose
from ..data.splits import split_dev
from ..errors import TextAugError
from ..io import check_output
from ..models import Settings, is_main_process, without_paths
from ..policy import policy_for
from ..serialization import Format
from ..storage import cache_dir
from .design import seeds_of, settings_of, training_rows
from .findings import BASELINE
from .runs import Job, Run, Runner
from .statistics import HELPS, Estimate, judged

DEV_SHARE = 0.2
_FORMAT = Format(
    versions.TUNING_FORMAT,
    dict.fromkeys(("recommended", "winner", "difference", "verdict", "trials"), object),
)
_MOST_STEPS = 3


@dataclass(frozen=True, repr=False)
class Tuning:
    """`pipeline` is the winner where fresh seeds confirmed it, and otherwise one that changes nothing."""

    pipeline: Augmenter
    winner: str | None  # the best of the search, if any beat the baseline there
    difference: Estimate | None  # from the baseline, on the fresh seeds
    verdict: str | None
    trials: list[Run]

    @property
    def helps(self) -> bool:
        return self.verdict == HELPS

    def __repr__(self) -> str:
        lines = [f"Tried {len(self.trials) - 1} pipeline(s) on dev rows."]
        if self.difference:
            lines.append(f"The best was {self.winner}.")
            lines.append(
                f"On fresh seeds and other dev rows: {self.difference.in_points()} points, {self.verdict}."
            )
        lines.append(
            "Recommended: this pipeline." if self.helps else "Nothing clearly helps. Recommended: none."
        )
        return "\n".join(lines)

    def save(self, folder: str | Path) -> None:
        """The pipeline, which `from_pretrained` and `--method` load, and tuning.json with the trials."""
        record = {
            "recommended": self.winner if self.helps else BASELINE,
            "winner": self.winner,
            "difference": self.difference and asdict(self.difference),
            "verdict": self.verdict,
            "trials": [{"method": run.method, "dev": run.dev} for run in self.trials],
        }
        self.pipeline.save_pretrained(folder)
        _FORMAT.write(Path(folder, "tuning.json"), record)


def _step(name: str, runner: Runner) -> Augmenter:
    method = runner.resolve(name)
    if method.text is None or (method.embedding and "auto" not in name.split("+")):
        raise TextAugError(f"tune searches edits of the text, and {name!r} is none. Compare it in a study.")
    return method.text


def _usable(runner: Runner) -> list[str]:
    """The methods that these rows, this language and this machine allow."""
    names = []
    for name in policy_for(runner.schema).searched:
        try:
            _step(name, runner)
        except TextAugError:
            continue
        names.append(name)
    return names


def _suggest(trial: Any, names: list[str], runner: Runner) -> Augmenter:
    count = trial.suggest_int("steps", 1, _MOST_STEPS)
    chosen = {trial.suggest_categorical(f"method {i}", names) for i in range(count)}
    steps = []
    for name in sorted(chosen, key=names.index):  # whole stretches are edited before single words
        step = _step(name, runner)
        if "rate" in step.settings():  # a whole pipeline, such as auto, is taken as it is
            p = trial.suggest_float(f"{name} p", 0.25, 1, step=0.25)
            step = step.with_settings(
                p=p, rate=round(trial.suggest_float(f"{name} rate", 0.05, 0.3, step=0.05), 2)
            )
        steps.append(step)
    return steps[0] if len(steps) == 1 else Compose(steps)


def _search(
    runner: Runner, names: list[str], budget: float, seeds: int, limit: int, workers: int, progress: bool
) -> tuple[list[Run], dict[str, Augmenter]]:
    """Trials, the baseline first, until what is left of the budget is needed to confirm the best."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    search = optuna.create_study(
        direction="maximize", sampler=optuna.samplers.TPESampler(seed=0, n_startup_trials=6)
    )
    search.enqueue_trial({"steps": 1, "method 0": names[0]})
    began, runs, pipelines = time.monotonic(), list[Run](), dict[str, Augmenter]()
    with tqdm(desc="Searching", unit=" runs", disable=not (progress and is_main_process())) as bar:
        while True:
            count = max(1, min(workers - (not runs), limit - len(search.trials)))
            trials = [search.ask() for _ in range(count)]
            steps = [_suggest(trial, names, runner) for trial in trials]
            jobs = [Job(without_paths(step), step, 1.0, 0) for step in steps]
            pipelines |= {job.name: job.method for job in jobs}
            runs += runner.run(jobs if runs else [Job(BASELINE, None, 1.0, 0), *jobs], workers)
            for trial, run in zip(trials, runs[-count:], strict=True):
                search.tell(trial, run.score)
            bar.update(len(runs) - bar.n)
            rounds = 1 + -(-2 * seeds // workers)  # one more to search, and those that confirm
            needed = rounds * sum(run.seconds for run in runs) / len(runs)
            if len(search.trials) >= limit or time.monotonic() - began + needed > budget:
                return runs, pipelines


def tune(
    train: Any,
    *,
    output: str | Path | None = None,
    budget: float = 600,
    trials: int = 200,
    methods: list[str] | None = None,
    seeds: int = 4,
    settings: Settings | None = None,
    workers: int | None = None,
    progress: bool = True,
    overwrite: bool = False,
    say: Callable[[str], None] | None = None,
    **changes: Any,
) -> Tuning:
    """Search methods, rates and combinations with Optuna, and confirm the best on fresh seeds.

    Args:
        train: As for `study`. No test rows are taken or seen.
        output: The folder in which to save the pipeline.
        budget: Seconds for the search and the confirmation. One trial is made and confirmed in any case.
        trials: The most pipelines to try.
        methods: The names to search among. By default, all that suit the rows and the language.
        seeds: Fresh seeds on which the winner must beat the baseline.
        settings, workers, progress, overwrite, say: As for `study`.

    Example:
        >>> quick = {"vectors": "none", "epochs": 1, "workers": 1, "progress": False}
        >>> len(ta.tune("examples/reviews.csv", methods=["aeda"], trials=1, seeds=2, **quick).trials)
        2
    """
    began, settings = time.monotonic(), settings_of(settings, changes)
    if not (budget > 0 and trials > 0 and seeds > 1):
        raise TextAugError(
            "budget and trials must be above 0, and it takes at least 2 seeds to confirm a winner."
        )
    if output is not None:
        inputs = [train] if isinstance(train, str | Path) else []
        empty = Path(output).is_dir() and not any(Path(output).iterdir())
        check_output(output, overwrite=overwrite or empty, inputs=inputs)
    train, schema, _ = training_rows(train, settings)
    rest, dev = split_dev(train, DEV_SHARE, schema=schema)
    if say:
        say(schema.described(training=len(rest), dev=len(dev)))
    runner = Runner(rest, dev, None, schema, settings, cache_dir("runs"))
    names, workers = methods or _usable(runner), workers or runner.default_workers()
    for name in names:
        _step(name, runner)  # an unknown name is refused before any training
    left = budget - (time.monotonic() - began)
    runs, pipelines = _search(runner, names, left, seeds, trials, workers, progress)

    best = max(runs, key=lambda run: run.score)  # the baseline, in a tie
    found = Tuning(Compose([]).on(**settings.roles), None, None, None, runs)
    if best.method != BASELINE:
        # The search has fitted itself to its dev rows, so these runs cut others from the rest.
        fresh = replace(runner, dev=None, settings=replace(settings, dev_share=DEV_SHARE))
        arms = {BASELINE: None, best.method: pipelines[best.method]}
        jobs = [Job(name, arms[name], 1.0, seed + 1) for seed in seeds_of(seeds) for name in arms]
        scores = [run.score for run in fresh.run(jobs, workers, progress)]
        gains = Estimate.of([b - a for a, b in zip(scores[::2], scores[1::2], strict=True)])
        difference = judged({0: gains}, max(round(len(rest) * (1 - (1 - DEV_SHARE) ** seeds)), 1))[0]
        found = replace(found, winner=best.method, difference=difference, verdict=difference.verdict)
        if found.helps:
            found = replace(found, pipeline=pipelines[best.method].on(**settings.roles).fitted(train, schema))
    if output is not None and is_main_process():
        found.save(output)
    return found

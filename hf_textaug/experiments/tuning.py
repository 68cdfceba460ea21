"""A search for the text pipeline that suits a data set, on dev rows alone."""

import json
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from .. import augmenters
from ..augmenters import Augmenter, Compose
from ..data.auto import auto
from ..data.splits import split_dev
from ..errors import TextAugError
from ..io import check_output
from ..models import Settings
from ..models.card import without_paths
from ..models.training.run import is_main_process
from ..storage import atomic_write, cache_dir
from .design import rows_of, seeds_of, settings_of
from .results import BASELINE
from .runs import FORMAT_VERSION, Job, Run, Runner
from .statistics import HELPS, Estimate, verdicts

DEV_SHARE = 0.2
_ANYWHERE = ("random-delete", "random-swap", "aeda", "typos", "similar-words", "random-insert", "synonyms")
_FOR_TASK = {
    "relation": ("auto", "context-splice", "context-crop", "mention-replace", "context-insert"),
    "tags": ("auto", "mention-replace"),
    "sentence": ("auto",),
}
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
            "format_version": FORMAT_VERSION,
            "recommended": self.winner if self.helps else BASELINE,
            "winner": self.winner,
            "difference": self.difference and asdict(self.difference),
            "verdict": self.verdict,
            "trials": [{"method": run.method, "dev": run.dev} for run in self.trials],
        }
        self.pipeline.save_pretrained(folder)
        with atomic_write(Path(folder, "tuning.json")) as draft:
            draft.write_text(json.dumps(record, indent=1), encoding="utf-8")


def _step(name: str, runner: Runner, **given: Any) -> Augmenter:
    settings = runner.settings
    if name == "auto":
        return auto(runner.train, lang=settings.lang, **settings.roles)
    vectors = None if settings.vectors == "none" else settings.vectors
    return augmenters.by_name(name, lang=settings.lang, vectors=vectors, **given)


def _usable(runner: Runner) -> list[str]:
    """The methods that these rows, this language and this machine allow."""
    names = []
    for name in (*_FOR_TASK[runner.task], *_ANYWHERE):
        try:
            runner.resolve(_step(name, runner))
        except TextAugError:
            continue
        names.append(name)
    return names


def _suggest(trial: Any, names: list[str], runner: Runner) -> Augmenter:
    count = trial.suggest_int("steps", 1, _MOST_STEPS)
    chosen = {trial.suggest_categorical(f"method {i}", names) for i in range(count)}
    steps = [
        _step(
            name,
            runner,
            p=trial.suggest_float(f"{name} p", 0.25, 1, step=0.25),
            rate=round(trial.suggest_float(f"{name} rate", 0.05, 0.3, step=0.05), 2),
        )
        for name in sorted(chosen, key=names.index)  # whole stretches are edited before single words
    ]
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
            runs += runner.run([Job(BASELINE, None, 1.0, 0)] * (not runs) + jobs, workers)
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
    train = rows_of(train, "train", settings)
    rest, dev = split_dev(train, DEV_SHARE, **settings.roles)
    runner = Runner(rest, dev, None, settings, cache_dir("runs"))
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
        difference = Estimate.of([b - a for a, b in zip(scores[::2], scores[1::2], strict=True)])
        verdict = verdicts({0: difference}, round(len(rest) * (1 - (1 - DEV_SHARE) ** seeds)))[0]
        found = replace(found, winner=best.method, difference=difference, verdict=verdict)
        if found.helps:
            found = replace(found, pipeline=pipelines[best.method].on(**settings.roles).fitted(train))
    if output is not None and is_main_process():
        found.save(output)
    return found

"""The other models of a study."""

import logging
from dataclasses import replace
from typing import Any

from ..errors import MissingResource
from ..models import Examples, Settings, without_paths
from ..models.inputs.examples import table_of
from ..models.training import auto
from ..models.training.building import CHOSEN_MODELS
from .findings import BASELINE, REFERENCE
from .runs import Job, Run, Runner

# The tokens that "auto" trains on in all, unless it is asked for by name: about ten minutes of two cores.
_AUTO_BUDGET = 400_000
# The other settings suit only one model.
_SHARED = ("lang", "tagger", "precision", "dev_share", "metric", "roles")

logger = logging.getLogger(__name__)


def rival_names(models: Any, settings: Settings) -> list[str]:
    """The reference, and the models that were asked for; "auto" where none is named anywhere."""
    if models is None:
        models = [REFERENCE, "auto"] if settings.means_auto else [REFERENCE]
    names = (
        [name.strip() for name in models.split(",")] if isinstance(models, str) else list(map(str, models))
    )
    return [] if names in ([], [BASELINE]) else list(dict.fromkeys([REFERENCE, *names]))


def rival_settings(model: str, settings: Settings) -> Settings:
    return Settings(model=model, **{name: getattr(settings, name) for name in _SHARED})


def run_rivals(
    runner: Runner,
    models: list[str],
    fraction: float,
    seeds: list[int],
    asked_for: bool,
    workers: int | None,
    progress: bool,
) -> dict[str, list[Run]]:
    """Each model's runs with its own `auto` method; the reference's with none."""
    found: dict[str, list[Run]] = {}
    for model in models:
        if model == runner.model or (
            model in CHOSEN_MODELS and REFERENCE not in (model, runner.model, *found)
        ):
            continue  # without the reference's encoder, "auto" would only be the word model again
        own = replace(runner, settings=rival_settings(model, runner.settings))
        method = BASELINE if model == REFERENCE else "auto"
        if model == REFERENCE:
            own = replace(own, unlabelled=None)
        count = _affordable_seeds(own) if model == "auto" and not asked_for else len(seeds)
        jobs = [Job(method, method, fraction, seed) for seed in seeds[:count]]
        try:
            found[without_paths(model)] = own.run(jobs, workers if own.is_small else 1, progress)
        except MissingResource as error:
            if model != REFERENCE:
                raise
            logger.warning("No pretrained encoder can be had, so the study has no reference. %s", error)
    return found


def _affordable_seeds(runner: Runner) -> int:
    workload = auto.choose(Examples(table_of(runner.train), runner.schema), [], runner.settings).workload
    return max(int(_AUTO_BUDGET // workload.total(runner.settings)), 1)

"""The training loop."""

import math
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
from tqdm.auto import tqdm
from transformers import set_seed

from ...embedding.objectives import objective_of
from ..classifier import Classifier
from ..inputs.examples import Examples
from .batches import TEACHER, Batches
from .checkpoints import Checkpoints, State
from .quick_dropout import QuickDropout, suits
from .schedules import Plan

CHECKS = 10  # dev scores and checkpoints in a run, evenly spaced
TEMPERATURE = 3.0  # it flattens a teacher's probabilities, so that its second choices count too
FROM_TEACHER = 0.7  # the share of the loss that its logits have


def train(
    classifier: Classifier,
    batches: Batches,
    plan: Plan,
    dev: Examples | None,
    checkpoints: Checkpoints,
    show: bool,
) -> int:
    """Train, and keep the weights of the last epoch whose dev score is within one standard error of the best.

    On a few dev rows, the very best score mostly marks a lucky epoch, and later ones are better trained.
    Returns that epoch.
    """
    processes, device = batches.processes, batches.processes.device
    model = processes.wrapped(classifier.model)
    weights = {name: weight for name, weight in classifier.model.named_parameters() if weight.requires_grad}
    scaler = torch.amp.GradScaler(device.type, enabled=plan.precision == "fp16")
    state = State(weights, _optimizer(weights, plan), scaler)
    has_layer = hasattr(classifier.model.config, "embedding_augmentation")
    quick = not classifier.predictor.holds_words and suits(classifier.model)  # a word model's own is quick
    set_seed(batches.seed + processes.rank)  # each process has its own dropout and noise
    checkpoints.resume(state)
    steps = plan.epochs * len(batches)
    hidden = None if show and processes.rank == 0 else True  # None: unless on a terminal
    with tqdm(total=steps, initial=state.epochs_done * len(batches), unit="step", disable=hidden) as bar:
        for epoch in range(state.epochs_done, plan.epochs):
            model.train()
            for step, batch in enumerate(batches.of_epoch(epoch), epoch * len(batches)):
                taught = batch.pop(TEACHER, None)
                if has_layer and taught is None:
                    batch["backward"] = partial(_backward, scaler)
                with plan.autocast(device), QuickDropout() if quick else nullcontext():
                    output = model(**batch)
                loss = output.loss
                if taught is not None:
                    loss = _distilled(output, taught, batch["labels"], classifier.model.config)
                _update(state, loss, plan.rate(step, steps), plan.max_grad_norm)
                bar.update()
            state.epochs_done = epoch + 1
            if state.epochs_done * CHECKS // plan.epochs == epoch * CHECKS // plan.epochs:
                continue
            if dev is None:
                state.best_epoch = state.epochs_done
            else:
                with plan.autocast(device):
                    bar.set_postfix_str(f"dev score {_keep_if_good(state, classifier, dev):.3f}")
            if state.epochs_done < plan.epochs:
                checkpoints.save(state, state.epochs_done * len(batches))
    for name, weight in state.best.items():
        weights[name].data.copy_(weight)
    processes.gather(None)  # no process may replace the checkpoints while another still reads them
    return state.best_epoch


def _distilled(output: Any, taught: torch.Tensor, labels: torch.Tensor, config: Any) -> torch.Tensor:
    """The model's own loss, blended with how far it lies from the teacher (Hinton et al. 2015)."""
    objective = objective_of(config, output.logits, labels)
    divergence = objective.divergence(output.logits.float() / TEMPERATURE, taught / TEMPERATURE)
    return torch.lerp(output.loss, TEMPERATURE**2 * objective.mean(divergence, labels), FROM_TEACHER)


def _optimizer(weights: dict[str, Any], plan: Plan) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[Any]] = {}
    for weight, speed in zip(weights.values(), plan.speeds(weights), strict=True):
        decay = 0.01 if weight.dim() > 1 and not plan.plain_adam else 0.0  # none for biases and norms
        groups.setdefault((speed, decay), []).append(weight)
    given = [{"params": own, "speed": speed, "weight_decay": decay} for (speed, decay), own in groups.items()]
    return torch.optim.AdamW(given, fused=True)


def _backward(scaler: Any, loss: torch.Tensor) -> None:
    with torch.autocast(loss.device.type, enabled=False):
        scaler.scale(loss).backward()


def _update(state: State, loss: torch.Tensor, rate: float, max_grad_norm: float) -> None:
    _backward(state.scaler, loss)
    if max_grad_norm:
        state.scaler.unscale_(state.optimizer)
        torch.nn.utils.clip_grad_norm_(state.weights.values(), max_grad_norm)
    for group in state.optimizer.param_groups:
        group["lr"] = rate * group["speed"]
    state.scaler.step(state.optimizer)
    state.scaler.update()
    state.optimizer.zero_grad()


def _keep_if_good(state: State, classifier: Classifier, dev: Examples) -> float:
    score = classifier.measure(dev).score
    state.best_score = best = score if state.best_score is None else max(state.best_score, score)
    count = max(classifier.target.sample_size(dev.targets), 1)
    standard_error = max(math.sqrt(max(best * (1 - best), 0) / count), 1 / count)  # at least one row's worth
    if score >= best - standard_error:
        state.best_epoch = state.epochs_done
        state.best = {name: weight.detach().to("cpu", copy=True) for name, weight in state.weights.items()}
    return score

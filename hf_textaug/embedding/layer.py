"""The embedding layer: torch hooks on a classifier, which call the hooks of its methods while it trains."""

import inspect
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..errors import TextAugError
from ..lexicon import Tagger
from .adversarial import Adversarial
from .base import EmbeddingMethod
from .objectives import objective_of
from .step import Setup, Step


@dataclass
class _Pass:
    """What the layer's three hooks tell one another during one call of the model."""

    inputs: dict[str, Any] = field(default_factory=dict)
    copy: Tensor | None = None
    treated: Tensor | None = None
    doubled: bool = False  # the layer repeated the rows, so the caller gets half of the logits
    step: Step | None = None  # set once the methods have had the vectors
    offset: Tensor | None = None  # while the model runs again: what to add in place of the methods
    looked_up: bool = False  # a decoder that shares the table looks its own words up later
    as_tuple: bool = False  # the caller asked for `return_dict=False`
    backward: Callable[[Tensor], None] | None = None


# Not on the layer, because DataParallel runs replicas that share it in several threads.
_PASS: ContextVar[_Pass | None] = ContextVar("pass", default=None)


class EmbeddingLayer:
    """Made by `attach`. A batch may hold three keys beyond the model's own: `copy`, above 0 on the rows that
    are appended copies; `paired`, true where its second half holds variants of its first; and `backward`, the
    backward pass of a caller that learns from the model's loss alone."""

    def __init__(
        self,
        model: Any,
        methods: Sequence[EmbeddingMethod],
        append: bool,
        tokenizer: Any,
        tagger: Tagger | None,
    ) -> None:
        embedding = model.get_input_embeddings()
        table = embedding.weight
        self.scale = _scale_of(embedding)
        setup = Setup(table, _reserved_ids(model, tokenizer), tokenizer, tagger)
        self.movable = torch.ones(len(table), 1)
        self.movable[setup.reserved] = 0
        self.arguments = list(inspect.signature(model.forward).parameters)

        prepared = [(method, method.prepare(setup)) for method in methods]
        self.perturbing = [(method, state) for method, state in prepared if method.overrides("perturb")]
        self.changing_loss = [(method, state) for method, state in prepared if method.overrides("loss")]
        # Comparisons come last, so that a method that follows the loss's gradient follows the task's.
        self.changing_loss.sort(key=lambda entry: entry[0].compares_variants)

        # Any other change to the loss would need the graph that an early backward pass frees.
        self.shares_backward = [type(method).loss for method, _ in self.changing_loss] == [Adversarial.loss]

        self.words_first = (
            getattr(model.config, "model_type", None) == "xlnet"
        )  # its tensors are [words, rows]
        self.append = append
        self.compares_variants = any(method.compares_variants for method in methods)
        self.needs_gradient = any(method.needs_gradient for method in methods)
        blends_labels = any(method.blends_labels for method in methods)
        self.needs_labels = append or blends_labels or bool(self.changing_loss)
        self.handles = [
            model.register_forward_pre_hook(self.before, with_kwargs=True),
            *(module.register_forward_hook(self.augment) for module in _lookups(model, embedding)),
            model.register_forward_hook(self.after, always_call=True),
        ]

    def remove(self) -> None:
        for handle in self.handles:
            handle.remove()

    def before(self, model: nn.Module, args: tuple, kwargs: dict[str, Any]) -> tuple[tuple, dict] | None:
        """Take the layer's own keys out of the batch, and repeat its rows if they are needed twice."""
        if not model.training:
            return None
        inputs = dict(zip(self.arguments, args, strict=False)) | kwargs
        copy, paired = inputs.pop("copy", None), inputs.pop("paired", False)
        backward = inputs.pop("backward", None)
        if self.needs_labels and inputs.get("labels") is None:
            raise TextAugError(
                "These methods change the loss, so the model needs labels in training. Trainer "
                "withholds them under label_smoothing_factor or compute_loss_func: leave those out."
            )
        lacks_copies = self.append and copy is None
        doubled = not paired and (self.compares_variants or lacks_copies)
        if doubled:
            inputs = {name: _twice(value) for name, value in inputs.items()}
            copy = _twice(copy)
        treated = None
        if copy is not None:
            treated = copy > 0
        elif self.append:
            labels = inputs["labels"]
            treated = torch.arange(len(labels), device=labels.device) >= len(labels) // 2
        as_tuple = inputs.get("return_dict", getattr(model.config, "return_dict", True)) is False
        if as_tuple:
            inputs["return_dict"] = True
        _PASS.set(_Pass(inputs, copy, treated, doubled, as_tuple=as_tuple, backward=backward))
        return (), inputs

    def augment(self, embedding: Any, args: tuple, vectors: Tensor) -> Tensor | None:
        """Hand the word vectors through each method's `perturb`."""
        current = _PASS.get()
        if current is None:  # only a part of the model is called, or a wrapper calls its `forward` directly
            if self.needs_labels and embedding.training and torch.is_grad_enabled():
                raise TextAugError(
                    "The model's forward was called directly, so these methods would never see its loss. Attach "
                    "them to the outermost model, and call that as model(...)."
                )
            current = _Pass()
        if current.looked_up or not embedding.training:
            return None
        current.looked_up = True
        if self.words_first:
            return self._augmented(embedding, args[0].T, vectors.transpose(0, 1), current).transpose(0, 1)
        return self._augmented(embedding, args[0], vectors, current)

    def _augmented(self, embedding: Any, ids: Tensor, vectors: Tensor, current: _Pass) -> Tensor:
        if current.offset is not None:
            return vectors + current.offset.to(vectors.dtype)
        self.movable = movable = self.movable.to(vectors)
        mask = functional.embedding(ids, movable)
        attention_mask = current.inputs.get("attention_mask")
        if attention_mask is not None and attention_mask.shape == ids.shape:
            mask = mask * attention_mask[..., None]
        step = Step(
            ids, mask, vectors, embedding.weight, current.inputs, current.copy, current.treated, self.scale
        )
        current.step = step
        for method, prepared in self.perturbing:
            step.prepared = prepared
            vectors = method.perturb(vectors, step)
        if self.needs_gradient:
            vectors.requires_grad_()  # a frozen table gives vectors without a gradient
        step.vectors = vectors
        return vectors

    def after(self, model: nn.Module, args: tuple, output: Any) -> Any:
        """Hand the loss through each method's `loss`."""
        current = _PASS.get()
        try:
            if current is None or output is None:  # evaluation, or the forward pass raised
                return None
            if current.step is None:
                raise TextAugError("The model never called its input embeddings. Give it input_ids.")
            if self.shares_backward:
                current.step.backward = current.backward
            if self.needs_labels:
                output["loss"] = self._loss(model, output, current.step)
            if current.doubled:
                output["logits"] = output["logits"].chunk(2)[0]
            return output.to_tuple() if current.as_tuple else output
        finally:
            _PASS.set(None)

    def _loss(self, model: nn.Module, output: Any, step: Step) -> Tensor:
        inputs = step.inputs

        def run_model(offset: Tensor) -> Any:
            _PASS.set(_Pass(offset=offset))
            return model.forward(**inputs)  # calling the model itself would run `before` and `after` again

        step.run_model = run_model
        step.logits = output["logits"]
        step.objective = objective_of(model.config, step.logits, inputs["labels"])
        step.labels = inputs["labels"]
        if step.logits.dim() == 2:
            step.labels = step.labels.reshape(len(step.logits), -1).squeeze(1)  # heads also take [rows, 1]
        loss = step.task_loss(output)
        for method, prepared in self.changing_loss:
            step.prepared = prepared
            loss = method.loss(loss, step)
        return loss


def _lookups(model: nn.Module, embedding: Any) -> list[nn.Module]:
    """BART and T5 look words up through modules of their own, which share the table."""
    shared = (
        each for each in model.modules() if isinstance(each, nn.Embedding) and each.weight is embedding.weight
    )
    return list(dict.fromkeys([embedding, *shared]))


@torch.no_grad()
def _scale_of(embedding: Any) -> float:
    ids = torch.arange(min(len(embedding.weight), 100), device=embedding.weight.device)
    plain = float(embedding.weight[ids].float().norm())
    return float(embedding.forward(ids).float().norm()) / plain if plain else 1


def _reserved_ids(model: Any, tokenizer: Any) -> list[int]:
    """Padding, separators, entity markers and the tokenizer's special tokens."""
    config = model.config
    ids = [getattr(model.get_input_embeddings(), "padding_idx", None), getattr(config, "pad_token_id", None)]
    if tokenizer is not None:
        ids += tokenizer.all_special_ids
    # A model that takes plain sentences may have come with a tokenizer in which these ids are words.
    if tokenizer is not None or getattr(config, "require_entities", True):
        ids += getattr(config, "marker_ids", None) or []
    return [index for index in ids if index is not None]


def _twice(value: Any) -> Any:
    if isinstance(value, Tensor) and value.dim() > 0:
        return torch.cat([value, value])
    return value

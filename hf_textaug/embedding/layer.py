"""The embedding layer: hooks that augment word vectors while a transformers classifier trains."""

import inspect
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..errors import TextAugError
from ..lexicon import Tagger
from ..models.collator import IGNORED
from ..models.networks.configuration import FORMAT_VERSION
from .methods import (
    Adversarial,
    Consistency,
    EmbeddingMethod,
    Extrapolation,
    GaussianNoise,
    Interpolation,
    Mixup,
    Noise,
    RandomNoise,
    from_dict,
)
from .neighbours import Neighbours
from .word_choice import WordChoice

__all__ = [
    "Adversarial",
    "Consistency",
    "Extrapolation",
    "GaussianNoise",
    "Interpolation",
    "Mixup",
    "RandomNoise",
    "attach",
    "detach",
]

Model = TypeVar("Model", bound=nn.Module)


@dataclass
class _Step:
    """What the hooks of one forward pass tell one another."""

    attention_mask: Tensor | None = None
    rows: Tensor | None = None  # those that may be augmented; None is all
    doubled: bool = False
    copy: Tensor | None = None  # the number of each row's copy, where copies were appended beforehand
    mask: Tensor | None = None  # [rows, words, 1]: 1 on the words that may move
    vectors: Tensor | None = None  # as the model got them
    replacement: Tensor | None = None  # what the adversarial pass adds to the plain vectors
    plain: Tensor | None = None
    mixed: tuple[Tensor, Tensor] | None = None


# Not on the layer, because DataParallel runs replicas that share it in several threads.
_STEP: ContextVar[_Step | None] = ContextVar("step", default=None)


class EmbeddingLayer:
    """Made by `attach`. A batch may hold two keys beyond the model's own: `copy`, above 0 on the rows that
    are appended copies, and `paired`, true where its second half holds variants of its first."""

    def __init__(
        self,
        model: Any,
        methods: tuple[EmbeddingMethod, ...],
        append: bool,
        tokenizer: Any,
        tagger: Tagger | None,
    ) -> None:
        embedding = model.get_input_embeddings()
        self.methods, self.append = methods, append
        self.needs_labels = append or not all(isinstance(method, Noise | Interpolation) for method in methods)
        self.arguments = list(inspect.signature(model.forward).parameters)
        special = [getattr(embedding, "padding_idx", None), getattr(model.config, "pad_token_id", None)]
        if tokenizer or getattr(model.config, "require_entities", True):  # else the ids may be ordinary words
            special += getattr(model.config, "marker_ids", None) or []
        special += tokenizer.all_special_ids if tokenizer else []
        reserved = [index for index in special if index is not None]
        self.movable = torch.ones(len(embedding.weight), 1)
        self.movable[reserved] = 0
        moving = [method for method in methods if isinstance(method, Interpolation)]
        choices = {
            method: WordChoice(tokenizer, tagger, method.pos)
            for method in moving
            if tagger and method.pos is not None
        }
        self.neighbours = {
            method: Neighbours(embedding.weight, method.neighbours, reserved, choices.get(method))
            for method in moving
        }
        self.hooks = [
            model.register_forward_pre_hook(self.before, with_kwargs=True),
            embedding.register_forward_hook(self.augment),
            model.register_forward_hook(self.after, with_kwargs=True, always_call=True),
        ]

    def before(self, model: nn.Module, args: tuple, kwargs: dict[str, Any]) -> tuple[tuple, dict] | None:
        if not model.training:
            return None
        inputs = {**dict(zip(self.arguments, args, strict=False)), **kwargs}
        copy, paired, labels = inputs.pop("copy", None), inputs.pop("paired", False), inputs.get("labels")
        if self.needs_labels and (labels is None or labels.is_floating_point()):
            raise TextAugError(
                "These methods change the loss, so the model needs class labels in training. Trainer "
                "withholds them under label_smoothing_factor or compute_loss_func: leave those out."
            )
        pairs = any(isinstance(method, Consistency) for method in self.methods)
        if doubled := not paired and (pairs or (self.append and copy is None)):
            inputs = {name: _twice(value) for name, value in inputs.items()}
            copy = _twice(copy)
        rows = None if copy is None else copy > 0
        if self.append and rows is None:
            rows = torch.arange(count := len(inputs["labels"]), device=inputs["labels"].device) >= count // 2
        _STEP.set(_Step(inputs.get("attention_mask"), rows, doubled, copy))
        return (), inputs

    def augment(self, embedding: Any, args: tuple, vectors: Tensor) -> Tensor | None:
        step, ids = _STEP.get() or _Step(), args[0]
        if step.replacement is not None:
            return vectors + step.replacement.to(vectors.dtype)
        if not embedding.training or step.vectors is not None:
            return None
        self.movable = movable = self.movable.to(vectors)
        step.plain, step.mask = vectors, functional.embedding(ids, movable)
        if step.attention_mask is not None and step.attention_mask.shape == ids.shape:
            step.mask = step.mask * step.attention_mask[..., None]
        for method in self.methods:
            if isinstance(method, Noise):
                vectors = vectors.addcmul(method.offset(vectors, _keys(ids, step)), _chosen(method, step))
            elif isinstance(method, Interpolation):
                nearest = self.neighbours[method](ids)
                centroids = functional.embedding_bag(
                    nearest.flatten(0, -2), embedding.weight.detach(), mode="mean"
                )
                moves = _chosen(method, step) * (nearest[..., :1] != ids[..., None])
                if choice := self.neighbours[method].choice:
                    moves = moves * choice.in_sentences(ids, step.mask)
                vectors = vectors.addcmul(method.offset(step.plain, centroids.view_as(vectors)), moves)
            elif isinstance(method, Mixup):
                partners, shares = (drawn.to(ids.device) for drawn in method.draw(len(ids)))
                shares = shares[:, None, None] * _chosen(method, step) * step.mask[partners]
                vectors = vectors.addcmul(
                    vectors.index_select(0, partners) - vectors, shares.to(vectors.dtype)
                )
                step.mixed = partners, shares[..., 0]
        if any(isinstance(method, Adversarial) for method in self.methods):
            vectors.requires_grad_()  # a frozen table gives vectors without a gradient
        step.vectors = vectors
        return vectors

    def after(self, model: nn.Module, args: tuple, inputs: dict[str, Any], output: Any) -> Any:
        step = _STEP.get()
        try:
            if step is None or output is None:  # evaluation, or the forward pass raised
                return None
            if step.vectors is None:
                raise TextAugError("The model never called its input embeddings. Give it input_ids.")
            if self.needs_labels:
                output["loss"] = self._loss(model, inputs, output, step)
            if step.doubled:
                output["logits"] = output["logits"].chunk(2)[0]
            return output
        finally:
            _STEP.set(None)

    def _loss(self, model: nn.Module, inputs: dict[str, Any], output: Any, step: _Step) -> Tensor:
        assert step.vectors is not None and step.plain is not None
        loss = _mixed_loss(output, inputs["labels"], step)
        for method in self.methods:
            if isinstance(method, Adversarial) and torch.is_grad_enabled():
                (gradient,) = torch.autograd.grad(loss, step.vectors, retain_graph=True)
                vectors = step.vectors.detach()
                step.replacement = (
                    vectors - step.plain.detach() + method.offset(vectors, gradient, _chosen(method, step))
                )
                loss = (loss + _mixed_loss(model.forward(**inputs), inputs["labels"], step)) / 2
        for method in self.methods:
            if isinstance(method, Consistency):
                counted = inputs["labels"].chunk(2)[0] != IGNORED
                divergence = method.divergence(output["logits"]) * counted
                if method.p < 1:
                    divergence = (
                        divergence.T * (torch.rand(len(counted), device=counted.device) < method.p)
                    ).T
                loss = loss + method.weight * divergence.sum() / counted.sum().clamp(min=1)
        return loss


def _twice(value: Any) -> Any:
    return torch.cat([value, value]) if isinstance(value, Tensor) and value.dim() else value


def _keys(ids: Tensor, step: _Step) -> Tensor | None:
    """A number for each word of an appended copy that is the same in every epoch, whatever the padding."""
    if step.copy is None or step.mask is None:
        return None
    is_word = step.mask[..., 0] > 0
    places = is_word.cumsum(1)
    rows = (ids * places * is_word).sum(1, keepdim=True)
    return rows * 1_000_003 + step.copy[:, None] * 777_737 + places * 1_296_041


def _chosen(method: EmbeddingMethod, step: _Step) -> Tensor:
    """The step's mask, less the rows that this method leaves alone."""
    assert step.mask is not None
    mask = step.mask if step.rows is None else step.mask * step.rows[:, None, None]
    return mask if method.p == 1 else mask * (torch.rand_like(mask[..., :1, :]) < method.p)


def _mixed_loss(output: Any, labels: Tensor, step: _Step) -> Tensor:
    """The model's own loss, or after Mixup the cross-entropy with the blend of two rows' labels."""
    if step.mixed is None:
        return output["loss"]
    partners, shares = step.mixed
    if labels.dim() == 1:  # a short partner reaches only some of the words
        assert step.mask is not None
        shares = shares.sum(1) / step.mask.sum((1, 2)).clamp(min=1)
    logits = output["logits"].float().flatten(0, -2)
    own, other = (
        functional.cross_entropy(logits, target.flatten(), reduction="none")
        for target in (labels, labels[partners])
    )
    counted = labels.flatten() != IGNORED
    shares = shares.flatten() * (labels[partners].flatten() != IGNORED)
    return (own.lerp(other, shares.float()) * counted).sum() / counted.sum().clamp(min=1)


def attach(
    model: Model,
    *methods: EmbeddingMethod | Iterable[EmbeddingMethod],
    append: bool = False,
    tokenizer: Any = None,
    lang: str | None = None,
    tagger: Any = None,
) -> Model:
    """Augment `model`'s word vectors whenever it trains, in place of any methods attached before.

    With `append`, each row is trained on both as it is and augmented, as in the paper. With no methods, those
    saved in the model's config are attached again. `Interpolation` and `Extrapolation` need the `tokenizer`,
    and `lang` or a `tagger`, to find nouns, adjectives and adverbs.
    """
    config: Any = model.config
    chosen: Any = tuple(
        each for item in methods for each in (item if isinstance(item, list | tuple) else [item])
    )
    if not methods:
        saved = getattr(config, "embedding_augmentation", None)
        if not saved or saved.get("format_version") != FORMAT_VERSION:
            raise TextAugError(
                "The config holds no methods that this release reads. Pass some, such as Mixup()."
            )
        chosen, append, lang = tuple(map(from_dict, saved["methods"])), saved["append"], lang or saved["lang"]
    for method in chosen:
        if not isinstance(method, EmbeddingMethod):
            raise TextAugError(
                f"{method!r} is no embedding method. For a text augmenter, use online(ds, aug)."
            )
    if sum(isinstance(method, Mixup) for method in chosen) > 1:
        raise TextAugError("Mixup can be attached only once.")
    if any(isinstance(method, Interpolation) and method.pos is not None for method in chosen):
        if tokenizer is None or not (lang or tagger):
            raise TextAugError(
                "To choose words by part of speech, attach needs tokenizer=, and lang= or tagger=. "
                "Or give the method pos=None, to move every word."
            )
        tagger = Tagger.load(tagger) if tagger else Tagger.default(str(lang))
    detach(model)
    model.__dict__["_embedding_layer"] = EmbeddingLayer(model, chosen, append, tokenizer, tagger)
    config.embedding_augmentation = {
        "format_version": FORMAT_VERSION,
        "methods": [method.to_dict() for method in chosen],
        "append": append,
        "lang": lang,
    }
    return model


def detach(model: Model) -> Model:
    """Take the embedding layer off `model` and out of its config."""
    for hook in getattr(model.__dict__.pop("_embedding_layer", None), "hooks", ()):
        hook.remove()
    vars(model.config).pop("embedding_augmentation", None)
    return model

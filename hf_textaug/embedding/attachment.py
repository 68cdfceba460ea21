"""Putting embedding methods on a model and into its config, and taking them off."""

from __future__ import annotations

import inspect
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from ..errors import TextAugError, unknown
from ..lexicon import Tagger
from ..versions import EMBEDDING_FORMAT
from .adversarial import Adversarial
from .base import EmbeddingMethod
from .consistency import Consistency

if TYPE_CHECKING:
    from torch import nn

Model = TypeVar("Model", bound="nn.Module")

# What "auto" stands for. An adversarial step is measured in the model's own word vectors, so it suits any table.
FOR_WORD_MODELS: tuple[EmbeddingMethod, ...] = (Consistency(weight=0.5),)
FOR_ENCODERS: tuple[EmbeddingMethod, ...] = (Adversarial(epsilon=0.3),)


def attach(
    model: Model,
    *methods: EmbeddingMethod | str | Sequence[EmbeddingMethod],
    append: bool = False,
    tokenizer: Any = None,
    lang: str | None = None,
    tagger: Any = None,
) -> Model:
    """Augment `model`'s word vectors whenever it trains, in place of any methods attached before.

    Args:
        model: A transformers model that predicts classes, several labels, a number or tags.
        *methods: "auto", embedding methods, their names, or lists of them, applied in this order. With none,
            those saved in the model's config are attached again, with their `append` and `lang`.
        append: Train on each row both as it is and augmented, as in the Indic paper.
        tokenizer: The model's tokenizer. Its special tokens never move. Methods that choose words by part of
            speech need it, and `lang` or `tagger`.
        lang: The language whose default tagger is used.
        tagger: What `Tagger.load` takes.

    Returns:
        The same model.

    Example:
        >>> from transformers import BertConfig, BertForSequenceClassification
        >>> model = BertForSequenceClassification(BertConfig(vocab_size=9, hidden_size=12, num_hidden_layers=1))
        >>> model = ta.attach(model, ta.GaussianNoise(multiplicative=True), ta.Mixup())
        >>> [method["name"] for method in model.config.embedding_augmentation["methods"]]
        ['gaussian-noise', 'mixup']
    """
    from .layer import EmbeddingLayer

    if not hasattr(model, "get_input_embeddings") or not hasattr(model, "config"):
        raise TextAugError(
            f"attach takes a transformers model and then its methods, not this {type(model).__name__}."
        )
    config: Any = model.config
    chosen = [method for item in methods for method in _named(item, config)]
    if not methods:
        saved = getattr(config, "embedding_augmentation", None)
        if not saved or saved.get("format_version") != EMBEDDING_FORMAT:
            raise TextAugError(
                "The config holds no methods that this release reads. Pass some, such as Mixup()."
            )
        chosen = [EmbeddingMethod.from_dict(method) for method in saved["methods"]]
        append, lang = saved["append"], lang or saved["lang"]

    for method in chosen:
        _check(method)
    blending = [type(method).__name__ for method in chosen if method.blends_labels]
    if len(blending) > 1:
        raise TextAugError(f"Labels can be blended only once. Attach just one of {' and '.join(blending)}.")
    loaded = None
    if any(method.needs_tagger for method in chosen):
        loaded = _load_tagger(tokenizer, lang, tagger)

    layer = EmbeddingLayer(model, chosen, append, tokenizer, loaded)
    detach(model)  # only now, so that an error leaves the earlier methods in place
    vars(model)["_embedding_layer"] = layer
    config.embedding_augmentation = {
        "format_version": EMBEDDING_FORMAT,
        "methods": [method.to_dict() for method in chosen],
        "append": append,
        "lang": lang,
    }
    return model


def detach(model: Model) -> Model:
    """Take the embedding methods off `model` and out of its config.

    Args:
        model: A transformers model, with or without methods.

    Returns:
        The same model.

    Example:
        >>> from transformers import BertConfig, BertForSequenceClassification
        >>> model = BertForSequenceClassification(BertConfig(vocab_size=9, hidden_size=12, num_hidden_layers=1))
        >>> model = ta.detach(ta.attach(model, ta.Mixup()))
        >>> hasattr(model.config, "embedding_augmentation")
        False
    """
    if not hasattr(model, "config"):
        raise TextAugError(f"detach takes a transformers model, not this {type(model).__name__}.")
    layer = vars(model).pop("_embedding_layer", None)
    if layer is not None:
        layer.remove()
    vars(model.config).pop("embedding_augmentation", None)
    return model


def _named(item: Any, config: Any) -> list[Any]:
    if isinstance(item, list | tuple):
        return [method for part in item for method in _named(part, config)]
    if not isinstance(item, str):
        return [item]
    if "+" in item:
        return _named(item.split("+"), config)
    if item == "auto":
        return list(FOR_WORD_MODELS if hasattr(config, "position_indicators") else FOR_ENCODERS)
    if item not in EmbeddingMethod.registry:
        raise unknown("embedding method", item, ["auto", *EmbeddingMethod.registry])
    return [EmbeddingMethod.registry[item]()]


def _check(method: Any) -> None:
    """Refuse what would do nothing, or could not be attached again from the config."""
    if isinstance(method, type) and issubclass(method, EmbeddingMethod):
        raise TextAugError(f"{method.__name__} is a class. Pass {method.__name__}().")
    if not isinstance(method, EmbeddingMethod):
        raise TextAugError(f"{method!r} is no embedding method. For a text augmenter, use online(ds, aug).")
    name = type(method).__name__
    if not (method.overrides("perturb") or method.overrides("loss")):
        raise TextAugError(
            f"{name} overrides no hook, so it would change nothing. "
            "Give it perturb(self, vectors, step) or loss(self, loss, step)."
        )
    settings = method.to_dict()
    unsaved = [
        argument for argument in inspect.signature(type(method)).parameters if argument not in settings
    ]
    if unsaved:
        raise TextAugError(
            f"{name}'s setting {unsaved[0]!r} would not be saved. Declare the settings as fields, "
            "under @dataclass(frozen=True, kw_only=True), in place of an __init__."
        )
    try:
        json.dumps(settings)
    except TypeError as error:
        raise TextAugError(
            f"{name}'s settings are saved as JSON: {error}. Make such values in prepare(self, setup)."
        ) from None


def _load_tagger(tokenizer: Any, lang: str | None, tagger: Any) -> Tagger:
    if tokenizer is None or not (lang or tagger):
        raise TextAugError(
            "To choose words by part of speech, attach needs tokenizer=, and lang= or tagger=. "
            "Or give the method pos=None, to move every word."
        )
    return Tagger.load(tagger) if tagger else Tagger.default(str(lang))

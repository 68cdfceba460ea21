"""Text augmentation for Hugging Face datasets that never breaks a label."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .versions import RELEASE as __version__  # noqa: F401

if TYPE_CHECKING:  # for editors and type checkers; a test keeps it in step with the table below
    from . import models as models
    from .augmenters import (
        AEDA,
        EDA,
        EDDA,
        TSSR,
        Augmenter,
        BackTranslate,
        ChangeCase,
        ClauseSwap,
        Compose,
        ContextCrop,
        ContextInsert,
        ContextSplice,
        ContextualWords,
        Editor,
        FittingWords,
        MentionReplace,
        OneOf,
        Paraphrase,
        RandomDelete,
        RandomInsert,
        RandomSwap,
        Reword,
        Shorten,
        SimilarityFilter,
        SimilarWords,
        Synonyms,
        Typos,
        WordAugmenter,
        semantic_deviation,
    )
    from .data.augment import augment
    from .embedding import (
        Adversarial,
        Consistency,
        EmbeddingMethod,
        Extrapolation,
        GaussianNoise,
        Interpolation,
        Mixup,
        RandomNoise,
        attach,
        detach,
    )
    from .errors import TextAugError
    from .experiments import Study, robustness, study, tune
    from .integrations.trainer import online
    from .io import read, write
    from .lexicon import Tagger, Vectors, WordLists, WordNet
    from .policy import auto
    from .schema import Schema

# Names are imported on first use, so that importing the package loads no heavy library.
_NAMES = {
    "augmenters": """AEDA Augmenter BackTranslate ChangeCase ClauseSwap Compose ContextCrop ContextInsert
        ContextSplice ContextualWords EDA EDDA Editor FittingWords MentionReplace OneOf Paraphrase RandomDelete
        RandomInsert RandomSwap Reword Shorten SimilarWords SimilarityFilter Synonyms TSSR Typos WordAugmenter
        semantic_deviation""",
    "embedding": """Adversarial Consistency EmbeddingMethod Extrapolation GaussianNoise Interpolation Mixup
        RandomNoise attach detach""",
    "data.augment": "augment",
    "errors": "TextAugError",
    "experiments": "Study robustness study tune",
    "integrations.trainer": "online",
    "io": "read write",
    "lexicon": "Tagger Vectors WordLists WordNet",
    "policy": "auto",
    "schema": "Schema",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = [
    "AEDA",
    "EDA",
    "EDDA",
    "TSSR",
    "Adversarial",
    "Augmenter",
    "BackTranslate",
    "ChangeCase",
    "ClauseSwap",
    "Compose",
    "Consistency",
    "ContextCrop",
    "ContextInsert",
    "ContextSplice",
    "ContextualWords",
    "Editor",
    "EmbeddingMethod",
    "Extrapolation",
    "FittingWords",
    "GaussianNoise",
    "Interpolation",
    "MentionReplace",
    "Mixup",
    "OneOf",
    "Paraphrase",
    "RandomDelete",
    "RandomInsert",
    "RandomNoise",
    "RandomSwap",
    "Reword",
    "Schema",
    "Shorten",
    "SimilarWords",
    "SimilarityFilter",
    "Study",
    "Synonyms",
    "Tagger",
    "TextAugError",
    "Typos",
    "Vectors",
    "WordAugmenter",
    "WordLists",
    "WordNet",
    "attach",
    "augment",
    "auto",
    "detach",
    "online",
    "read",
    "robustness",
    "semantic_deviation",
    "study",
    "tune",
    "write",
]


def __getattr__(name: str) -> Any:
    if name == "models":
        return import_module(".models", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return __all__

"""Text augmentation for Hugging Face datasets that never breaks a label."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names are imported on first use, so that importing the package loads no heavy library.
_NAMES = {
    "errors": "TextAugError",
    "lexicon": "Tagger Vectors WordLists WordNet",
    "augmenters": """AEDA Augmenter BackTranslate Compose ContextCrop ContextInsert
        ContextSplice ContextualWords EDA EDDA
        MentionReplace OneOf RandomDelete RandomInsert RandomSwap SimilarWords SimilarityFilter Synonyms TSSR
        Typos WordAugmenter semantic_deviation""",
    "data.augment": "augment",
    "data.auto": "auto",
    "io": "read write",
    "data.online": "online",
    "embedding.layer": """Adversarial Consistency Extrapolation GaussianNoise Interpolation Mixup
        RandomNoise attach detach""",
    "experiments": "Study study tune",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "models":
        return import_module(f".{name}", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return __all__

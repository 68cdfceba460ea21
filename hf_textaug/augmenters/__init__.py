"""The augmenters, a small file for each family."""

import re
from dataclasses import MISSING, fields, replace
from pathlib import Path
from typing import Any

from ..errors import TextAugError, unknown
from .base import Augmenter
from .composition import Compose, OneOf
from .context import ContextCrop, ContextSplice
from .contextual import ContextualWords
from .eda import EDA, EDDA
from .filters import SimilarityFilter, semantic_deviation
from .insertion import ContextInsert
from .mentions import MentionReplace
from .punctuation import AEDA
from .shuffling import RandomDelete, RandomSwap
from .substitution import TSSR, RandomInsert, SimilarWords, Synonyms
from .translation import BackTranslate
from .typos import Typos
from .words import WordAugmenter

__all__ = [
    "AEDA",
    "EDA",
    "EDDA",
    "NAMES",
    "TSSR",
    "Augmenter",
    "BackTranslate",
    "Compose",
    "ContextCrop",
    "ContextInsert",
    "ContextSplice",
    "ContextualWords",
    "MentionReplace",
    "OneOf",
    "RandomDelete",
    "RandomInsert",
    "RandomSwap",
    "SimilarWords",
    "SimilarityFilter",
    "Synonyms",
    "Typos",
    "WordAugmenter",
    "by_name",
    "semantic_deviation",
]  # fmt: skip

# Those that a name alone can build, by their class's name in kebab case.
NAMES = {
    re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower(): kind
    for name, kind in sorted(Augmenter.registry.items())
    if all(setting.default is not MISSING for setting in fields(kind))
}


def by_name(name: str, **settings: Any) -> Augmenter:
    """The augmenter that a name such as "random-swap" or a saved pipeline's folder stands for.

    It gets those of `settings` that it takes and that are not None. A saved pipeline takes only `seed`.
    """
    given = {key: value for key, value in settings.items() if value is not None}
    if kind := NAMES.get(name):
        taken = {setting.name for setting in fields(kind)}
        return kind(**{key: value for key, value in given.items() if key in taken})
    if "/" not in name and not Path(name).exists():
        raise TextAugError(
            f"{unknown('method', name, ['auto', 'none', *NAMES])} Or name a saved pipeline's folder."
        )
    saved = Augmenter.from_pretrained(name)
    return replace(saved, seed=given.get("seed", saved.seed)).on(**saved.roles.declared())

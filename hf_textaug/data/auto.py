"""The pipeline to use when a user names none."""

from typing import Any

from ..augmenters import Augmenter, Compose, ContextCrop, MentionReplace, OneOf, RandomDelete, RandomSwap
from ..layouts import Layout
from ..layouts.sources import tables


def auto(data: Any, lang: str | None = None, seed: int = 0, **roles: Any) -> Augmenter:
    """The default pipeline for the layout of `data`, fitted on its training rows."""
    table = next(tables(data))
    gentle = OneOf([RandomSwap(lang=lang), RandomDelete(lang=lang)])
    steps: dict[str, list[Augmenter]] = {
        "relation": [MentionReplace(lang=lang, p=0.5), ContextCrop(lang=lang, p=0.5), gentle],
        "tags": [MentionReplace(lang=lang, p=0.5), gentle],
        "sentence": [gentle],
    }
    return Compose(steps[Layout.of(table, **roles).task(table)], seed=seed).on(**roles).fit(data)

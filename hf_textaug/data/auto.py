"""The pipeline to use when a user names none. docs/results.md says how it was chosen, and what it gains."""

from typing import Any

from ..augmenters import AEDA, Augmenter, Compose, ContextCrop, ContextInsert, ContextSplice, MentionReplace
from ..schema import Layout
from ..schema.sources import tables

# Rows with these labels have no relation, and with other entities they might.
NO_RELATION = ("Other", "other", "no_relation", "NA", "none")


def _relation(lang: str | None, labelled: bool) -> list[Augmenter]:
    mentions = [MentionReplace(lang=lang, p=0.75, skip_labels=NO_RELATION)] if labelled else []
    return [
        *mentions,
        ContextSplice(lang=lang, p=0.8, same_label=False),
        ContextCrop(lang=lang, p=0.3),
        ContextInsert(lang=lang, p=0.6),
    ]


def auto(data: Any, lang: str | None = None, seed: int = 0, **roles: Any) -> Augmenter:
    """The best measured pipeline for the layout of `data`, fitted on its training rows.

    It needs no vectors and no language. In training, the method "auto" adds an embedding layer to it.
    """
    table = next(tables(data))
    layout = Layout.of(table, **roles)
    steps: dict[str, list[Augmenter]] = {
        "relation": _relation(lang, labelled=layout.label is not None),
        "tags": [MentionReplace(lang=lang, p=0.7), ContextSplice(lang=lang, p=0.5, same_label=False)],
        "sentence": [AEDA(lang=lang)],
    }
    return Compose(steps[layout.task(table)], seed=seed).on(**roles).fit(data)

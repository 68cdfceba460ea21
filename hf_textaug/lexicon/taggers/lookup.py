"""The default English tagger, which looks each word up."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...resources import Resource
from ...storage import digest
from ..english import word_forms
from .base import Tagger


class LexiconTagger(Tagger):
    """Each English word's commonest tag, from the lexicon that comes with TextBlob."""

    contextual = False
    digest = digest("textblob", 1)
    _call = "Tagger.default('en')"

    @classmethod
    def _open(cls, source: Any) -> Tagger | None:
        return cls() if source == "textblob" else None

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        return [[word_forms.usual_tag(word) for word in sentence] for sentence in sentences]

    def _save(self, folder: Path) -> dict[str, str]:
        return {"default": "en"}

    @classmethod
    def _restore(cls, how: str, name: str, folder: Path) -> Resource | None:
        return cls.default(name) if how == "default" else None

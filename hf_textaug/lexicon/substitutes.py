"""What all sources of substitutes share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields

from .. import versions
from ..errors import TextAugError
from ..resources import Resource
from ..storage import digest
from .frequency import language_code
from .language import Language, Word, WordLists, folded, get_language


@dataclass(frozen=True, kw_only=True)
class Substitutes(ABC):
    """Gives each word its finished candidates, best first. They depend on that word alone."""

    lang: str | None = None
    top_k: int | None = 5
    raw: bool = False  # the papers' behaviour: only stop words are left alone, and nothing is filtered
    # Tags were read in context, so a substitute need not suit a word's other readings.
    sure_tags: bool = False
    lists: WordLists | None = None

    def __post_init__(self) -> None:
        if self.top_k is not None and self.top_k < 1:
            raise TextAugError(f"top_k must be at least 1, not {self.top_k}.")

    @property
    def digest(self) -> str:
        values = [getattr(self, field.name) for field in fields(self)]
        settings = [value.digest if isinstance(value, Resource) else value for value in values]
        return digest(type(self).__name__, versions.fingerprint(), settings)

    def __call__(self, words: Sequence[Word]) -> list[list[str]]:
        language = self._language()
        free = [
            word
            for word in dict.fromkeys(words)
            if not language.is_fixed(folded(word.text)) and (self.raw or not language.is_name(word))
        ]
        found = dict(zip(free, self._candidates(free, language), strict=True)) if free else {}
        return [found.get(word, [])[: self.top_k] for word in words]

    def table(self) -> dict[str, list[str]] | None:
        """Every untagged word that has candidates, with them, where they are few enough to list."""
        return None

    def _language(self) -> Language:
        return get_language(self.lang and language_code(self.lang), self.lists)

    @abstractmethod
    def _candidates(self, words: list[Word], language: Language) -> list[list[str]]: ...

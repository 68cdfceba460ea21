"""Augmenters that choose edits among tokens, and what they must leave alone."""

import re
import unicodedata
from functools import cache, cached_property
from typing import ClassVar

import numpy as np
import regex

from ..engine import Batch, Draws, Edits, Tokens
from ..engine import flags as f
from ..engine.hashing import HashTable
from ..engine.tokens import word_lists
from ..errors import RowError, TextAugError, unknown
from ..lexicon import language_code, negations
from ..lexicon.word_lists import NEGATING_ENDINGS
from ..schema.markers import excerpt
from .base import Augmenter
from .checks import as_tuple

UNSPACED_LANGUAGES = ("bo", "dz", "ja", "km", "lo", "my", "th", "yue", "zh")
PATTERN_SECONDS = 2.0


class Editor(Augmenter, abstract=True):
    """An augmenter that only chooses edits, in `choose`. The engine applies them.

    Args:
        lang: The text's language code. Without it, the negations of every known language are protected.
        protect: More words, phrases and compiled patterns to leave alone.
        unprotect: Default protections to lift: "entities", "urls", "emails", "names", "placeholders",
            "numbers", "emoji", "negations", and the "cues" to the label that `fit` learns.
        grammar: Keep capitals, and English "a" and "an", right around each edit.

    Example:
        >>> import numpy as np
        >>> from hf_textaug.engine import Edits
        >>> class DropLongWords(ta.Editor):
        ...     def choose(self, tokens, draws):
        ...         long = np.flatnonzero(tokens.editable() & (tokens.end - tokens.start > 8))
        ...         return Edits.deleting(long, long + 1)
        >>> DropLongWords()("an extraordinarily old dog")
        'an old dog'
    """

    lang: str | None = None
    protect: tuple[str | re.Pattern[str], ...] = ()
    unprotect: tuple[str, ...] = ()
    grammar: bool = True

    # Whether its edits may add a word that the row lacked, and take one away. If neither, cues are safe from it.
    brings_words: ClassVar[bool] = True
    removes_words: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(
            lang=None if self.lang is None else language_code(self.lang),
            protect=protections(self.protect),
            unprotect=as_tuple(self.unprotect),
        )
        if strange := set(self.unprotect) - f.PROTECTIONS.keys():
            raise unknown("protection", min(strange), f.PROTECTIONS)

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        """The edits to make among the tokens of a batch, drawing from `draws` alone."""
        raise NotImplementedError

    def rewrite(self, batch: Batch, draws: Draws) -> Batch:
        tokens = self.tokens(batch, draws)
        articles = self.grammar and self.lang == "en"
        edited = self.choose(tokens, draws).apply(tokens, capitals=self.grammar, articles=articles)
        if self.brings_words and self.heeds_cues(batch) and edited is not batch:
            imported = batch.cues.imported(tokens, Tokens(edited, draws.active, self._lists))
            return batch.where(imported, edited) if imported.any() else edited
        return edited

    def heeds_cues(self, batch: Batch) -> bool:
        return batch.cues is not None and self.uses_cues

    @property
    def uses_cues(self) -> bool:
        return (self.brings_words or self.removes_words) and bool(self._locked & f.CUE)

    def tokens(self, batch: Batch, draws: Draws) -> Tokens:
        """The tokens of the active rows, flagged with this augmenter's protections."""
        tokens = Tokens(batch, draws.active, self._lists, self._locked)
        if tokens.seen & tokens.locked & f.UNSPACED and self.lang in (None, *UNSPACED_LANGUAGES):
            _refuse_unspaced(tokens)
        if self.heeds_cues(batch):
            tokens.flags[batch.cues.own(tokens)] |= f.CUE
        try:
            if self._patterns:
                tokens.protect(self._patterns, PATTERN_SECONDS)
        except TimeoutError:
            raise TextAugError(
                f"A pattern in protect took over {PATTERN_SECONDS} s on one row. Simplify it."
            ) from None
        return tokens

    @cached_property
    def _locked(self) -> int:
        return f.LOCKED & ~sum({f.PROTECTIONS[name] for name in self.unprotect})

    @cached_property
    def _lists(self) -> HashTable:
        return _lists(self.lang, tuple(filter(_is_word, self.protect)))

    @cached_property
    def _patterns(self) -> list[regex.Pattern]:
        shared = re.I | re.M | re.S | re.X  # the flags that have the same value in both modules
        patterns = [
            regex.compile(p.pattern, p.flags & shared | (regex.A if p.flags & re.A else 0))
            for p in self.protect
            if isinstance(p, re.Pattern)
        ]
        phrases = {
            r"\s+".join(map(regex.escape, unicodedata.normalize(form, phrase).split()))
            for phrase in self.protect
            if isinstance(phrase, str) and not _is_word(phrase)
            for form in ("NFC", "NFD")
        }
        if phrases:  # in a look-ahead, so that phrases may overlap
            either = "|".join(sorted(phrases, key=lambda phrase: (-len(phrase), phrase)))
            patterns.append(regex.compile(rf"(?<!\w)(?=(?P<phrase>{either})(?!\w))", regex.I))
        return patterns


def protections(protect: object) -> tuple[str | re.Pattern[str], ...]:
    items = as_tuple(protect)
    for item in items:
        if not isinstance(item, re.Pattern) and not (isinstance(item, str) and item.strip()):
            raise TextAugError(f"protect takes words, phrases and re.compile(...) patterns, not {item!r}.")
    return items


def _is_word(item: object) -> bool:
    return isinstance(item, str) and regex.fullmatch(r"[\p{L}\p{M}]+", item) is not None


@cache
def _lists(lang: str | None, protected: tuple[str, ...]) -> HashTable:
    return word_lists({f.NEGATION: negations(lang), f.NEGATING_END: NEGATING_ENDINGS, f.USER: protected})


def _refuse_unspaced(tokens: Tokens) -> None:
    sizes = np.bincount(tokens.row, (tokens.end - tokens.start) * tokens.having(f.UNSPACED))
    others = np.bincount(tokens.row, tokens.flags & (f.WORD | f.UNSPACED) == f.WORD)
    unspaced = sizes > 12 * others  # four characters say about as much as two words
    if unspaced.any():
        row = unspaced.argmax()
        raise RowError(
            int(row),
            f"{excerpt(tokens.batch.texts()[row])} is in a script without spaces. Give it a tokens column, or a "
            "function that splits it with .on(tokenizer=...). With another lang, such rows are left as they are.",
        )

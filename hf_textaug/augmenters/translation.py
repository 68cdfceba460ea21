"""Paraphrasing by translating to another language and back."""

from ..engine import Batch
from ..errors import TextAugError
from ..inference.translator import Translator
from ..lexicon import Checkpoint, language_code
from .checks import as_tuple
from .rewriting import Rewriter, Sentence

MARIAN = "Helsinki-NLP/opus-mt-{}-{}"
# The languages with a Marian model to English and one from it, of which some want to be told their target.
_MARIAN_LANGUAGES = (
    "af ar ca cs cy da de es et eu fi fr ga gl hi hu id is it ml mr nl ru sk sq sv uk ur vi zh"
)
_TARGET_TOKENS = {"ar": ">>ara<< ", "zh": ">>cmn_Hans<< "}
MULTILINGUAL = "facebook/m2m100_418M"  # a hundred languages, called by their usual codes


class BackTranslate(Rewriter):
    """Translate each sentence there and back. One whose entities and protected words are not all found
    again, in their order, stays as it was.

    Args:
        via: The other language: by default German for English, and English for the rest.
        forward, backward: Sequence-to-sequence models; by default the Marian pair for `lang` and `via`, or M2M-100.
        prefixes: What to put before the text for each model, such as "translate English to German: ".
        codes: A multilingual model's names for `lang` and `via`, such as ("swe_Latn", "eng_Latn").
        temperature: How freely the first translation is sampled. At 0, all copies are the same.

    Example:
        >>> aug = ta.BackTranslate(lang="sv")
        >>> aug.forward
        'Helsinki-NLP/opus-mt-sv-en'
        >>> aug("Läkaren köpte en ny bil.")  # doctest: +SKIP
    """

    via: str | None = None
    forward: Checkpoint | str | None = None
    backward: Checkpoint | str | None = None
    prefixes: tuple[str, ...] = ("", "")
    codes: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(prefixes=as_tuple(self.prefixes), codes=self.codes and as_tuple(self.codes))
        for name, given in ("prefixes", self.prefixes), ("codes", self.codes or ("", "")):
            if len(given) != 2 or not all(isinstance(item, str) for item in given):
                raise TextAugError(f"{name} takes two strings, one for each direction, not {given!r}.")
        if self.forward and self.backward:
            pair = self.forward, self.backward
        elif self.lang and not (self.forward or self.backward):
            via = language_code(self.via or ("de" if self.lang == "en" else "en"))
            pair = self._default_pair(self.lang, via)
        else:
            raise TextAugError(
                "BackTranslate needs lang (such as lang='sv'), or both forward= and backward=."
            )
        self._set(forward=Checkpoint.load(pair[0]), backward=Checkpoint.load(pair[1]))

    def _default_pair(self, lang: str, via: str) -> tuple[str, str]:
        others = {lang, via} - {"en"}
        if len(others) != 1 or others.pop() not in _MARIAN_LANGUAGES.split():
            self._set(codes=self.codes or (lang, via))
            return MULTILINGUAL, MULTILINGUAL
        if not any(self.prefixes):
            self._set(prefixes=(_TARGET_TOKENS.get(via, ""), _TARGET_TOKENS.get(lang, "")))
        return MARIAN.format(lang, via), MARIAN.format(via, lang)

    def rewrites(self, sentences: list[Sentence], batch: Batch, seeds: list[int]) -> list[str]:
        there = Translator(Checkpoint.load(self.forward or ""), self.prefixes[0], self.codes)
        back = Translator(
            Checkpoint.load(self.backward or ""), self.prefixes[1], self.codes and self.codes[::-1]
        )
        texts = [" ".join(sentence.text.split()) for sentence in sentences]
        return back(there(texts, seeds, self.temperature), seeds)

"""Which token ids stand for words of the wanted parts of speech."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

from torch import Tensor

from ..lexicon import Tagger

_KEPT_ROWS = 1 << 17


class WordChoice:
    """A word moves if both `alone` and `in_sentences` allow it. The tagger decides in one of them: once for
    each word where its tag never varies, and otherwise once for each row."""

    def __init__(self, tokenizer: Any, tagger: Tagger, pos: Iterable[str]) -> None:
        self.tagger, self.pos = tagger, set(pos)
        self.unknown = -1 if tokenizer.unk_token_id is None else tokenizer.unk_token_id
        self._word = cache(lambda index: tokenizer.decode([index]).strip() or ".")
        self._row = lru_cache(_KEPT_ROWS)(self._tagged)

    def alone(self, ids: list[int]) -> list[bool]:
        """Pieces such as ##ing have no tag."""
        return [
            self._word(index)[0].isalpha() and (self.tagger.contextual or self._tagged([index])[0])
            for index in ids
        ]

    def in_sentences(self, ids: Tensor, mask: Tensor) -> Tensor:
        """`mask` is [rows, words, 1], and 0 on padding, markers and unknown words. It is narrowed."""
        if not self.tagger.contextual:
            return mask
        shown = (mask[..., 0] > 0) | (ids == self.unknown)
        rows = (tuple(row[kept].tolist()) for row, kept in zip(ids.cpu(), shown.cpu(), strict=True))
        chosen = shown.new_tensor([wanted for row in rows for wanted in self._row(row)])
        return mask * shown.masked_scatter(shown, chosen)[..., None]

    def _tagged(self, ids: Sequence[int]) -> list[bool]:
        (tags,) = self.tagger.tag([list(map(self._word, ids))])
        return [tag in self.pos for tag in tags]

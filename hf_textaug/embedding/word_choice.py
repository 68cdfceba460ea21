"""Which token ids stand for words of the wanted parts of speech."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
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
            self._word(index)[0].isalpha() and (self.tagger.contextual or bool(self._tagged([index])[0]))
            for index in ids
        ]

    def in_sentences(self, ids: Tensor, mask: Tensor) -> Tensor:
        """`mask` is [rows, words, 1], and 0 on padding, markers and unknown words. It is narrowed."""
        if not self.tagger.contextual:
            return mask
        shown = (mask[..., 0] > 0) | (ids == self.unknown)
        words, ends = tuple(ids[shown].tolist()), shown.sum(1).cumsum(0).tolist()
        wanted = np.concatenate([self._row(words[start:end]) for start, end in pairwise([0, *ends])])
        chosen = shown.new_tensor(wanted)
        return mask * shown.masked_scatter(shown, chosen)[..., None]

    def _tagged(self, ids: Sequence[int]) -> np.ndarray:
        (tags,) = self.tagger.tag([list(map(self._word, ids))])
        return np.array([tag in self.pos for tag in tags], bool)

"""Texts as a tokenizer's ids, cut to the length that a model takes."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby
from typing import Any

import numpy as np
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from transformers import PreTrainedTokenizerBase

from ...errors import RowError, TextAugError
from ...schema.markers import MARKERS, check_markers

Ids = list[int]
_SAMPLE = "qz"  # no word, since a tokenizer may clean the common ones away


def is_word_level(tokenizer: Any) -> bool:
    if not isinstance(tokenizer, PreTrainedTokenizerBase):
        raise TextAugError(
            f"Expected a tokenizer, not this {type(tokenizer).__name__}. Load one with AutoTokenizer.from_pretrained."
        )
    return tokenizer.is_fast and isinstance(tokenizer.backend_tokenizer.model, WordLevel)


class _Pieces(dict[str, Ids]):
    """The ids of space-free strings, tokenised once each: ten times quicker than whole sentences again."""

    def __init__(self, encoder: "InputEncoder") -> None:
        self.encoder = encoder

    def __missing__(self, chunk: str) -> Ids:
        if len(self) > 1_000_000:
            self.clear()
        # Byte-level models need the space before a word.
        ids = self[chunk] = self.encoder.plain_ids([f" {chunk}"])[0]
        return ids


class InputEncoder:
    """`max_length` counts the tokenizer's special tokens too."""

    def __init__(self, tokenizer: Any, max_length: int) -> None:
        self.tokenizer, self.max_length = tokenizer, max_length
        self.word_level = is_word_level(tokenizer)
        self.marker_ids = tokenizer.convert_tokens_to_ids(list(MARKERS))
        self.has_markers = len(set(self.marker_ids) - {None, tokenizer.unk_token_id}) == len(MARKERS)
        self.pieces = _Pieces(self)
        ids, special, _ = self._sample(_SAMPLE)
        own = np.flatnonzero(np.equal(special, 0))
        self.opening, self.closing = ids[: own[0]], ids[own[-1] + 1 :]
        self.room = max_length - len(self.opening) - len(self.closing)

    def _sample(self, *texts: str) -> tuple[Ids, list[int], list[int]]:
        """The ids of a text or a pair, which of them the tokenizer has added, and their types."""
        if self.tokenizer.is_fast:
            found = self.backend.encode(*texts)
            return found.ids, found.special_tokens_mask, found.type_ids
        found = self.tokenizer(*texts, return_special_tokens_mask=True, return_token_type_ids=True)
        return found["input_ids"], found["special_tokens_mask"], found["token_type_ids"]

    def plain_ids(self, texts: Sequence[str]) -> list[Ids]:
        if not self.tokenizer.is_fast:  # as BERTweet's
            return [self.tokenizer.encode(text, add_special_tokens=False, verbose=False) for text in texts]
        if len(texts) == 1:  # a batch would wake the tokenizer's threads
            return [self.backend.encode(texts[0], add_special_tokens=False).ids]
        return [row.ids for row in self.backend.encode_batch_fast(list(texts), add_special_tokens=False)]

    @property
    def backend(self) -> Any:
        """The Rust tokenizer; a copy, where the user's own keeps the padding or truncation of its last call."""
        backend = self.tokenizer.backend_tokenizer
        return self._plain_backend if backend.padding or backend.truncation else backend

    @cached_property
    def _plain_backend(self) -> Any:
        backend = Tokenizer.from_str(self.tokenizer.backend_tokenizer.to_str())
        backend.no_padding()
        backend.no_truncation()
        return backend

    def _ids(self, texts: Sequence[str]) -> list[Ids]:
        if self.word_level:
            lookup = self.pieces.__getitem__
            return [list(chain.from_iterable(map(lookup, text.split(" ")))) for text in texts]
        return self.plain_ids(texts)

    def sentences(self, texts: Sequence[str], entities: bool) -> list[Ids]:
        """A long text loses its end or, with `entities`, the words that are farthest from those."""
        rows = self._ids(texts)
        if entities:
            check_markers(texts)
            if not self.has_markers:
                raise TextAugError(
                    "The tokenizer has no entity markers. `from_encoder` of the model adds them."
                )
        for row, ids in enumerate(rows):
            if len(ids) > self.room:
                rows[row] = self._around_entities(row, ids) if entities else ids[: self.room]
        return [self.opening + ids + self.closing for ids in rows] if self.opening or self.closing else rows

    def pairs(self, firsts: Sequence[str], seconds: Sequence[str]) -> tuple[list[Ids], list[Ids]]:
        """Ids and token types, as the tokenizer lays a pair out. The longer text is cut first."""
        sample, special, types = self._sample(_SAMPLE, _SAMPLE)
        room, size = self.max_length - sum(special), len(self.plain_ids([_SAMPLE])[0])
        seen = np.cumsum(np.equal(special, 0))
        texts = [None if added else int(count > size) for added, count in zip(special, seen, strict=True)]
        places = zip(texts, types, sample, strict=True)
        template: list[Any] = [
            (*key, [place[2] for place in run]) for key, run in groupby(places, lambda place: place[:2])
        ]
        all_ids, all_types = [], []
        for first, second in zip(self._ids(firsts), self._ids(seconds), strict=True):
            first = first[: max(room - len(second), room // 2)]
            cut = first, second[: room - len(first)]
            parts = [(added if text is None else cut[text], kind) for text, kind, added in template]
            all_ids.append([piece for ids, _ in parts for piece in ids])
            all_types.append([kind for ids, kind in parts for _ in ids])
        return all_ids, all_types

    def words(self, words: Sequence[str]) -> tuple[Ids, list[int]]:
        """The ids of as many leading words as fit, and where each of those words starts."""
        ids, starts = list(self.opening), []
        limit = self.room + len(ids)
        for word in words:
            if len(ids) >= limit:
                break
            starts.append(len(ids))
            ids += self.pieces[word or ""] or [self.tokenizer.unk_token_id]
        return ids[:limit] + self.closing, starts

    def windows(self, words: Sequence[str]) -> Iterator[tuple[Ids, list[int]]]:
        """`words` for one stretch after another, until all have been taken."""
        done = 0
        while done < len(words):
            ids, starts = self.words(words[done : done + self.room])
            yield ids, starts
            done += len(starts)

    def _around_entities(self, row: int, ids: Ids) -> Ids:
        """Keep both entities, then the words between them, then those outside; the nearest first."""
        places = np.arange(len(ids))[:, None]
        starts, ends = np.array([ids.index(marker) for marker in self.marker_ids]).reshape(2, 2).T
        distance = np.maximum(starts - places, places - ends).clip(min=0).min(1)
        if (distance == 0).sum() > self.room:
            raise RowError(row, f"its entities alone are longer than {self.room} tokens. Mark shorter spans.")
        distance[: starts.min()] += len(ids)
        distance[ends.max() + 1 :] += len(ids)
        return [ids[place] for place in np.sort(distance.argsort(kind="stable")[: self.room])]

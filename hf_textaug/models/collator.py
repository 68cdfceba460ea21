"""From rows in any layout to the tensors that the classifiers take."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from tokenizers.models import WordLevel

from ..data.labels import label_strings
from ..errors import RowError, TextAugError, unknown
from ..inference.checkpoint import MAX_TOKENS
from ..schema import Layout
from .networks.layers import MARKERS

IGNORED = -100  # the label of padding, and of a token's later pieces


class _Pieces(dict[str, list[int]]):
    """The ids of space-free strings, tokenised once each: ten times quicker than whole sentences again."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer

    def __missing__(self, chunk: str) -> list[int]:
        if len(self) > 1_000_000:
            self.clear()
        # Byte-level models need the space before a word.
        ids = self[chunk] = _backend(self.tokenizer).encode(f" {chunk}", add_special_tokens=False).ids
        return ids


def _backend(tokenizer: Any) -> Any:
    """The Rust tokenizer, without the padding and truncation that it keeps from its last call."""
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.no_truncation()
    return backend


def label_values(column: pa.ChunkedArray) -> list:
    mixed = isinstance(column.type, pa.BaseExtensionType)
    return (label_strings(column) if mixed else column).to_pylist()


def check_markers(texts: Sequence[str]) -> None:
    for row, text in enumerate(texts):
        for marker in MARKERS:
            if text.count(marker) != 1:
                fault = "is repeated" if marker in text else "is missing"
                raise RowError(
                    row, f"{marker} {fault}. Mark two entities: '<e1>Lund</e1> hosts <e2>MAX IV</e2>'."
                )


def padded(rows: Sequence[Sequence[int]], filler: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Rows filled to one length, and the mask of what was there."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    mask = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    values = np.full(mask.shape, filler, np.int64)
    values[mask] = np.fromiter(chain.from_iterable(rows), np.int64)
    return torch.from_numpy(values), torch.from_numpy(mask.astype(np.int64))


class DataCollatorForRelations:
    """Tokenises and pads rows of any layout; sentences without entities and token tags work too.

    The entities of every relation layout become marker tokens, from which the models work out positions.
    Rows that have `input_ids` already, such as those of `ds.map(collator.encode, batched=True)`, are only
    padded. `label2id` is needed where labels are names; a number is an id, unless it is a key there.
    `entities` says whether every row must hold two;
    by default the rows decide. Other keywords are the roles of `Augmenter.on`.
    """

    def __init__(
        self,
        tokenizer: Any,
        label2id: Mapping[Any, int] | None = None,
        *,
        max_length: int | None = None,
        entities: bool | None = None,
        **roles: Any,
    ) -> None:
        self.tokenizer, self.label2id, self.entities, self.roles = tokenizer, label2id, entities, roles
        self.pad_id = tokenizer.pad_token_id or 0
        self.marker_ids = tokenizer.convert_tokens_to_ids(list(MARKERS))
        sample = tokenizer("a", return_special_tokens_mask=True, padding=False, truncation=False)
        own = np.flatnonzero(np.equal(sample["special_tokens_mask"], 0))
        self.opening, self.closing = sample["input_ids"][: own[0]], sample["input_ids"][own[-1] + 1 :]
        self.room = (max_length or min(tokenizer.model_max_length, MAX_TOKENS)) - len(
            self.opening + self.closing
        )
        self.word_level = isinstance(tokenizer.backend_tokenizer.model, WordLevel)
        self.pieces = _Pieces(tokenizer)

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        if not rows[0].keys() - {"label", "labels"}:
            raise TextAugError(
                "Trainer removed the text column as unused. Pass ds.map(collator.encode, batched=True), "
                "or set remove_unused_columns=False."
            )
        batch = {name: [row[name] for row in rows] for name in rows[0]}
        if "input_ids" not in batch:
            return self.pad(**self.encode(batch))
        return self.pad(batch["input_ids"], batch.get("labels", batch.get("label")))

    def pad(
        self, input_ids: Sequence[Sequence[int]], labels: Sequence | None = None
    ) -> dict[str, torch.Tensor]:
        batch = dict(zip(("input_ids", "attention_mask"), padded(input_ids, self.pad_id), strict=True))
        if labels is not None:
            per_token = isinstance(labels[0], list)
            batch["labels"] = padded(labels, IGNORED)[0] if per_token else torch.tensor(labels)
        return batch

    def encode(self, batch: Mapping[str, list] | pa.Table) -> dict[str, list]:
        """`input_ids`, and `labels` where the rows have them."""
        table = batch if isinstance(batch, pa.Table) else pa.table(dict(batch))
        layout = Layout.of(table, **self.roles)
        task = "relation" if self.entities else layout.task(table)
        if task == "tags":
            return self._encode_tags(table[layout.text].to_pylist(), label_values(table[layout.tags]))
        entities = task == "relation" if self.entities is None else self.entities
        encoded: dict[str, list] = {"input_ids": self.encode_sentences(layout.sentences(table), entities)}
        if layout.label:
            encoded["labels"] = [
                self._label_id(*pair) for pair in enumerate(label_values(table[layout.label]))
            ]
        return encoded

    def encode_sentences(self, sentences: Sequence[str | None], entities: bool) -> list[list[int]]:
        texts = [text or "" for text in sentences]
        if self.word_level:
            lookup = self.pieces.__getitem__
            rows = [list(chain.from_iterable(map(lookup, text.split(" ")))) for text in texts]
        else:
            rows = [
                row.ids for row in _backend(self.tokenizer).encode_batch_fast(texts, add_special_tokens=False)
            ]
        if entities:
            check_markers(texts)
            if len(set(self.marker_ids) - {None, self.tokenizer.unk_token_id}) < len(MARKERS):
                raise TextAugError(
                    "The tokenizer has no entity markers. `from_encoder` of the model adds them."
                )
        for row, ids in enumerate(rows):
            if len(ids) > self.room:
                rows[row] = self._around_entities(row, ids) if entities else ids[: self.room]
        return [self.opening + ids + self.closing for ids in rows] if self.opening or self.closing else rows

    def encode_tokens(self, tokens: Sequence[str]) -> tuple[list[int], list[int]]:
        """The ids of as many leading tokens as fit, and where each of those tokens starts."""
        ids, starts = list(self.opening), []
        limit = self.room + len(ids)
        for token in tokens:
            if len(ids) >= limit:
                break
            starts.append(len(ids))
            ids += self.pieces[token or ""] or [self.tokenizer.unk_token_id]
        return ids[:limit] + self.closing, starts

    def _encode_tags(self, tokens: list[list[str]], tags: list[list]) -> dict[str, list]:
        encoded: dict[str, list] = {"input_ids": [], "labels": []}
        for row, (words, names) in enumerate(zip(tokens, tags, strict=True)):
            if len(words or ()) != len(names or ()):
                raise RowError(row, "its tokens and tags differ in number. Give each token one tag.")
            ids, starts = self.encode_tokens(words or ())
            labels = [IGNORED] * len(ids)
            for start, name in zip(starts, names or (), strict=False):
                labels[start] = self._label_id(row, name)
            encoded["input_ids"].append(ids)
            encoded["labels"].append(labels)
        return encoded

    def _label_id(self, row: int, label: Any) -> int:
        known = self.label2id or {}
        if label in known:
            return known[label]
        names_only = all(isinstance(name, str) for name in known)
        if isinstance(label, int) and names_only and 0 <= label < (len(known) or label + 1):
            return label  # an id already, as in a ClassLabel column
        if not known:
            raise RowError(row, f"the label {label!r} is no id. Give the collator the model's label2id.")
        raise RowError(row, str(unknown("label", label, map(str, known))))

    def _around_entities(self, row: int, ids: list[int]) -> list[int]:
        """Keep both entities, then the words between them, then those outside; the nearest first."""
        places = np.arange(len(ids))[:, None]
        starts, ends = np.array([ids.index(marker) for marker in self.marker_ids]).reshape(2, 2).T
        distance = np.maximum(starts - places, places - ends).clip(min=0).min(1)
        if (distance == 0).sum() > self.room:
            raise RowError(row, f"its entities alone are longer than {self.room} tokens. Mark shorter spans.")
        distance[: starts.min()] += len(ids)
        distance[ends.max() + 1 :] += len(ids)
        return [ids[place] for place in np.sort(distance.argsort(kind="stable")[: self.room])]


def collator_for(model: Any, tokenizer: Any, labels: Sequence = (), **roles: Any) -> DataCollatorForRelations:
    """A collator within the longest input of `model`. `labels` are its classes, as the data spells them."""
    config = getattr(getattr(model, "encoder", model), "config", model.config)
    positions = getattr(config, "max_position_embeddings", MAX_TOKENS)
    marked = bool(getattr(model.config, "marker_ids", None))
    return DataCollatorForRelations(
        tokenizer,
        {label: index for index, label in enumerate(labels)},
        max_length=min(MAX_TOKENS, positions, tokenizer.model_max_length),
        entities=marked and (getattr(model.config, "require_entities", True) or None),
        **roles,
    )

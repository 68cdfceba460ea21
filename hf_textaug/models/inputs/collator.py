"""From rows in any layout to the tensors that the classifiers take."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from ...errors import TextAugError
from ...inference.checkpoint import MAX_TOKENS
from ...schema import Schema
from ...schema.markers import MARKERS
from ...schema.nested import flatten
from ...schema.targets import IGNORED, PerWord, Target
from .encoding import InputEncoder
from .examples import Examples

Encoded = dict[str, list]  # `input_ids` of every row, and perhaps `token_type_ids` and `labels`


def padded(rows: Sequence[Sequence[int]], filler: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Rows filled to one length, and the mask of what was there."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    mask = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    values = np.full(mask.shape, filler, np.int64)
    values[mask] = np.fromiter(chain.from_iterable(rows), np.int64)
    return torch.from_numpy(values), torch.from_numpy(mask.astype(np.int64))


class DataCollatorForRelations:
    """Tokenises and pads rows of any layout: relations, plain sentences, pairs, chats and tagged tokens.

    The entities of every relation layout become marker tokens, from which the models work out positions.
    Rows that have `input_ids` already, such as those of `ds.map(collator.encode, batched=True)`, are only
    padded.

    Args:
        tokenizer: The model's.
        label2id: Needed where labels are names. A number is an id, unless it is a key here.
        max_length: The most tokens in a row; by default the tokenizer's limit, up to 512.
        entities: Whether every row must hold two. By default, rows may hold them or not, but not a mix.
        schema: That of a model, whose target then encodes the labels. Without it, names and types decide.
        **roles: Which column is which, as in `Augmenter.on`.

    Example:
        >>> from hf_textaug.models import DataCollatorForRelations, word_tokenizer
        >>> collator = DataCollatorForRelations(word_tokenizer(["good film"]), {"bad": 0, "good": 1})
        >>> collator([{"text": "good film", "label": "good"}])["labels"]
        tensor([1])
    """

    def __init__(
        self,
        tokenizer: Any,
        label2id: Mapping[Any, int] | None = None,
        *,
        max_length: int | None = None,
        entities: bool | None = None,
        schema: Schema | None = None,
        **roles: Any,
    ) -> None:
        self.tokenizer, self.entities, self.schema, self.roles = tokenizer, entities, schema, roles
        self.classes = tuple(sorted(label2id, key=label2id.__getitem__)) if label2id else ()
        if label2id and sorted(label2id.values()) != list(range(len(label2id))):
            raise TextAugError("label2id must give each label a number of its own, from 0 up.")
        longest = min(getattr(tokenizer, "model_max_length", MAX_TOKENS), MAX_TOKENS)
        self.inputs = InputEncoder(tokenizer, max_length or longest)
        self.pad_id = tokenizer.pad_token_id or 0
        self._last: tuple[pa.Schema, Schema] | None = None

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        if not rows[0].keys() - {"label", "labels"}:
            raise TextAugError(
                "Trainer removed the text column as unused. Pass ds.map(collator.encode, batched=True), "
                "or set remove_unused_columns=False."
            )
        batch = {name: [row[name] for row in rows] for name in rows[0]}
        if "input_ids" not in batch:
            return self.pad(**self.encode(batch))
        return self.pad(
            batch["input_ids"], batch.get("labels", batch.get("label")), batch.get("token_type_ids")
        )

    def pad(
        self, input_ids: Sequence[Sequence[int]], labels: Sequence | None = None, token_type_ids: Any = None
    ) -> dict[str, torch.Tensor]:
        batch = dict(zip(("input_ids", "attention_mask"), padded(input_ids, self.pad_id), strict=True))
        if token_type_ids is not None:
            batch["token_type_ids"] = padded(token_type_ids, 0)[0]
        if labels is not None:
            # Tags are ids, one for each piece; several labels are floats, as many in every row.
            ragged = isinstance(labels[0], list) and not any(
                isinstance(flag, float) for flag in labels[0][:1]
            )
            batch["labels"] = padded(labels, IGNORED)[0] if ragged else torch.tensor(labels)
        return batch

    def encode(self, batch: Mapping[str, list] | pa.Table) -> Encoded:
        """`input_ids` for a batch of rows, and `labels` where they have them."""
        table = batch if isinstance(batch, pa.Table) else pa.table(dict(batch))
        if self._last is None or not table.schema.equals(self._last[0], check_metadata=True):
            self._last = table.schema, self._schema_for(table.schema)
        rows = Examples(table, self._last[1])
        if rows.schema.target is None:
            return self.encode_texts(rows)
        return self.encode_labelled(rows, self._target_for(rows))

    def _schema_for(self, columns: pa.Schema) -> Schema:
        if self.schema:
            schema = self.schema.applied_to(columns, **self.roles)
        else:
            numbered = any(isinstance(label, float) for label in self.classes)
            task = "relation" if self.entities else "classes" if numbered else None
            schema = Schema.infer(columns, **{"task": task} | self.roles)
        target = self.schema.required_target() if self.schema else None
        classes = target.classes if target else self.classes
        if schema.target and classes and all(isinstance(label, str) for label in classes):
            # A ClassLabel comes as bare ids.
            return replace(schema, class_names={schema.target.column: list(classes), **schema.class_names})
        return schema

    def _target_for(self, rows: Examples) -> Target:
        if self.schema:
            return self.schema.required_target()
        target = rows.schema.required_target()
        if self.classes or not target.labels_in(rows.targets[0]):
            return replace(target, classes=self.classes)
        ids = flatten(rows.table, (target.column,))[0]
        if not pa.types.is_integer(ids.type):
            raise TextAugError(
                f"The labels in {target.column!r} are no ids. Give the collator the model's label2id."
            )
        names = rows.schema.class_names.get(target.column)
        return replace(target, classes=tuple(names or range(max(ids.to_pylist()) + 1)))

    def encode_texts(self, rows: Examples) -> Encoded:
        """The inputs of a model that predicts something for a whole row."""
        first, *others = rows.fields
        if others:  # any third text goes with the second
            ids, types = self.inputs.pairs(first, [" ".join(texts) for texts in zip(*others, strict=True)])
            typed = "token_type_ids" in self.tokenizer.model_input_names
            return {"input_ids": ids, "token_type_ids": types} if typed else {"input_ids": ids}
        entities = (
            any(MARKERS[0] in text or MARKERS[2] in text for text in first)
            if self.entities is None
            else self.entities
        )
        return {"input_ids": self.inputs.sentences(first, entities)}

    def encode_labelled(self, rows: Examples, target: Target) -> Encoded:
        if not isinstance(target, PerWord):
            return self.encode_texts(rows) | {"labels": target.encode(rows.targets)}
        words = rows.words(target)
        encoded: Encoded = {"input_ids": [], "labels": []}
        for row, tags in zip(
            words, target.encode(list(map(target.to_tags, rows.targets, words))), strict=True
        ):
            ids, starts = self.inputs.words(row.texts)
            labels = [IGNORED] * len(ids)
            for start, tag in zip(starts, tags, strict=False):
                labels[start] = tag
            encoded["input_ids"].append(ids)
            encoded["labels"].append(labels)
        return encoded


def collator_for(model: Any, tokenizer: Any, schema: Schema | None = None) -> DataCollatorForRelations:
    """A collator within the longest input of `model`."""
    config = getattr(getattr(model, "encoder", model), "config", model.config)
    positions = getattr(config, "max_position_embeddings", MAX_TOKENS)
    entities: bool | None = False
    if getattr(model.config, "marker_ids", None):
        entities = getattr(model.config, "require_entities", True) or None
    longest = min(MAX_TOKENS, positions, tokenizer.model_max_length)
    return DataCollatorForRelations(tokenizer, max_length=longest, entities=entities, schema=schema)

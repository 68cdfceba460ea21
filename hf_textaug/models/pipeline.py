"""`pipeline("relation-classification", model=...)`."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import pyarrow as pa
from transformers import TextClassificationPipeline

from ..schema import Layout
from .collator import DataCollatorForRelations, collator_for


class RelationClassificationPipeline(TextClassificationPipeline):
    """Takes marked sentences, or rows in any relation layout. A long one is cut around its entities."""

    @cached_property
    def collator(self) -> DataCollatorForRelations:
        return collator_for(self.model, self.tokenizer)

    def preprocess(self, inputs: Any, **unused: Any) -> dict[str, Any]:  # type: ignore[override]
        table = pa.Table.from_pylist([dict(inputs) if isinstance(inputs, Mapping) else {"text": inputs}])
        sentences = Layout.of(table).sentences(table)
        return self.collator.pad(self.collator.encode_sentences(sentences, entities=True))

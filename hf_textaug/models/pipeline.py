"""`pipeline("relation-classification", model=...)`."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import pyarrow as pa
from transformers import TextClassificationPipeline

from ..layouts import Layout
from .collator import DataCollatorForRelations, collator_for


class RelationClassificationPipeline(TextClassificationPipeline):
    """Takes marked sentences, or rows in any relation layout. A long one is cut around its entities."""

    @cached_property
    def collator(self) -> DataCollatorForRelations:
        return collator_for(self.model, self.tokenizer)

    def preprocess(self, input_: Any, **unused: Any) -> dict[str, Any]:
        table = pa.Table.from_pylist([dict(input_) if isinstance(input_, Mapping) else {"text": input_}])
        sentences = Layout.of(table).sentences(table)
        return self.collator.pad(self.collator.encode_sentences(sentences, entities=True))

"""`pipeline("relation-classification", model=...)`."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from transformers import TextClassificationPipeline

from .inputs.collator import DataCollatorForRelations, collator_for
from .inputs.examples import Examples


class RelationClassificationPipeline(TextClassificationPipeline):
    """Takes marked sentences, or rows in any relation layout. A long one is cut around its entities.

    Example:
        >>> from transformers import pipeline
        >>> built = ta.models.build(ta.read("examples/relations.jsonl"), ta.models.Settings(vectors="none"))
        >>> classify = pipeline("relation-classification", model=built.model, tokenizer=built.tokenizer)
        >>> classify("<e1>Lund</e1> hosts <e2>MAX IV</e2>.")[0]["label"] in built.labels
        True
    """

    @cached_property
    def collator(self) -> DataCollatorForRelations:
        return collator_for(self.model, self.tokenizer)

    def preprocess(self, inputs: Any, **unused: Any) -> dict[str, Any]:  # type: ignore[override]
        row = Examples.of([dict(inputs) if isinstance(inputs, Mapping) else inputs], task="relation")
        return self.collator.pad(self.collator.inputs.sentences(row.sentences, entities=True))

"""The encoders to choose among."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from tokenizers import processors
from transformers import AutoTokenizer, PreTrainedTokenizerFast

from ....inference.checkpoint import Checkpoint
from ....inference.encoder import encode
from ....lexicon import language_code, likely_language
from ....lexicon.vectors.neighbours import unit
from ....schema.markers import MARKER
from ...inputs.examples import Examples
from ..settings import Settings


@dataclass(frozen=True)
class Encoder:
    """A Hub model, perhaps cut to its first `layers`, and the `prefix` that it was trained to see.

    Its `cost` for a token and the learning `rate` that it takes are multiples of a base-sized encoder's.
    """

    name: str
    layers: int | None = None
    prefix: str = ""
    cost: float = 1
    rate: float = 1

    def __str__(self) -> str:
        return f"the first {self.layers} layers of {self.name}" if self.layers else self.name

    def features(self, texts: Sequence[str]) -> np.ndarray:
        """The direction of each text's mean state, before any training."""
        return unit(encode([self.prefix + text for text in texts], self.name, layer=self.layers, cache=True))

    def lengths(self, texts: Sequence[str]) -> np.ndarray:
        """The number of tokens in each text. The tokenizer does not know the entity markers yet."""
        checkpoint, plain = Checkpoint(self.name), [re.sub(MARKER, "", text) for text in texts]
        encoded = checkpoint.tokenizer()(plain, truncation=True, max_length=checkpoint.max_tokens())
        return np.array(list(map(len, encoded["input_ids"])))

    def tokenizer(self, **options: Any) -> Any:
        """A tokenizer that adds the prefix itself, so that the saved model needs no instructions."""
        checkpoint = Checkpoint(self.name)
        own = AutoTokenizer.from_pretrained(
            checkpoint.source, revision=checkpoint.revision or "main", trust_remote_code=False, **options
        )
        if not self.prefix:
            return own
        sample, backend = own(self.prefix), own.backend_tokenizer
        opening = {"id": "opening", "ids": sample["input_ids"][:-1], "tokens": sample.tokens()[:-1]}
        closing = {"id": "closing", "ids": sample["input_ids"][-1:], "tokens": sample.tokens()[-1:]}
        backend.post_processor = processors.TemplateProcessing(
            single="opening $A closing",
            pair="opening $A closing $B closing",
            special_tokens=[opening, closing],
        )
        # The encoder's own class would put its template back on loading.
        return PreTrainedTokenizerFast(
            tokenizer_object=backend, model_max_length=checkpoint.max_tokens(), **own.special_tokens_map
        )


@dataclass(frozen=True)
class Family:
    """The encoders for one group of languages.

    Args:
        sentences: Those whose features are compared on the labelled rows. The first has a head start.
        words: The one for relations, pairs, tags and twins, whose labels lie in single words.
        small: The one for sets on which the others would be too slow.
        reference: The one of the model "frozen".
    """

    sentences: tuple[Encoder, ...]
    words: Encoder
    small: Encoder
    reference: Encoder


ENGLISH = Family(
    (
        Encoder("intfloat/e5-base-v2", prefix="query: "),
        Encoder("sentence-transformers/all-mpnet-base-v2"),
        Encoder("intfloat/e5-base-v2", layers=9, prefix="query: "),  # later layers forget a sentence's form
    ),
    words=Encoder("FacebookAI/roberta-base"),
    small=Encoder("sentence-transformers/all-MiniLM-L6-v2", cost=0.2, rate=4),
    reference=Encoder("sentence-transformers/all-mpnet-base-v2"),
)
MULTILINGUAL = Family(
    (
        Encoder("sentence-transformers/LaBSE", layers=9),
        Encoder("sentence-transformers/paraphrase-multilingual-mpnet-base-v2"),
    ),
    words=Encoder("FacebookAI/xlm-roberta-base"),
    small=Encoder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", cost=0.4, rate=3),
    reference=Encoder("sentence-transformers/paraphrase-multilingual-mpnet-base-v2"),
)


def language_of(rows: Examples, settings: Settings) -> str | None:
    return language_code(settings.lang) if settings.lang else likely_language(rows.sentences)


def family_for(lang: str | None) -> Family:
    return ENGLISH if lang == "en" else MULTILINGUAL

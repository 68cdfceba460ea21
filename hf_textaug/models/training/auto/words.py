"""Relations, pairs, tags and twins: a masked language model, fine-tuned as a whole."""

from dataclasses import dataclass, replace

import numpy as np

from ....policy import FEW_ROWS, encoder_methods
from ....schema.targets import PerWord
from ...classifier import Classifier
from ...inputs.examples import Examples
from ...networks.entity_marker import PROMPT_TOKENS
from ..building import pretrained_classifier
from ..learners import Record, RunOptions, train_network
from ..lesson import Lesson
from ..schedules import Schedule
from ..settings import Settings
from .encoders import Encoder
from .workload import Workload

_TAGS = Schedule(7e-5, 8, 200, 8, 50, max_grad_norm=1.0, head_speed=10)
_ROWS = Schedule(7e-5, 16, 200, 5, 50, max_grad_norm=1.0, head_speed=10, layer_decay=0.9)
_TWINS = replace(_ROWS, batch_size=32)
# The epochs allow for these whatever the method, so that methods compare at equal steps.
_ADVERSARIAL_PASSES = 2.2
_OUTSIDE_HANDICAP = 2.0  # on few rows a tagger is too slow to see an entity, so its logit for none is lowered


def word_classifier(encoder: Encoder, rows: Examples, settings: Settings, votes: bool = False) -> Classifier:
    """It reads each word of a tagged row, both entities of a relation with a mask between them, or else the mean."""
    # With this, a word after a marker is tokenised as it is after a space.
    tokenizer = encoder.tokenizer(add_prefix_space=True)
    head: dict[str, object] = {"marker_ids": None, "votes": votes}
    if rows.schema.relation:
        head = {"prompt_ids": [tokenizer.mask_token_id, tokenizer.sep_token_id]}
        tokenizer.model_max_length = min(tokenizer.model_max_length, 512) - PROMPT_TOKENS
    return pretrained_classifier(encoder.name, tokenizer, rows, settings, encoder.layers, head)


@dataclass(frozen=True)
class WordRecipe:
    encoder: Encoder
    workload: Workload

    @classmethod
    def chosen(cls, encoder: Encoder, rows: Examples, lengths: np.ndarray) -> "WordRecipe":
        if isinstance(rows.schema.target, PerWord):
            return cls(encoder, Workload.of(encoder, lengths, _TAGS))
        if rows.twins is not None:
            return cls(encoder, Workload.of(encoder, lengths, _TWINS))
        passes = _ADVERSARIAL_PASSES if encoder_methods(rows.schema, len(rows)) else 1
        return cls(encoder, Workload.of(encoder, lengths, _ROWS, passes))

    def __str__(self) -> str:
        return str(self.encoder)

    def build(self, rows: Examples, settings: Settings) -> Classifier:
        return word_classifier(self.encoder, rows, settings, votes=rows.twins is not None)

    def train(self, classifier: Classifier, lesson: Lesson, options: RunOptions) -> Record:
        record, target = train_network(classifier, lesson, self.workload.schedule, options), classifier.target
        if target.finds_entities and len(lesson.train) < FEW_ROWS:
            outside = [place for place, tag in enumerate(target.names) if not target.scored_as(tag)]
            classifier.model.classifier.bias.data[outside] -= _OUTSIDE_HANDICAP
        return record

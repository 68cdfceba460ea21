"""The kinds of model that a `Classifier` holds, behind one protocol."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import torch

from ..errors import TextAugError
from ..inference.checkpoint import Checkpoint, without_progress_bars
from ..inference.device import fast_dtype, limit_threads_in_worker
from ..inference.encoder import batches
from ..schema import Schema
from ..schema.fields import TextField
from ..schema.schemes import mark_entities
from ..schema.targets import Classes, MultiLabel, Number, PerWord, Tags, Target
from .inputs.collator import Encoded, collator_for, padded
from .inputs.examples import Examples

if TYPE_CHECKING:
    from .svm import ClsSvmClassifier

_FAST_FROM = 4000  # characters; for fewer, casting an encoder's weights to bfloat16 costs more than it saves
_CLOSE_CALL = 0.05  # in logits
_Run = Callable[[dict[str, Any]], torch.Tensor]  # from a batch's inputs to what is read of the model


class Predictor(Protocol):
    schema: Schema
    library: str  # that loads it, for the Hub
    has_own_code: bool  # whether transformers needs `trust_remote_code` for it
    holds_words: bool  # whether its files list the words of the training rows

    def logits(self, rows: Examples) -> list[np.ndarray]:
        """For each row, a value for each of the target's classes; from a tagger, such a row for each word."""

    def save(self, folder: Path) -> None: ...


def predictor_for(model: Any, tokenizer: Any, schema: Schema | None) -> Predictor:
    """Without `schema`, the model's own settings say what it predicts."""
    if hasattr(model, "config"):
        return NetworkPredictor(model, tokenizer, schema)
    from .svm import ClsSvmClassifier

    if not isinstance(model, ClsSvmClassifier):
        raise TextAugError(
            f"Classifier takes a model and its tokenizer, not this {type(model).__name__}. For a folder or a Hub "
            "name, call Classifier.load."
        )
    return SvmPredictor(model, schema)


def _mismatch() -> TextAugError:
    return TextAugError("The task or the labels are not this model's. Save it again.")


class NetworkPredictor:
    """A transformers classifier, with its tokenizer."""

    library = "transformers"

    def __init__(self, model: Any, tokenizer: Any, schema: Schema | None) -> None:
        self.model, self.tokenizer = model, tokenizer
        own = _own_schema(model)
        # `build`'s model keeps its schema, so that it can be wrapped again after a Trainer has trained it.
        self.schema = vars(model)["_schema"] = schema or vars(model).get("_schema") or own
        self.target, expected = self.schema.required_target(), own.required_target()
        if self.target.names != expected.names or isinstance(self.target, PerWord) != isinstance(
            expected, PerWord
        ):
            raise _mismatch()
        self.collator = collator_for(model, tokenizer, self.schema)
        self.has_own_code = model.config.model_type.startswith("textaug")
        self.holds_words = self.collator.inputs.word_level

    def logits(self, rows: Examples) -> list[np.ndarray]:
        def read(some: Examples) -> list[np.ndarray]:
            return self._read(some, lambda inputs: self.model(**inputs).logits, len(self.target.classes))

        device = self.model.device
        few = sum(map(len, rows.sentences)) < _FAST_FROM
        if (
            few
            or self.holds_words
            or torch.is_autocast_enabled(device.type)
            or fast_dtype(device) == torch.float32
        ):
            return read(rows)
        # Rounding can only change a close call, so those rows are predicted again in full precision.
        with torch.autocast(device.type, fast_dtype(device)):
            logits = read(rows)
        close = [row for row, own in enumerate(logits) if self.target.margin(own) < _CLOSE_CALL]
        if close:
            for row, exact in zip(close, read(Examples(rows.table.take(close), rows.schema)), strict=True):
                logits[row] = exact
        return logits

    def features(self, rows: Examples) -> list[np.ndarray]:
        """What an encoder's linear head reads, for each row or word."""
        head, seen = self.model.classifier, list[torch.Tensor]()

        def run(inputs: dict[str, Any]) -> torch.Tensor:
            self.model(**inputs)
            return seen.pop()

        with head.register_forward_pre_hook(lambda _, given: seen.append(given[0])):
            return self._read(rows, run, head.in_features)

    def _read(self, rows: Examples, run: _Run, width: int) -> list[np.ndarray]:
        if not isinstance(self.target, PerWord):
            return self._in_batches(self.collator.encode_texts(rows), run)
        # A sentence that is too long for the model is tagged in parts.
        windows = [
            (row, ids, starts)
            for row, words in enumerate(rows.words(self.target))
            for ids, starts in self.collator.inputs.windows(words.texts)
        ]
        parts = [[np.empty((0, width), np.float32)] for _ in range(len(rows))]
        outputs = self._in_batches({"input_ids": [ids for _, ids, _ in windows]}, run)
        for (row, _, starts), values in zip(windows, outputs, strict=True):
            parts[row].append(values[starts])
        return list(map(np.concatenate, parts))

    @torch.no_grad()
    def _in_batches(self, encoded: Encoded, run: _Run) -> list[np.ndarray]:
        outputs: list[Any] = [None] * len(encoded["input_ids"])
        limit_threads_in_worker()
        self.model.eval()
        for rows, inputs in batches(encoded["input_ids"], self.collator.pad_id, self.model.device):
            if types := encoded.get("token_type_ids"):
                inputs["token_type_ids"] = padded([types[row] for row in rows], 0)[0].to(self.model.device)
            for row, values in zip(rows, run(inputs).float().cpu().numpy(), strict=True):
                outputs[row] = values
        return outputs

    def save(self, folder: Path) -> None:
        with without_progress_bars():
            self.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)


def _own_schema(model: Any) -> Schema:
    config = model.config
    classes = tuple(label for _, label in sorted(config.id2label.items()))
    target: Target = Classes("label", classes)
    if type(model).__name__.endswith("TokenClassification"):
        target = Tags("ner_tags", classes, entities=mark_entities(map(str, classes)))
    elif config.problem_type == MultiLabel.problem_type:
        target = MultiLabel("labels", classes)
    elif len(classes) == 1:
        target = Number("label", classes)
    texts = ("text", "text_pair") if getattr(config, "pairs", False) else ("text",)
    relation = bool(getattr(config, "marker_ids", None)) and getattr(config, "require_entities", True)
    return Schema(tuple(map(TextField, texts)), target, relation)


class SvmPredictor:
    """A `ClsSvmClassifier`. Its margins stand in for logits, so its probabilities are not calibrated."""

    library = "hf-textaug"
    has_own_code = holds_words = False

    def __init__(self, model: "ClsSvmClassifier", schema: Schema | None) -> None:
        self.model = model
        self.schema = schema or Schema((TextField("text"),), Classes("label", tuple(model.classes_.tolist())))
        self.target = self.schema.required_target()
        known = set(map(str, getattr(model, "classes_", ())))
        if not isinstance(self.target, Classes) or not known <= set(self.target.names):
            raise _mismatch()

    def texts(self, rows: Examples) -> list[str]:
        """The texts of a pair are read together, with the encoder's separator between them."""
        if len(rows.fields) == 1:
            return rows.fields[0]
        separator = Checkpoint.load(self.model.encoder).tokenizer().sep_token
        return [f" {separator} ".join(texts) for texts in zip(*rows.fields, strict=True)]

    def logits(self, rows: Examples) -> list[np.ndarray]:
        if not len(rows):
            return []
        margins = self.model.decision_function(self.texts(rows))
        if margins.ndim == 1:
            margins = np.column_stack((-margins, margins))
        logits = np.full((len(rows), len(self.target.classes)), -np.inf)
        logits[:, [self.target.names.index(str(label)) for label in self.model.classes_]] = margins
        return list(logits)

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)

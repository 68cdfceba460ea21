"""An untrained classifier that suits a training set."""

import logging
import math
from collections import Counter
from dataclasses import dataclass, fields
from typing import Any

import stopwordsiso
import transformers

from ...errors import MissingResource, TextAugError, unknown
from ...inference.checkpoint import Checkpoint, without_progress_bars
from ...lexicon import Vectors
from ..card import without_paths
from ..classifier import Classifier
from ..examples import Examples
from ..networks.entity_marker import EntityMarkerForSequenceClassification
from ..networks.layers import MARKERS
from ..networks.modeling import (
    AttBlstmForSequenceClassification,
    AttBlstmForTokenClassification,
    CnnForSequenceClassification,
    DeepCnnForSequenceClassification,
)
from ..svm import ClsSvmClassifier
from ..tokenization import embedding_table, word_tokenizer
from .settings import Settings

logger = logging.getLogger(__name__)

_FROM_THE_DATA = (
    "format_version marker_ids require_entities vocab_size pad_token_id freeze_embeddings encoder"
)
WORD_MODELS: dict[str, Any] = {
    "cnn": CnnForSequenceClassification,
    "att-blstm": AttBlstmForSequenceClassification,
    "deep-cnn": DeepCnnForSequenceClassification,
}


@dataclass(frozen=True)
class Schedule:
    """A model's defaults. It trains for about `steps`, within the bounds on epochs."""

    learning_rate: float
    batch_size: int
    steps: int
    fewest_epochs: int
    most_epochs: int
    max_grad_norm: float = 0.0
    plain_adam: bool = False  # a constant rate, and no weight decay

    def epochs(self, rows: int, batch_size: int) -> int:
        wanted = round(self.steps / math.ceil(rows / batch_size))
        return min(max(wanted, self.fewest_epochs), self.most_epochs)


_SCHEDULES = {
    "cnn": Schedule(2e-3, 32, 5000, 10, 50),
    "att-blstm": Schedule(4e-3, 32, 4500, 8, 40),
    "deep-cnn": Schedule(1e-3, 32, 1000, 5, 20, plain_adam=True),
}
_TAGGER_SCHEDULE = Schedule(8e-3, 16, 2000, 8, 50)
_ENCODER_SCHEDULE = Schedule(5e-5, 16, 1000, 3, 15, max_grad_norm=1.0)


def schedule_for(settings: Settings, task: str) -> Schedule:
    if (name := model_name(settings, task)) not in _SCHEDULES:
        return _ENCODER_SCHEDULE
    return _TAGGER_SCHEDULE if task == "tags" else _SCHEDULES[name]


def model_name(settings: Settings, task: str) -> str:
    """The model that was asked for, or the default for the task."""
    name = settings.model or ("att-blstm" if task == "tags" else "cnn")
    if task == "tags" and name in ("cnn", "deep-cnn", "svm"):
        raise TextAugError(
            f"The model {name!r} gives one label to a sentence. For tags, use att-blstm or an encoder."
        )
    return name


def likely_language(texts: list[str]) -> str | None:
    """The language whose stop words make up clearly the most of the texts, if there is one."""
    counts = Counter(word for text in texts[:2000] for word in text.lower().split())
    shares = {
        lang: sum(counts[word] for word in stopwordsiso.stopwords(lang)) / max(counts.total(), 1)
        for lang in sorted(stopwordsiso.langs())
    }
    first, second = sorted(shares, key=shares.__getitem__, reverse=True)[:2]
    return first if shares[first] > max(0.15, 1.15 * shares[second]) else None


def _vectors(settings: Settings, texts: list[str]) -> Vectors | None:
    if settings.vectors is not None:
        return None if settings.vectors == "none" else Vectors.load(settings.vectors, lang=settings.lang)
    try:
        if lang := settings.lang or likely_language(texts):
            return Vectors.default(lang)
        reason = "The language is not clear. Give lang or vectors."
    except MissingResource as error:
        reason = str(error)
    logger.warning("Word vectors are learnt from the training rows alone, which needs many rows. %s", reason)
    return None


def _checked(options: dict[str, Any], known: Any) -> dict[str, Any]:
    for name in options.keys() - set(known):
        raise unknown("option", name, known)
    return options


def _config_options(options: dict[str, Any], config_class: Any) -> dict[str, Any]:
    given = {field.name for field in fields(transformers.PreTrainedConfig)} | set(_FROM_THE_DATA.split())
    _checked(options, [field.name for field in fields(config_class) if field.name not in given])
    try:
        config_class(**options)
    except ValueError as error:
        raise TextAugError(f"The option {error}") from error
    return dict(options)


def _word_model(name: str, rows: Examples, settings: Settings, labels: dict) -> tuple[Any, Any, dict]:
    model_class: Any = AttBlstmForTokenClassification if rows.task == "tags" else WORD_MODELS[name]
    options = _config_options(settings.options, model_class.config_class)
    vectors = _vectors(settings, rows.sentences)
    tokenizer = word_tokenizer(rows.sentences, vectors, capitals=rows.task == "tags")
    table = None
    if vectors is None:
        options.setdefault("embedding_dim", 100)
    else:
        table = embedding_table(tokenizer, vectors, rows.sentences)
        options["embedding_dim"] = vectors.dim
    config = model_class.config_class(
        vocab_size=len(tokenizer),
        marker_ids=tokenizer.convert_tokens_to_ids(list(MARKERS)) if rows.task == "relation" else None,
        require_entities=rows.task == "relation",
        freeze_embeddings=vectors is not None if settings.freeze is None else settings.freeze,
        **labels,
        **options,
    )
    described = {"vectors": without_paths(vectors or "none"), "freeze": config.freeze_embeddings}
    return model_class(config, table), tokenizer, described


def _encoder_model(name: str, rows: Examples, settings: Settings, labels: dict) -> tuple[Any, Any, dict]:
    try:
        config = Checkpoint(name).config()
    except MissingResource as error:
        raise MissingResource(f"{error} The built-in models are {', '.join(WORD_MODELS)} and svm.") from error
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if rows.task == "tags":
        model = transformers.AutoModelForTokenClassification.from_pretrained(
            name,
            trust_remote_code=False,
            use_safetensors=True,
            ignore_mismatched_sizes=True,
            dtype="float32",
            **labels,
            **_checked(settings.options, list(config.to_dict())),
        )
        model.get_input_embeddings().requires_grad_(not settings.freeze)
    else:
        options = _config_options(settings.options, EntityMarkerForSequenceClassification.config_class)
        markers = {} if rows.task == "relation" else {"marker_ids": None}
        model = EntityMarkerForSequenceClassification.from_encoder(
            name, tokenizer, freeze_embeddings=bool(settings.freeze), **labels, **markers, **options
        )
    return model, tokenizer, {"freeze": bool(settings.freeze)}


def build(train: Any, settings: Settings | None = None) -> Classifier:
    """A new model for the labels, layout and words of `train`, with its tokenizer and collator."""
    settings = settings or Settings()
    rows = train if isinstance(train, Examples) else Examples.of(train, **settings.roles)
    if not len(rows):
        raise TextAugError("There are no rows to train on.")
    name, classes = model_name(settings, rows.task), rows.classes()
    if name == "svm":
        options = _checked(settings.options, ClsSvmClassifier().get_params())
        model, tokenizer = ClsSvmClassifier(**options), None
        described = {"encoder": without_paths(model.encoder)}
    else:
        id2label = dict(enumerate(map(str, classes)))
        labels = {"id2label": id2label, "label2id": {label: index for index, label in id2label.items()}}
        with without_progress_bars():
            make = _word_model if name in WORD_MODELS else _encoder_model
            model, tokenizer, described = make(name, rows, settings, labels)
    run = {"settings": {"model": without_paths(name), "lang": settings.lang, **settings.options, **described}}
    return Classifier(model, tokenizer, rows.task, classes, settings.metric or "", settings.roles, run)

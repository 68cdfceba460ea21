"""An untrained classifier that suits a training set."""

import logging
from collections import Counter
from dataclasses import fields, replace
from typing import Any

import stopwordsiso
import transformers

from ...errors import MissingResource, TextAugError, unknown
from ...inference.checkpoint import Checkpoint, without_progress_bars
from ...lexicon import Vectors
from ...schema.targets import Classes, PerWord, Target
from ..card import without_paths
from ..classifier import Classifier
from ..inputs.examples import Examples
from ..inputs.vocabulary import embedding_table, word_tokenizer
from ..networks.entity_marker import EntityMarkerForSequenceClassification
from ..networks.layers import MARKERS
from ..networks.modeling import (
    AttBlstmForSequenceClassification,
    AttBlstmForTokenClassification,
    CnnForSequenceClassification,
    DeepCnnForSequenceClassification,
)
from ..svm import ClsSvmClassifier
from .settings import Settings

logger = logging.getLogger(__name__)

_FROM_THE_DATA = """format_version marker_ids require_entities pairs vocab_size pad_token_id freeze_embeddings
    encoder label_mean label_scale"""
WORD_MODELS: dict[str, Any] = {
    "cnn": CnnForSequenceClassification,
    "att-blstm": AttBlstmForSequenceClassification,
    "deep-cnn": DeepCnnForSequenceClassification,
}


def model_name(settings: Settings, target: Target) -> str:
    """The model that was asked for, or the default for the target."""
    name = settings.model or ("att-blstm" if isinstance(target, PerWord) else "cnn")
    if isinstance(target, PerWord) and name in ("cnn", "deep-cnn", "svm"):
        raise TextAugError(
            f"The model {name!r} gives one label to a sentence. For tags, use att-blstm or an encoder."
        )
    if name == "svm" and not isinstance(target, Classes):
        raise TextAugError(
            f"The SVM gives one class to a row. To predict {target.purpose}, use another model."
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
    if strange := options.keys() - set(known):
        raise unknown("option", min(strange), known)
    return options


def _config_options(options: dict[str, Any], config_class: Any) -> dict[str, Any]:
    given = {field.name for field in fields(transformers.PreTrainedConfig)} | set(_FROM_THE_DATA.split())
    _checked(options, [field.name for field in fields(config_class) if field.name not in given])
    try:
        config_class(**options)
    except ValueError as error:
        raise TextAugError(f"The option {error}") from error
    return dict(options)


def _word_model(name: str, rows: Examples, settings: Settings, target: Target) -> tuple[Any, Any, dict]:
    model_class: Any = AttBlstmForTokenClassification if isinstance(target, PerWord) else WORD_MODELS[name]
    options = _config_options(settings.options, model_class.config_class)
    vectors = _vectors(settings, rows.sentences)
    pairs = len(rows.schema.texts) > 1
    capitals = isinstance(target, PerWord)
    tokenizer = word_tokenizer(rows.sentences, vectors, lang=settings.lang, capitals=capitals, pairs=pairs)
    table = None
    if vectors is None:
        options.setdefault("embedding_dim", 100)
    else:
        table = embedding_table(tokenizer, vectors, rows.sentences)
        options["embedding_dim"] = vectors.dim
    config = model_class.config_class(
        vocab_size=len(tokenizer),
        marker_ids=tokenizer.convert_tokens_to_ids(list(MARKERS)) if rows.schema.relation else None,
        require_entities=rows.schema.relation,
        pairs=pairs,
        freeze_embeddings=vectors is not None if settings.freeze is None else settings.freeze,
        **target.config(),
        **options,
    )
    described = {"vectors": without_paths(vectors or "none"), "freeze": config.freeze_embeddings}
    return model_class(config, table), tokenizer, described


def _encoder_model(name: str, rows: Examples, settings: Settings, target: Target) -> tuple[Any, Any, dict]:
    try:
        checkpoint = Checkpoint(name)
        config = checkpoint.config()
    except MissingResource as error:
        raise MissingResource(f"{error} The built-in models are {', '.join(WORD_MODELS)} and svm.") from error
    source, revision = checkpoint.source, checkpoint.revision or "main"
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, revision=revision, trust_remote_code=False)
    if isinstance(target, PerWord):
        model = transformers.AutoModelForTokenClassification.from_pretrained(
            source,
            revision=revision,
            trust_remote_code=False,
            use_safetensors=True,
            ignore_mismatched_sizes=True,
            dtype="float32",
            **target.config(),
            **_checked(settings.options, list(config.to_dict())),
        )
        model.get_input_embeddings().requires_grad_(not settings.freeze)
    else:
        options = _config_options(settings.options, EntityMarkerForSequenceClassification.config_class)
        markers = {} if rows.schema.relation else {"marker_ids": None}
        model = EntityMarkerForSequenceClassification.from_encoder(
            source,
            tokenizer,
            revision,
            freeze_embeddings=bool(settings.freeze),
            **target.config(),
            **markers,
            **options,
        )
    return model, tokenizer, {"revision": checkpoint.revision, "freeze": bool(settings.freeze)}


def build(train: Any, settings: Settings | None = None) -> Classifier:
    """An untrained model for the target, layout and words of some rows, with its tokenizer and collator.

    Args:
        train: The training rows.
        settings: Which model, with which vectors and options.

    Example:
        >>> built = ta.models.build(ta.read("examples/reviews.csv"), ta.models.Settings(vectors="none"))
        >>> type(built.model).__name__, built.labels
        ('CnnForSequenceClassification', ['negative', 'positive'])
    """
    settings = settings or Settings()
    rows = train if isinstance(train, Examples) else Examples.of(train, **settings.roles)
    target = rows.learned_target()
    name = model_name(settings, target)
    if name == "svm":
        options = _checked(settings.options, ClsSvmClassifier().get_params())
        model, tokenizer = ClsSvmClassifier(**options), None
        described = {"encoder": without_paths(model.encoder)}
    else:
        with without_progress_bars():
            make = _word_model if name in WORD_MODELS else _encoder_model
            model, tokenizer, described = make(name, rows, settings, target)
    run = {"settings": {"model": without_paths(name), "lang": settings.lang, **settings.options, **described}}
    return Classifier(model, tokenizer, replace(rows.schema, target=target), settings.metric or "", run)

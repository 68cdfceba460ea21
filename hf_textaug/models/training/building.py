"""An untrained classifier that suits a training set."""

import logging
from dataclasses import fields, replace
from typing import Any

import transformers

from ...embedding import detach
from ...errors import MissingResource, TextAugError, unknown
from ...inference.checkpoint import Checkpoint, quiet_loading, without_progress_bars
from ...lexicon import Vectors, likely_language
from ...schema import Schema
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
from .settings import BUILT_IN, Settings

logger = logging.getLogger(__name__)

_FROM_THE_DATA = """format_version marker_ids require_entities pairs vocab_size pad_token_id freeze_embeddings
    encoder label_mean label_scale prompt_ids votes"""
CHOSEN_MODELS = ("auto", "frozen")  # these pick their own encoder
WORD_MODELS: dict[str, Any] = {
    "cnn": CnnForSequenceClassification,
    "att-blstm": AttBlstmForSequenceClassification,
    "deep-cnn": DeepCnnForSequenceClassification,
}


def model_name(settings: Settings, target: Target) -> str:
    """The model that was asked for, or the word model for the target."""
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


def check_model(settings: Settings, target: Target) -> None:
    """Refuse a model that does not suit the target, or that cannot be found."""
    if (name := model_name(settings, target)) not in BUILT_IN:
        _encoder(name)


def _encoder(name: str) -> Checkpoint:
    try:
        checkpoint = Checkpoint(name)
        checkpoint.config()
    except MissingResource as error:
        raise MissingResource(f"{error} The built-in models are {', '.join(BUILT_IN)}.") from error
    return checkpoint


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


def _word_model(
    name: str, rows: Examples, texts: list[str], settings: Settings, target: Target
) -> tuple[Any, Any, dict]:
    model_class: Any = AttBlstmForTokenClassification if isinstance(target, PerWord) else WORD_MODELS[name]
    options = _config_options(settings.options, model_class.config_class)
    vectors = _vectors(settings, texts)
    pairs = len(rows.schema.texts) > 1
    capitals = isinstance(target, PerWord)
    tokenizer = word_tokenizer(texts, vectors, lang=settings.lang, capitals=capitals, pairs=pairs)
    table = None
    if vectors is None:
        options.setdefault("embedding_dim", 100)
    else:
        table = embedding_table(tokenizer, vectors, texts)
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
    checkpoint = _encoder(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        checkpoint.source, revision=checkpoint.revision or "main", trust_remote_code=False
    )
    head = {} if rows.schema.relation else {"marker_ids": None}
    model = _with_head(checkpoint, tokenizer, target, settings, None, head)
    return model, tokenizer, {"revision": checkpoint.revision, "freeze": bool(settings.freeze)}


def _with_head(
    checkpoint: Checkpoint,
    tokenizer: Any,
    target: Target,
    settings: Settings,
    layers: int | None,
    head: dict[str, Any],
) -> Any:
    source, revision = checkpoint.source, checkpoint.revision or "main"
    if not isinstance(target, PerWord):
        options = _config_options(settings.options, EntityMarkerForSequenceClassification.config_class)
        given = {"freeze_embeddings": bool(settings.freeze), **target.config(), **head, **options}
        return EntityMarkerForSequenceClassification.from_encoder(
            source, tokenizer, revision, layers, **given
        )
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        source,
        revision=revision,
        trust_remote_code=False,
        ignore_mismatched_sizes=True,
        dtype="float32",
        **target.config(),
        **_checked(settings.options, list(checkpoint.config().to_dict())),
    )
    model.get_input_embeddings().requires_grad_(not settings.freeze)
    return detach(model)  # a model that is trained again may list the methods of its last run


def pretrained_classifier(
    name: str, tokenizer: Any, rows: Examples, settings: Settings, layers: int | None, head: dict[str, Any]
) -> Classifier:
    """A chosen encoder, with these settings of its head. Its table is frozen unless `freeze` is False."""
    checkpoint, target = Checkpoint(name), rows.learned_target()
    settings = replace(settings, freeze=settings.freeze is not False)
    with quiet_loading():
        model = _with_head(checkpoint, tokenizer, target, settings, layers, head)
    described = {
        "encoder": without_paths(name),
        "revision": checkpoint.revision,
        "layers": layers,
        "freeze": settings.freeze,
    }
    return _classifier(
        model, tokenizer, replace(rows.schema, target=target), settings, str(settings.model), described
    )


def _classifier(
    model: Any, tokenizer: Any, schema: Schema, settings: Settings, name: str, described: dict[str, Any]
) -> Classifier:
    run = {"settings": {"model": without_paths(name), "lang": settings.lang, **settings.options, **described}}
    return Classifier(model, tokenizer, schema, settings.metric or "", run)


def build(train: Any, settings: Settings | None = None) -> Classifier:
    """An untrained model for the target, layout and words of some rows, with its tokenizer and collator.

    Args:
        train: The training rows.
        settings: Which model, with which vectors and options. By default it is a word model.

    Example:
        >>> built = ta.models.build(ta.read("examples/reviews.csv"), ta.models.Settings(vectors="none"))
        >>> type(built.model).__name__, built.labels
        ('CnnForSequenceClassification', ['negative', 'positive'])
    """
    settings = settings or Settings()
    rows = train if isinstance(train, Examples) else Examples.of(train, **settings.roles)
    if settings.model in CHOSEN_MODELS:
        raise TextAugError(
            f"The model {settings.model!r} is chosen and trained in one go. Call fit, or name a model."
        )
    return build_named(rows, settings, [])


def build_named(rows: Examples, settings: Settings, more_texts: list[str]) -> Classifier:
    """`build`, where a word model is to know the words of `more_texts` too."""
    target = rows.learned_target()
    name = model_name(settings, target)
    if name == "svm":
        options = _checked(settings.options, ClsSvmClassifier().get_params())
        model, tokenizer = ClsSvmClassifier(**options), None
        described = {"encoder": without_paths(model.encoder)}
    elif name in WORD_MODELS:
        model, tokenizer, described = _word_model(name, rows, rows.sentences + more_texts, settings, target)
    else:
        with without_progress_bars():
            model, tokenizer, described = _encoder_model(name, rows, settings, target)
    return _classifier(model, tokenizer, replace(rows.schema, target=target), settings, name, described)

"""Methods by name, and what `auto` stands for. docs/results.md says how that was chosen, and what it gains."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import MISSING, dataclass, field, fields
from enum import Enum
from pathlib import Path
from typing import Any

from . import augmenters, embedding
from .augmenters import (
    AEDA,
    Augmenter,
    ClauseSwap,
    Compose,
    ContextCrop,
    ContextInsert,
    ContextSplice,
    FittingWords,
    MentionReplace,
    OneOf,
    Reword,
    Shorten,
)
from .embedding import Consistency, EmbeddingMethod
from .embedding.attachment import FOR_ENCODERS, FOR_WORD_MODELS
from .errors import TextAugError, unknown
from .lexicon import language_code, likely_language
from .schema import Schema
from .schema.sentences import sentences
from .schema.sources import tables
from .schema.targets.scores import NO_RELATION
from .storage import digest

# The augmenters that a name alone can build, by their class's name in kebab case.
TEXT_METHODS = {
    re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower(): kind
    for name, kind in sorted(Augmenter.registry.items())
    if name in augmenters.__all__ and all(setting.default is not MISSING for setting in fields(kind))
}
PIPELINES = ("auto", "natural", "noisy")  # `auto` is `natural`, but for a small model in training `noisy`
FEW_ROWS = 2000  # below this, a run takes the settings for few labels
_WORD_EDITS = ("random-delete", "random-swap", "aeda", "typos", "similar-words", "random-insert", "synonyms")


class ModelKind(Enum):
    NONE = "the copies are for people to keep and read"
    NETWORK = "a word model, or an encoder that is named"
    TUNED_ENCODER = "an encoder on the schedule that suits it, which edits of the text do not help"
    LINEAR = "a linear model on fixed features"


@dataclass(frozen=True)
class Policy:
    """The defaults for one kind of row.

    Args:
        noisy: Gives the rough edits that help a small model, for a schema and a language.
        embedding: What `auto` adds to them in training.
        for_encoder: All that `auto` does for the model "auto", on few rows.
        compared: The methods of a study.
        searched: Those that `tune` searches among, in the order in which it chains them.
    """

    noisy: Callable[[Schema, str | None], list[Augmenter]]
    embedding: tuple[EmbeddingMethod, ...]
    compared: tuple[str, ...]
    searched: tuple[str, ...]
    for_encoder: tuple[EmbeddingMethod, ...] = ()


def _relation_steps(schema: Schema, lang: str | None) -> list[Augmenter]:
    """One edit a row teaches nearly as much as several, and loses half as many labels."""
    edits: list[Augmenter] = [
        ContextSplice(lang=lang, same_label=False),
        ContextCrop(lang=lang),
        ContextInsert(lang=lang),
    ]
    if schema.label:  # two entities without a relation might get one with other mentions
        edits.insert(0, MentionReplace(lang=lang, skip_labels=NO_RELATION))
    return [OneOf(edits)]


def _entity_steps(schema: Schema, lang: str | None) -> list[Augmenter]:
    if schema.links:  # the words around the entities may say how they are related
        return [MentionReplace(lang=lang, p=0.7)]
    return [MentionReplace(lang=lang, p=0.7), ContextSplice(lang=lang, p=0.5, same_label=False)]


def _sentence_steps(schema: Schema, lang: str | None) -> list[Augmenter]:
    return [AEDA(lang=lang)]


def _natural_steps(schema: Schema, lang: str | None, english: bool) -> list[Augmenter]:
    """The surest edits come first, and each of the others gets the rows that are still unchanged."""
    edits: list[Augmenter] = [ClauseSwap(lang=lang), FittingWords(lang=lang)]
    if english:
        # A rewording means what its words did, so as a last resort it may reword a cue.
        surest = OneOf([Reword(rate=0.05), Compose([Reword(rate=0.05), Shorten()]), Shorten()], fallback=True)
        edits = [surest, Reword(rate=0.05, unprotect=("cues",)), ClauseSwap(lang="en")]
    if schema.links:  # a borrowed clause or word may deny a relation
        edits = edits[:1] if english else []
    annotated = any(text.spans or text.token_columns for text in schema.texts)
    if schema.label if schema.relation else annotated:
        mentions = MentionReplace(lang=lang, agree=True, skip_labels=NO_RELATION if schema.relation else ())
        edits = [Compose([mentions, edits[0]]), *edits[1:]] if english else [mentions, *edits]
    return [OneOf(edits, weights=[1] + [0] * (len(edits) - 1), fallback=True)]


POLICIES = {
    "relation": Policy(
        _relation_steps,
        FOR_WORD_MODELS,
        compared=("auto", "context-crop", "mention-replace"),
        searched=(
            "auto",
            "context-splice",
            "context-crop",
            "mention-replace",
            "context-insert",
            *_WORD_EDITS,
        ),
        for_encoder=FOR_ENCODERS,
    ),
    "entities": Policy(
        _entity_steps,
        (Consistency(),),
        compared=("auto", "mention-replace", "random-delete"),
        searched=("auto", "mention-replace", *_WORD_EDITS),
    ),
    "sentence": Policy(
        _sentence_steps,
        FOR_WORD_MODELS,
        compared=("auto", "random-delete", "aeda"),
        searched=("auto", *_WORD_EDITS),
    ),
}


def policy_for(schema: Schema) -> Policy:
    if schema.relation:
        return POLICIES["relation"]
    return POLICIES["entities" if schema.target and schema.target.finds_entities else "sentence"]


def encoder_methods(schema: Schema, rows: int) -> tuple[EmbeddingMethod, ...]:
    """With many rows, they would double the time of a long run for little gain."""
    return policy_for(schema).for_encoder if rows < FEW_ROWS else ()


def auto(
    data: Any, lang: str | None = None, seed: int = 0, *, noisy: bool = False, **roles: Any
) -> Augmenter:
    """A pipeline whose copies keep their label and read like real text, fitted on the training rows of `data`.

    It needs no vectors, no language and no download.

    Args:
        data: A data set; of a `DatasetDict`, only `train` is read.
        lang: The text's language code.
        seed: Another seed gives other variants.
        noisy: Make rough edits instead. They keep the label too, and help a small model more.
        **roles: Which column is which, as in `Augmenter.on`.

    Example:
        >>> ta.auto(ta.read("examples/reviews.csv"), lang="en", noisy=True)
        Compose([AEDA(lang='en')])
    """
    return _auto(data, Schema.infer(data, **roles), lang, seed, noisy)


def _auto(data: Any, schema: Schema, lang: str | None, seed: int, noisy: bool) -> Augmenter:
    if noisy:
        steps = policy_for(schema).noisy(schema, lang)
    else:
        english = (
            language_code(lang) if lang else likely_language(sentences(schema, next(tables(data))))
        ) == "en"
        steps = _natural_steps(schema, lang, english)
    return Compose(steps, seed=seed).on(**schema.roles.declared()).fit(data, schema)


@dataclass(frozen=True)
class Method:
    """What a method does to the text and to the embeddings. `duplicate` appends unchanged copies, as a control."""

    text: Augmenter | None = None
    embedding: tuple[EmbeddingMethod, ...] = ()
    duplicate: bool = False

    def __bool__(self) -> bool:
        return bool(self.parts or self.duplicate)

    @property
    def parts(self) -> list[Any]:
        return [*self.embedding] if self.text is None else [self.text, *self.embedding]

    @property
    def digest(self) -> str:
        text = None if self.text is None else self.text.digest
        return digest(text, [method.to_dict() for method in self.embedding], self.duplicate)

    def python(self, lang: str | None = None, tagger: Any = None) -> str:
        """Lines that apply the method to a training set `ds` and a `model` under any Trainer."""
        if not self.parts:
            return ""
        lines = [f"train_dataset = online(ds, {self.text or 'none'!r}, tokenizer=tokenizer)"]
        if self.embedding:
            arguments = list(map(repr, self.embedding))
            if any(method.needs_tagger for method in self.embedding):
                arguments += [f"lang={lang!r}", f"tagger={tagger!r}"] if tagger else [f"lang={lang!r}"]
            arguments.append("tokenizer=tokenizer")
            lines.append(f"attach(model, {', '.join(arguments)})")
        code = "\n".join(lines)
        public = {
            "online",
            "Tagger",
            "Vectors",
            "WordLists",
            "WordNet",
            *augmenters.__all__,
            *embedding.__all__,
        }
        names = sorted(public.intersection(re.findall(r"(\w+)[(.]", code)))
        return f"from hf_textaug import {', '.join(names)}\n\n{code}"


@dataclass(frozen=True)
class MethodParser:
    """Turns what a user gives as a method into a `Method`, for every command.

    Args:
        data: The training rows, on which `auto` is fitted.
        schema: Gives their schema. Only `auto` asks, since a saved pipeline may know columns that no guess finds.
        roles: What was declared about the columns.
        settings: Each augmenter that is named gets those of these that it takes, such as `lang` and `rate`.
        required: The settings that some augmenter must take.
        no_embeddings: Why embedding methods cannot be used, if they cannot. `auto` then edits only the text.
        model: The kind of model that will be trained, on which `auto` depends.
    """

    data: Any
    schema: Callable[[], Schema]
    roles: Mapping[str, Any]
    settings: Mapping[str, Any] = field(default_factory=dict)
    required: Collection[str] = ()
    no_embeddings: str | None = None
    model: ModelKind = ModelKind.NONE

    def parse(self, method: Any) -> Method:
        """`method` is a name, names joined by "+", a saved pipeline, an object, or a list of those."""
        items = _items(method)
        named = [TEXT_METHODS[item] for item in items if isinstance(item, str) and item in TEXT_METHODS]
        taken = {setting.name for kind in named for setting in fields(kind)}
        if idle := set(self.required) - taken:
            raise TextAugError(
                f"The method {method} takes no --{min(idle).replace('_', '-')}. Leave it out, or choose another method."
            )
        parts = [part for item in items for part in self._parts(item)]
        edits = [part for part in parts if isinstance(part, Augmenter)]
        layer = tuple(part for part in parts if isinstance(part, EmbeddingMethod))
        if layer and self.no_embeddings:
            raise TextAugError(
                f"{layer[0].name()} changes embeddings, {self.no_embeddings}. Use a text method."
            )
        text = Compose(edits) if len(edits) > 1 else next(iter(edits), None)
        if text is not None and self.roles:
            text = text.on(**self.roles)
        return Method(text, layer, duplicate="duplicate" in items)

    def _parts(self, item: Any) -> list[Any]:
        if isinstance(item, Augmenter | EmbeddingMethod):
            return [item]
        if not isinstance(item, str | Path):
            raise TextAugError(f"{item!r} is no method. Give a name, an augmenter or an embedding method.")
        name, given = str(item), {key: value for key, value in self.settings.items() if value is not None}
        if name in ("none", "duplicate"):
            return []
        if name == "auto" and self.model is ModelKind.TUNED_ENCODER:
            return [*encoder_methods(self.schema(), len(self.data))]
        if name in PIPELINES:
            schema, training = self.schema(), name == "auto" and self.model is not ModelKind.NONE
            text = _auto(
                self.data, schema, given.get("lang"), given.get("seed", 0), training or name == "noisy"
            )
            return [text, *policy_for(schema).embedding] if training and not self.no_embeddings else [text]
        if kind := TEXT_METHODS.get(name):
            return [kind(**{each.name: given[each.name] for each in fields(kind) if each.name in given})]
        if name in EmbeddingMethod.registry:
            return [EmbeddingMethod.registry[name]()]
        if "/" not in name and not Path(name).exists():
            choices = [*PIPELINES, "none", "duplicate", *TEXT_METHODS, *EmbeddingMethod.registry]
            raise TextAugError(f"{unknown('method', name, choices)} Or name a saved pipeline's folder.")
        saved = Augmenter.from_pretrained(name)  # it keeps its own language
        return [saved.with_settings(seed=given.get("seed", saved.seed))]


def _items(method: Any) -> list[Any]:
    if method is None:
        return []
    if isinstance(method, Method):
        return [*method.parts, "duplicate"] if method.duplicate else method.parts
    if isinstance(method, str) and not Path(method).is_dir():
        return method.split("+")
    if isinstance(method, list | tuple):
        return [item for part in method for item in _items(part)]
    return [method]

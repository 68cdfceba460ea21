"""From a method's name to what it does to the text and to the embeddings."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import __all__ as PUBLIC_NAMES
from . import augmenters
from .augmenters import Augmenter, Compose
from .data.auto import auto
from .embedding.methods import NAMES, Consistency, EmbeddingMethod
from .errors import TextAugError, unknown
from .models.examples import Examples
from .storage import digest

__all__ = ["NAMES", "Method", "resolve"]

# The embedding-level half of `auto` for each task. docs/results.md says how it was chosen.
AUTO_EMBEDDING: dict[str, tuple[EmbeddingMethod, ...]] = {
    "relation": (Consistency(weight=0.5),),
    "sentence": (Consistency(weight=0.5),),
    "tags": (Consistency(),),
}


@dataclass(frozen=True)
class Method:
    """`duplicate` is the control for appended copies: it appends them unchanged."""

    text: Augmenter | None = None
    embedding: tuple[EmbeddingMethod, ...] = ()
    duplicate: bool = False

    def __bool__(self) -> bool:
        return bool(self.parts or self.duplicate)

    @property
    def parts(self) -> list[Any]:
        return [*([] if self.text is None else [self.text]), *self.embedding]

    @property
    def digest(self) -> str:
        text = None if self.text is None else self.text.digest
        return digest(text, [method.to_dict() for method in self.embedding], self.duplicate)

    def python(self) -> str:
        """Lines that apply the method to a training set `ds` and a `model` under any Trainer."""
        lines = [] if self.text is None else [f"train_dataset = online(ds, {self.text!r})"]
        if self.embedding:
            needs_words = any(getattr(method, "pos", None) for method in self.embedding)
            arguments = [*map(repr, self.embedding), *["tokenizer=tokenizer, lang=lang"] * needs_words]
            lines.append(f"attach(model, {', '.join(arguments)})")
        code = "\n".join(lines)
        names = sorted(set(re.findall(r"(\w+)[(.]", code)) & set(PUBLIC_NAMES))
        return code and f"from hf_textaug import {', '.join(names)}\n\n{code}"


def _parts(method: Any, train: Any, roles: dict[str, Any], embedding: bool, **settings: Any) -> list[Any]:
    if isinstance(method, Method):
        return method.parts + ["duplicate"] * method.duplicate
    if isinstance(method, Augmenter | EmbeddingMethod) or method == "duplicate":
        return [method]
    if method is None or method == "none":
        return []
    if isinstance(method, str) and "+" in method and not Path(method).is_dir():
        method = method.split("+")
    if isinstance(method, list | tuple):
        return [part for item in method for part in _parts(item, train, roles, embedding, **settings)]
    if not isinstance(method, str | Path):
        raise TextAugError(f"{method!r} is no method. Give a name, an augmenter or an embedding method.")
    if method == "auto":
        text = auto(train, lang=settings["lang"], seed=settings["seed"], **roles)
        return [text, *(AUTO_EMBEDDING[Examples.of(train, **roles).task] if embedding else ())]
    if method in NAMES:
        return [NAMES[str(method)]()]
    if method not in augmenters.NAMES and "/" not in str(method) and not Path(method).is_dir():
        raise unknown("method", str(method), ["none", "auto", "duplicate", *augmenters.NAMES, *NAMES])
    return [
        augmenters.by_name(
            str(method), **{name: value for name, value in settings.items() if value is not None}
        )
    ]


def resolve(
    method: Any,
    train: Any,
    *,
    lang: str | None = None,
    vectors: Any = None,
    tagger: Any = None,
    seed: int = 0,
    roles: dict[str, Any] | None = None,
    embedding: bool = True,
) -> Method:
    """`method` is a name, names joined by "+", a saved pipeline, an object, or a list of those.

    `embedding` says whether the model has an embedding layer; without one, `auto` edits only the text.
    """
    vectors = None if vectors == "none" else vectors
    parts = _parts(
        method, train, roles or {}, embedding, lang=lang, vectors=vectors, tagger=tagger, seed=seed
    )
    edits = [part for part in parts if isinstance(part, Augmenter)]
    layer = tuple(part for part in parts if isinstance(part, EmbeddingMethod))
    if layer and not embedding:
        raise TextAugError(
            f"{layer[0].name()} changes embeddings, which the SVM does not train. Use a text method."
        )
    text = Compose(edits) if len(edits) > 1 else next(iter(edits), None)
    return Method(text.on(**roles) if text is not None and roles else text, layer, "duplicate" in parts)

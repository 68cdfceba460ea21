"""Pipelines as JSON: on disk, on the Hub, and back without running any code."""

import re
from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

from .. import versions
from ..errors import MissingResource, TextAugError, unknown
from ..resources import Resource
from ..schema import Schema
from ..serialization import Format, damaged, fetch
from ..storage import atomic_write
from .cues import Cues

Pipeline = Any  # an Augmenter, whose module imports this one
FILE_NAME = "augmenter.json"
_FORMAT = Format(
    versions.PIPELINE_FORMAT,
    {"behaviour_version": int, "augmenter": dict, "roles": dict, "schema": dict | None, "cues": dict | None},
    migrations={1: lambda saved: saved | {"schema": None, "cues": None}},
)
_CARD_HEAD = "---\nlibrary_name: hf-textaug\ntags:\n- text-augmentation\n---\n"


def describe(augmenter: Pipeline) -> dict[str, Any]:
    """JSON that differs whenever a setting does, for digests."""

    def name(thing: Any) -> Any:
        if isinstance(thing, Resource):
            return thing.digest
        from datasets.fingerprint import Hasher

        return Hasher.hash(thing)

    return _pipeline(augmenter, name)


def save(augmenter: Pipeline, folder: Path) -> None:
    def store(thing: Any) -> Any:
        if isinstance(thing, Resource):
            return {"resource": thing.save(folder)}
        raise TextAugError(
            f"{thing!r} cannot be saved as JSON. Save the pipeline without it, and add it on loading."
        )

    for step in augmenter.walk():
        _refuse_server(step.settings())
    saved = {"behaviour_version": versions.EDITS, **_pipeline(augmenter, store)}
    card = folder / "README.md"
    if not card.exists() or card.read_text(encoding="utf-8").startswith(_CARD_HEAD):
        with atomic_write(card) as draft:
            draft.write_text(_card(augmenter), encoding="utf-8")
    _FORMAT.write(folder / FILE_NAME, saved)  # last, so that it never names a file that is not there


def load(
    source: str | Path, registry: Mapping[str, type], **hub_options: Any
) -> tuple[Pipeline, dict[str, Any]]:
    """The pipeline, and what it had learnt from its rows."""
    # The settings first, so that a wrong name does not fetch a whole model.
    if not (fetch(source, "pipeline", [FILE_NAME], **hub_options) / FILE_NAME).is_file():
        raise MissingResource(f"{source} holds no {FILE_NAME}. Name a folder written by save_pretrained.")
    folder = fetch(source, "pipeline", ["*"], **hub_options)

    def decode(value: Any) -> Any:
        match value:
            case list():
                return tuple(map(decode, value))
            case {"type": str(name), "settings": dict(settings)}:
                return _build(registry, name, {key: decode(inner) for key, inner in settings.items()})
            case {"resource": dict(spec)}:
                return Resource.restore(spec, folder)
            case {"pattern": str(pattern), "flags": int(flags)}:
                return re.compile(pattern, flags)
            case {"mapping": dict(mapping)}:
                return mapping
            case dict():
                raise TextAugError(f"Unknown setting in {FILE_NAME}: {sorted(value)}. Upgrade hf-textaug.")
        return value

    saved = _FORMAT.read(folder / FILE_NAME)
    try:
        learnt = {
            "schema": saved["schema"] and Schema.from_dict(saved["schema"]),
            "cues": saved["cues"] and Cues.from_dict(saved["cues"]),
        }
        return decode(saved["augmenter"]).on(**saved["roles"]), learnt
    except TextAugError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, re.error) as error:
        raise damaged(folder / FILE_NAME) from error


def _refuse_server(settings: Mapping[str, Any]) -> None:
    """Whoever loads a pipeline would send their text and their key to a server that they had not named."""
    if settings.get("base_url"):
        raise TextAugError(
            "A saved pipeline may not name a server. Leave that step out, and add it on loading."
        )


def _build(registry: Mapping[str, type], name: str, settings: dict[str, Any]) -> Pipeline:
    if name not in registry:
        raise TextAugError(
            f"{unknown('augmenter', name, registry)} If the class is your own, import it first."
        )
    _refuse_server(settings)
    types = {setting.name: get_args(setting.type) or (setting.type,) for setting in fields(registry[name])}
    for key, value in settings.items():
        if key not in types:
            raise unknown(f"setting of {name}", key, types)
        # A bare name could be any path on this machine; a saved resource is confined to its folder.
        wants_resource = any(isinstance(kind, type) and issubclass(kind, Resource) for kind in types[key])
        if wants_resource and not isinstance(value, Resource | None):
            raise TextAugError(
                f"The setting {key!r} of {name} is not a saved resource. Save the pipeline again."
            )
    return registry[name](**settings)


def _pipeline(augmenter: Pipeline, other: Callable[[Any], Any]) -> dict[str, Any]:
    def encode(value: Any) -> Any:
        if isinstance(value, str | int | float | None):
            return value
        if isinstance(value, tuple | list):
            return list(map(encode, value))
        if isinstance(value, re.Pattern):
            return {"pattern": value.pattern, "flags": value.flags}
        if isinstance(value, Mapping):
            return {"mapping": dict(value)}
        if hasattr(value, "rewrite"):
            return {
                "type": type(value).__name__,
                "settings": {k: encode(v) for k, v in value.settings().items()},
            }
        return other(value)

    roles = {role: other(v) if callable(v) else v for role, v in augmenter.roles.declared().items()}
    schema = augmenter.schema and augmenter.schema.to_dict()
    cues = augmenter.cues and augmenter.cues.to_dict()
    return {"augmenter": encode(augmenter), "roles": roles, "schema": schema, "cues": cues}


def _card(augmenter: Pipeline) -> str:
    """Names only our own classes and numbers: a user's words and paths stay in the JSON."""
    steps = []
    for step in augmenter.walk():
        numbers = [f"{k}={v}" for k, v in step.settings().items() if isinstance(v, int | float)]
        steps.append(f"- `{type(step).__name__}`: {', '.join(numbers)}\n")
    values = [(key, value) for step in augmenter.walk() for key, value in step.settings().items() if value]
    holds = ["This pipeline holds no training text."]
    if augmenter.cues or any(key in ("pool", "mentions") for key, _ in values):
        holds = ["**This pipeline holds training text**: words, mentions or contexts, in `augmenter.json`."]
    if any(isinstance(value, Resource) for _, value in values):
        holds.append("Vectors or a tagger made from your own corpus are saved here too, with its vocabulary.")
    return (
        f"{_CARD_HEAD}\n# Text augmentation pipeline\n\n{''.join(steps)}\n"
        "```python\nimport hf_textaug as ta\n\n"
        'aug = ta.Augmenter.from_pretrained("FOLDER_OR_REPOSITORY")\nta.augment(ds, aug, copies=4)\n```\n\n'
        f"{' '.join(holds)}\n"
    )

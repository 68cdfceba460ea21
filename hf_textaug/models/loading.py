"""Reading a saved classifier, of this release or an earlier one."""

from pathlib import Path
from typing import Any

import transformers
from safetensors import SafetensorError

from .. import versions
from ..errors import TextAugError
from ..inference.checkpoint import without_progress_bars
from ..inference.device import best_device
from ..schema import Roles, Schema
from ..schema.fields import TextField
from ..schema.schemes import mark_entities
from ..schema.targets import Classes, Tags, Target
from ..serialization import Content, Format, damaged
from ..storage import inside
from .folders import CLASSIFIER_FILE, SVM_FILE, check_self_contained, fetch_model


def _with_schema(saved: Content) -> Content:
    """Format 1 had a task, labels and the declared roles in the place of a schema."""
    task, classes, roles = (
        saved.pop("task"),
        tuple(saved.pop("labels")),
        Roles().updated(**saved.pop("roles")),
    )
    target: Target = Classes(roles.label or "label", classes)
    if task == "tags":
        target = Tags(roles.tags or "ner_tags", classes, entities=mark_entities(map(str, classes)))
    text = TextField(roles.tokens or next(iter(roles.text), "text"))
    schema = Schema((text,), target, relation=task == "relation", roles=roles)
    return saved | {"schema": schema.to_dict(), "files": []}


CLASSIFIER_FORMAT = Format(
    versions.CLASSIFIER_FORMAT,
    {"schema": dict, "metric": str, "run": dict, "files": list},
    migrations={1: _with_schema},
)


def load_parts(source: str | Path, **hub_options: Any) -> dict[str, Any]:
    """The arguments of `Classifier`."""
    folder, parts = fetch_model(source, **hub_options), {}
    if (folder / CLASSIFIER_FILE).exists():
        saved = CLASSIFIER_FORMAT.read(folder / CLASSIFIER_FILE)
        parts = {"schema": Schema.from_dict(saved["schema"]), "metric": saved["metric"], "run": saved["run"]}
        for name in map(str, saved["files"]):
            if not name.endswith((".md", ".py", ".jinja")) and not inside(folder, name).exists():
                raise damaged(folder / name)
    if (folder / SVM_FILE).exists():
        from .svm import ClsSvmClassifier

        return parts | {"model": ClsSvmClassifier.from_pretrained(folder)}
    if not (folder / "config.json").exists():
        raise TextAugError(f"{source} holds no finished model. If its training was cut short, run it again.")
    check_self_contained(folder)
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        tags = any(name.endswith("TokenClassification") for name in config.architectures or ())
        auto_class = getattr(transformers, f"AutoModelFor{'Token' if tags else 'Sequence'}Classification")
        with without_progress_bars():
            model, report = auto_class.from_pretrained(
                folder, trust_remote_code=False, use_safetensors=True, output_loading_info=True
            )
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise TextAugError(f"Cannot load the model in {source}: {str(error).splitlines()[0]}") from error
    if missing := sorted(report["missing_keys"]):
        raise TextAugError(f"The model in {source} lacks the weights {missing[0]}. Train it first.")
    return parts | {"model": model.to(best_device()), "tokenizer": tokenizer}

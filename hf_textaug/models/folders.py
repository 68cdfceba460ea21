"""Model folders: fetching them, reading a stranger's with care, and replacing only our own."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import TextAugError
from ..inference.checkpoint import MODEL_FILES
from ..serialization import fetch, read_json
from ..storage import inside

CLASSIFIER_FILE, SVM_FILE, RUN_FILE = "classifier.json", "svm.json", "run.json"
DRAFTS = ".partial-checkpoints"
_DATA_FILES = [*MODEL_FILES.split(), CLASSIFIER_FILE, SVM_FILE, "model-*/*"]
# What a folder may hold where classifier.json has no list of its files: in format 1, and for a bare SVM.
_UNLISTED_FILES = f"""{SVM_FILE} README.md config.json model.safetensors svm.safetensors tokenizer.json
    tokenizer_config.json special_tokens_map.json chat_template.jinja configuration.py layers.py modeling.py
    entity_marker.py"""
_SETTINGS_FILES = ("*config.json", "*.index.json", "special_tokens_map.json")
_PATH_SETTINGS = ("transformers_weights", "weight_map", "vocab", "merges", "init_inputs")
_PLAIN_ATTENTION = (None, "eager", "sdpa")


def fetch_model(source: str | Path, **hub_options: Any) -> Path:
    """A local folder as it is, or the data files of a Hub repository."""
    return fetch(source, "model", _DATA_FILES, **hub_options)


def _entries(settings: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(settings, dict):
        return
    for name, value in settings.items():
        yield name, value
        if name != "label2id":
            yield from _entries(value)


def _named_files(name: str, value: Any) -> list[str]:
    if not name.endswith(("_file", "_files")) and name not in _PATH_SETTINGS:
        return []
    values = list(value.values()) if isinstance(value, dict) else value
    return [path for path in (values if isinstance(values, list) else [values]) if isinstance(path, str)]


def check_self_contained(folder: Path) -> None:
    """Refuse settings that would make transformers read outside the folder, or fetch a kernel's code."""
    if (folder / "adapter_config.json").exists():
        raise TextAugError(f"{folder} holds an adapter, which names a model elsewhere. Merge it first.")
    for file in (file for pattern in _SETTINGS_FILES for file in folder.glob(pattern)):
        for name, value in _entries(read_json(file)):
            if name.endswith("_implementation") and value not in _PLAIN_ATTENTION:
                raise TextAugError(f"{file} asks for the kernel {value!r}, which is code. Remove {name!r}.")
            for path in _named_files(name, value):
                if not inside(folder, path).is_file():  # a tokenizer would look in the working directory
                    raise TextAugError(f"{file} names {path!r}, which is not in its folder. Remove {name!r}.")


def holds_model(folder: Path) -> bool:
    markers = (folder / name for name in (CLASSIFIER_FILE, SVM_FILE))
    return any(marker.is_file() and b'"format_version"' in marker.read_bytes() for marker in markers)


def checkpoints(folder: Path) -> list[Path]:
    """The checkpoints that `fit` wrote into a folder, oldest first."""
    found = [marker.parent for marker in folder.glob(f"checkpoint-*/{RUN_FILE}")]
    numbered = [path for path in found if re.fullmatch(r"checkpoint-\d+", path.name)]
    return sorted(numbered, key=lambda path: (len(path.name), path.name))


def _listed_files(folder: Path) -> list[str]:
    try:
        return list(map(str, read_json(folder / CLASSIFIER_FILE).get("files", ())))
    except (TextAugError, TypeError):
        return []


def check_replaceable(folder: Path) -> None:
    """A model replaces its folder as a whole, so the folder may hold only what this package wrote there."""
    if folder.exists() and not folder.is_dir():
        raise TextAugError(f"{folder} is a file, and a model needs a folder. Choose another name.")
    ours = {DRAFTS, *(path.name for path in checkpoints(folder))}
    if holds_model(folder):
        ours.update([CLASSIFIER_FILE, *(_listed_files(folder) or _UNLISTED_FILES.split())])
    if (folder / SVM_FILE).is_file():
        ours.update(re.findall(r'"files": "(model-\w+)"', (folder / SVM_FILE).read_text(errors="replace")))
    for file in folder.glob("*"):
        if file.name not in ours:
            raise TextAugError(
                f"{folder} holds {file.name!r}, which a model would replace. Choose another folder."
            )

"""The command line that trains a set-up."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..models import Settings
from .findings import BASELINE


def train_command(
    source: Mapping[str, Any], settings: Settings, method: Any, unlabelled: bool = False
) -> str | None:
    """None where a setting or the method is an object, which only Python can pass.

    `source` names the files and how to read them, and `unlabelled` says whether the set-up had such rows.
    """
    given = {
        setting.name: value
        for setting in fields(Settings)
        if (value := getattr(settings, setting.name)) != getattr(Settings(), setting.name)
    }
    files = dict(source)
    if not unlabelled:  # then only the comparison of set-ups needed dev rows, and not self-training
        given.pop("dev_share", None)
        files.pop("unlabelled", None)
    options, roles = given.pop("options", {}), dict(given.pop("roles", {}))
    class_names = roles.pop("class_names", {})
    if roles.keys() & {"edits", "relabel"}:  # `train` has no options for these
        return None
    if "tokens" in roles:
        roles["text"] = roles.pop("tokens")
    if method != "auto":
        given["method"] = method or BASELINE
    words = ["hf-textaug", "train", str(files.pop("train")), "-o", "model"]
    for name, value in (files | given | roles).items():
        listed = value if name in roles and isinstance(value, list | tuple) else [value]
        if name == "only_labels" or not all(isinstance(item, str | Path | int | float) for item in listed):
            return None
        words += _flag(name, value if isinstance(value, bool) else ",".join(map(str, listed)))
    for name, value in options.items():
        words += _flag("option", f"{name}={value if isinstance(value, str) else json.dumps(value)}")
    for column, names in class_names.items():
        words += _flag("class_names", f"{column}={','.join(names)}")
    return shlex.join(words)


def _flag(name: str, value: Any) -> list[str]:
    """An option of the command line, with its value."""
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    return [f"--{flag}={value}"] if str(value).startswith("-") else [f"--{flag}", str(value)]

"""Where things are kept, and how they come to be there whole or not at all."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import TextAugError


def cache_dir(*parts: str) -> Path:
    """A folder in the cache: `HF_TEXTAUG_CACHE`, or else `textaug` in the Hugging Face home."""
    from huggingface_hub.constants import HF_HOME

    folder = Path(os.environ.get("HF_TEXTAUG_CACHE") or Path(HF_HOME, "textaug"), *parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def digest(*values: Any) -> str:
    """A short name for JSON values that is the same in every process."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


def file_hash(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def atomic_write(target: str | Path) -> Iterator[Path]:
    """Yield a path at which to build a file or folder; it replaces `target` only on success."""
    target = Path(target).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
        draft = Path(scratch, target.name)
        yield draft
        if draft.is_dir() and target.is_dir():
            target.rename(Path(scratch, f"{target.name}.old"))  # a rename cannot replace a full folder
        draft.replace(target)


def inside(folder: str | Path, name: str) -> Path:
    """The file that saved settings call `name`. Settings from a stranger may not point elsewhere."""
    if Path(name).is_absolute() or ".." in Path(name).parts:
        raise TextAugError(
            f"The saved settings name {name!r}, which lies outside their folder. Save them again."
        )
    return Path(folder, name)

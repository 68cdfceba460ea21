"""Where things are kept, and how they come to be there whole or not at all."""

import atexit
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from .errors import TextAugError


def cache_dir(*parts: str) -> Path:
    """A folder in the cache: `HF_TEXTAUG_CACHE`, or else `textaug` in the Hugging Face home."""
    from huggingface_hub.constants import HF_HOME

    root = Path(os.environ.get("HF_TEXTAUG_CACHE") or Path(HF_HOME, "textaug"))
    with suppress(OSError):
        root.mkdir(parents=True, exist_ok=True)
    folder = Path(root if os.access(root, os.W_OK) else _scratch_cache(), *parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@cache
def _scratch_cache() -> str:
    """Where the home is read-only, as in a container, the cache lasts as long as this process and its workers."""
    folder, owner = tempfile.mkdtemp(prefix="hf-textaug-"), os.getpid()
    os.environ["HF_TEXTAUG_CACHE"] = folder

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)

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
    path = PureWindowsPath(name)  # it knows the roots and separators of every system
    if path.anchor or ".." in path.parts:
        raise TextAugError(
            f"The saved settings name {name!r}, which lies outside their folder. Save them again."
        )
    return Path(folder, name)

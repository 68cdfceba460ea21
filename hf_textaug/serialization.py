"""How pipelines, models and studies are saved and found again: versioned JSON, in a folder or on the Hub."""

import json
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .errors import MissingResource, TextAugError, unknown
from .storage import atomic_write

Content = dict[str, Any]


@dataclass(frozen=True)
class Format:
    """One kind of JSON file.

    Args:
        version: The version that is written.
        keys: The keys of that version, each with the type of its value. No others are accepted.
        migrations: For each earlier version, the function that turns its content into that of the next.
    """

    version: int
    keys: Mapping[str, Any]
    migrations: Mapping[int, Callable[[Content], Content]] = field(default_factory=dict)

    def write(self, file: Path, content: Content) -> None:
        text = json.dumps({"format_version": self.version, **content}, ensure_ascii=False, indent=1)
        with atomic_write(file) as draft:
            draft.write_text(text + "\n", encoding="utf-8")

    def read(self, file: Path) -> Content:
        """The content of a file of this version or an earlier one. It may be a stranger's, so it is checked."""
        content = read_json(file)
        version = content.pop("format_version", None)
        if version not in (self.version, *self.migrations):
            raise TextAugError(
                f"{file} has format {version!r}, but this release reads {self.version}. Upgrade hf-textaug."
            )
        try:
            for step in range(version, self.version):
                content = self.migrations[step](content)
        except (LookupError, TypeError, AttributeError) as error:
            raise damaged(file) from error
        if strange := content.keys() - self.keys:
            raise unknown(f"setting in {file.name}", min(strange), self.keys)
        for key, kind in self.keys.items():
            if key not in content or not isinstance(content[key], kind):
                raise TextAugError(f"{file} has no sound {key!r}. Save or download it again.")
        return content


def damaged(file: Path) -> TextAugError:
    return TextAugError(f"{file} is missing or damaged. Save or download it again.")


def read_json(file: Path) -> Content:
    try:
        content = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise damaged(file) from error
    if not isinstance(content, dict):
        raise damaged(file)
    return content


def fetch(source: str | Path, what: str, patterns: Sequence[str], **hub_options: Any) -> Path:
    """A local folder as it is, or else the files of a Hub repository that match `patterns`."""
    if Path(source).is_dir():
        return Path(source)
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(str(source), allow_patterns=list(patterns), **hub_options))
    except (OSError, ValueError) as error:
        raise MissingResource(
            f"There is no {what} at {str(source)!r}: it is neither a folder nor a repository on the Hub "
            f"({type(error).__name__}). Check the name."
        ) from error


def push(save: Callable[[Path], None], repo: str, private: bool | None, token: str | None) -> Any:
    """Upload what `save` writes into a folder, in one commit, and return the Hub's `CommitInfo`."""
    from huggingface_hub import HfApi

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "upload")
        save(folder)
        hub = HfApi(token=token)
        repo_id = hub.create_repo(repo, private=private, exist_ok=True).repo_id
        return hub.upload_folder(repo_id=repo_id, folder_path=folder, commit_message="Upload with hf-textaug")

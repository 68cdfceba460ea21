"""How pipelines, models and studies are saved and found again: versioned JSON, in a folder or on the Hub."""

import inspect
import json
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from .errors import MissingResource, TextAugError, unknown
from .storage import atomic_write, inside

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


def fetch(
    source: str | Path, what: str, patterns: Sequence[str], subfolder: str = "", **hub_options: Any
) -> Path:
    """A local folder as it is, or else the files of a Hub repository that match `patterns`."""
    if not isinstance(source, str | Path):
        raise TextAugError(
            f"A {what} is loaded from a folder or a Hub name, not from a {type(source).__name__}."
        )
    if Path(source).is_dir():
        return inside(source, subfolder)
    from huggingface_hub import snapshot_download

    known = inspect.signature(snapshot_download).parameters.keys() - {"repo_id", "allow_patterns"}
    if strange := hub_options.keys() - known:
        raise unknown("option", min(strange), ["subfolder", *sorted(known)])
    wanted = [PurePosixPath(subfolder, pattern).as_posix() for pattern in patterns]
    try:
        return inside(snapshot_download(str(source), allow_patterns=wanted, **hub_options), subfolder)
    except (OSError, ValueError) as error:
        raise MissingResource(
            f"There is no {what} at {str(source)!r}: it is neither a folder nor a repository on the Hub "
            f"({type(error).__name__}). Check the name and any revision; a private one needs a token."
        ) from error


@contextmanager
def _talking_to_hub(repo: str) -> Iterator[None]:
    from huggingface_hub.errors import HfHubHTTPError

    try:
        yield
    except TextAugError:
        raise
    except (HfHubHTTPError, OSError, ValueError) as error:
        raise TextAugError(
            f"Cannot push to {repo!r}: {' '.join(str(error).split())} Check the name, and `hf auth login`."
        ) from error


def check_private(repo: str, token: str | None = None) -> None:
    """The Hub makes only a new repository private, and what is pushed may hold training text."""
    from huggingface_hub import HfApi

    with _talking_to_hub(repo):
        hub = HfApi(token=token)
        if hub.repo_exists(repo) and not hub.model_info(repo).private:
            raise TextAugError(
                f"{repo} is public, so nothing was pushed. Make it private, or choose another name."
            )


def push(save: Callable[[Path], None], repo: str, private: bool | None, token: str | None) -> Any:
    """Put what `save` writes in the place of a repository's files, in one commit. Returns its `CommitInfo`."""
    from huggingface_hub import HfApi

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "upload")
        save(folder)
        with _talking_to_hub(repo):
            hub = HfApi(token=token)
            repo_id = hub.create_repo(repo, private=private, exist_ok=True).repo_id
            if private:
                check_private(repo_id, token)
            # A file of an earlier model would be loaded in the place of this one.
            return hub.upload_folder(
                repo_id=repo_id,
                folder_path=folder,
                delete_patterns="*",
                commit_message="Upload with hf-textaug",
            )

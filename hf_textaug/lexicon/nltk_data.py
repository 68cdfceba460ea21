"""Finding NLTK's data, and downloading it where that is possible."""

import os
import zipfile
from pathlib import Path

from ..errors import MissingResource

TIMEOUT_SECONDS = 5.0
_unreachable: set[str] = set()


def find(resource: str, fix: str, also: tuple[str, ...] = ()) -> Path | zipfile.Path:
    """The folder of `resource`, such as `corpora/wordnet`. `also` names folders that serve as well."""
    # The usual places first, since importing NLTK takes a second.
    usual = [*filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep)), Path.home() / "nltk_data"]
    found = _search(usual, resource) or next((Path(path) for path in also if Path(path).is_dir()), None)
    if found:
        return found
    import nltk

    name = Path(resource).name
    if not _search(nltk.data.path, resource) and name not in _unreachable:
        _download(name)
    found = _search(nltk.data.path, resource)
    if found:
        return found
    raise MissingResource(
        f"NLTK's {name} is not installed and could not be downloaded. Where there is a network, run"
        f" `python -m nltk.downloader {name}` and point NLTK_DATA at the result. {fix}"
    )


def _download(name: str) -> None:
    from urllib.request import urlopen

    import nltk
    from nltk.downloader import Downloader

    try:
        # NLTK takes no timeout and waits for minutes on a silent server, so first see that this one answers.
        urlopen(Downloader.DEFAULT_URL, timeout=TIMEOUT_SECONDS).close()
        nltk.download(name, quiet=True, raise_on_error=True)
    except (OSError, ValueError):
        _unreachable.add(name)


def _search(roots: list, resource: str) -> Path | zipfile.Path | None:
    for path in (Path(root, resource) for root in roots):
        if path.is_dir():
            return path
        archive = path.with_suffix(".zip")
        if zipfile.is_zipfile(archive):
            return zipfile.Path(archive, f"{path.name}/")
    return None


def on_disk(folder: Path | zipfile.Path) -> Path:
    """The folder itself, or the archive that holds it."""
    return folder if isinstance(folder, Path) else Path(str(folder.root.filename))

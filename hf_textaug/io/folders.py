"""Which files of a folder hold the rows: a saved data set's, one split's, or all of them."""

import json
import re
from pathlib import Path

from ..errors import TextAugError, unknown
from ..storage import inside
from . import parallel, side_file
from .compression import plain_name

_SPLITS = {"train": "train", "dev": "validation", "valid": "validation", "val": "validation", "test": "test"}
_SPLIT = re.compile(r"(train(?=ing|\b|_|\d)|(?<![a-z])(?:test|dev|val(?:id)?)(?=ation|ing|\b|_|\d))")


def _saved(file: Path, key: str) -> list:
    try:
        return list(json.loads(file.read_bytes())[key])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise TextAugError(f"{file} is damaged. Save the data set again.") from None


def _split_of(name: str) -> str | None:
    match = _SPLIT.search(name.lower())
    return _SPLITS[match[1]] if match else None


def _parallel_split(folder: Path, wanted: str) -> Path | None:
    """The `seq.in` of the folder, or of its subfolder for the split. `train_5` is a split beside `train`."""
    if own := parallel.find(folder):
        return own
    splits = {path.name: parallel.find(path) for path in sorted(folder.iterdir()) if path.is_dir()}
    names = [name for name, file in splits.items() if file]
    if not names:
        return None
    if wanted in names:
        return splits[wanted]
    for name in names:
        if _SPLITS.get(name, name) == _SPLITS.get(wanted, wanted):
            return splits[name]
    raise unknown("split", wanted, names)


def files_in(folder: Path, split: str | None) -> list[Path]:
    wanted = split or "train"
    index = folder / "dataset_dict.json"
    if index.exists():
        splits = _saved(index, "splits")
        if wanted not in splits:
            raise unknown("split", wanted, splits)
        folder = inside(folder, wanted)
    state = folder / "state.json"
    if state.exists():
        return [inside(folder, part["filename"]) for part in _saved(state, "_data_files")]
    if texts := _parallel_split(folder, wanted):
        return [texts]

    def holds_rows(path: Path) -> bool:
        hidden = any(part.startswith((".", "_", "~")) for part in path.relative_to(folder).parts)
        about = path.stem.upper() in ("README", "LICENSE") or plain_name(path).suffix == ".md"
        return path.is_file() and not hidden and not about and path.suffix != side_file.SUFFIX

    files = sorted(filter(holds_rows, folder.rglob("*")))
    splits_of = {path: _split_of(str(path.relative_to(folder))) for path in files}
    found = sorted({name for name in splits_of.values() if name})
    if found:
        wanted = _split_of(wanted) or wanted
        if wanted not in found:
            raise unknown("split", wanted, found)
        chosen = [path for path in files if splits_of[path] == wanted]
        # Parts differ in their numbers alone. And a lone train.txt beside bus.txt may be a class.
        stems = {re.sub(r"\d+", "", str(path.parent / plain_name(path).stem)) for path in chosen}
        alike = [path for path in files if len(found) == 1 and path.suffix == chosen[0].suffix == ".txt"]
        if len(stems) > 1 or len(alike) > len(chosen):
            names = ", ".join(path.name for path in max(chosen, alike, key=len)[:5])
            raise TextAugError(
                f"Cannot tell which files of {folder} are the split {wanted!r} ({names}). Name one file, or, if "
                "each is a class, rename the one that is called like a split."
            )
        files = chosen
    if not files:
        raise TextAugError(f"The folder {folder} holds no files to read.")
    if len({plain_name(path).suffix.lower() for path in files}) > 1:
        names = ", ".join(path.name for path in files[:5])
        raise TextAugError(f"The folder {folder} holds files of several kinds ({names}). Name one of them.")
    return files

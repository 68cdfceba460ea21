"""Which files of a folder hold the rows: a saved data set's, one split's, or all of them."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from ..errors import TextAugError, unknown
from ..storage import inside
from . import formats, parallel, side_file
from .compression import plain_name
from .input_file import InputFile
from .names import split_of


def _saved(file: Path, key: str) -> list:
    try:
        return list(json.loads(file.read_bytes())[key])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise TextAugError(f"{file} is damaged. Save the data set again.") from None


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
        if name.isalpha() and wanted.isalpha() and split_of(name) == (split_of(wanted) or wanted):
            return splits[name]
    raise unknown("split", wanted, names)


class Found(NamedTuple):
    """`format` is given where the folder's layout decides it."""

    files: list[Path]
    format: str | None = None
    root: Path = Path()  # that holds the folders of the classes


def files_in(folder: Path, split: str | None) -> Found:
    wanted = split or "train"
    index = folder / "dataset_dict.json"
    if index.exists():
        splits = _saved(index, "splits")
        if wanted not in splits:
            raise unknown("split", wanted, splits)
        folder = inside(folder, wanted)
    state = folder / "state.json"
    if state.exists():
        return Found([inside(folder, part["filename"]) for part in _saved(state, "_data_files")])
    if texts := _parallel_split(folder, wanted):
        return Found([texts], "seq")
    visible = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith((".", "_", "~")) for part in path.relative_to(folder).parts)
    ]
    if annotations := [path for path in visible if path.suffix == ".ann"]:
        return Found(_of_split(folder, annotations, wanted, by_folder=True), "brat")
    if documents := _class_documents(folder, visible, wanted):
        return documents
    files = [path for path in visible if not _is_about(path, visible) and path.suffix != side_file.SUFFIX]
    files = _of_split(folder, files, wanted, by_folder=False)
    if not files:
        raise TextAugError(f"The folder {folder} holds no files to read.")
    if len({plain_name(path).suffix.lower() for path in files}) > 1:
        names = ", ".join(path.name for path in files[:5])
        raise TextAugError(f"The folder {folder} holds files of several kinds ({names}). Name one of them.")
    return Found(files)


def _is_plain(path: Path) -> bool:
    """Whether the file is plain text, and so has no label but for its own name or its folder's."""
    if plain_name(path).suffix.lower() not in (".txt", ""):
        return False
    try:
        return formats.detect(InputFile(path)) == "lines"
    except (TextAugError, OSError, UnicodeError):
        return False


def _is_about(path: Path, others: list[Path]) -> bool:
    if path.name in ("license.txt", "readme.txt") and any(
        _is_plain(other) for other in others if other.stem.upper() not in ("README", "LICENSE")
    ):
        raise TextAugError(
            f"Cannot tell whether {path} is a class. If it is, rename it; if not, write its name in capitals."
        )
    return path.stem.upper() in ("README", "LICENSE") or plain_name(path).suffix == ".md"


def _class_documents(folder: Path, files: list[Path], wanted: str) -> Found | None:
    """The texts in folders such as `pos` and `neg`, which may lie in a folder for each split."""
    texts = [path for path in files if path.suffix.lower() in (".txt", "") and path.parent != folder]
    tops = sorted({folder / path.relative_to(folder).parts[0] for path in texts})
    if not any(map(_is_plain, texts[:20])):
        return None
    if all(split_of(top.name) for top in tops):
        chosen = [top for top in tops if split_of(top.name) == (split_of(wanted) or wanted)]
        within = [path for path in texts if chosen[0] in path.parents] if len(chosen) == 1 else []
        return _class_documents(chosen[0], within, wanted) if within else None
    return Found(texts, "class-folders", folder) if len(tops) > 1 else None


def _of_split(folder: Path, paths: list[Path], wanted: str, by_folder: bool) -> list[Path]:
    """Those of the split, if any is named after one. With `by_folder`, only the folders above a path count."""
    splits = {path: split_of(str((path.parent if by_folder else path).relative_to(folder))) for path in paths}
    if not (found := sorted(set(filter(None, splits.values())))):
        return paths
    wanted = split_of(wanted) or wanted
    chosen = [path for path in paths if splits[path] == wanted]
    if not by_folder:
        # Parts differ in their numbers alone. And among plain texts, training.txt beside billing.txt may be a class.
        stems = {re.sub(r"\d+", "", str(path.parent / plain_name(path).stem)) for path in chosen}
        alone = len(found) == 1 and all(path.suffix == ".txt" for path in paths)
        classes = not all(splits.values()) and (alone or all(map(_is_plain, paths)))
        if len(stems) > 1 or classes:
            names = ", ".join(path.name for path in (paths if classes else chosen)[:5])
            raise TextAugError(
                f"Cannot tell which files of {folder} are the split {wanted!r} ({names}). Name one file, or, if "
                "each is a class, rename the one that is called like a split."
            )
    if not chosen:
        raise unknown("split", wanted, found)
    return chosen

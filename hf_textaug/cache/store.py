"""The one form in which resources are kept: a JSON file, and a safetensors file that is memory-mapped."""

import hashlib
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from .. import versions
from ..errors import TextAugError
from ..storage import atomic_write, cache_dir, digest, file_hash, inside

DATA, ARRAYS, CHECKSUM = "data.json", "arrays.safetensors", "checksum.json"

Content = tuple[dict[str, Any], dict[str, np.ndarray]]


def stamp(*files: Path) -> list[tuple[str, int, int]]:
    """What changes when the files do, found without reading them."""
    return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def source_key(path: Path) -> list[Any]:
    """The cache key of a user's file or folder."""
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    return [str(path.resolve()), stamp(*files)]


def content_digest(*files: Path) -> str:
    return digest(list(map(file_hash, files)))


@dataclass(frozen=True)
class Store:
    """A folder in the cache. It is only a reference, so it costs nothing to hash or to send to a worker."""

    folder: str
    digest: str

    @classmethod
    def cached(cls, kind: str, key: Any, build: Callable[[], Content]) -> "Store":
        """The store for `key`. It is built where it is absent or damaged, by one process at a time."""
        folder = cache_dir(kind) / digest(kind, versions.STORE_FORMAT, key)
        store = cls._intact(folder)
        if store is not None:
            return store
        from filelock import FileLock

        with FileLock(folder.with_suffix(".lock")):
            return cls._intact(folder) or cls._write(folder, *build())

    @classmethod
    def of(cls, kind: str, data: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Store":
        """The store for content that is already in memory."""
        hashes = {name: hashlib.sha256(_float32(array).data).hexdigest() for name, array in arrays.items()}
        return cls.cached(kind, [data, hashes], lambda: (data, arrays))

    @classmethod
    def _intact(cls, folder: Path) -> "Store | None":
        files = folder / DATA, folder / ARRAYS
        try:
            stamped, content = json.loads((folder / CHECKSUM).read_bytes())
            # Files with the size and time that they were written with need not be read.
            intact = stamped == digest(content, stamp(*files)) or content == content_digest(*files)
        except (OSError, ValueError, TypeError):
            return None
        return cls(str(folder), content) if intact else None

    @classmethod
    def _write(cls, folder: Path, data: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Store":
        from safetensors import SafetensorError
        from safetensors.numpy import save_file

        with atomic_write(folder) as draft:
            draft.mkdir()
            files = draft / DATA, draft / ARRAYS
            text = json.dumps({**data, "format_version": versions.STORE_FORMAT}, separators=(",", ":"))
            files[0].write_bytes(text.encode())
            try:
                save_file({name: _float32(array) for name, array in arrays.items()}, files[1])
            except SafetensorError as error:
                raise OSError(
                    f"Cannot write to {folder.parent} ({error}). Make room, or set HF_TEXTAUG_CACHE."
                ) from error
            content = content_digest(*files)
            (draft / CHECKSUM).write_text(json.dumps([digest(content, stamp(*files)), content]))
        for loaded in _data, _arrays:  # this process may still have the damaged files open
            loaded.cache_clear()
        return cls(str(folder), content)

    @property
    def data(self) -> dict[str, Any]:
        return _data(self)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return _arrays(self)

    def export(self, folder: Path, kind: str) -> str:
        """Copy the store into `folder`, and return the name that it has there."""
        name = f"{kind}-{self.digest[:8]}"
        (folder / name).mkdir(parents=True, exist_ok=True)
        for file in DATA, ARRAYS:
            with atomic_write(folder / name / file) as draft:
                shutil.copyfile(Path(self.folder, file), draft)
        return name

    @classmethod
    def imported(cls, kind: str, folder: Path, name: str, check: Callable[..., bool]) -> "Store":
        """The store that `export` wrote. It may be a stranger's, so `check` has to accept its content."""
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        files = inside(folder, f"{name}/{DATA}"), inside(folder, f"{name}/{ARRAYS}")

        def read() -> Content:
            data, arrays = json.loads(files[0].read_bytes()), load_file(files[1])
            version = data.pop("format_version")
            if version != versions.STORE_FORMAT:
                raise ValueError(f"format version {version!r} needs another release of hf-textaug")
            if not check(data, arrays):
                raise ValueError("its parts do not fit together")
            return data, arrays

        faults = ValueError, KeyError, TypeError, AttributeError, RecursionError, FileNotFoundError
        try:
            return cls.cached(kind, [source_key(file) for file in files], read)
        except (*faults, SafetensorError) as error:
            raise TextAugError(f"Cannot read the saved {kind} {name!r} ({error}). Save it again.") from error


def _float32(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array, dtype=np.float32)


@lru_cache(maxsize=16)
def _data(store: Store) -> dict[str, Any]:
    return json.loads(Path(store.folder, DATA).read_bytes())


@lru_cache(maxsize=16)
def _arrays(store: Store) -> dict[str, np.ndarray]:
    # The safetensors library copies what it loads into NumPy; mapped pages are shared by all processes.
    path = Path(store.folder, ARRAYS)
    with path.open("rb") as stream:
        size = int.from_bytes(stream.read(8), "little")
        header = json.loads(stream.read(size))
    return {
        name: np.memmap(path, np.float32, "r", 8 + size + entry["data_offsets"][0], tuple(entry["shape"]))
        for name, entry in header.items()
    }

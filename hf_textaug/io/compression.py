"""Compressed files, told by their suffix.

Arrow has the codecs, except xz and zip. fsspec would need further packages for zstd and lz4, and reads the first
member of any zip.
"""

import io
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pyarrow as pa

from ..errors import TextAugError

_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
SUFFIXES = (*_CODECS, ".xz", ".zip")


def plain_name(path: Path) -> Path:
    """The file's name without its compression: `train.csv` for `train.csv.gz`."""
    return Path(path.stem if path.suffix.lower() in SUFFIXES else path.name)


def all_forms(path: Path) -> list[Path]:
    """The paths that the file would have without compression, and with each kind."""
    return [path.with_name(f"{plain_name(path)}{suffix}") for suffix in ("", *SUFFIXES)]


def only_member(path: Path) -> str:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX/" not in name]
    if len(names) != 1:
        raise TextAugError(f"{path}: the archive holds {len(names)} files. Unpack it and name one of them.")
    return names[0]


def reader(path: Path) -> IO[bytes]:
    suffix = path.suffix.lower()
    if suffix == ".xz":
        return lzma.open(path)
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            return archive.open(only_member(path))
    if suffix in _CODECS:
        return io.BufferedReader(pa.input_stream(str(path), _CODECS[suffix]))
    return path.open("rb")


@contextmanager
def writer(path: Path, name: Path) -> Iterator[IO[bytes]]:
    """Open `path`, compressed as `name` says."""
    suffix = name.suffix.lower()
    if suffix == ".xz":
        with lzma.open(path, "wb") as out:
            yield out
    elif suffix == ".zip":
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open(name.stem, "w", force_zip64=True) as out,
        ):
            yield out
    else:
        with pa.output_stream(str(path), _CODECS.get(suffix)) as out:
            yield out

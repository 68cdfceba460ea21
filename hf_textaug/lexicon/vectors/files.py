"""Readers for the files in which word vectors are published."""

import io
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from ...errors import TextAugError
from ...storage import cache_dir

FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
PICKLE_MAGIC = b"\x80"
FORMATS = "Vector files are word2vec (text or binary), GloVe or fastText, with text in UTF-8."

_BESIDE_VECTORS = re.compile(r"/$|__MACOSX/|(^|/)(README|LICENSE|LIST|meta\.json)[^/]*$", re.I)

Table = tuple[list[str], np.ndarray]


def read_file(path: Path) -> Table:
    """The words and matrix of a word2vec, GloVe or fastText file, compressed or not."""
    try:
        with _opened(path) as stream:
            head = stream.read(1 << 16)
            stream.seek(0)
            if head.startswith(PICKLE_MAGIC):
                raise ValueError(
                    "it is a pickle, which can run code. If you trust it, open it with gensim and"
                    " pass the object"
                )
            if head.startswith(FASTTEXT_MAGIC) or _is_binary_word2vec(head):
                return _read_binary(stream, fasttext=head.startswith(FASTTEXT_MAGIC))
            return _read_text(stream)
    except (ValueError, EOFError, OSError, AssertionError, zipfile.BadZipFile) as error:
        raise TextAugError(f"Cannot read vectors from {path}: {error}. {FORMATS}") from error


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    import fsspec

    if path.suffix.lower() != ".zip":
        with path.open("rb") as raw:
            yield fsspec.compression.compr[fsspec.utils.infer_compression(path.name)](raw, mode="rb")
        return
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not _BESIDE_VECTORS.search(name)]
        if len(names) > 1 and {Path(name).stem for name in names} == {"model"}:  # NLPL's, in two forms
            names = names[:1]
        if len(names) != 1:
            raise ValueError(
                f"it holds {len(names)} tables ({', '.join(names[:5])}). Unpack it, and name one"
            )
        with archive.open(names[0]) as stream:
            yield stream


def from_gensim(source: Any) -> Table:
    vectors = getattr(source, "wv", source)
    # Room that was set aside and never filled has the key None.
    rows = [row for row, word in enumerate(vectors.index_to_key) if word is not None]
    matrix = vectors.vectors if len(rows) == len(vectors.vectors) else vectors.vectors[rows]
    return [str(vectors.index_to_key[row]) for row in rows], matrix


def _is_binary_word2vec(head: bytes) -> bool:
    """Both kinds begin with the same line, but only in the text kind does the next one end in a number."""
    header = re.match(rb"\d+ \d+\s*\n", head)
    return bool(
        header and not re.match(rb"[^\n\0]+[ \t][-+.,\deEnaif]+[ \t\r]*(\n|\Z)", head[header.end() :])
    )


def _read_binary(stream: IO[bytes], fasttext: bool) -> Table:
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    with ExitStack() as stack:
        if isinstance(stream, io.BufferedReader):
            path = stream.name
        else:  # gensim reads by name, and knows fewer kinds of compression
            path = str(Path(stack.enter_context(tempfile.TemporaryDirectory(dir=cache_dir())), "vectors.bin"))
            with Path(path).open("wb") as plain:
                shutil.copyfileobj(stream, plain)
        if fasttext:
            return from_gensim(load_facebook_vectors(path))
        # The original word2vec tool cuts long words in the middle of a character.
        return from_gensim(KeyedVectors.load_word2vec_format(path, binary=True, unicode_errors="replace"))


def _read_text(stream: Iterable[bytes]) -> Table:
    """Unlike gensim's reader, this takes the last fields as numbers, so a word may hold spaces."""
    lines = ((number, line) for number, line in enumerate(stream, 1) if line.strip())
    first = list(islice(lines, 20))
    if not first:
        raise ValueError("it is empty")
    promised = None
    header = re.fullmatch(r"\s*(\d+)\s+(\d+)\s*", first[0][1].decode("utf-8-sig"))
    if header:
        promised, dim = int(header[1]), int(header[2])
        del first[0]
    else:
        widths = [len(line.split()) - 1 for _, line in first]
        dim = max(sorted(set(widths)), key=widths.count)
    words, numbers = [], bytearray()
    for number, line in chain(first, lines):
        word, *values = line.rsplit(None, dim)
        try:
            row = np.array(values, np.float32).reshape(max(dim, 1))
            words.append(word.strip().decode("utf-8-sig"))
        except ValueError:
            raise ValueError(f"line {number} is not a word followed by {dim or 'its'} numbers") from None
        numbers += row.data
    if promised not in (None, len(words)):
        raise ValueError(f"its first line promises {promised} words, but it has {len(words)}")
    return words, np.frombuffer(numbers, np.float32).reshape(-1, dim)

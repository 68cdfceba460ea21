"""A file and the options for reading it: its bytes, its text, and errors that name it."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, TextIO, TypeVar

from ..errors import TextAugError
from . import compression

BLOCK = 1 << 22  # characters parsed at a time
ROWS = 20_000  # rows in a table, where they are gathered one by one
MAX_LINE = 50_000_000  # characters

T = TypeVar("T")


def batches(items: Iterable[T], size: int = ROWS) -> Iterator[list[T]]:
    items = iter(items)
    while batch := list(islice(items, size)):
        yield batch


@dataclass(frozen=True)
class InputFile:
    """An option that is None is worked out from the file."""

    path: Path
    split: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    quoting: bool | None = None
    sheet: str | None = None
    empty_rows: bool = False

    def error(self, problem: str, line: int | None = None) -> TextAugError:
        place = f"{self.path}, line {line}" if line else self.path
        return TextAugError(f"{place}: {problem}")

    @property
    def name(self) -> Path:
        """The name of what the file holds, which tells its format."""
        if self.path.suffix.lower() == ".zip":
            return Path(compression.only_member(self.path))
        return compression.plain_name(self.path)

    def bytes(self) -> IO[bytes]:
        return compression.reader(self.path)

    @contextmanager
    def seekable(self) -> Iterator[IO]:
        """The bytes, for formats that keep their index at the end."""
        with self.bytes() as stream:
            yield io.BytesIO(stream.read()) if self.path.suffix.lower() in compression.SUFFIXES else stream

    @cached_property
    def _encoding(self) -> str:
        with self.bytes() as stream:
            sample = stream.read(4 * BLOCK) + stream.readline(BLOCK)
        # UTF-8 with a bad byte must fail at that byte, and not turn into mojibake throughout.
        as_utf8 = sample.decode("utf-8", "replace")
        if 2 * as_utf8.count("\ufffd") <= len(as_utf8) - len(as_utf8.encode("ascii", "ignore")):
            return "utf-8"
        import chardet

        era = chardet.EncodingEra.MODERN_WEB
        return chardet.detect(sample, encoding_era=era, max_bytes=len(sample))["encoding"] or "utf-8"

    def text(self, newline: str | None = None) -> TextIO:
        stream = io.TextIOWrapper(self.bytes(), self.encoding or self._encoding, newline=newline)
        if stream.read(1) != "\ufeff":
            stream.close()
            stream = io.TextIOWrapper(self.bytes(), stream.encoding, newline=newline)
        return stream

    def block(self, stream: TextIO) -> str:
        """The next few megabytes of `stream`, up to the end of a line."""
        start, rest = stream.read(BLOCK), stream.readline(MAX_LINE)
        if len(rest) == MAX_LINE:
            raise self.error(
                f"a line is longer than the limit of {MAX_LINE:,} characters. Split it into rows."
            )
        return start + rest

    @cached_property
    def head(self) -> list[str]:
        """The first lines, from which the file's conventions are worked out."""
        with self.text() as stream:
            text = stream.read(BLOCK)
        if text[:100].count("\0") > len(text[:100]) / 5:
            raise self.error("this is not text. If it is UTF-16, name its encoding (--encoding utf-16-le).")
        lines = text.split("\n")
        return lines[:-1] if len(text) == BLOCK and len(lines) > 1 else lines

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Blocks of whole lines, each with the number of its first line."""
        number = 1
        with self.text() as stream:
            while block := self.block(stream):
                yield number, block
                number += block.count("\n")

    def lines(self) -> Iterator[tuple[int, str]]:
        for number, block in self.blocks():
            yield from enumerate(block.removesuffix("\n").split("\n"), number)

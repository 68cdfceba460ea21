"""The shape in which rows are written: the one that the output's name asks for, or that of the input."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..errors import TextAugError
from . import compression, conll, formats, records, word_rows
from .folders import files_in
from .input_file import InputFile

_YAML = (".yml", ".yaml")


@dataclass(frozen=True)
class Shape:
    """A format, the `options` of its writer, and what becomes of the rows on their way there."""

    format: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    prepare: Callable[[Iterable[pa.Table]], Iterable[pa.Table]] = iter


def shape_like(source: Path, target: Path, options: dict[str, Any]) -> Shape:
    """The shape of `source`, which is read with `options`, if `target` is named like it."""
    options = {name: value for name, value in options.items() if name != "config"}
    format, suffix = options.pop("format", None), compression.plain_name(target).suffix.lower()
    if not source.exists():  # a data set on the Hub
        return Shape()
    if source.is_dir():
        found = files_in(source, options.get("split"))
        source, format = found.files[0], found.format or format
    file = InputFile(source, **options)
    format = format or formats.detect(file)
    if format in formats.FOLDER_WRITERS:
        if format == "brat" and suffix in (".txt", ".ann"):
            raise TextAugError("BRAT keeps each row in files of its own. Name a folder, without an ending.")
        return Shape(None if suffix else format)
    if format == "rasa" and suffix in _YAML:
        return Shape(format, {"like": file})
    if suffix != file.name.suffix.lower():
        return Shape()
    if formats.READERS[format] is records.read:
        return Shape(*records.shape(file))
    if formats.READERS[format] is conll.read:
        return Shape(*conll.shape(file))
    if format in formats.TABLES and word_rows.sentence_column(next(formats.READERS[format](file))):
        return Shape(prepare=word_rows.as_words)
    return Shape()

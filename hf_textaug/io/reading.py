"""`read` and `tables`: the rows of a file, a folder or a data set on the Hub."""

import codecs
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError

import pyarrow as pa

from ..errors import TextAugError, unknown
from . import documents, formats, side_file, word_rows
from .compression import plain_name
from .folders import Found, files_in
from .input_file import ROWS, InputFile

if TYPE_CHECKING:
    from datasets import Dataset, IterableDataset

_OPTIONS = ["format", "config", *(field.name for field in fields(InputFile)[1:])]
_DAMAGED = (pa.ArrowException, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, ParseError, KeyError)


def checked_options(options: Mapping[str, Any]) -> dict[str, Any]:
    for name in options:
        if name not in _OPTIONS:
            raise unknown("option", name, _OPTIONS)
    options = {name: value for name, value in options.items() if value is not None}
    if options.get("format", "csv") not in formats.READERS:
        raise unknown("format", options["format"], formats.READERS)
    if options.get("delimiter") in ("\\t", "tab"):
        options["delimiter"] = "\t"
    if not re.fullmatch(r'[^"\r\n\x80-\U0010ffff]', options.get("delimiter", ",")):
        raise TextAugError(f"The delimiter must be one ASCII character, not {options['delimiter']!r}.")
    try:
        codecs.lookup(options.get("encoding", "utf-8"))
    except LookupError:
        raise TextAugError(f"Unknown encoding {options['encoding']!r}. Try utf-8 or cp1252.") from None
    return options


def _on_hub(source: str | Path) -> bool:
    if not isinstance(source, str | os.PathLike):
        raise TextAugError(f"read takes a path or a name on the Hub, not a {type(source).__name__}.")
    path = Path(source)
    if path.exists():
        return False
    name = plain_name(path)
    is_file = formats.by_suffix(name.suffix) or name.suffix.lower() == ".txt" or name.name != path.name
    if is_file or isinstance(source, Path) or not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", source):
        raise TextAugError(f"There is no file or folder {str(source)!r}.")
    return True


def _from_hub(name: str, options: dict[str, Any], streaming: bool) -> Any:
    from datasets import load_dataset

    try:
        return load_dataset(
            name, options.get("config"), split=options.get("split", "train"), streaming=streaming
        )
    except Exception as error:  # the Hub's clients have no common error
        raise TextAugError(
            f"There is no file or folder {name!r}, and it could not be loaded from the Hub: {error}"
        ) from error


def _file_tables(file: InputFile, format: str | None, label: str | None) -> Iterator[pa.Table]:
    """One file's tables. Plain lines take `label`: in a folder, each such file is a class."""
    side = next(map(side_file.SideFile, side_file.find(file.path)), None)
    try:
        format = format or (side.format if side else formats.detect(file))
        found = formats.READERS[format](file)
        if format in formats.TABLES:
            found = word_rows.as_sentences(found)
        if side:
            found = side.attach(file, found)
        table = None
        for table in found:
            labelled = label is not None and format == "lines"
            yield table.append_column("label", pa.repeat(label, len(table))) if labelled else table
        if table is None:
            raise file.error("the file holds no rows.")
    except UnicodeEncodeError:
        raise file.error(
            "a text holds half of a \\u surrogate pair, which is no character. Remove it."
        ) from None
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 40, 0) : error.end + 20].decode(error.encoding, "replace")
        raise file.error(
            f"the byte 0x{error.object[error.start]:02x} in {near!r} is not {error.encoding}. Mend that line, or "
            "name the file's encoding with --encoding (encoding=)."
        ) from None
    except UnicodeError as error:
        raise file.error(f"{error}. Name the file's encoding with --encoding (encoding=).") from None
    except (*_DAMAGED, OSError) as error:
        raise file.error(f"cannot be read as {format or 'a data file'}: {error}") from error


def tables(source: str | Path, **options: Any) -> Iterator[pa.Table]:
    """The rows of `source` as one or more Arrow tables of one schema, a few megabytes at a time.

    It takes the options of `read`.
    """
    options = checked_options(options)
    if _on_hub(source):
        yield from _from_hub(str(source), options, streaming=False).with_format("arrow").iter(ROWS)
        return
    path, format = Path(source), options.pop("format", None)
    options.pop("config", None)
    if not path.is_dir() and not path.is_file():
        raise TextAugError(
            f"{path} is a pipe or a device, which cannot be read twice. Save it to a file first."
        )
    files, layout, root = files_in(path, options.get("split")) if path.is_dir() else Found([path])
    if layout in ("brat", "class-folders") and format in (None, layout):
        each = [InputFile(file, **options) for file in files]
        yield from documents.read_brat(each) if layout == "brat" else documents.read_classes(each, root)
        return
    schema = None
    for file in files:
        label = plain_name(file).stem if len(files) > 1 and file.parent == path else None
        for table in _file_tables(InputFile(file, **options), format, label):
            schema = table.schema if schema is None else schema
            if table.schema != schema:
                raise TextAugError(
                    f"{file} has other columns or types ({', '.join(table.column_names)}) than {files[0]} "
                    f"({', '.join(schema.names)}). Name one of them."
                )
            yield table


def read(source: str | Path, *, streaming: bool = False, **options: Any) -> "Dataset | IterableDataset":
    """Read a file, a folder or a data set on the Hub, working out its format.

    Args:
        source: A path, or the name of a data set on the Hub.
        streaming: Whether to read rows as they are needed, for files of any size.
        **options: `split` and `config` choose within a folder or a Hub data set. With `empty_rows=True`, a blank
            line between the rows of a single column is a row with an empty text. `format`, `encoding`,
            `delimiter`, `header`, `quoting` and `sheet` are needed only where an error asks for one.

    Returns:
        A `Dataset` in memory, or with `streaming` an `IterableDataset`.

    Example:
        >>> ta.read("examples/reviews.csv").column_names
        ['text', 'label']
    """
    from datasets import Dataset

    from .builder import stream

    if _on_hub(source):
        return _from_hub(str(source), checked_options(options), streaming)
    if streaming:
        return stream(partial(tables, Path(source).absolute(), **options))
    return Dataset(pa.concat_tables(tables(source, **options)))

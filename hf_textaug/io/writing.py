"""`write`: rows to a file that appears whole or not at all."""

import json
import lzma
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import TextAugError, unknown
from ..storage import atomic_write
from . import conll, formats, lineage, values
from .input_file import ROWS, plain_name


def check_output(path: str | Path, *, overwrite: bool = False, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse to write over an input, ever, or over anything else unless asked to."""
    path = Path(path)
    if not path.exists():
        return
    for source in map(Path, inputs):
        if source.exists() and any(
            inner.samefile(outer) or outer.resolve() in inner.resolve().parents
            for inner, outer in [(path, source), (source, path)]
        ):
            raise TextAugError(f"Writing {path} would overwrite the input {source}. Choose another output.")
    if not overwrite:
        raise TextAugError(f"{path} exists. Choose another name, or pass --overwrite (overwrite=True).")


def _tables(data: Any) -> Iterator[pa.Table]:
    if isinstance(data, Mapping):
        raise TextAugError('A file holds one split. Write each by itself, as in write(data["train"], ...).')
    if isinstance(data, pa.Table):
        yield from (data.slice(start, ROWS) for start in range(0, len(data) or 1, ROWS))
    elif hasattr(data, "with_format"):
        schema = data.features and data.features.arrow_schema
        table = None
        for table in data.with_format("arrow").iter(ROWS):
            yield table.replace_schema_metadata(schema.metadata) if schema else table
        if table is None and schema:
            yield schema.empty_table()
    else:
        yield from data


def _with_class_names(table: pa.Table) -> pa.Table:
    """Only Parquet keeps a ClassLabel's names beside its numbers, so other formats get the names."""
    info = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}")).get("info", {})
    for column, feature in (info.get("features") or {}).items():
        names = feature.get("feature", feature).get("names") if isinstance(feature, dict) else None
        if isinstance(names, list) and column in table.column_names:
            codes = table[column].combine_chunks()
            flat = codes.values if "feature" in feature else codes
            named = pa.array(names, pa.string()).take(pc.if_else(pc.less(flat, 0), None, flat))
            if "feature" in feature:
                named = type(codes).from_arrays(codes.offsets, named, mask=codes.is_null())
            table = table.set_column(table.column_names.index(column), column, named)
    return table


def _format_for(path: Path, table: pa.Table) -> str:
    suffix = plain_name(path).suffix.lower()
    if (named := formats.by_suffix(suffix)) in formats.WRITERS:
        return named
    if suffix != ".txt":
        suffixes = ", ".join(f".{name}" for name in formats.WRITERS if name != "lines")
        raise TextAugError(f"Cannot tell a format from the name {path.name!r}. End it in {suffixes} or .txt.")
    if "tokens" in table.column_names:
        return "conll"
    firsts = [column[0].as_py() for column in table.columns if len(column) and values.is_text(column)]
    return "semeval" if any("<e1>" in (text or "") for text in firsts) else "lines"


def _check_columns(format: str, table: pa.Table) -> None:
    """The formats that are not tables hold certain columns only, and none is dropped in silence."""
    tokens = conll.token_columns(table)
    held = {
        "conll": [*tokens, "comments"],
        "iob2": [*tokens, "comments"],
        "conllu": [*tokens[:1], *conll.CONLLU, "comments"],
        "semeval": ["id", "sentence", "text", "relation", "label", "comment"],
        "lines": table.column_names[:1],
    }.get(format, table.column_names)
    if lost := [name for name in table.column_names if name not in held and name not in lineage.COLUMNS]:
        raise TextAugError(
            f"The format {format} has no place for the column {lost[0]!r}. Write .jsonl or .csv."
        )


@contextmanager
def _opened(path: Path, name: Path) -> Iterator[IO[bytes]]:
    """`path`, compressed as `name` says."""
    suffix = name.suffix.lower()
    if suffix == ".zip":
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open(name.stem, "w", force_zip64=True) as out,
        ):
            yield out
    else:
        codec = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}.get(suffix)
        with lzma.open(path, "wb") if suffix == ".xz" else pa.output_stream(str(path), codec) as out:
            yield out


def write(data: Any, path: str | Path, *, format: str | None = None, overwrite: bool = False) -> None:
    """Write a Dataset, an IterableDataset or Arrow tables, in the format that the file's name gives."""
    path = Path(path)
    if path.exists() and not path.is_file():
        raise TextAugError(f"{path} is a folder or a device. Name a file, such as {path / 'augmented.csv'}.")
    check_output(path, overwrite=overwrite)
    if format is not None and format not in formats.WRITERS:
        raise unknown("output format", format, formats.WRITERS)
    rest = _tables(data)
    if (first := next(rest, None)) is None:
        raise TextAugError("There are no rows to write.")
    format = format or _format_for(path, first)
    _check_columns(format, first)
    tables: Iterator[pa.Table] = chain([first], rest)
    with atomic_write(path) as draft:
        with _opened(draft, path) as out:
            formats.WRITERS[format](tables if format == "parquet" else map(_with_class_names, tables), out)
        check_output(path, overwrite=overwrite)  # it may have appeared meanwhile

"""`write`: rows to a file that appears whole or not at all."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import TextAugError, unknown
from ..schema.guess.columns import saved_class_names
from ..schema.sources import frame_table, is_frame, not_a_data_set
from ..storage import atomic_write
from . import compression, conll, documents, formats, lineage, parallel, rasa, side_file, values
from .input_file import ROWS
from .names import SENTENCES
from .reading import checked_options
from .shapes import Shape, shape_like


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
    elif is_frame(data):
        yield from _tables(frame_table(data))
    else:
        for table in data if isinstance(data, Iterable) else [data]:
            if not isinstance(table, pa.Table):
                raise not_a_data_set(data)
            yield table


def _class_names(schema: pa.Schema) -> dict[str, pa.Array]:
    """The names of each column of `ClassLabel`s, or of lists of them."""
    saved = saved_class_names(schema)
    return {column: pa.array(saved[column], pa.string()) for column in schema.names if column in saved}


def _named(codes: pa.Array, names: pa.Array) -> pa.Array:
    if pa.types.is_integer(codes.type):
        return names.take(pc.if_else(pc.less(codes, 0), None, codes))
    if pa.types.is_fixed_size_list(codes.type):
        codes = codes.cast(pa.list_(codes.type.value_type))
    return type(codes).from_arrays(codes.offsets, _named(codes.values, names), mask=codes.is_null())


def _with_class_names(tables: Iterable[pa.Table], schema: pa.Schema) -> Iterator[pa.Table]:
    class_names = _class_names(schema)
    for table in tables:
        for column, names in class_names.items():
            named = _named(table[column].combine_chunks(), names)
            table = table.set_column(table.column_names.index(column), column, named)
        yield table


def _format_for(path: Path, table: pa.Table) -> str:
    suffix = compression.plain_name(path).suffix.lower()
    named = formats.by_suffix(suffix)
    if named in formats.WRITERS:
        return named
    if suffix != ".txt":
        suffixes = ".csv, .tsv, .xlsx, .json, .jsonl, .parquet, .conll, .iob2, .conllu, .semeval, .yml"
        raise TextAugError(f"Cannot tell a format from the name {path.name!r}. End it in {suffixes} or .txt.")
    if "tokens" in table.column_names:
        return "conll"
    firsts = [column[0].as_py() for column in table.columns if len(column) and values.is_text(column)]
    return "semeval" if any("<e1>" in (text or "") for text in firsts) else "lines"


def _check_columns(format: str, table: pa.Table) -> None:
    """The formats that are not tables hold certain columns only, and none is dropped in silence."""
    tokens = conll.token_columns(table)
    held: Any = {
        "conll": [*tokens, "comments"],
        "iob2": [*tokens, "comments"],
        "conllu": [*tokens[:1], *conll.CONLLU, "comments"],
        "semeval": ["id", *SENTENCES, "relation", "label", "comment"],
        "lines": table.column_names[:1],
        "rasa": rasa.COLUMNS,
        "seq": parallel.FILES,
        "brat": documents.BRAT_COLUMNS,
        "class-folders": ["text", "label"],
    }.get(format, table.column_names)
    lost = [name for name in table.column_names if name not in held and name not in lineage.COLUMNS]
    if lost:
        raise TextAugError(
            f"The format {format} has no place for the column {lost[0]!r}. Write .jsonl or .csv."
        )


def write(
    data: Any,
    path: str | Path,
    *,
    format: str | None = None,
    overwrite: bool = False,
    like: str | Path | None = None,
    read_with: Mapping[str, Any] | None = None,
) -> None:
    """Write rows to a file, which appears whole or not at all.

    Where the format has no place for `source_index` and `copy`, they go to a file beside it, named like
    `more.conll.lineage`, in which `read` finds them again.

    Args:
        data: A `Dataset`, an `IterableDataset`, a DataFrame, an Arrow table, or an iterable of Arrow tables.
        path: The file. Its name gives the format and the compression, as in `more.jsonl.gz`.
        format: The format, where the name does not give it.
        overwrite: Whether to replace an existing file.
        like: The file or folder that the rows were read from. If `path` has the same ending, or none for a
            folder, it gets the same shape, such as one word a row or spaCy's pairs.
        read_with: The options with which `like` was read, if it needed any.

    Returns:
        Nothing.

    Example:
        >>> rows = ta.read("examples/reviews.csv")
        >>> ta.write(rows, "reviews.jsonl", overwrite=True)
        >>> ta.read("reviews.jsonl")[0] == rows[0]
        True
    """
    path = Path(path)
    shape = (
        Shape(format)
        if format or like is None
        else shape_like(Path(like), path, checked_options(read_with or {}))
    )
    _check_place(path, shape.format)
    check_output(path, overwrite=overwrite)
    rest = _tables(data)
    first = next(rest, None)
    if first is None:
        raise TextAugError("There are no rows to write.")
    format = shape.format or _format_for(path, first)
    _check_columns(format, first)
    tables: Iterable[pa.Table] = chain([first], rest)
    if format != "parquet":  # only Parquet keeps a ClassLabel's names beside its numbers
        tables = _with_class_names(tables, first.schema)
    side = side_file.path_for(path) if side_file.is_needed(format, first) else None
    if format in formats.FOLDER_WRITERS:
        with atomic_write(path) as draft, ExitStack() as files:
            draft.mkdir()
            if side:
                within = side_file.path_for(draft / parallel.TEXTS)
                tables = map(files.enter_context(side_file.recorder(within, format)), tables)
            formats.FOLDER_WRITERS[format](tables, draft)
        return
    # The side file is put in place first, so that copies are never there without their lineage.
    with atomic_write(path) as draft, atomic_write(side) if side else nullcontext() as side_draft:
        with ExitStack() as files:
            if side_draft:
                tables = map(files.enter_context(side_file.recorder(side_draft, format)), tables)
            out = files.enter_context(compression.writer(draft, path))
            formats.WRITERS[format](shape.prepare(tables), out, **shape.options)
        check_output(path, overwrite=overwrite)  # it may have appeared meanwhile
    for found in side_file.find(path):
        if side is None or not found.samefile(side):
            found.unlink(missing_ok=True)


def _check_place(path: Path, format: str | None) -> None:
    if format is not None and format not in (*formats.WRITERS, *formats.FOLDER_WRITERS):
        raise unknown("output format", format, [*formats.WRITERS, *formats.FOLDER_WRITERS])
    if format not in formats.FOLDER_WRITERS:
        if path.exists() and not path.is_file():
            raise TextAugError(
                f"{path} is a folder or a device. Name a file, such as {path / 'augmented.csv'}."
            )
        return
    if path.exists() and not path.is_dir():
        raise TextAugError(f"{path} is a file, and these rows need a folder. Choose another name.")
    # A folder is replaced as a whole, so it may hold only what this format writes.
    written = {"seq": r"seq\.(in|out|in\.lineage)|label", "brat": r"[^/]+\.(txt|ann)"}.get(
        format, r"[^/]+/\d+.*\.txt"
    )
    for file in filter(Path.is_file, path.rglob("*")):
        name = file.relative_to(path).as_posix()
        if not re.fullmatch(written, name) or (format == "brat" and not file.with_suffix(".ann").exists()):
            raise TextAugError(f"{path} holds {name!r}, which would be lost. Choose another folder.")

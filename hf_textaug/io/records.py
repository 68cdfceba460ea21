"""JSON and JSON Lines. `json_shapes` finds the rows in them."""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

import pyarrow as pa
import pyarrow.json

from ..errors import TextAugError
from ..schema import json_values
from . import json_shapes, label_studio, lineage, values
from .input_file import InputFile, batches
from .names import column_name

# spaCy's guides keep their rows as Python: TRAIN_DATA = [("text", {"entities": [(0, 4, "LOC")]})]
PYTHON = re.compile(r"(?:\s|#.*\n)*+(?:\w+ *= *)?(\[(?:\s|#.*\n)*+\(\s*['\"])")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {key!r} stands twice in one object")
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)
_START = re.compile(r"\S")


def _documents(file: InputFile, text: str, line: int = 1) -> list[Any]:
    """The JSON values that follow one another in `text`, which begins at `line`."""
    found, at = [], 0
    try:
        while start := _START.search(text, at):
            at = start.start()
            value, at = _DECODER.raw_decode(text, at)
            found.append(value)
    except RecursionError:
        raise file.error(json_values.TOO_DEEP, line + text.count("\n", 0, at)) from None
    except ValueError as error:
        line += text.count("\n", 0, getattr(error, "pos", at))
        raise file.error(f"this is not valid JSON: {getattr(error, 'msg', error)}.", line) from None
    return found


def _row_type(file: InputFile, records: list[dict[str, Any]]) -> pa.DataType:
    try:
        kind = json_values.type_of(records)
    except TextAugError as error:
        raise file.error(str(error)) from None
    if kind == json_values.MIXED:
        raise file.error(f"the rows must have between 1 and {json_values.MAX_KEYS:,} different keys.")
    return kind


def _table(records: list[dict[str, Any]], kind: pa.DataType) -> pa.Table:
    return pa.Table.from_struct_array(json_values.array(records, kind))


def _renamed(file: InputFile, table: pa.Table) -> pa.Table:
    names = [column_name(name) for name in table.column_names]
    twice = [name for name, count in Counter(names).items() if count > 1]
    if twice:
        raise file.error(f"the key {twice[0]!r} is spelt in two ways. Spell it one way in all rows.")
    return table.rename_columns(names)


def _fast(block: str, kind: pa.DataType) -> pa.Table | None:
    """Arrow's parser, held to the types found so far. It would let an integer pass for a float."""
    if (
        kind == pa.null()
        or json_values.holds(kind, pa.float64())
        or json_values.holds(kind, json_values.MIXED)
    ):
        return None
    data = block.encode()
    with suppress(pa.ArrowInvalid):
        return pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(
                explicit_schema=pa.schema(list(kind)), unexpected_field_behavior="error"
            ),
        )
    return None


def _read_lines(file: InputFile) -> Iterator[pa.Table]:
    """The last row has a say in the types, so a file of several blocks is read twice."""
    kind, only = pa.null(), None
    for line, block in file.blocks():
        records = None
        if _fast(block, kind) is None:
            records = json_shapes.as_records(file, _documents(file, block, line))
            kind = json_values.widen(kind, _row_type(file, records))
        only = records if line == 1 else None
    if only:
        yield _table(only, kind)
        return
    for line, block in file.blocks():
        table = _fast(block, kind)
        yield (
            _table(json_shapes.as_records(file, _documents(file, block, line)), kind)
            if table is None
            else table
        )


def _one_per_line(head: list[str]) -> bool:
    lines = [line.strip() for line in head[:1000] if line.strip()]
    return len(lines) > 1 and lines[0][0] + lines[0][-1] in ("{}", '""', "[]")


def _document(file: InputFile) -> Any:
    with file.text() as stream:
        text = stream.read()
    if not (opening := PYTHON.match(text)):
        documents = _documents(file, text)
        return documents[0] if len(documents) == 1 else documents
    try:
        return json.loads(json.dumps(ast.literal_eval(text[opening.start(1) :].strip())))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise file.error(
            "of Python, only one plain list of rows is read. Save them with json.dump."
        ) from None


def read(file: InputFile) -> Iterator[pa.Table]:
    if _one_per_line(file.head):
        found = _read_lines(file)
    else:
        records = json_shapes.as_records(file, json_shapes.unwrapped(file, _document(file)))
        kind = _row_type(file, records)
        found = (_table(batch, kind) for batch in batches(records))
    return (_renamed(file, table) for table in found)


def shape(file: InputFile) -> tuple[str, dict[str, Any]]:
    """The format that writes rows as this file has them, and the options of its writer."""
    if _one_per_line(file.head):
        return "jsonl-pairs" if "".join(file.head[:1000]).lstrip().startswith("[") else "jsonl", {}
    if file.name.suffix.lower() in (".jsonl", ".ndjson"):
        return "jsonl", {}
    if PYTHON.match("\n".join(file.head)):
        return "python-pairs", {}
    if json_shapes.is_by_label(document := _document(file)):
        return "json-by-label", {}
    paired = isinstance(json_shapes.unwrapped(file, document)[0], list)
    return "json-pairs" if paired else "json", {"around": json_shapes.around(file, document)}


def _objects(table: pa.Table, before: str, after: str) -> bytes:
    if {"data", "annotations"} <= set(table.column_names) and pa.types.is_struct(table["data"].type):
        tasks = map(label_studio.as_exported, json_values.python_rows(table))
        return "".join(before + json_values.dumps(task) + after for task in tasks).encode()
    parts: list[pa.ChunkedArray | str] = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        opening = ", " if parts else before + "{"
        parts += [f"{opening}{json_values.dumps(name)}: ", values.as_json(column)]
    return values.joined([*parts, "}" + after])


def write_lines(tables: Iterable[pa.Table], out: IO[bytes]) -> None:
    for table in tables:
        out.write(_objects(table, "", "\n"))


def write_list(tables: Iterable[pa.Table], out: IO[bytes], around: tuple[str, str] = ("", "")) -> None:
    out.write(f"{around[0]}[".encode())
    for count, table in enumerate(filter(len, tables)):
        rows = _objects(table, ",\n", "")
        out.write(rows if count else rows.removeprefix(b","))
    out.write(f"\n]{around[1]}\n".encode())


def _rows(tables: Iterable[pa.Table]) -> Iterator[dict[str, Any]]:
    return (row for table in tables for row in json_values.python_rows(table))


def is_bare(table: pa.Table) -> bool:
    """Whether each row is a string under its label, which leaves no place for its lineage."""
    return set(lineage.without(table).column_names) == {"text", "label"}


def write_by_label(tables: Iterable[pa.Table], out: IO[bytes]) -> None:
    bare = (lineage.without(table) if is_bare(table) else table for table in tables)
    out.write(json_values.dumps(json_shapes.by_label(list(_rows(bare)))).encode())


def write_pairs(
    tables: Iterable[pa.Table], out: IO[bytes], style: str, around: tuple[str, str] = ("", "")
) -> None:
    """spaCy refuses unknown keys among a text's annotations, so lineage goes to a side file."""
    pairs = map(json_shapes.as_pair, _rows(map(lineage.without, tables)))
    if style == "jsonl":
        out.writelines(f"{json_values.dumps(pair)}\n".encode() for pair in pairs)
    elif style == "json":
        out.write(
            (f"{around[0]}[\n" + ",\n".join(map(json_values.dumps, pairs)) + f"\n]{around[1]}\n").encode()
        )
    else:
        out.write(
            ("TRAIN_DATA = [\n" + "".join(f"    {tuple(pair)!r},\n" for pair in pairs) + "]\n").encode()
        )

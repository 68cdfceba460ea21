"""JSON and JSON Lines, which covers TACRED and OpenNRE."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

import pyarrow as pa
import pyarrow.json

from ..errors import TextAugError, unknown
from . import values
from .input_file import InputFile, batches
from .names import SENTENCES, TEXTS, TOKENS, column_name

_SPLITS = {"train", "validation", "dev", "test"}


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
        raise file.error(values.TOO_DEEP, line + text.count("\n", 0, at)) from None
    except ValueError as error:
        line += text.count("\n", 0, getattr(error, "pos", at))
        raise file.error(f"this is not valid JSON: {getattr(error, 'msg', error)}.", line) from None
    return found


def _records(file: InputFile, rows: list[Any]) -> list[dict[str, Any]]:
    for row in rows:
        if not isinstance(row, dict | str):
            raise file.error(f'a row must be an object such as {{"text": "..."}}, not {type(row).__name__}.')
    return [{"text": row} if isinstance(row, str) else row for row in rows]


def _row_type(file: InputFile, records: list[dict[str, Any]]) -> pa.DataType:
    try:
        kind = values.type_of(records)
    except TextAugError as error:
        raise file.error(str(error)) from None
    if kind == values.MIXED:
        raise file.error(f"the rows must have between 1 and {values.MAX_KEYS:,} different keys.")
    return kind


def _table(records: list[dict[str, Any]], kind: pa.DataType) -> pa.Table:
    return pa.Table.from_struct_array(values.array(records, kind))


def _renamed(file: InputFile, table: pa.Table) -> pa.Table:
    names = [column_name(name) for name in table.column_names]
    twice = [name for name, count in Counter(names).items() if count > 1]
    if twice:
        raise file.error(f"the key {twice[0]!r} is spelt in two ways. Spell it one way in all rows.")
    return table.rename_columns(names)


def _fast(block: str, kind: pa.DataType) -> pa.Table | None:
    """Arrow's parser, held to the types found so far. It would let an integer pass for a float."""
    if kind == pa.null() or values.holds(kind, pa.float64()) or values.holds(kind, values.MIXED):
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
            records = _records(file, _documents(file, block, line))
            kind = values.widen(kind, _row_type(file, records))
        only = records if line == 1 else None
    if only:
        yield _table(only, kind)
        return
    for line, block in file.blocks():
        table = _fast(block, kind)
        yield _table(_records(file, _documents(file, block, line)), kind) if table is None else table


def _unwrap(file: InputFile, document: Any) -> list[Any]:
    """The rows of one JSON document: a list, a list under a key, a list for each split, or columns."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if document and set(document) <= _SPLITS:
        split = file.split or "train"
        if split not in document:
            raise unknown("split", split, document)
        return _unwrap(file, document[split])
    if any(isinstance(document.get(key), str) for key in (*SENTENCES, "context")):
        return [document]
    names = document.get("columns")
    if isinstance(document.get("data"), list) and isinstance(names, list):
        return [dict(zip(names, row, strict=False)) for row in document["data"]]  # pandas' orient="split"
    parts = list(document.values())
    if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts) and parts:
        if all(key.isdigit() for key in parts[0]):  # pandas' default: a column maps row numbers to values
            return [{name: column[key] for name, column in document.items()} for key in parts[0]]
        if "id" not in parts[0]:
            return [{"id": key, **row} for key, row in document.items()]
    columns = all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts)
    if columns and any(column_name(key) in TEXTS for key in document):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    lists = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
    return lists[0] if len(lists) == 1 and not set(TOKENS) & set(document) else [document]


def _one_per_line(head: list[str]) -> bool:
    lines = [line.strip() for line in head[:1000] if line.strip()]
    return len(lines) > 1 and lines[0][0] + lines[0][-1] in ("{}", '""')


def read(file: InputFile) -> Iterator[pa.Table]:
    if _one_per_line(file.head):
        found = _read_lines(file)
    else:
        with file.text() as stream:
            documents = _documents(file, stream.read())
        records = _records(file, _unwrap(file, documents[0]) if len(documents) == 1 else documents)
        kind = _row_type(file, records)
        found = (_table(batch, kind) for batch in batches(records))
    return (_renamed(file, table) for table in found)


def _objects(table: pa.Table, before: str, after: str) -> bytes:
    parts: list[pa.ChunkedArray | str] = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        opening = ", " if parts else before + "{"
        parts += [f"{opening}{values.dumps(name)}: ", values.as_json(column)]
    return values.joined([*parts, "}" + after])


def write_lines(tables: Iterable[pa.Table], out: IO[bytes]) -> None:
    for table in tables:
        out.write(_objects(table, "", "\n"))


def write_list(tables: Iterable[pa.Table], out: IO[bytes]) -> None:
    out.write(b"[")
    for count, table in enumerate(filter(len, tables)):
        rows = _objects(table, ",\n", "")
        out.write(rows if count else rows.removeprefix(b","))
    out.write(b"\n]\n")

"""Files with a line for each row: `seq.in`, and beside it `seq.out` and `label`, as ATIS and CLINC150 come."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import TextAugError
from . import compression, values
from .input_file import InputFile, batches

TEXTS, SLOTS, LABELS = "seq.in", "seq.out", "label"
FILES = {"tokens": TEXTS, "text": TEXTS, "slots": SLOTS, "intent": LABELS, "label": LABELS}  # of each column


def find(folder: Path, name: str = TEXTS) -> Path | None:
    named = (path for path in sorted(folder.iterdir()) if compression.plain_name(path).name.lower() == name)
    return next(filter(Path.is_file, named), None)


def _length(file: InputFile) -> int:
    """The number of lines, without the blank ones at the end."""
    return max((number for number, line in file.lines() if line.strip()), default=0)


def _files(file: InputFile) -> dict[str, InputFile]:
    files = {TEXTS: file}
    for name in (SLOTS, LABELS):
        if path := find(file.path.parent, name):
            files[name] = replace(file, path=path)
    return files


def _common_length(files: list[InputFile]) -> int:
    lengths = {file: _length(file) for file in files}
    short, long = min(files, key=lengths.__getitem__), max(files, key=lengths.__getitem__)
    if lengths[short] != lengths[long]:
        raise long.error(
            f"the file has {lengths[long]} lines and {short.path.name} has {lengths[short]}. Each row needs a "
            "line in both.",
            lengths[short] + 1,
        )
    return lengths[short]


def _words(line: str) -> list[str]:
    """A no-break space parts no tokens, as in CoNLL."""
    return [word for word in line.replace("\t", " ").split(" ") if word]


def _label_type(file: InputFile) -> pa.DataType:
    labels = pa.chunked_array([list({line.strip() for _, line in file.lines()})], pa.string())
    kind = values.cell_type(labels)
    return pa.string() if kind == pa.null() else kind


def _rows(files: dict[str, InputFile]) -> Iterator[dict[str, str | list[str]]]:
    length = _common_length(list(files.values()))
    for numbered in zip(*(islice(file.lines(), length) for file in files.values()), strict=True):
        lines = {name: line for name, (_, line) in zip(files, numbered, strict=True)}
        if not any(line.strip() for line in lines.values()) and not files[TEXTS].empty_rows:
            continue
        label = lines.get(LABELS, "").strip()
        if SLOTS not in files:
            yield {"text": lines[TEXTS], "label": label}
            continue
        tokens, slots = _words(lines[TEXTS]), _words(lines[SLOTS])
        if len(tokens) != len(slots):
            raise files[SLOTS].error(
                f"the line has {len(slots)} tag(s), and {TEXTS} has {len(tokens)} token(s) there. Each token "
                "needs one tag.",
                numbered[0][0],
            )
        yield {"tokens": tokens, "slots": slots, "intent": label}


def read(file: InputFile) -> Iterator[pa.Table]:
    files = _files(file)
    if SLOTS in files:
        fields, label = dict.fromkeys(("tokens", "slots"), pa.list_(pa.string())), "intent"
    else:
        fields, label = {"text": pa.string()}, "label"
    kind = _label_type(files[LABELS]) if LABELS in files else None
    for batch in batches(_rows(files)):
        table = pa.Table.from_pylist(batch, pa.schema(fields))
        if kind is not None:
            cells = pa.chunked_array([[row[label] for row in batch]], pa.string())
            table = table.append_column(label, values.from_cells(cells, kind))
        yield table


def _lines(table: pa.Table, name: str) -> pa.ChunkedArray:
    listed = pa.types.is_list(table[name].type)
    lines = (
        pc.binary_join(table[name].cast(pa.list_(pa.string())), " ")
        if listed
        else values.as_cells(table[name])
    )
    parts = pc.list_flatten(table[name]).cast(pa.string()) if listed else lines
    if pc.any(pc.match_substring_regex(parts, "[ \t\r\n]|^$" if listed else "[\r\n]")).as_py():
        raise TextAugError(
            f"{FILES[name]} cannot hold a line break, nor a space within a token. Write .jsonl."
        )
    return lines


def contents(table: pa.Table) -> pa.ChunkedArray:
    """Each row's line of `seq.in`."""
    if not (name := next((name for name in ("tokens", "text") if name in table.column_names), None)):
        raise TextAugError(f"{TEXTS} needs a column `tokens` or `text`. Write .jsonl.")
    return _lines(table, name)


def write(tables: Iterable[pa.Table], folder: Path) -> None:
    with ExitStack() as stack:
        files = {}
        for table in tables:
            lines = {FILES[name]: _lines(table, name) for name in table.column_names if name in FILES}
            for name, column in (lines | {TEXTS: contents(table)}).items():
                if name not in files:
                    files[name] = stack.enter_context((folder / name).open("wb"))
                files[name].write(values.joined([column, "\n"]))

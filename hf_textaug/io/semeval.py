"""SemEval-2010 Task 8 and KBP37: a numbered, quoted sentence, then its relation and a comment."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import IO, Any

import pyarrow as pa

from ..errors import RowError, TextAugError
from . import lineage
from .input_file import InputFile, batches
from .names import SENTENCES

_SENTENCE = re.compile(r'\s*(\d{1,18})\s+"(.*)"\s*')


def recognise(head: list[str]) -> bool:
    first = next((line for line in head if line.strip()), "")
    return bool(_SENTENCE.fullmatch(first)) and "<e" in first


def _records(file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    record: dict[str, Any] = {}
    start = 0
    for number, line in file.lines():
        if match := _SENTENCE.fullmatch(line):
            if record:
                yield start, record
            start, record = number, {"id": int(match[1]), "sentence": match[2]}
        elif record and "comment" not in record and line.lstrip().startswith("Comment"):
            record["comment"], columns = lineage.split_note(line.partition(":")[2].strip())
            record |= columns
        elif len(record) == 2 and line.strip() and "<e" not in line:
            record["relation"] = line.strip()
        elif line.strip():
            raise file.error(f'expected a number, a tab and a "quoted sentence", not {line!r:.80}.', number)
    if record:
        yield start, record


def read(file: InputFile) -> Iterator[pa.Table]:
    fields = {"id": pa.int64(), "sentence": pa.string()}
    for index, batch in enumerate(batches(_records(file))):
        if index == 0:
            for name in ("relation", "comment"):
                if any(name in record for _, record in batch):
                    fields[name] = pa.string()
            if "source_index" in batch[0][1] or lineage.has_notes(file):
                fields |= dict.fromkeys(lineage.COLUMNS, pa.int64())
        for line, record in batch:
            if ("relation" in record) != ("relation" in fields):
                raise file.error("only some sentences have a relation. Put one under each sentence.", line)
        yield pa.Table.from_pylist([record for _, record in batch], pa.schema(fields))


def text_column(table: pa.Table) -> str:
    for name in SENTENCES:
        if name in table.column_names:
            return name
    raise TextAugError("SemEval's format needs a column `sentence` or `text`. Write .jsonl.")


def write(tables: Iterable[pa.Table], out: IO[bytes]) -> None:
    places = count()
    for table in tables:
        text = text_column(table)
        blocks = []
        for row, note, place in zip(table.to_pylist(), lineage.notes(table), places, strict=False):
            # The official scorer wants each id once, so copies make for new ones.
            own = "copy" not in row and str(row.get("id")).isdigit()
            lines = [f'{row["id"] if own else place + 1}\t"{row[text] or ""}"']
            relation = row.get("relation", row.get("label"))
            if relation is not None:
                comment = " ".join(filter(None, ["Comment:", row.get("comment"), note]))
                lines += [str(relation), comment if {"comment", *lineage.COLUMNS} & row.keys() else "", ""]
            if any("\n" in line or "\r" in line for line in lines):
                raise RowError(place, "SemEval's format cannot hold a line break. Write .jsonl.")
            blocks.append("\n".join(lines) + "\n")
        out.write("".join(blocks).encode())

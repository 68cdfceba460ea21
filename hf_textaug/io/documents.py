"""A row in each file: texts in a folder for each class, or texts with BRAT's `.ann` files beside them.

A copy is called like its original, as `report.copy1.txt` is beside `report.txt`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..errors import TextAugError
from ..storage import inside
from . import lineage
from .input_file import InputFile, batches

BRAT_COLUMNS = ("file", "text", "entities", "relations", "notes")
_COPY = re.compile(r"(.*)\.copy(\d{1,9})")
_ENTITY = re.compile(r"(T\S*)\t(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)\t(.*)")
_RELATION = re.compile(r"(R\S*)\t(\S+) Arg1:(T\S*) Arg2:(T\S*)\s*")
_STRING = pa.string()
_BRAT = {
    "file": _STRING,
    "text": _STRING,
    "entities": pa.list_(
        pa.struct({"id": _STRING, "label": _STRING, "start": pa.int64(), "end": pa.int64(), "text": _STRING})
    ),
    "relations": pa.list_(pa.struct(dict.fromkeys(("id", "label", "head", "tail"), _STRING))),
    "notes": _STRING,  # events, attributes and comments, which refer to entities by their ids
}
_UNLABELLED = ("unsup", "unlabelled", "unlabeled")

Row = dict[str, Any]


def _content(file: InputFile, newline: str | None = None) -> str:
    try:
        with file.text(newline) as stream:
            return stream.read()
    except (OSError, UnicodeError) as error:
        raise file.error(f"cannot be read: {error}") from None


def _tables(files: Sequence[InputFile], rows: Iterable[Row], types: dict[str, Any]) -> Iterator[pa.Table]:
    copies = [_COPY.fullmatch(file.path.stem) for file in files]
    sources: dict[Path, int] = {}
    traced = []
    for file, copy in zip(files, copies, strict=True):
        source = sources.setdefault(file.path.parent / (copy[1] if copy else file.path.stem), len(sources))
        traced.append({"source_index": source, "copy": int(copy[2]) if copy else 0})
    schema = pa.schema([*pa.schema(types), *(lineage.SCHEMA if any(copies) else ())])
    for batch in batches(row | origin for row, origin in zip(rows, traced, strict=True)):
        yield pa.Table.from_pylist(batch, schema)


def read_classes(files: Sequence[InputFile]) -> Iterator[pa.Table]:
    def row(file: InputFile) -> Row:
        label = file.path.parent.name
        return {"text": _content(file).strip(), "label": None if label in _UNLABELLED else label}

    return _tables(files, map(row, files), {"text": _STRING, "label": _STRING})


def read_brat(files: Sequence[InputFile]) -> Iterator[pa.Table]:
    """`files` are the `.ann` files."""
    return _tables(files, map(_brat_row, files), _BRAT)


def _brat_row(file: InputFile) -> Row:
    source, entities, relations, notes = replace(file, path=file.path.with_suffix(".txt")), [], [], []
    for number, line in enumerate(_content(file).split("\n"), 1):
        if entity := _ENTITY.fullmatch(line):
            entities.append((number, entity))
        elif relation := _RELATION.fullmatch(line):
            relations.append(dict(zip(("id", "label", "head", "tail"), relation.groups(), strict=True)))
        elif re.match(r"[REAMN#*]\S*\t", line):
            notes.append(line)
        elif line.strip():
            raise file.error(f"expected a line such as 'T1<TAB>PER 0 3<TAB>Ann', not {line!r:.80}.", number)

    def ranges(entity: re.Match[str]) -> list[tuple[int, ...]]:
        return [tuple(map(int, part.split())) for part in entity[3].split(";")]

    def misplaced(text: str) -> list[tuple[int, re.Match[str]]]:
        covered = (" ".join(text[start:end] for start, end in ranges(entity)) for _, entity in entities)
        return [
            own for own, words in zip(entities, covered, strict=True) if words.split() != own[1][4].split()
        ]

    # Offsets count Windows' returns, unless those came into the file after it was annotated.
    text = min(_content(source, ""), _content(source), key=lambda text: len(misplaced(text)))
    for number, entity in misplaced(text)[:1]:
        raise file.error(
            f"{source.path.name} does not have {entity[4]!r:.80} at {entity[3]}. Correct it.", number
        )
    spans = [
        {"id": entity[1], "label": entity[2], "start": start, "end": end, "text": text[start:end]}
        for _, entity in entities
        for start, end in ranges(entity)
    ]
    name = copy[1] if (copy := _COPY.fullmatch(file.path.stem)) else file.path.stem
    return {"file": name, "text": text, "entities": spans, "relations": relations, "notes": "\n".join(notes)}


def _named_rows(tables: Iterable[pa.Table], needed: Sequence[str]) -> Iterator[tuple[str, Row]]:
    """Each row with the name of its file, without a suffix."""
    names: dict[Any, str] = {}
    taken: set[str] = set()
    for place, row in enumerate(row for table in tables for row in table.to_pylist()):
        if missing := [name for name in needed if name not in row]:
            raise TextAugError(f"This format needs a column {missing[0]!r}. Write .jsonl.")
        if (source := row.get("source_index", place)) not in names:
            own = str(row.get("file") or f"{source:06}")
            names[source] = f"{own}-{source}" if own.casefold() in taken else own
            taken.add(own.casefold())
        yield names[source] + (f".copy{row['copy']}" if row.get("copy") else ""), row


def _save(folder: Path, name: str, content: str) -> None:
    file = inside(folder, name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode())


def write_classes(tables: Iterable[pa.Table], folder: Path) -> None:
    for name, row in _named_rows(tables, ("text", "label")):
        label = _UNLABELLED[1] if row["label"] is None else str(row["label"])
        if not re.fullmatch(r"[^./\\][^/\\]*", label):
            raise TextAugError(f"The label {label!r} cannot be a folder's name. Write .csv.")
        _save(folder, f"{label}/{name}.txt", f"{row['text'] or ''}\n")


def write_brat(tables: Iterable[pa.Table], folder: Path) -> None:
    for name, row in _named_rows(tables, ("text", "entities")):
        parts = defaultdict(list)
        for number, span in enumerate(row["entities"] or (), 1):
            parts[span.get("id") or f"T{number}", span["label"]].append((span["start"], span["end"]))
        lines = []
        for (id, label), ranges in parts.items():
            words = " ".join(row["text"][start:end] for start, end in ranges).replace("\n", " ")
            lines.append(f"{id}\t{label} {';'.join(f'{start} {end}' for start, end in ranges)}\t{words}")
        lines += [
            "{id}\t{label} Arg1:{head} Arg2:{tail}".format(**link) for link in row.get("relations") or ()
        ]
        _save(folder, f"{name}.txt", row["text"])
        _save(folder, f"{name}.ann", "".join(f"{line}\n" for line in [*lines, row.get("notes")] if line))

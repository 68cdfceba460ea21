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
_RELATION = re.compile(r"(R\S*)\t(\S+) (\S+):(T\S*) (\S+):(T\S*)\s*")
_LINK = re.compile(r"N\S*\t\S+ (T\S*) .*")  # to a knowledge base
_RELATION_KEYS = ("id", "label", "head_role", "head", "tail_role", "tail")
_STRING = pa.string()
_BRAT = {
    "file": _STRING,
    "text": _STRING,
    # An entity in several `fragments` covers all from the first to the last, and they count from its start.
    "entities": pa.list_(
        pa.struct(
            {"id": _STRING, "label": _STRING, "start": pa.int64(), "end": pa.int64()}
            | dict.fromkeys(("text", "fragments", "link"), _STRING)
        )
    ),
    "relations": pa.list_(pa.struct(dict.fromkeys(_RELATION_KEYS, _STRING))),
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


def read_classes(files: Sequence[InputFile], root: Path) -> Iterator[pa.Table]:
    def row(file: InputFile) -> Row:
        label = file.path.relative_to(root).parts[0]
        return {"text": _content(file).strip(), "label": None if label in _UNLABELLED else label}

    return _tables(files, map(row, files), {"text": _STRING, "label": _STRING})


def read_brat(files: Sequence[InputFile]) -> Iterator[pa.Table]:
    """`files` are the `.ann` files."""
    return _tables(files, map(_brat_row, files), _BRAT)


def _ranges(spelled: str, shift: int = 0) -> list[tuple[int, ...]]:
    return [tuple(int(edge) + shift for edge in part.split()) for part in spelled.split(";")]


def _spelled(ranges: list[tuple[int, ...]], shift: int = 0) -> str:
    return ";".join(f"{start + shift} {end + shift}" for start, end in ranges)


def _brat_row(file: InputFile) -> Row:
    source, entities, relations, notes = replace(file, path=file.path.with_suffix(".txt")), [], [], []
    links = defaultdict(list)
    for number, line in enumerate(_content(file).split("\n"), 1):
        if entity := _ENTITY.fullmatch(line):
            entities.append((number, entity))
        elif relation := _RELATION.fullmatch(line):
            relations.append(dict(zip(_RELATION_KEYS, relation.groups(), strict=True)))
        elif link := _LINK.fullmatch(line):
            links[link[1]].append(line)
        elif re.match(r"[REAMN#*]\S*\t", line):
            notes.append(line)
        elif line.strip():
            raise file.error(f"expected a line such as 'T1<TAB>PER 0 3<TAB>Ann', not {line!r:.80}.", number)

    def misplaced(text: str) -> list[tuple[int, re.Match[str]]]:
        covered = (" ".join(text[start:end] for start, end in _ranges(entity[3])) for _, entity in entities)
        return [
            own for own, words in zip(entities, covered, strict=True) if words.split() != own[1][4].split()
        ]

    # Offsets count Windows' returns, unless those came into the file after it was annotated.
    text = min(_content(source, ""), _content(source), key=lambda text: len(misplaced(text)))
    for number, entity in misplaced(text)[:1]:
        raise file.error(
            f"{source.path.name} does not have {entity[4]!r:.80} at {entity[3]}. Correct it.", number
        )
    spans = []
    for _, entity in entities:
        parts = _ranges(entity[3])
        start, end = min(part[0] for part in parts), max(part[1] for part in parts)
        span = {"id": entity[1], "label": entity[2], "start": start, "end": end, "text": text[start:end]}
        fragments = _spelled(parts, -start) if len(parts) > 1 else None
        spans.append(span | {"fragments": fragments, "link": "\n".join(links[entity[1]]) or None})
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
        lines, spans = [], row["entities"] or ()
        for number, span in enumerate(spans, 1):
            ranges = _ranges(span.get("fragments") or f"0 {span['end'] - span['start']}", span["start"])
            words = " ".join(row["text"][start:end] for start, end in ranges).replace("\n", " ")
            lines.append(f"{span.get('id') or f'T{number}'}\t{span['label']} {_spelled(ranges)}\t{words}")
        for link in row.get("relations") or ():
            if set(_RELATION_KEYS) - link.keys():
                raise TextAugError(
                    "BRAT is written only with relations that were read from it. Write .jsonl."
                )
            lines.append("{id}\t{label} {head_role}:{head} {tail_role}:{tail}".format(**link))
        lines += [span.get("link") for span in spans]
        _save(folder, f"{name}.txt", row["text"])
        _save(folder, f"{name}.ann", "".join(f"{line}\n" for line in [*lines, row.get("notes")] if line))

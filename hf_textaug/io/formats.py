"""The formats by name, and how a file's format is told from its name and its first lines."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import IO

import pyarrow as pa

from . import columnar, conll, delimited, lines, parallel, records, semeval, spreadsheet
from .grid import names_columns
from .input_file import InputFile
from .names import TEXTS, column_name


def _read_tsv(file: InputFile) -> Iterator[pa.Table]:
    tabs = any("\t" in line for line in file.head[:20])
    return delimited.read(replace(file, delimiter="\t") if tabs and not file.delimiter else file)


READERS: dict[str, Callable[[InputFile], Iterator[pa.Table]]] = {
    "csv": delimited.read,
    "tsv": _read_tsv,
    "xlsx": spreadsheet.read,
    **dict.fromkeys(["json", "jsonl", "tacred", "opennre"], records.read),
    "parquet": columnar.read_parquet,
    "arrow": columnar.read_arrow,
    **dict.fromkeys(["conll", "iob2", "conllu"], conll.read),
    **dict.fromkeys(["semeval", "kbp37"], semeval.read),
    "seq": parallel.read,
    "iecsil": lines.read_iecsil,
    "labelled-lines": lines.read_labelled,
    "lines": lines.read_plain,
}
WRITERS: dict[str, Callable[[Iterable[pa.Table], IO[bytes]], None]] = {
    "csv": partial(delimited.write, delimiter=","),
    "tsv": partial(delimited.write, delimiter="\t"),
    "xlsx": spreadsheet.write,
    "json": records.write_list,
    "jsonl": records.write_lines,
    "parquet": columnar.write_parquet,
    "conll": conll.write,
    "iob2": partial(conll.write, numbered=True),
    "conllu": partial(conll.write, numbered=True, universal=True),
    "semeval": semeval.write,
    "lines": lines.write,
}
_SUFFIXES = {"ndjson": "jsonl", "xlsm": "xlsx", "pq": "parquet", "tab": "tsv", "iob": "conll", "bio": "conll"}
_IECSIL = (".hi", ".ta", ".ml", ".te", ".kn")


def by_suffix(suffix: str) -> str | None:
    name = suffix.lower().removeprefix(".")
    if name in READERS and name != "seq":  # those files are told by their whole names
        return name
    return _SUFFIXES.get(name)


def _is_json(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict | list)
    except (ValueError, RecursionError):
        return line.strip() in ("[", "{") or line.startswith(('{"', '[{"'))


def detect(file: InputFile) -> str:
    suffix = file.name.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers", ".pkl", ".pickle", ".docx", ".pdf"):
        raise file.error(f"{suffix} files are not read. Save it as .xlsx, .csv or .jsonl.")
    if file.name.name.lower() == parallel.TEXTS:
        return "seq"
    named = by_suffix(suffix)
    if named not in (None, "tsv"):
        return named
    if file.delimiter:
        return "csv"
    head = file.head
    filled = [line for line in head[:1000] if line.strip()]
    if not filled:
        raise file.error("the file holds no rows.")
    if _is_json(filled[0]):
        return "json"
    if semeval.recognise(head):
        return "semeval"
    if suffix in _IECSIL or ("newline" in filled and "\t" in filled[0]):
        return "iecsil"
    delimiter = delimited.find_delimiter(head)
    if delimiter and any(names_columns(line.split(delimiter)) for line in filled[:5] if delimiter in line):
        if file.header is None and conll.recognise(head, tagged=True):  # `question O` is no header
            return "conll"
        return named or "csv"
    if file.header is None and conll.recognise(head):
        return "conll"
    if lines.recognise_labelled(head) and not named:
        return "labelled-lines"
    if named or delimiter == "\t":
        return "tsv"
    return "csv" if file.header or column_name(filled[0]) in TEXTS else "lines"

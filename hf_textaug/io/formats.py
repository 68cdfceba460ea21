"""The formats by name, and how a file's format is told from its name and its first lines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from . import columnar, conll, delimited, documents, lines, parallel, rasa, records, semeval, spreadsheet
from .grid import names_columns
from .input_file import InputFile
from .names import TEXTS, column_name


def _read_tsv(file: InputFile) -> Iterator[pa.Table]:
    tabs = any("\t" in line for line in file.head[:20])
    return delimited.read(replace(file, delimiter="\t") if tabs and not file.delimiter else file)


PAIRS = {f"{style}-pairs": style for style in ("json", "jsonl", "python")}  # as spaCy keeps its rows
TABLES = ("csv", "tsv", "xlsx", "json", "jsonl", "parquet", "arrow")
READERS: dict[str, Callable[[InputFile], Iterator[pa.Table]]] = {
    "csv": delimited.read,
    "tsv": _read_tsv,
    "xlsx": spreadsheet.read,
    **dict.fromkeys(["json", "jsonl", "tacred", "opennre", "json-by-label", *PAIRS], records.read),
    "parquet": columnar.read_parquet,
    "arrow": columnar.read_arrow,
    **dict.fromkeys(["conll", "iob2", "conllu"], conll.read),
    **dict.fromkeys(["semeval", "kbp37"], semeval.read),
    "seq": parallel.read,
    "rasa": rasa.read,
    "brat": lambda file: documents.read_brat([replace(file, path=file.path.with_suffix(".ann"))]),
    "iecsil": lines.read_iecsil,
    "labelled-lines": lines.read_labelled,
    "lines": lines.read_plain,
}
WRITERS: dict[str, Callable[..., None]] = {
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
    "rasa": rasa.write,
    "json-by-label": records.write_by_label,
    **{format: partial(records.write_pairs, style=style) for format, style in PAIRS.items()},
}
FOLDER_WRITERS: dict[str, Callable[[Iterable[pa.Table], Path], None]] = {
    "seq": parallel.write,
    "brat": documents.write_brat,
    "class-folders": documents.write_classes,
}
_SUFFIXES = {
    **{"ndjson": "jsonl", "xlsm": "xlsx", "pq": "parquet", "tab": "tsv", "iob": "conll", "bio": "conll"},
    **{"yml": "rasa", "yaml": "rasa", "ann": "brat"},
}
_UNREAD = re.compile(
    r"\.(xls|ods|numbers|pkl|pickle|docx?|odt|rtf|pdf|spacy|xml|xmi|tmx|xliff|html?|toml|ini|arff|srt|vtt|po|sql|db"
    r"|sqlite3?|ipynb|tex|npy|npz|h5|feather|tar|rar|7z)"
)
# Lines that belong to a structure, and are no sentences.
_STRUCTURES = {
    "XML or HTML": re.compile(r"\s*(<[?!]\w.*|</?(?!e[12]>)[\w:]+( [^<>]*)?/?>)\s*"),
    "YAML or a list of settings": re.compile(r"\s*(- )?[a-z_]+:( [|>]| [\"']?[\w.]+[\"']?)?\s*"),
    "Markdown with Rasa's headings": re.compile(r"## (intent|synonym|regex|lookup):.*"),
    "a program": re.compile(
        r"\s*(from [\w.]+ import \w.*|import [\w.]+( as \w+)?|\w+ = [\[{(].*|[\]})],?)\s*"
    ),
    "annotations without their text": re.compile(r"T\d+\t\S+ \d+ \d+.*"),
    "a WebAnno export": re.compile(r"#(FORMAT|T_SP|Text)=.*"),
    "a PubTator export": re.compile(r"\d+\|[ta]\|.*"),
}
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
    if _UNREAD.fullmatch(suffix):
        raise file.error(f"{suffix} files are not read. Save it as .xlsx, .csv or .jsonl.")
    if file.name.name.lower() == parallel.TEXTS:
        return "seq"
    named = by_suffix(suffix)
    if named not in (None, "tsv"):
        return named
    if suffix == ".txt" and file.path.with_suffix(".ann").is_file():
        return "brat"
    if file.delimiter:
        return "csv"
    head = file.head
    filled = [line for line in head[:1000] if line.strip()]
    if not filled:
        raise file.error("the file holds no rows.")
    if _is_json(filled[0]) or records.PYTHON.match("\n".join(filled)):
        return "json"
    if "nlu:" in map(str.rstrip, filled):
        return "rasa"
    for kind, pattern in _STRUCTURES.items():
        if pattern.fullmatch(filled[0]) and sum(bool(pattern.fullmatch(line)) for line in filled) >= min(
            len(filled), 2
        ):
            raise file.error(
                f"this looks like {kind}, which is not read. Save the rows as .csv or .jsonl or, if each line is a "
                "sentence, pass --format lines."
            )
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
    if file.header or column_name(filled[0]) in TEXTS:
        return "csv"
    if suffix in (".py", ".md"):
        raise file.error("no rows were found in it. If each line is a sentence, pass --format lines.")
    return "lines"

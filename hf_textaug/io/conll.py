"""A token on each line and an empty line after each sentence: CoNLL, Universal NER's .iob2 and CoNLL-U."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, Any

import pyarrow as pa

from ..errors import RowError, TextAugError
from . import lineage
from .input_file import InputFile, batches

CONLLU = ["tokens", "lemmas", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_TAG = re.compile(r"O|[BIESLU]-\S+")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+\t")  # CoNLL-U's contractions and empty nodes only restate other lines

Sentence = tuple[list[str], list[tuple[int, list[str]]]]  # its comments, and its numbered rows of fields


def _sentences(lines: Iterable[tuple[int, str]], tabs: bool) -> Iterator[Sentence]:
    comments: list[str] = []
    rows: list[tuple[int, list[str]]] = []
    for number, line in lines:
        if not line.strip(" \t") or line.startswith("-DOCSTART-"):
            if rows:
                yield comments, rows
                comments, rows = [], []
            continue
        fields = line.rstrip(" \t").split("\t") if tabs else [field for field in line.split(" ") if field]
        # `#` and `#hashtag` are tokens too.
        if (
            line[0] == "#"
            and not rows
            and (len(fields) == 1 if tabs else " = " in line or not _TAG.fullmatch(fields[-1]))
        ):
            comments.append(line)
        elif not (len(fields) == len(CONLLU) + 1 and _NOT_A_WORD.match(line)):
            rows.append((number, fields))
    if rows:
        yield comments, rows


def _sample(head: list[str]) -> tuple[bool, list[Sentence]]:
    tabs = any("\t" in line.strip(" \t") for line in head[:1000])
    return tabs, list(_sentences(enumerate(head[:20_000], 1), tabs))


def _columns(sample: list[Sentence]) -> list[tuple[str, ...]]:
    rows = [fields for _, numbered in sample for _, fields in numbered]
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    return list(zip(*(fields for fields in rows if len(fields) == width), strict=True))


def _is_numbered(sample: list[Sentence]) -> bool:
    numbers = ((fields[0], str(i)) for _, rows in sample for i, (_, fields) in enumerate(rows, 1))
    return all(written == place for written, place in numbers)


def recognise(head: list[str]) -> bool:
    _, sample = _sample(head)
    columns = _columns(sample)
    if len(columns) < 2 or any(" " in token.strip() for token in columns[0][:50]):
        return False
    if any(all(map(_TAG.fullmatch, column)) for column in columns[1:]):
        return True
    even = len(columns[0]) == sum(len(rows) for _, rows in sample)
    words = all(" " not in field for column in columns for field in column[:50])
    return even and words and 1 < len(sample) < len(columns[0]) / 2


def _names(columns: list[tuple[str, ...]], numbered: bool) -> list[str]:
    if numbered and len(columns) == len(CONLLU):
        return CONLLU
    names = ["tokens", *(f"column_{i + 1 + numbered}" for i in range(1, len(columns)))]
    tags = [i for i in range(1, len(columns)) if all(map(_TAG.fullmatch, columns[i]))]
    if len(columns) == 4 and tags[-1:] == [3] and not numbered:
        return ["tokens", "pos_tags", "chunk_tags", "ner_tags"]  # CoNLL-2003
    if len(columns) > 1:
        names[(tags[0] if numbered else tags[-1]) if tags else -1] = "ner_tags"
    return names


def read(file: InputFile) -> Iterator[pa.Table]:
    tabs, sample = _sample(file.head)
    columns = _columns(sample)
    numbered = len(columns) > 2 and _is_numbered(sample)
    names = _names(columns[numbered:], numbered)
    commented = any(comments for comments, _ in sample)
    traced = commented and all(lineage.lift("\n".join(comments))[1] for comments, _ in sample[:-1] or sample)
    for batch in batches(_sentences(file.lines(), tabs)):
        sentences = []
        for _, rows in batch:
            for line, fields in rows:
                if len(fields) != len(columns):
                    problem = f"the line has {len(fields)} field(s) where the others have {len(columns)}."
                    raise file.error(f"{problem} Each token needs a line with all its tags.", line)
            sentences.append(list(zip(*(fields for _, fields in rows), strict=True))[numbered:])
        table: dict[str, Any] = dict(zip(names, map(list, zip(*sentences, strict=True)), strict=True))
        if commented:
            table["comments"], notes = zip(
                *(lineage.lift("\n".join(lines)) for lines, _ in batch), strict=True
            )
            for name in lineage.COLUMNS if traced else ():
                table[name] = pa.array([note.get(name) for note in notes], pa.int64())
        yield pa.table(table)


def token_columns(table: pa.Table) -> list[str]:
    """The columns that hold a value for each token, the tokens first."""
    lists = [field.name for field in table.schema if hasattr(field.type, "value_field")]
    return sorted(lists, key=lambda name: name not in ("tokens", "token", "words"))


def _comments(row: dict[str, Any], tokens: list[str]) -> Iterator[str]:
    """A copy needs an id of its own, and its text as it now reads."""
    for line in (row.get("comments") or "").splitlines():
        if (
            line.startswith("# text =")
            and row.get("copy") != 0
            and "".join(line.split()[3:]) != "".join(tokens)
        ):
            line = f"# text = {' '.join(tokens)}"
        elif line.startswith("# sent_id =") and row.get("copy"):
            line += f"-copy{row['copy']}"
        elif line.startswith(("# newdoc", "# newpar")) and row.get("copy"):
            continue
        yield line


def write(
    tables: Iterable[pa.Table], out: IO[bytes], numbered: bool = False, universal: bool = False
) -> None:
    count = 0
    for table in tables:
        if not (names := token_columns(table)):
            raise TextAugError("CoNLL needs a column of tokens, and these rows have none. Write .jsonl.")
        if universal:
            names = [names[0], *CONLLU[1:]]
        lines: list[str] = []
        for row in table.to_pylist():
            tokens = row[names[0]] or []
            columns = [row.get(name) or ["_"] * len(tokens) for name in names]
            if not tokens or any(len(column) != len(tokens) for column in columns):
                raise RowError(count, "CoNLL needs tokens, and one of each tag for each. Write .jsonl.")
            lines += _comments(row, tokens)
            if (numbered or "comments" in row) and (note := lineage.note(row)):  # plain CoNLL has no comments
                lines.append(f"# {note}")
            for place, values in enumerate(zip(*columns, strict=True), 1):
                line = "\t".join("_" if value is None else str(value) for value in values)
                if line.count("\t") >= len(names) or "\n" in line or "\r" in line:
                    raise RowError(count, "CoNLL cannot hold a tab or a line break in a token. Write .jsonl.")
                lines.append(f"{place}\t{line}" if numbered else line)
            lines.append("")
            count += 1
        out.write("".join(line + "\n" for line in lines).encode())

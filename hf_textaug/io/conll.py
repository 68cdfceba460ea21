"""A token on each line and an empty line after each sentence: CoNLL, Universal NER's .iob2 and CoNLL-U."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import add
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import RowError, TextAugError
from . import lineage
from .input_file import InputFile, batches
from .names import TOKENS

CONLLU = ["tokens", "lemmas", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_TAG = re.compile(r"O|[BIESLU]-\S+")
_NOT_A_WORD = re.compile(r"(\d{1,4})([-.])(\d{1,4})")

Sentence = tuple[list[str], list[tuple[int, list[str]]]]  # its comments, and its numbered rows of fields


def _sentences(lines: Iterable[tuple[int, str]], tabs: bool) -> Iterator[Sentence]:
    comments: list[str] = []
    rows: list[tuple[int, list[str]]] = []
    for number, line in lines:
        if not line.strip(" \t") or line.startswith("-DOCSTART-"):
            if rows:
                yield _without_headings(comments, rows)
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
        else:
            rows.append((number, fields))
    if rows:
        yield _without_headings(comments, rows)


def _without_headings(comments: list[str], rows: list[tuple[int, list[str]]]) -> Sentence:
    """A comment may have tabs, as in `#<TAB>source<TAB>date`. It is one if it is unlike the sentence's last line."""
    last = rows[-1][1]
    for _, fields in rows[:-1]:
        lacks_tag = any(map(_TAG.fullmatch, last[1:])) and not any(map(_TAG.fullmatch, fields[1:]))
        opens = fields[0] == "#" or (fields[0].startswith("#") and len(fields) == 1)
        if not opens or not (lacks_tag or len(fields) != len(last)):
            break
        comments, rows = [*comments, "\t".join(fields)], rows[1:]
    return comments, _words_only(rows) if len(last) == len(CONLLU) + 1 else rows


def _words_only(rows: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """CoNLL-U's lines for contractions and empty nodes only restate others. The former's spacing is kept."""
    words = {fields[0]: fields for _, fields in rows if not _NOT_A_WORD.fullmatch(fields[0])}
    for _, fields in rows:
        if (span := _NOT_A_WORD.fullmatch(fields[0])) and span[2] == "-":
            parts = [words[str(n)] for n in range(int(span[1]), int(span[3]) + 1) if str(n) in words]
            touching = parts[:-1] if "".join(part[1] for part in parts) == fields[1] else []
            for part in touching + (parts[-1:] if "SpaceAfter=No" in fields[-1] else []):
                part[-1] = f"{part[-1]}|SpaceAfter=No".removeprefix("_|")
        elif span:  # the second graph runs through this node, so the tree stands in
            for word in words.values():
                word[-2] = ":".join(word[-4:-2])
    return [(number, fields) for number, fields in rows if not _NOT_A_WORD.fullmatch(fields[0])]


def _sample(head: list[str]) -> tuple[bool, list[Sentence]]:
    tabs = any("\t" in line.strip(" \t") for line in head[:1000] if not line.startswith("# "))
    return tabs, list(_sentences(enumerate(head[:20_000], 1), tabs))


def _columns(sample: list[Sentence]) -> list[tuple[str, ...]]:
    rows = [fields for _, numbered in sample for _, fields in numbered]
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    return list(zip(*(fields for fields in rows if len(fields) == width), strict=True))


def _is_numbered(sample: list[Sentence]) -> bool:
    numbers = ((fields[0], str(i)) for _, rows in sample for i, (_, fields) in enumerate(rows, 1))
    return all(written == place for written, place in numbers)


def recognise(head: list[str], tagged: bool = False) -> bool:
    """Whether each line is a token and its fields. With `tagged`, one field must hold entity tags."""
    _, sample = _sample(head)
    columns = _columns(sample)
    if len(columns) < 2 or any(" " in token.strip() for token in columns[0][:50]):
        return False
    if any(all(map(_TAG.fullmatch, column)) for column in columns[1:]) or _tags_first(columns):
        return True
    if tagged:
        return False
    even = len(columns[0]) == sum(len(rows) for _, rows in sample)
    words = all(" " not in field for column in columns for field in column[:50])
    return even and words and 1 < len(sample) < len(columns[0]) / 2


def _tags_first(columns: list[tuple[str, ...]]) -> bool:
    """As in MIT's corpora, where the word follows its tag."""
    return [all(map(_TAG.fullmatch, column)) for column in columns] == [True, False]


def _names(columns: list[tuple[str, ...]], numbered: bool) -> list[str]:
    if numbered and len(columns) == len(CONLLU):
        return CONLLU
    if not numbered and _tags_first(columns):
        return ["ner_tags", "tokens"]
    second = 3 if numbered else 2  # columns are named by their place in the file
    names = ["tokens", *(f"column_{second + i}" for i in range(len(columns) - 1))]
    tags = [i for i in range(1, len(columns)) if all(map(_TAG.fullmatch, columns[i]))]
    if len(columns) == 4 and tags[-1:] == [3] and not numbered:
        return ["tokens", "pos_tags", "chunk_tags", "ner_tags"]  # CoNLL-2003
    if tags:
        names[tags[0] if numbered else tags[-1]] = "ner_tags"
    elif len(columns) > 1:
        names[-1] = "ner_tags"
    return names


def shape(file: InputFile) -> tuple[str, dict[str, Any]]:
    """The format that writes rows as this file has them, and the options of its writer."""
    tabs, sample = _sample(file.head)
    width = len(_columns(sample))
    if width <= 2 or not _is_numbered(sample):
        return "conll", {"gap": "\t" if tabs else " ", "tags_first": _tags_first(_columns(sample))}
    return "conllu" if width == len(CONLLU) + 1 else "iob2", {}


def read(file: InputFile) -> Iterator[pa.Table]:
    tabs, sample = _sample(file.head)
    columns = _columns(sample)
    numbered = len(columns) > 2 and _is_numbered(sample)
    first = 1 if numbered else 0  # the field that holds the token
    names = _names(columns[first:], numbered)
    traced = lineage.has_notes(file)
    commented = traced or any(comments for comments, _ in sample)
    for batch in batches(_sentences(file.lines(), tabs)):
        sentences = []
        for _, rows in batch:
            for line, fields in rows:
                if len(fields) != len(columns):
                    problem = f"the line has {len(fields)} field(s) where the others have {len(columns)}."
                    raise file.error(f"{problem} Each token needs a line with all its tags.", line)
            sentences.append(list(zip(*(fields for _, fields in rows), strict=True))[first:])
        table: dict[str, Any] = dict(zip(names, map(list, zip(*sentences, strict=True)), strict=True))
        if commented:
            comments = [lineage.split_note("\n".join(lines)) for lines, _ in batch]
            table["comments"] = [comment for comment, _ in comments]
        if traced:
            for name in lineage.COLUMNS:
                table[name] = pa.array([note.get(name) for _, note in comments], pa.int64())
        yield pa.table(table)


def token_columns(table: pa.Table) -> list[str]:
    """The columns that hold a value for each token, the tokens first."""
    lists = [field.name for field in table.schema if hasattr(field.type, "value_field")]
    return sorted(lists, key=lambda name: name not in TOKENS)


def _fields(row: dict[str, Any], names: list[str]) -> list[list[str]]:
    """The row's columns as they are written, with `_` for what is missing."""
    missing = [None] * len(row[names[0]] or [])
    return [["_" if value is None else str(value) for value in row.get(name) or missing] for name in names]


def contents(table: pa.Table) -> pa.ChunkedArray:
    """Each row's tokens and tags as one text."""
    names = token_columns(table)
    if names and all(table[name].type == pa.list_(pa.string()) for name in names):
        columns = [pc.binary_join(table[name], " ") for name in names]
        if all(pc.all(pc.not_equal(column, ""), skip_nulls=False).as_py() for column in columns):
            return pc.binary_join_element_wise(*columns, "\t")
    rows = (_fields(row, names) if names else [] for row in table.to_pylist())
    return pa.chunked_array([["\t".join(map(" ".join, fields)) for fields in rows]], pa.string())


def _comments(row: dict[str, Any], tokens: list[str]) -> Iterator[str]:
    """A copy needs an id of its own, and its text as it now reads."""
    for line in (row.get("comments") or "").splitlines():
        is_text = line.startswith("# text =")
        outdated = is_text and (row.get("copy") or "".join(line.split()[3:]) != "".join(tokens))
        if outdated and "misc" in row:  # CoNLL-U says where the spaces are
            gaps = ("" if "SpaceAfter=No" in (notes or "") else " " for notes in row["misc"])
            line = f"# text = {''.join(map(add, tokens, gaps)).rstrip()}"
        elif outdated and row.get("copy") != 0 and "".join(line.split()[3:]) != "".join(tokens):
            line = f"# text = {' '.join(tokens)}"
        elif line.startswith("# sent_id =") and row.get("copy"):
            line += f"-copy{row['copy']}"
        elif line.startswith(("# newdoc", "# newpar")) and row.get("copy"):
            continue
        yield line


def write(
    tables: Iterable[pa.Table],
    out: IO[bytes],
    numbered: bool = False,
    universal: bool = False,
    gap: str = "\t",
    tags_first: bool = False,
) -> None:
    count = 0
    for table in tables:
        names = token_columns(table)
        if not names:
            raise TextAugError("CoNLL needs a column of tokens, and these rows have none. Write .jsonl.")
        if universal:
            names = [names[0], *CONLLU[1:]]
        lines: list[str] = []
        commented = numbered or "comments" in table.column_names  # plain CoNLL has no comments
        notes = lineage.notes(table) if commented else [""] * len(table)
        for row, note in zip(table.to_pylist(), notes, strict=True):
            columns = _fields(row, names)
            tokens = columns[0]
            if not tokens or any(len(column) != len(tokens) for column in columns):
                raise RowError(count, "CoNLL needs tokens, and one of each tag for each. Write .jsonl.")
            lines += _comments(row, tokens)
            if note:
                lines.append(f"# {note}")
            for place, fields in enumerate(zip(*columns, strict=True), 1):
                line = gap.join(fields[::-1] if tags_first else fields)
                if line.count(gap) >= len(names) or "\n" in line or "\r" in line:
                    raise RowError(count, "CoNLL cannot hold a tab or a line break in a token. Write .jsonl.")
                lines.append(f"{place}\t{line}" if numbered else line)
            lines.append("")
            count += 1
        out.write("".join(line + "\n" for line in lines).encode())

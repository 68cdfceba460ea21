"""A row on each line: plain text, a label and then the text (TREC, SST-2, fastText), or IECSIL's files."""

import re
from collections.abc import Iterable, Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import TextAugError
from . import values
from .input_file import InputFile, batches

_CODE = re.compile(r"(__label__\S+|[A-Z]+:[a-z]+)\s+\S|([-+]?\d{1,3})([^\S\t]+\S|\s*$)")


def _is_text(line: str) -> bool:
    """A rule of underscores parts rows as an empty line does."""
    return bool(line.strip()) and not (line.startswith("_" * 10) and not line.strip("_ "))


def recognise_labelled(head: list[str]) -> bool:
    """Each line opens with a code. Numbers are labels only if they repeat, which those of a list do not."""
    matches = [_CODE.match(line) for line in head[:1000] if _is_text(line)]
    numbers = [match[2] for match in matches if match and match[2]]
    worded = any(match and match[0].strip() != match[2] for match in matches)
    return worded and all(matches) and (len(set(numbers)) < len(numbers) or set(numbers) <= {"0", "1"})


def _text_tables(texts: Iterable[str | None]) -> Iterator[pa.Table]:
    return (pa.table({"text": pa.array(batch, pa.string())}) for batch in batches(texts))


def read_plain(file: InputFile) -> Iterator[pa.Table]:
    if not file.empty_rows:
        return _text_tables(line for _, line in file.lines() if _is_text(line))
    tables = _text_tables(line if _is_text(line) else None for _, line in file.lines())
    return filter(len, values.blanks_as_rows(tables))


def _labelled(file: InputFile) -> Iterator[pa.Table]:
    for batch in batches((number, line) for number, line in file.lines() if _is_text(line)):
        pairs = [[*line.split(None, 1), ""][:2] for _, line in batch]
        for (number, _), (_, text) in zip(batch, pairs, strict=True):
            if text.startswith("__label__"):
                raise file.error("the row has several labels. Keep one, or use JSON Lines.", number)
        labels = [label.removeprefix("__label__") for label, _ in pairs]
        yield pa.table({"text": [text for _, text in pairs], "label": labels})


def read_labelled(file: InputFile) -> Iterator[pa.Table]:
    numbers = all(values.cell_type(table["label"]) == pa.int64() for table in _labelled(file))
    for table in _labelled(file):
        yield table.set_column(1, "label", table["label"].cast(pa.int64())) if numbers else table


def read_iecsil(file: InputFile) -> Iterator[pa.Table]:
    if not any("\t" in line.strip() for line in file.head):  # a test file has no labels
        yield from _text_tables(
            line for _, line in file.lines() if _is_text(line) and line.strip() != "newline"
        )
        return
    for batch in batches(
        (n, line.rstrip()) for n, line in file.lines() if line.strip() not in ("", "newline")
    ):
        for number, line in batch:
            if "\t" not in line:
                raise file.error("expected a sentence, a tab and a label.", number)
        texts, labels = zip(*(line.rsplit("\t", 1) for _, line in batch), strict=True)
        yield pa.table({"text": list(texts), "label": list(labels)})


def write(tables: Iterable[pa.Table], out: IO[bytes]) -> None:
    for table in tables:
        cells = values.as_cells(table[0])
        if pc.any(pc.match_substring_regex(cells, "[\r\n]")).as_py():
            raise TextAugError("A text holds a line break, so it cannot be written as one line. Write .csv.")
        out.write(values.joined([cells, "\n"]))

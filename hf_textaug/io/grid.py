"""Rows of cells, from CSV or a spreadsheet: where the header is, and what the columns are called and hold."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from ..schema import json_values
from . import values
from .input_file import InputFile
from .names import KNOWN, TEXTS, USUAL, column_name

SAMPLE = 2_000  # rows that are looked at to find the header
_MAX_TITLES = 20
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)*")  # or several, as in the labels `6,9,27`

Row = list[str]


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def names_columns(row: Row) -> bool:
    """Whether the row is surely a header. A label may well read `question`, but not beside a sentence."""
    known = [cell for cell in row if column_name(cell) in KNOWN]
    return len(set(known)) > 1 or (bool(known) and not any(map(_is_value, row)))


def _is_value(cell: str) -> bool:
    return "<e1>" in cell or len(cell.split()) > 3 or cell.strip().endswith((".", "!", "?"))


def _columns(rows: Sequence[Row], width: int) -> list[list[str]]:
    return [[row[i].strip() for row in rows if len(row) > i and row[i].strip()] for i in range(width)]


def _words(cells: Sequence[str]) -> float:
    return sum(len(cell.split()) for cell in cells) / max(len(cells), 1)


def _is_header(first: Row, rest: list[Row]) -> bool | None:
    """Whether the first row differs in kind from the others; None where the signs conflict or are lacking."""
    pairs = [(cell.strip(), below) for cell, below in zip(first, _columns(rest, len(first)), strict=True)]
    if len(first) > 1 and all(column_name(cell) in KNOWN for cell in first):
        return True
    if any(cell in below for cell, below in pairs) and "text" not in map(column_name, first):
        return False  # a label that comes again
    if names_columns(first):
        return True
    like_data = any(_is_value(cell) or _NUMBER.fullmatch(cell) for cell, _ in pairs)
    # A short text with a rare label looks like a header too, so only numbers and names tell.
    like_names = sum(map(_is_name, first)) > 1 or any(
        (all(map(_NUMBER.fullmatch, below)) and not _NUMBER.fullmatch(cell))
        or (_is_name(cell) and (_words(below) >= 3 or min(Counter(below).values()) > 4))
        for cell, below in pairs
        if cell and below
    )
    if like_data and any(_is_one_more_id(cell, below) for cell, below in pairs):
        return False
    return None if like_data == like_names else like_names


def _is_name(cell: str) -> bool:
    """Such as `Review`, `tweet_text` or `mainText`, but not a word that somebody might have said."""
    words = re.split(r"[_ ]|(?<=[a-z])(?=[A-Z])", cell)
    return len(words) < 3 and any(word.lower() in {*USUAL, *KNOWN} for word in words)


def _is_one_more_id(cell: str, below: list[str]) -> bool:
    """Whether many codes of the cell's length follow it, all different, and it begins as one of them does."""
    alike = set(map(len, below)) == {len(cell)} and any(code[:2] == cell[:2] for code in below)
    return alike and len(set(below)) == len(below) >= 10


def _invent_names(rows: list[Row], width: int) -> list[str]:
    """With no header, the wordiest column is the text. The label is named only where one column can be it."""
    columns = _columns(rows, width)
    names = [f"column_{i + 1}" for i in range(width)]
    text = max(range(width), key=lambda i: (_words(columns[i]), sum(map(len, columns[i]))))
    marked = "<e1>" in columns[text][0]
    others = [i for i in range(width) if i != text and columns[i]]
    labels = others if len(others) == 1 else [i for i in others if len(set(columns[i])) < len(columns[i])]
    names[text] = "sentence" if marked else "text"
    if len(labels) == 1 or (labels and marked):  # beside a relation, the later ones are the entities' types
        names[labels[0]] = "relation" if marked else "label"
    return names


@dataclass(frozen=True)
class Header:
    names: list[str]
    cells: Row | None  # as written; None where the file has no header
    skip: int  # rows before the data
    single: bool  # whether the table has one column, in which an empty row looks like a blank line

    @classmethod
    def of(cls, file: InputFile, rows: Iterable[Row]) -> "Header":
        numbered = [(n, row) for n, row in enumerate(islice(rows, SAMPLE)) if filled(row)]
        if not numbered:
            raise file.error("the file holds no rows.")
        sample = [row for _, row in numbered]
        top = _first_after_titles(file, numbered)
        first, rest = sample[top], [row for row in sample[top + 1 :] if row != sample[top]]
        found = _is_header(first, rest) if file.header is None else file.header
        if found is None:
            raise file.error(
                f"cannot tell whether the row {first!r:.200} names the columns. Pass --header or --no-header "
                "(header=True or False)."
            )
        single = len({i for row in sample[top:] for i, cell in enumerate(row) if cell.strip()}) == 1
        if not found:
            width = Counter(map(len, sample)).most_common(1)[0][0]
            return cls(_invent_names(sample, width), None, 0, single)
        names = [column_name(cell) or f"column_{i + 1}" for i, cell in enumerate(first)]
        twice = [name for name, count in Counter(names).items() if count > 1]
        if twice:
            raise file.error(f"two columns are called {twice[0]!r}. Rename one of them.")
        return cls(names, first, numbered[top][0] + 1, single)

    def table(self, file: InputFile, rows: Iterable[tuple[int, Row]]) -> pa.Table:
        """Numbered rows as a table of text, without the empty ones and repeats of the header.

        In a table of one column, an empty cell is a row, and a blank line comes as a row of no cells.
        """
        width = len(self.names)
        kept: list[Sequence[str | None]] = []
        for line, row in rows:
            if row == self.cells:
                continue
            if not filled(row):
                if self.single and row:
                    kept.append((row + [""] * width)[:width])
                elif self.single and file.empty_rows:
                    kept.append([None] * width)
                continue
            if filled(row[width:]) or len(row) == 1 < width:
                raise file.error(
                    f"the row has {len(row)} cell(s) and the table {width} column(s). Put quotes round "
                    "a cell that holds the delimiter or a line break, or name the delimiter (--delimiter).",
                    line,
                )
            kept.append(row[:width] + [""] * (width - len(row)))
        columns = zip(*kept, strict=True) if kept else [()] * width
        return pa.table([pa.array(column, pa.string()) for column in columns], self.names)

    def typed(self, read: Callable[[], Iterator[pa.Table]]) -> Iterator[pa.Table]:
        """Type the tables of text that `read` gives. Every row has a say, so a long file is read twice."""

        def texts() -> Iterator[pa.Table]:
            return values.blanks_as_rows(read()) if self.single else read()

        types = dict.fromkeys(self.names, pa.null())
        only: list[pa.Table] = []
        for count, table in enumerate(texts()):
            only = [] if count else [table]
            for name, kind in types.items():
                if kind != pa.string():
                    kind = json_values.widen(kind, values.cell_type(table[name]))
                    is_text = name in TEXTS and kind not in (pa.null(), pa.list_(pa.string()))
                    types[name] = pa.string() if is_text or kind == json_values.MIXED else kind
            if count and set(types.values()) == {pa.string()}:
                break
        types = {  # a delimiter at the end of each line makes no column
            name: pa.string() if kind == pa.null() else kind
            for name, kind in types.items()
            if kind != pa.null() or not name.startswith("column_")
        }
        for table in only or texts():
            yield pa.table({name: values.from_cells(table[name], kind) for name, kind in types.items()})


def _first_after_titles(file: InputFile, numbered: list[tuple[int, Row]]) -> int:
    """Titles fill one cell, or an empty row parts them from a header. A row that could be data is never one."""
    rows = [row for _, row in numbered[:_MAX_TITLES]]
    first_wide = next((i for i, row in enumerate(rows) if filled(row) > 1), None)
    for i, row in enumerate(rows):
        names = {column_name(cell) for cell in row if cell.strip()}
        apart = i == 0 or numbered[i][0] > numbered[i - 1][0] + 1
        if len(names) == 1 and names <= set(TEXTS) and apart and (first_wide is None or i < first_wide):
            return i
        if len(names & set(KNOWN)) > 1 and names & set(TEXTS):
            if apart or all(filled(above) < filled(row) for above in rows[:i]):
                return i
            if file.header is None:
                raise file.error(
                    f"{row!r:.200} looks like a header, and the rows above it like data. Move it to the top, or "
                    "leave an empty row above it; if it is data, pass --header or --no-header."
                )
        if i == first_wide and names_columns(row):
            break
    return first_wide or 0

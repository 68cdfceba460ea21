"""CSV and TSV. Arrow parses the blocks that are plainly regular; the `csv` module takes the others."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from typing import IO, Any, TextIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from . import values
from .grid import SAMPLE, Header, Row, filled, names_columns
from .input_file import BLOCK, MAX_LINE, InputFile
from .names import TEXTS, column_name

_ONE_COLUMN = "\x1f"  # a delimiter that no text holds


def _parser(lines: Iterable[str], delimiter: str, quoting: bool, strict: bool = True) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    mode: Any = csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE
    spaced = len(delimiter) == 2
    return csv.reader(lines, delimiter=delimiter[0], skipinitialspace=spaced, quoting=mode, strict=strict)


def find_delimiter(head: list[str]) -> str | None:
    """The delimiter that reveals a header, or else the one that cuts most lines into equally many cells."""
    lines = [line + "\n" for line in head[:200] if line.strip()]
    if lines and (declared := re.fullmatch(r"sep=(.)\n", lines[0])):  # Excel's own hint
        return declared[1]
    scores = {}
    for delimiter in "\t;,|":
        rows = list(_parser(lines, delimiter, delimiter != "\t", strict=False))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        share = max(widths.values(), default=0) / max(len(rows), 1)
        named = any(filled(row) > 1 and names_columns(row) for row in rows[:20])
        if named or share > 0.5:
            scores[delimiter] = (named, share)
    alone = bool(lines) and column_name(lines[0].replace('"', "")) in TEXTS
    best = max(scores, key=scores.__getitem__, default=None)
    return None if best is None or (alone and not scores[best][0]) else best


def _uses_quotes(head: list[str], delimiter: str) -> bool:
    """Quotes are text where each line is a whole row, and as quoting they would fail or merge rows."""
    whole = [line for line in dropwhile(lambda line: delimiter not in line, head) if line.strip()]
    if len({line.count(delimiter) for line in whole}) != 1 or not any('"' in line for line in head):
        return True
    try:
        rows = [
            row
            for row in _parser((line + "\n" for line in head), delimiter, True)
            if len(row) > 1 and filled(row)
        ]
    except csv.Error:
        return False
    if delimiter != "\t":  # in CSV a quoted line break is common, and a quote within a cell harmless
        return True
    # A program that quotes does so for every cell that holds a quote.
    text = "\n".join(head)
    cells = islice((cell for row in rows for cell in row if '"' in cell), 20)
    bare = any(cell.replace('"', '""') not in text for cell in cells)
    return len(rows) == len(whole) and not bare


def _regular(block: str, width: int, delimiter: str, quoting: bool) -> bool:
    """Whether the block is whole rows as a program writes them, on which all parsers agree."""
    code = f"\\x{ord(delimiter):02x}"
    cell = f'(?:"(?:[^"]|"")*"|[^"{code}\\r\\n]*)' if quoting else f"[^{code}\\r\\n]*"
    rows = rf"\A(?:{cell}(?:{code}{cell}){{{width - 1}}}\n)+\z"
    return width < 200 and pc.match_substring_regex(block, rows).as_py()  # RE2 takes linear time


class _Reader:
    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.delimiter = file.delimiter or find_delimiter(file.head) or _ONE_COLUMN
        first = next((line for line in file.head if self.delimiter in line), "")
        if self.delimiter in ",;|" and 0 < first.count(self.delimiter) == first.count(f"{self.delimiter} "):
            self.delimiter += " "  # typed by hand: `text, label`
        self.quoting = _uses_quotes(file.head, self.delimiter) if file.quoting is None else file.quoting
        with file.text(newline="") as stream:
            # Where rows end as on Windows, so may the lines within a cell. Elsewhere a return is text.
            self.newline = None if "\r" in stream.readline(MAX_LINE) else ""
        with file.text(self.newline) as stream:
            self.header = Header.of(file, (row for _, row in self._rows(stream, 0, SAMPLE)))

    def _rows(self, lines: Iterable[str], before: int, enough: int) -> Iterator[tuple[int, Row]]:
        """Rows with their line numbers, until `enough` lines are used. `self.line` keeps count."""
        parser = _parser(lines, self.delimiter, self.quoting)
        self.line = before
        try:
            while parser.line_num < enough and (row := next(parser, None)) is not None:
                start, self.line = self.line + 1, before + parser.line_num
                yield start, row
        except csv.Error as error:
            raise self.file.error(
                f"a cell opens with a quote that does not close it ({error}). Mend the row, or pass "
                "--no-quoting (quoting=False) if quotes are part of the text.",
                self.line + 1,
            ) from None

    def _fast(self, block: str) -> pa.Table | None:
        names = self.header.names
        if len(self.delimiter) > 1 or not _regular(block, len(names), self.delimiter, self.quoting):
            return None
        data = block.encode()
        table = pyarrow.csv.read_csv(
            pa.BufferReader(b"\n" + data),  # Arrow would take a leading U+FEFF for a byte-order mark
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 2),
            pyarrow.csv.ParseOptions(
                delimiter=self.delimiter, quote_char=self.quoting and '"', newlines_in_values=True
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        if self.header.single and self.file.empty_rows and len(table) != block.count("\n"):
            return None  # Arrow left out blank lines
        # Empty rows and repeats of the header, which the careful path leaves out, show in the first column.
        odd = ["", (self.header.cells or [""])[0].strip()]
        suspects = table.filter(pc.is_in(pc.utf8_trim_whitespace(table[0]), pa.array(odd)))
        rows = (list(row.values()) for row in suspects.to_pylist())
        return None if any(row == self.header.cells or not filled(row) for row in rows) else table

    def _careful(self, block: str, rest: TextIO) -> Iterator[tuple[int, Row]]:
        """The block's rows. A quoted cell may run on into the `rest` of the file."""
        lines = io.StringIO(block, newline="").readlines()
        before = self.line
        rows = self._rows(chain(lines, rest), before, len(lines))
        if not self.header.single:
            return rows
        # Only its quotes tell an empty cell from a blank line.
        return ((n, row if filled(row) or '"' in lines[n - before - 1] else []) for n, row in rows)

    def texts(self) -> Iterator[pa.Table]:
        with self.file.text(self.newline) as stream:
            self.line = 0
            for _ in range(self.header.skip):
                next(self._rows(stream, self.line, 1))
            yield from self._body(stream)

    def _body(self, stream: TextIO) -> Iterator[pa.Table]:
        while True:
            block = self.file.block(stream)
            table = self._fast(block)
            if table is None:
                table = self.header.table(self.file, self._careful(block, stream))
            else:
                self.line += block.count("\n")
            yield table
            if len(block) < BLOCK:
                return


def read(file: InputFile) -> Iterator[pa.Table]:
    reader = _Reader(file)
    return reader.header.typed(reader.texts)


def write(tables: Iterable[pa.Table], out: IO[bytes], delimiter: str) -> None:
    """Quotes stand only where they are needed; Arrow's writer would put them round every text."""

    def lines(columns: list[pa.ChunkedArray]) -> bytes:
        parts: list[pa.ChunkedArray | str] = []
        for cells in columns:
            needs = pc.match_substring_regex(cells, f'["\\r\\n{delimiter}]')
            if len(columns) == 1:  # a blank line would be no row
                needs = pc.or_(needs, pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)))
            if pc.any(needs).as_py():
                quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
                cells = pc.if_else(needs, quoted, cells)
            parts += [cells, delimiter]
        return values.joined([*parts[:-1], "\n"])

    for count, table in enumerate(tables):
        if not count:
            out.write(lines([pa.chunked_array([[name]]) for name in table.column_names]))
        out.write(lines([values.as_cells(column) for column in table.columns]))

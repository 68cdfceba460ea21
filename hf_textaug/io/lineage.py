"""`source_index` and `copy` in formats that have no columns for them.

Splits need the two to keep a row and its copies on one side. Where a row has a comment, they travel at its end.
Otherwise they go to a side file: see `side_file`.
"""

import re
from typing import Any

import pyarrow as pa

from ..errors import TextAugError
from .input_file import InputFile

COLUMNS = ("source_index", "copy")
SCHEMA = pa.schema(dict.fromkeys(COLUMNS, pa.int64()))
_NOTE = re.compile(r"(?:^|\s)(?:# )?source_index = (\d{1,19})(?:, copy = (\d{1,19}))?\s*$")


def columns(table: pa.Table) -> pa.Table:
    """The two columns as integers. pandas makes floats of them where some rows have none."""
    found = [table[name] if name in table.column_names else pa.nulls(len(table)) for name in COLUMNS]
    try:
        return pa.table(found, COLUMNS).cast(SCHEMA)
    except pa.ArrowException:
        raise TextAugError(
            "This format holds source_index and copy only as whole numbers. Write .jsonl or .csv."
        ) from None


def notes(table: pa.Table) -> list[str]:
    """What to add to each row's comment: nothing for a row without a source."""
    if "source_index" not in table.column_names:
        return [""] * len(table)
    return [_note(row) for row in columns(table).to_pylist()]


def _note(row: dict[str, Any]) -> str:
    if row["source_index"] is None:
        return ""
    return ", ".join(f"{name} = {value}" for name, value in row.items() if value is not None)


def split_note(comment: str) -> tuple[str, dict[str, int]]:
    """The comment without its note, and the columns that the note held."""
    found = _NOTE.search(comment)
    if not found:
        return comment, {}
    values = {name: int(digits) for name, digits in zip(COLUMNS, found.groups(), strict=True) if digits}
    if max(values.values()) >= 2**63:
        return comment, {}
    return comment[: found.start()], values


def has_notes(file: InputFile) -> bool:
    """Whether any row has a note. Rows without one may come first, as in two files that were joined."""
    pattern = re.compile(r"^(?:# |[ \t]*Comment.*)source_index = \d", re.MULTILINE)
    return any("source_index = " in block and pattern.search(block) for _, block in file.blocks())

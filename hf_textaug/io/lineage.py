"""`source_index` and `copy` in formats that have no columns for them.

Splits need the two to keep a row and its copies on one side. Where a row has a comment, they travel at its end.
Otherwise they go to a side file: see `side_file`.
"""

import re
from typing import Any

import pyarrow as pa

from ..errors import TextAugError
from ..schema.guess.names import LINEAGE
from .input_file import InputFile

COLUMNS = LINEAGE
SCHEMA = pa.schema(dict.fromkeys(COLUMNS, pa.int64()))
_NOTE = re.compile(r"(?:^|\s)(?:# )?source_index = (\d{1,19})(?:, copy = (\d{1,18}))?\s*$")


def columns(table: pa.Table) -> pa.Table:
    """The two columns as integers. pandas makes floats of them where some rows have none."""
    found = [table[name] if name in table.column_names else pa.nulls(len(table)) for name in COLUMNS]
    try:
        return pa.table(found, COLUMNS).cast(SCHEMA)
    except pa.ArrowException:
        raise TextAugError(
            "This format holds source_index and copy only as whole numbers. Write .jsonl or .csv."
        ) from None


def without(table: pa.Table) -> pa.Table:
    return table.select([name for name in table.column_names if name not in COLUMNS])


def notes(table: pa.Table) -> list[str]:
    """What to add to each row's comment: nothing for a row without a source."""
    if "source_index" not in table.column_names:
        return [""] * len(table)
    sources, copies = (column.to_pylist() for column in columns(table).columns)
    return list(map(_note, sources, copies))


def _note(source: int | None, copy: int | None) -> str:
    if source is None:
        return ""
    return f"source_index = {source}" if copy is None else f"source_index = {source}, copy = {copy}"


def split_note(comment: str) -> tuple[str, dict[str, Any]]:
    """The comment without its note, and the columns that the note held."""
    found = _NOTE.search(comment)
    if not found:
        return comment, {}
    source, copy = int(found[1]), found[2] and int(found[2])
    if source >= 2**63:
        return comment, {}
    return comment[: found.start()], {"source_index": source, "copy": copy}


def has_notes(file: InputFile) -> bool:
    """Whether any row has a note. Rows without one may come first, as in two files that were joined."""
    pattern = re.compile(r"^(?:# |[ \t]*Comment.*)source_index = \d", re.MULTILINE)
    return any("source_index = " in block and pattern.search(block) for _, block in file.blocks())

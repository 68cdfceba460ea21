"""`source_index` and `copy` in formats that have comments but no columns.

Splits need them to keep a row and its copies on one side, so they travel at the end of the row's comment.
"""

import re
from typing import Any

COLUMNS = ("source_index", "copy")
_NOTE = re.compile(r"(?:^|\s)(?:# )?source_index = (\d{1,18}), copy = (\d{1,9})$")


def note(row: dict[str, Any]) -> str:
    known = all(row.get(name) is not None for name in COLUMNS)
    return ", ".join(f"{name} = {row[name]}" for name in COLUMNS) if known else ""


def lift(comment: str) -> tuple[str, dict[str, int]]:
    """The comment without its note, and the columns that the note held."""
    if not (found := _NOTE.search(comment)):
        return comment, {}
    return comment[: found.start()], dict(zip(COLUMNS, map(int, found.groups()), strict=True))

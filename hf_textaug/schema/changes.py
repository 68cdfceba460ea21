"""What changed between a text and its variant, for people to read."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

import pyarrow as pa
import regex

from .markers import MARKER

_EDIT = {"start": pa.int64(), "end": pa.int64(), "old": pa.string(), "new": pa.string()}
EDITS = pa.list_(pa.struct(_EDIT))
FIELD_EDITS = pa.list_(pa.struct({"field": pa.string(), **_EDIT}))  # for rows with several texts
_PIECES = regex.compile(rf"{MARKER}|\w+(?:['’-]\w+)*|(?!\s)\X")


def changes(before: str, after: str) -> list[dict[str, Any]]:
    """Edits that turn `before` into `after`; `start` and `end` count code points of `before`."""
    old, new = list(_PIECES.finditer(before)), list(_PIECES.finditer(after))
    blocks = SequenceMatcher(
        None, [piece[0] for piece in old], [piece[0] for piece in new]
    ).get_matching_blocks()
    kept = [(*old[i + k].span(), *new[j + k].span()) for i, j, size in blocks for k in range(size)]
    edits: list[dict[str, Any]] = []
    start = new_start = 0
    for end, resume, new_end, new_resume in [*kept, (len(before), 0, len(after), 0)]:
        gone, come = before[start:end], after[new_start:new_end]
        while gone[:1].isspace() and gone[:1] == come[:1]:
            gone, come, start = gone[1:], come[1:], start + 1
        while gone[-1:].isspace() and gone[-1:] == come[-1:]:
            gone, come = gone[:-1], come[:-1]
        if gone != come:
            edits.append({"start": start, "end": start + len(gone), "old": gone, "new": come})
        start, new_start = resume, new_resume
    return edits


def stretches(before: str, after: str) -> Iterator[tuple[str, str, str]]:
    """Each stretch of kept text, with what was taken out and put in after it."""
    done = 0
    for edit in changes(before, after):
        yield before[done : edit["start"]], edit["old"], edit["new"]
        done = edit["end"]
    yield before[done:], "", ""

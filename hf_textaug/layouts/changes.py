"""What changed between a text and its variant, for people to read."""

from difflib import SequenceMatcher
from itertools import accumulate

import pyarrow as pa
import regex

EDITS = pa.list_(pa.struct({"start": pa.int64(), "end": pa.int64(), "old": pa.string(), "new": pa.string()}))
_PIECES = regex.compile(r"</?e[12]>\s*|\w+(?:['’-]\w+)*\s*|\X\s*")


def changes(before: str, after: str) -> list[dict[str, int | str]]:
    """Edits that turn `before` into `after`; `start` and `end` count code points of `before`."""
    old, new = _PIECES.findall(before), _PIECES.findall(after)
    starts = [0, *accumulate(map(len, old))]
    edits: list[dict[str, int | str]] = []
    for action, i, j, k, m in SequenceMatcher(None, old, new).get_opcodes():
        gone, come = "".join(old[i:j]), "".join(new[k:m])
        while gone[-1:].isspace() and gone[-1:] == come[-1:]:
            gone, come = gone[:-1], come[:-1]
        if action != "equal":
            edits.append({"start": starts[i], "end": starts[i] + len(gone), "old": gone, "new": come})
    return edits

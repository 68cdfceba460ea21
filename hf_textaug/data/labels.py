"""Whether a column's values can be classes."""

import json
import re
from collections import defaultdict
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import RowError, TextAugError

MOST_GRADES = 20  # half stars are classes; more numbers than this, or finer ones, are measurements
_ZERO_DECIMALS = re.compile(r"^(-?\d+)[.,]0+$")
_FRACTION = re.compile(r"-?\d*[.,](\d*[1-9])0*")


def label_strings(values: pa.ChunkedArray | pa.Array) -> pa.ChunkedArray | pa.Array:
    """Labels as a file spells them. In a column of mixed JSON values, a string loses its quotes."""
    texts = values.cast(pa.string())
    if not isinstance(values.type, pa.BaseExtensionType):
        return texts
    return pa.array([json.loads(t) if t and t[0] in '"n' else t for t in texts.to_pylist()], pa.string())


def class_labels(values: pa.ChunkedArray | pa.Array) -> list[Any]:
    """The distinct labels, sorted. Missing ones, mean ratings and near-duplicates are refused."""
    if isinstance(values.type, pa.BaseExtensionType) or pa.types.is_dictionary(values.type):
        values = label_strings(values)
    texts = pc.utf8_trim_whitespace(values.cast(pa.string())).fill_null("")
    missing = pc.is_in(texts, pa.array(["", "nan"] if pa.types.is_floating(values.type) else [""]))
    if (row := pc.index(missing, True).as_py()) >= 0:
        raise RowError(row, "the label is missing. Give the row one, or remove it.")
    labels = sorted(values.unique().to_pylist())

    decimals = [len(match[1]) for label in labels if (match := _FRACTION.fullmatch(str(label).strip()))]
    if decimals and (len(labels) > MOST_GRADES or max(decimals) > 2):
        raise TextAugError(
            f"The labels are {len(labels)} different numbers, such as {labels[len(labels) // 2]}: ratings, not "
            "classes. Bin them first, for example with ds.map(lambda row: {'label': round(row['label'])})."
        )
    spellings = defaultdict(list)
    for label in labels:
        spellings[_ZERO_DECIMALS.sub(r"\1", str(label).strip().casefold())].append(label)
    for alike in spellings.values():
        if len(alike) > 1:
            raise TextAugError(
                f"The labels {' and '.join(map(repr, alike))} differ only in case, spaces or decimal zeros. "
                "Spell them the same if they are one class, or rename one if they are not."
            )
    return labels

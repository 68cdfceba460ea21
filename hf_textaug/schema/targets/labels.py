"""Labels as strings, and whether a column's values can be classes."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import RowError, TextAugError

MOST_GRADES = 20  # half stars are classes; more numbers than this, or finer ones, are measurements
_ZERO_DECIMALS = re.compile(r"^(-?\d+)[.,]0+$")
_FRACTION = re.compile(r"-?\d*[.,](\d*[1-9])0*")


def label_strings(values: pa.ChunkedArray | pa.Array) -> pa.ChunkedArray | pa.Array:
    """Labels as a file spells them. In a column of mixed JSON values, a string loses its quotes."""
    texts = values.cast(pa.string())
    if not isinstance(values.type, pa.BaseExtensionType):
        return texts
    return pa.array([json.loads(t) if t and t[0] in '"n' else t for t in texts.to_pylist()], pa.string())


def plain_values(values: pa.ChunkedArray | pa.Array, distinct: bool = False) -> list[Any]:
    if isinstance(values.type, pa.BaseExtensionType):
        values = label_strings(values)
    return (values.unique() if distinct else values).to_pylist()


def label_name(value: Any, names: Sequence[str] | None) -> str | None:
    """A label as a string. A number stands for one of `names`, and a negative one for none."""
    if value is None or value != value or not str(value).strip():  # NaN is not equal to itself
        return None
    if not names or value in names:
        return str(value)
    if isinstance(value, str) and not value.isdecimal():
        return value
    if int(value) < 0:
        return None
    return names[int(value)] if int(value) < len(names) else str(value)


def tag_name(value: Any, names: Sequence[str] | None) -> str:
    """A tag as a string. One that is missing, or is a loss's -100, lies outside any entity."""
    ignored = isinstance(value, int) and value < 0
    return "O" if ignored else label_name(value, names) or "O"


def needs_names(column: str, why: str) -> TextAugError:
    return TextAugError(
        f"The tags in {column!r} are numbers without names, and {why}. For a ClassLabel, call aug.fit(ds) "
        f"or .on(features=ds.features) first. Otherwise name them: --class-names {column}=O,B-PER,I-PER,..."
    )


def as_read(label: Any) -> str:
    """What is left of a label without the differences that a reader would overlook."""
    text = unicodedata.normalize("NFKC", str(label)).casefold()
    visible = " ".join("".join(char for char in text if unicodedata.category(char) != "Cf").split())
    return _ZERO_DECIMALS.sub(r"\1", re.sub(r"(?<=\w)[.。।]$", "", visible))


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
        spellings[as_read(label)].append(label)
    for alike in spellings.values():
        if len(alike) > 1:
            raise TextAugError(
                f"The labels {' and '.join(map(_shown, alike))} differ only in case, spaces, encoding, a full stop "
                "or decimal zeros. Spell them the same if they are one class, or rename one if they are not."
            )
    return labels


def _shown(label: Any) -> str:
    """Two encodings of an accent look the same, so the decomposed one is shown escaped."""
    return repr(label) if unicodedata.is_normalized("NFC", str(label)) else ascii(label)

"""What a model would learn from the rows."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..fields import Holds, TextField
from ..markers import MARKER
from ..nested import flatten, is_list, is_text
from ..targets import CharacterSpans, Classes, MultiLabel, Number, Tags, Target
from ..targets.labels import MOST_GRADES
from ..targets.multi_label import written_list
from ..targets.number import as_number
from . import names
from .columns import Columns
from .spans import entity_spans

_ENTITIES = (Holds.ENTITIES, Holds.ENTITIES_OR_POS, Holds.UNNAMED_TAGS)
_MARKED_ROWS = 1000  # that are searched for markers


def label_column(columns: Columns, texts: tuple[TextField, ...]) -> str | None:
    """The column that labels a whole row."""
    taken = {name for field in texts for name in field.columns}
    if declared := columns.roles.label:
        return None if declared in taken else declared
    free = {name: kind for name, kind in columns.types.items() if name not in taken}
    single = [name for name, kind in free.items() if not pa.types.is_nested(kind)]
    if name := names.first_named(names.LABELS, single):
        return name
    if columns.roles.task in (None, "tags", "spans") and (_tags(columns, texts) or _spans(columns, texts)):
        return None
    lists = [name for name, kind in free.items() if is_list(kind) and not pa.types.is_nested(kind.value_type)]
    if name := names.first_named(names.LABEL_LISTS, lists):
        return name
    likely = [name for name in single if names.LIKELY_LABELS.fullmatch(name)]
    # A score is often about something else, so it must have no rival.
    if not any(
        is_text(free[name]) and "id" not in names.words(name) and not names.SCORES.fullmatch(name)
        for name in single
    ):
        likely += [name for name in single if names.SCORES.fullmatch(name)]
    return next(iter(likely), None)


def verdict_column(columns: Columns) -> str | None:
    if any(record[:2] == ("annotations", "result") for record in columns.records):
        return "annotations"
    verdicts = columns.distinct(("answer",)) if "answer" in columns.strings else None
    return "answer" if verdicts and set(verdicts) <= {"accept", "reject", "ignore"} else None


def is_relation(columns: Columns, texts: tuple[TextField, ...], label: str | None) -> bool:
    """Whether each row is about two entities. Its layout must mark them so, or the user declare it."""
    task, field = columns.roles.task, texts[0]
    if task in ("relation", "tags", "spans") or len(texts) > 1 or field.chat:
        return task == "relation"
    if any(span.role for span in field.spans):
        return True
    if task == "classes" or (_tags(columns, texts) and not columns.roles.label):
        return False
    rows = columns.rows
    if len(field.spans) == 1 and names.first_named(["relation"], [label or ""]):
        if rows is None:
            return True
        return bool((np.bincount(flatten(rows, field.spans[0].start)[1], minlength=len(rows)) == 2).all())
    if rows is None:
        return False
    strings = flatten(rows.select([field.column]).slice(0, _MARKED_ROWS), field.path)[0].cast(
        pa.large_string()
    )
    return bool(pc.any(pc.match_substring_regex(strings, MARKER)).as_py())


def target(
    columns: Columns, texts: tuple[TextField, ...], label: str | None, relation: bool
) -> Target | None:
    roles = columns.roles
    if roles.task == "tags":
        return _tags(columns, texts) or _parts_of_speech(texts)
    if roles.task == "spans":
        return _spans(columns, texts)
    row_target = _row_target(columns, label) if label else None
    if roles.task or relation or (roles.label and label and not roles.tags):
        return row_target
    if roles.label and not label:  # it names an annotation
        return _tags(columns, texts, roles.label) or _spans(columns, texts)
    return _tags(columns, texts) or row_target or _spans(columns, texts) or _parts_of_speech(texts)


def _tags(columns: Columns, texts: tuple[TextField, ...], declared: str | None = None) -> Tags | None:
    declared = (
        declared or columns.roles.tags or (columns.roles.label if columns.roles.task == "tags" else None)
    )
    for listed in texts[0].token_columns:
        if listed.column == declared if declared else names.ENTITY_TAGS.fullmatch(listed.column):
            return Tags(listed.column, entities=listed.holds in _ENTITIES)
    return None


def _parts_of_speech(texts: tuple[TextField, ...]) -> Tags | None:
    name = names.first_named(names.PARTS_OF_SPEECH, [listed.column for listed in texts[0].token_columns])
    return Tags(name, entities=False) if name else None


def _spans(columns: Columns, texts: tuple[TextField, ...]) -> CharacterSpans | None:
    found = entity_spans(texts[0])
    named = [span for span in found if span.start[0] == columns.roles.label]
    return CharacterSpans(span.start[0]) if (span := next(iter(named + found), None)) else None


def _row_target(columns: Columns, name: str) -> Target | None:
    task, kind = columns.roles.task, columns.types[name]
    if is_list(kind) and task in (None, "multi-label", "relation"):
        return MultiLabel(name, multi_hot=_is_multi_hot(columns, name))
    if pa.types.is_nested(kind):
        return None
    if task == "number":
        return Number(name)
    if task in ("classes", "relation") or name in columns.class_names or pa.types.is_integer(kind):
        return MultiLabel(name, separator=",") if task == "multi-label" else Classes(name)
    values = columns.distinct((name,))
    if values is None:
        values = [0.5] if pa.types.is_floating(kind) else []
    strings = [value for value in values if isinstance(value, str) and value.strip()]
    if strings and all(string.startswith("[") and string.endswith("]") for string in strings):
        return MultiLabel(name, multi_hot=_are_flags(list(map(written_list, strings))))
    if task == "multi-label":
        return MultiLabel(name, separator=max(",|;", key="".join(strings).count))
    for separator in ",|;":
        if _are_lists(strings, separator):
            return MultiLabel(name, separator=separator)
    numbers = [as_number(value) for value in values if str(value).strip() not in ("", "nan")]
    # A few numbers that were saved as text, and all with a point, are codes, as "250.01" is a diagnosis.
    codes = 0 < len(strings) <= MOST_GRADES and all("." in string for string in strings)
    if None not in numbers and not codes and any(number % 1 for number in numbers if number):
        return Number(name)
    return Classes(name)


def _is_multi_hot(columns: Columns, name: str) -> bool:
    """[1, 0, 1] has a place for each label, where [4, 17] lists the labels' numbers."""
    kind = columns.types[name].value_type
    if not pa.types.is_integer(kind):
        return pa.types.is_floating(kind) or pa.types.is_boolean(kind)
    if columns.rows is None:
        return name not in columns.class_names
    return _are_flags(columns.rows[name].drop_null().to_pylist())


def _are_flags(lists: list[list[Any]]) -> bool:
    sizes = set(map(len, lists))
    return len(sizes) == 1 and sizes.pop() > 1 and all(set(labels) <= {0, 1} for labels in lists)


def _are_lists(labels: list[str], separator: str) -> bool:
    """Whether labels such as "joy,anger" are lists: most of their parts are labels by themselves too."""
    lists = [[part.strip() for part in label.split(separator)] for label in labels if separator in label]
    if not lists:
        return False
    numbered = all(re.fullmatch(r"\d+", part) for parts in lists for part in parts)
    if numbered and (separator != "," or any(len(parts) > 2 for parts in lists)):
        return True
    later, alone = {part for parts in lists for part in parts[1:]}, {label.strip() for label in labels}
    if not numbered:
        return 2 * len(later & alone) >= len(later)
    # "6,22" lists two classes in rising order, where "3,5" and "4,25" have a decimal comma.
    highest = max(int(label.split(",")[0]) for label in alone if label.split(",")[0].strip().isdecimal())
    rising = all(int(first) < int(second) for first, second in lists)
    return rising and len(later) > 1 and 2 * sum(int(part) <= highest for part in later) > len(later)

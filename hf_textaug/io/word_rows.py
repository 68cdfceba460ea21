"""Tables with one word in each row, whose sentences are told apart by a number."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import TextAugError
from ..schema.guess.names import PER_ROW
from ..schema.nested import column, is_list, is_text
from . import lineage

_WORD = re.compile(r"(word|token)s?", re.I)
_SENTENCE = re.compile(
    r"(sent(ence)?|doc(ument)?|utterance|text)[ _-]?(id|idx|index|no|nr|num(ber)?|#)", re.I
)
_TAG = r"^(O|[BIESLU]-\S+)$"


def sentence_column(table: pa.Table) -> str | None:
    """The column that numbers the sentences, if each row is a word."""
    numbers = _numberings(table)
    strings = {
        name: table[name].cast(pa.string()) for name in table.column_names if _holds_strings(table[name])
    }
    spaces = {name: pc.mean(pc.count_substring(own, " ")).as_py() for name, own in strings.items()}
    spaced = [name for name, mean in spaces.items() if mean > (0.05 if _WORD.fullmatch(name) else 1.5)]
    # Beside a text, a word is one that the row is about.
    if not any(map(_WORD.fullmatch, strings)) or any(name not in numbers for name in spaced):
        return None
    if numbers:
        return numbers[0] if len(_starts(table, numbers)) < len(table) else None
    if any(pc.all(pc.match_substring_regex(own, _TAG)).as_py() for own in strings.values()):
        raise TextAugError(
            "Each row is a tagged word, and no column says where a sentence ends. Add a column sentence_id."
        )
    return None


def _holds_strings(values: pa.ChunkedArray) -> bool:
    return is_text(values.type) and values.null_count < len(values)


def _numberings(table: pa.Table) -> list[str]:
    """The columns that number sentences, and then those that number documents."""
    found = [
        field.name
        for field in table.schema
        if _SENTENCE.fullmatch(field.name)
        or (field.name.lower() == "sentence" and pa.types.is_integer(field.type))
    ]
    return sorted(found, key=lambda name: not name.lower().startswith("sent"))


def as_sentences(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Tables of words with a row for each sentence, and any others as they are."""
    numbers, unfinished = [], None
    for count, table in enumerate(tables):
        if not count and any(map(_WORD.fullmatch, table.column_names)) and sentence_column(table):
            numbers = _numberings(table)
        if not numbers:
            yield table
            continue
        table = table if unfinished is None else pa.concat_tables([unfinished, table])
        starts = _starts(table, numbers)
        unfinished = table[starts[-1] :]
        if len(starts) > 1:
            yield _gathered(table, starts, numbers)
    if unfinished is not None:
        yield _gathered(unfinished, np.array([0, len(unfinished)]), numbers)


def _starts(table: pa.Table, numbers: list[str]) -> np.ndarray:
    """A number may stand beside a sentence's first word only."""
    changes = np.zeros(len(table) - 1, bool)
    for name in numbers:
        spelled = column(table, name).cast(pa.string())
        filled = pc.fill_null_forward(pc.if_else(pc.equal(spelled, ""), None, spelled)).fill_null("")
        changes |= np.asarray(pc.not_equal(filled[1:], filled[:-1]))
    return np.flatnonzero(np.append(True, changes))


def _gathered(table: pa.Table, bounds: np.ndarray, numbers: list[str]) -> pa.Table:
    columns = {}
    for name in table.column_names:
        values = column(table, name)
        if name in (*numbers, *lineage.COLUMNS) or PER_ROW.fullmatch(name):
            columns[name] = values.take(bounds[:-1])
        else:
            columns[name] = pa.ListArray.from_arrays(
                bounds, values.cast(pa.string()) if is_text(values.type) else values
            )
    return pa.table(columns)


def as_words(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """A row for each word again. Where there are copies, each sentence gets a number of its own."""
    done = 0
    for table in tables:
        lists = [field.name for field in table.schema if is_list(field.type)]
        if (number := next(iter(_numberings(table)), None)) and "copy" in table.column_names:
            table = table.set_column(
                table.column_names.index(number), number, _renumbered(table, number, done)
            )
        rows = pc.list_parent_indices(column(table, lists[0]))
        flat = {name: column(table, name).flatten() for name in lists}
        yield pa.table(
            {name: flat[name] if name in flat else table[name].take(rows) for name in table.column_names}
        )
        done += len(table)


def _renumbered(table: pa.Table, number: str, done: int) -> pa.Array:
    if not is_text(table[number].type):
        return pa.array(np.arange(len(table)) + done).cast(table[number].type)
    named = zip(table[number].to_pylist(), table["copy"].to_pylist(), strict=True)
    return pa.array([f"{name}-copy{copy}" if copy else name for name, copy in named], pa.string())

"""Tables with one word in each row, whose sentences are told apart by a number."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import TextAugError
from ..schema.nested import column, is_list, is_text
from . import lineage

_WORD = re.compile(r"(word|token)s?", re.I)
_SENTENCE = re.compile(
    r"(sent(ence)?|doc(ument)?|utterance|text)[ _-]?(id|idx|index|no|nr|num(ber)?|#)", re.I
)
_TAG = r"^(O|[BIESLU]-\S+)$"


def sentence_column(table: pa.Table) -> str | None:
    """The column that numbers the sentences, if each row is a word."""
    words = [field.name for field in table.schema if _WORD.fullmatch(field.name) and is_text(field.type)]
    if not words or not len(table):
        return None
    spaced = pc.match_substring(table[words[0]].cast(pa.string()), " ").fill_null(False)
    if pc.mean(spaced).as_py() > 0.05:
        return None
    if found := _numbering(table):
        return found
    for values in table.columns:
        if is_text(values.type) and pc.all(pc.match_substring_regex(values.cast(pa.string()), _TAG)).as_py():
            raise TextAugError(
                "Each row is a tagged word, and no column says where a sentence ends. Add a column sentence_id."
            )
    return None


def _numbering(table: pa.Table) -> str | None:
    numbers = [field.name for field in table.schema if pa.types.is_integer(field.type)]
    found = [name for name in table.column_names if _SENTENCE.fullmatch(name)]
    found += [name for name in numbers if name.lower() == "sentence"]
    return min(found, key=lambda name: not name.lower().startswith("sent"), default=None)


def as_sentences(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Tables of words with a row for each sentence, and any others as they are."""
    number, unfinished = None, None
    for count, table in enumerate(tables):
        number = number if count else sentence_column(table)
        if number is None:
            yield table
            continue
        table = table if unfinished is None else pa.concat_tables([unfinished, table])
        starts = _starts(column(table, number))
        unfinished = table[starts[-1] :]
        if len(starts) > 1:
            yield _gathered(table, starts, number)
    if number and unfinished is not None:
        yield _gathered(unfinished, np.array([0, len(unfinished)]), number)


def _starts(numbers: pa.Array) -> np.ndarray:
    """The number may stand beside a sentence's first word only."""
    spelled = numbers.cast(pa.string())
    filled = pc.fill_null_forward(pc.if_else(pc.equal(spelled, ""), None, spelled)).fill_null("")
    return np.flatnonzero(np.append(True, pc.not_equal(filled[1:], filled[:-1])))


def _gathered(table: pa.Table, bounds: np.ndarray, number: str) -> pa.Table:
    columns = {}
    for name in table.column_names:
        values = column(table, name)
        if name in (number, *lineage.COLUMNS):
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
        if (number := _numbering(table)) and "copy" in table.column_names:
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

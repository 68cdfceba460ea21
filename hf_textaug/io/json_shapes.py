"""The rows within a JSON document, however a tool or a data set has nested them; and those shapes again."""

from collections import defaultdict
from typing import Any

from ..errors import unknown
from ..schema.guess.names import LABELS
from ..schema.json_values import dumps
from . import label_studio
from .input_file import InputFile
from .names import SENTENCES, SPLIT, TEXTS, TOKENS, USUAL, column_name, split_of

Record = dict[str, Any]

_LABELS = ("relation", "label")
_ROWS = "\0rows"  # holds their place


def unwrapped(file: InputFile, document: Any) -> list[Any]:
    """The rows of one document: a list, a list under a key, a list for each split or label, or columns."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if lists_splits(document):
        wanted = file.split or "train"
        alike = [key for key in document if SPLIT.match(key.lower()) and split_of(key) == split_of(wanted)]
        if wanted not in document and len(alike) != 1:
            raise unknown("split", wanted, document)
        return unwrapped(file, document[wanted if wanted in document else alike[0]])
    if any(isinstance(document.get(key), str) for key in (*SENTENCES, "context")):
        return [document]
    if isinstance(inner := document.get("rasa_nlu_data"), dict):
        return unwrapped(file, inner.get("common_examples", []))
    names = document.get("columns")
    if isinstance(document.get("data"), list) and isinstance(names, list):
        return [dict(zip(names, row, strict=False)) for row in document["data"]]  # pandas' orient="split"
    parts = list(document.values())
    if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts) and parts:
        if all(key.isdigit() for key in parts[0]):  # pandas' default: a column maps row numbers to values
            return [{name: column[key] for name, column in document.items()} for key in parts[0]]
        if "id" not in parts[0]:
            return [{"id": key, **row} for key, row in document.items()]
    columns = all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts)
    if (columns and any(column_name(key) in TEXTS for key in document)) or (columns and _are_names(document)):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if is_by_label(document):
        records = ((label, as_record(file, row)) for label, rows in document.items() for row in rows)
        return [record | {"relation" if "h" in record else "label": label} for label, record in records]
    lists = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict | list)]
    is_row = set(TOKENS) & set(document) or ("data" in document and isinstance(document["data"], dict))
    return lists[0] if len(lists) == 1 and not is_row else [document]


def lists_splits(document: Any) -> bool:
    """CLINC150 has `oos_train` beside `train`, but `book_train` alone is a label."""
    keys = document if isinstance(document, dict) else ()
    return all(map(split_of, keys)) and any(SPLIT.match(key.lower()) for key in keys)


def _are_names(document: Record) -> bool:
    return all(key.lower() in {*USUAL, *LABELS, *TEXTS, "id", "ids"} for key in document)


def is_by_label(document: Any) -> bool:
    """Whether each key is a label, under which its rows are listed, as in FewRel."""
    if not isinstance(document, dict) or not all(isinstance(part, list) for part in document.values()):
        return False
    if any(column_name(key) in (*SENTENCES, *TOKENS, *LABELS) for key in document) or _are_names(document):
        return False
    firsts = [part[0] for part in document.values() if part]
    if len(document) == 1 or lists_splits(document):
        return not lists_splits(document) and any(isinstance(row, dict) and "h" in row for row in firsts)
    if firsts and all(isinstance(row, dict) for row in firsts):
        keys = set.intersection(*map(set, firsts))
        return bool(keys & {*TEXTS, *TOKENS}) and not keys.intersection(LABELS)
    return bool(firsts) and all(isinstance(row, str) for row in firsts)


def as_records(file: InputFile, rows: list[Any]) -> list[Record]:
    pairs = [row for row in rows if isinstance(row, list) and list(map(type, row)) == [str, str]]
    texts, labels = (sum(len(pair[side].split()) for pair in pairs) for side in (0, 1))
    if pairs and (labels > min(texts, 3 * len(pairs)) or column_name(pairs[0][0]) in TEXTS):
        raise file.error(
            f'{pairs[0]!r:.80} is no text followed by its label. Write each row as {{"text": "...", "label": "..."}}.'
        )
    return label_studio.with_choices([as_record(file, row) for row in rows])


def as_record(file: InputFile, row: Any) -> Record:
    """A row as an object. spaCy writes a text and its annotations as a pair."""
    match row:
        case {"h": [*_, list()], "t": [*_, list()], "tokens": list()}:
            return row | {side: _argument(file, row[side]) for side in "ht"}
        case dict():
            return row
        case str():
            return {"text": row}
        case [str(text), dict(annotations)] if "text" not in annotations:
            return {"text": text, **annotations}
        case [str(text), list(spans)] if all(isinstance(span, list | dict) for span in spans):
            return {"text": text, "entities": spans}
        case [str(text), str(label) | int(label)]:
            return {"text": text, "label": label}
    raise file.error(f'a row must be an object such as {{"text": "..."}}, not {row!r:.80}.')


def _argument(file: InputFile, written: list[Any]) -> Record:
    """FewRel lists the tokens of each mention. The first is the argument, and the others repeat its words."""
    match written:
        case [name, id, [[int(first), *_] as places, *_]] if isinstance(places[-1], int):
            return {"name": name, "id": id, "pos": [first, places[-1] + 1]}
    raise file.error(f'{written!r:.80} is no entity. Write it as ["Lund", "Q2167", [[0]]].')


def around(file: InputFile, document: Any) -> tuple[str, str]:
    """The JSON before and after the list of rows, where that is one part of the document."""
    rows = unwrapped(file, document)

    def without_rows(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without_rows(inner) for key, inner in value.items()}
        return _ROWS if value is rows else value

    before, found, after = dumps(without_rows(document)).partition(dumps(_ROWS))
    return (before, after) if found and not lists_splits(document) else ("", "")


def by_label(records: list[Record]) -> dict[str, list[Any]]:
    groups: dict[str, list[Any]] = defaultdict(list)
    for record in records:
        label = record.pop(next((key for key in _LABELS if key in record), ""), None)
        for side in "ht":
            if isinstance(record.get(side), dict) and "tokens" in record:
                record[side] = _mentions(record[side], record["tokens"])
        groups[str(label)].append(record["text"] if record.keys() == {"text"} else record)
    return groups


def _mentions(argument: Record, tokens: list[str]) -> list[Any]:
    start, end = argument["pos"]
    words, size = [token.lower() for token in tokens], end - start
    others = [at for at in range(len(words)) if at != start and words[at : at + size] == words[start:end]]
    return [argument.get("name"), argument.get("id"), [list(range(at, at + size)) for at in (start, *others)]]


def as_pair(record: Record) -> list[Any]:
    text = record.pop("text")
    if record.keys() == {"label"} and not isinstance(record["label"], list):
        return [text, record["label"]]
    return [text, {key: value for key, value in record.items() if value is not None}]

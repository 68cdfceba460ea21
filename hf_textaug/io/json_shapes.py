"""The rows within a JSON document, however a tool or a data set has nested them; and those shapes again."""

from collections import defaultdict
from typing import Any

from ..errors import unknown
from .input_file import InputFile
from .names import SENTENCES, TEXTS, TOKENS, column_name

Record = dict[str, Any]

_SPLITS = {
    "train": "train",
    "validation": "validation",
    "val": "validation",
    "dev": "validation",
    "test": "test",
}
_LABELS = ("relation", "label")


def unwrapped(file: InputFile, document: Any) -> list[Any]:
    """The rows of one document: a list, a list under a key, a list for each split or label, or columns."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if document and all(key.rpartition("_")[2] in _SPLITS for key in document):
        wanted = file.split or "train"
        alike = [key for key in document if _SPLITS.get(key, key) == _SPLITS.get(wanted, wanted)]
        if not alike:
            raise unknown("split", wanted, document)
        return unwrapped(file, document[wanted if wanted in alike else alike[0]])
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
    if columns and any(column_name(key) in TEXTS for key in document):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if is_by_label(document):
        records = ((label, as_record(file, row)) for label, rows in document.items() for row in rows)
        return [record | {"relation" if "h" in record else "label": label} for label, record in records]
    lists = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict | list)]
    is_row = set(TOKENS) & set(document) or ("data" in document and isinstance(document["data"], dict))
    return lists[0] if len(lists) == 1 and not is_row else [document]


def is_by_label(document: Any) -> bool:
    """Whether each key is a label, under which its rows are listed, as in FewRel."""
    if not isinstance(document, dict) or not all(isinstance(part, list) for part in document.values()):
        return False
    if any(column_name(key) in (*TEXTS, *TOKENS) or key in _SPLITS for key in document):
        return False
    firsts = [part[0] for part in document.values() if part]
    if len(document) == 1:
        return any(isinstance(row, dict) and isinstance(row.get("h"), list) for row in firsts)
    if firsts and all(isinstance(row, dict) for row in firsts):
        keys = set.intersection(*map(set, firsts))
        return bool(keys & {*TEXTS, *TOKENS}) and not keys.intersection(_LABELS)
    return bool(firsts) and all(isinstance(row, str) for row in firsts)


def as_record(file: InputFile, row: Any) -> Record:
    """A row as an object. spaCy writes a text and its annotations as a pair."""
    match row:
        case str():
            return {"text": row}
        case [str(text), dict(annotations)] if "text" not in annotations:
            return {"text": text, **annotations}
        case [str(text), str(label) | int(label)]:
            return {"text": text, "label": label}
        case {"h": [*_, list()], "t": [*_, list()], "tokens": list()}:
            return row | {side: _argument(file, row[side]) for side in "ht"}
        case {"data": dict(), "annotations": list(annotations)} if "label" not in row:
            return row | _choices(annotations)
        case dict():
            return row
    raise file.error(f'a row must be an object such as {{"text": "..."}}, not {row!r:.80}.')


def _argument(file: InputFile, written: list[Any]) -> Record:
    """FewRel lists the tokens of each mention. The first is the argument, and the others repeat its words."""
    match written:
        case [name, id, [[int(first), *_] as places, *_]] if isinstance(places[-1], int):
            return {"name": name, "id": id, "pos": [first, places[-1] + 1]}
    raise file.error(f'{written!r:.80} is no entity. Write it as ["Lund", "Q2167", [[0]]].')


def _choices(annotations: list[Any]) -> Record:
    """Label Studio keeps a row's labels deep among the first annotator's results."""
    for annotation in annotations:
        for result in annotation.get("result") or () if isinstance(annotation, dict) else ():
            match result:
                case {"value": {"choices": list(choices)} as value} if "start" not in value:
                    return {"label": ",".join(map(str, choices))}
    return {}


def as_exported(record: Record) -> Record:
    """A column gives all its objects the same keys, but each of Label Studio's results has only its own."""

    def restored(value: Any, in_result: bool) -> Any:
        if isinstance(value, list):
            return [restored(item, in_result) for item in value]
        if not isinstance(value, dict):
            return value
        kept = {key: inner for key, inner in value.items() if inner is not None or not in_result}
        return {key: restored(inner, in_result or key == "result") for key, inner in kept.items()}

    task = restored(record, False)
    if _choices(task.get("annotations") or []).get("label") == task.get("label"):
        task.pop("label", None)
    return task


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

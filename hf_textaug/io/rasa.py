"""Rasa's YAML: examples under their intents, with entities marked as in `fly to [Oslo](city)`."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO, Any

import pyarrow as pa

from ..errors import TextAugError
from ..schema import json_values
from .input_file import InputFile

COLUMNS = ("text", "intent", "entities", "metadata")
_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\(([^:()]+)(?::([^()]+))?\)|(\{[^{}]+\}|\[\s*\{.*?\}\s*\]))")
_NOTES = ("entity", "value", "role", "group")
_ENTITIES = pa.list_(pa.struct({"start": pa.int64(), "end": pa.int64()} | dict.fromkeys(_NOTES, pa.string())))


def _document(file: InputFile, typed: bool = False) -> dict[str, Any]:
    """Unless `typed`, all values are strings, so that an intent may be called "no"."""
    import yaml

    try:
        with file.text() as stream:
            document = yaml.load(stream, yaml.SafeLoader if typed else yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise file.error(f"this is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(document, dict) or not isinstance(document.get("nlu"), list):
        raise file.error(
            "of YAML files only Rasa's are read, and this has no list `nlu`. Save the rows as .jsonl."
        )
    return document


def _is_intent(item: Any) -> bool:
    return isinstance(item, dict) and "intent" in item


def _examples(file: InputFile, item: dict[str, Any]) -> Iterator[dict[str, Any]]:
    listed = item.get("examples") or []
    if isinstance(listed, str):
        lines = [line.strip() for line in listed.splitlines() if line.strip()]
        if odd := [line for line in lines if not line.startswith("-")]:
            raise file.error(f"the example {odd[0]!r:.80} does not begin with '- '. Add that.")
        listed = [line.removeprefix("-") for line in lines]
    for example in listed:
        example = {"text": example} if isinstance(example, str) else example
        if not isinstance(example, dict) or not all(
            isinstance(v, str) for v in (example.get("text"), item["intent"])
        ):
            raise file.error(
                f"an example of {item['intent']!r:.80} is no text. Begin them with `examples: |`."
            )
        text, entities = _unmarked(file, example["text"].strip())
        yield {
            "text": text,
            "intent": item["intent"],
            "entities": entities,
            "metadata": example.get("metadata"),
        }


def _unmarked(file: InputFile, marked: str) -> tuple[str, list[dict[str, Any]]]:
    text, entities, done = "", [], 0
    for found in _ENTITY.finditer(marked):
        text += marked[done : found.start()]
        try:
            notes = json.loads(found[4]) if found[4] else {"entity": found[2], "value": found[3]}
            for note in notes if isinstance(notes, list) else [notes]:
                given = {key: str(note[key]) for key in _NOTES if note.get(key) is not None}
                entities.append({"start": len(text), "end": len(text) + len(found[1]), **given})
        except (ValueError, AttributeError):
            raise file.error(
                f'{found[0]!r:.80} is no entity. Write it as [Oslo]{{"entity": "city"}}.'
            ) from None
        text, done = text + found[1], found.end()
    return text + marked[done:], entities


def read(file: InputFile) -> Iterator[pa.Table]:
    rows = [row for item in _document(file)["nlu"] if _is_intent(item) for row in _examples(file, item)]
    types = {"text": pa.string(), "intent": pa.string()}
    if any(row["entities"] for row in rows):
        types["entities"] = _ENTITIES
    if any(row["metadata"] for row in rows):
        types["metadata"] = json_values.type_of(row["metadata"] for row in rows)
    if rows:
        yield pa.table(
            {name: json_values.array([row[name] for row in rows], kind) for name, kind in types.items()}
        )


def _marked(text: str, entities: list[dict[str, Any]]) -> str:
    places = defaultdict(list)
    for entity in entities:
        start, end = entity["start"], entity["end"]
        note = {key: entity[key] for key in _NOTES if entity.get(key) is not None}
        if note.get("value") == text[start:end]:
            del note["value"]
        places[start, end].append(note)
    marked, done = "", 0
    for (start, end), notes in sorted(places.items()):
        if start < done or not all("entity" in note for note in notes):
            raise TextAugError("Rasa's entities each need an `entity`, and may not overlap. Write .jsonl.")
        short = len(notes) == 1 == len(notes[0]) and not set("():").intersection(notes[0]["entity"])
        written = (
            f"({notes[0]['entity']})" if short else json_values.dumps(notes if len(notes) > 1 else notes[0])
        )
        marked, done = f"{marked}{text[done:start]}[{text[start:end]}]{written}", end
    return marked + text[done:]


def write(tables: Iterable[pa.Table], out: IO[bytes], like: InputFile | None = None) -> None:
    """All that the file `like` holds beside its examples, such as synonyms and lookup tables, is kept."""
    import yaml

    intents = defaultdict(list)
    for table in tables:
        if not {"text", "intent"} <= set(table.column_names):
            raise TextAugError("Rasa's format needs the columns `text` and `intent`. Write .jsonl.")
        for row in json_values.python_rows(table):
            example = {"text": _marked(row["text"] or "", row.get("entities") or [])}
            intents[str(row["intent"])].append(
                example | ({"metadata": row["metadata"]} if row.get("metadata") else {})
            )
    document: Any = _document(like, typed=True) if like else {"version": "3.1", "nlu": []}
    named = zip(_document(like)["nlu"] if like else [], document["nlu"], strict=True)
    earlier = {plain["intent"]: item for plain, item in named if _is_intent(item)}
    items = []
    for intent, examples in intents.items():
        plain = all(len(example) == 1 and len(example["text"].splitlines()) < 2 for example in examples)
        listed = "".join(f"- {example['text']}\n" for example in examples) if plain else examples
        items.append(earlier.get(intent, {}) | {"intent": intent, "examples": listed})
    document["nlu"] = items + [item for item in document["nlu"] if not _is_intent(item)]

    class Dumper(yaml.SafeDumper):
        pass

    def as_block(dumper: Dumper, text: str) -> Any:
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)

    Dumper.add_representer(str, as_block)
    yaml.dump(document, out, Dumper, allow_unicode=True, sort_keys=False, encoding="utf-8", width=10**6)

"""The relations among all the entities of a row."""

from typing import Any

import pyarrow as pa

from ..errors import TextAugError
from ..schema import Schema, schemes
from ..schema.targets import CharacterSpans
from ..schema.targets.scores import DIRECTION, NO_RELATION
from .inputs.examples import Examples
from .inputs.pairs import Document, Entity

Model = Any  # a Classifier, whose module imports this one


def tagged(rows: Examples, tagger: Model) -> list[Document]:
    """The rows with the entities that a tagger finds in their words."""
    if not tagger.target.finds_entities:
        raise TextAugError(
            f"entities needs a model that tags entities, and this one predicts {tagger.target.purpose}."
        )
    words = rows.words(CharacterSpans("entities"))
    table = pa.table({"tokens": pa.array([row.texts for row in words], pa.list_(pa.string()))})
    tags = map(tagger.target.decode, tagger.predictor.logits(Examples(table, Schema.infer(table))))
    found = [list[Entity]() for _ in words]
    for kind, row, start, end in schemes.entities(list(tags)):
        found[row].append(Entity(words[row].starts[start], words[row].ends[end - 1], kind))
    texts = [row.texts for row in words] if rows.schema.texts[0].tokenized else rows.fields[0]
    return list(map(Document, texts, found))


def relations_in(rows: list[Document], model: Model) -> list[list[dict[str, Any]]]:
    """For each row, its pairs that have a relation, the surest first."""
    # Where the label says which way a relation runs, the model has only seen pairs in the order of the text.
    directed = any(map(DIRECTION.search, model.target.names))
    candidates = [
        (number, pair, text)
        for number, row in enumerate(rows)
        for pair, text in row._replace(relations=None).pairs()
        if not directed or pair[0][:2] < pair[1][:2]
    ]
    marked = pa.table({"text": pa.array([text for _, _, text in candidates], pa.string())})
    labels, confidences = model.predict_with_confidence(Examples.of(marked, task="relation"))
    found: list[list[dict[str, Any]]] = [[] for _ in rows]
    for (number, (head, tail), _), label, confidence in zip(candidates, labels, confidences, strict=True):
        if str(label).endswith("(e2,e1)"):
            head, tail = tail, head
        if label not in NO_RELATION:
            ends = {"head": rows[number].described(head), "tail": rows[number].described(tail)}
            name = DIRECTION.sub("", label) if directed else label
            found[number].append(ends | {"label": name, "confidence": round(confidence, 4)})
    return [sorted(own, key=lambda relation: -relation["confidence"]) for own in found]

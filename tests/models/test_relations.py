"""Rows with several entities and a list of relations."""

import json
import random

import pytest
import toy_tasks
from datasets import Dataset

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.models import Classifier, fit, relation_pairs

TEXT = "storm caused the flood and then box"


def documents(count=40, seed=0):
    rng, rows = random.Random(seed), []
    for _ in range(count):
        names, verb = rng.sample(toy_tasks.NOUNS, 3), rng.choice(["caused", "holds"])
        text = "{} {} the {} and then {}".format(names[0], verb, *names[1:])
        entities = [
            {"id": 7 + n, "start": text.index(name), "end": text.index(name) + len(name), "label": "THING"}
            for n, name in enumerate(names)
        ]
        rows.append(
            {"text": text, "entities": entities, "relations": [{"from_id": 7, "to_id": 8, "type": verb}]}
        )
    return Dataset.from_list(rows)


@pytest.fixture(scope="module")
def folder(small, tmp_path_factory):
    output = tmp_path_factory.mktemp("relations") / "model"
    result = fit(documents(), test=documents(10, 1), method="auto", settings=small(), output=output)
    assert (result.test.metric, result.test.score) == ("relation_f1", 1)
    return output


def triples(relations):
    return [(each["head"]["text"], each["label"], each["tail"]["text"]) for each in relations]


SPANS = [{"start": 0, "end": 3, "label": "PER"}, {"start": 13, "end": 17, "label": "LOC"}]


@pytest.mark.parametrize(
    "row",
    [
        {"entities": SPANS, "relations": [{"head": 0, "tail": 1, "label": "in"}]},
        {"entities": [[0, 3, "PER"], [13, 17, "LOC"]], "relations": [{"head": 0, "tail": 1, "type": "in"}]},
        {"spans": SPANS, "relations": [{"head_span": SPANS[0], "child_span": SPANS[1], "label": "in"}]},
        {
            "annotations": [
                {
                    "result": [
                        *({"id": f"r{s['end']}", "value": s} for s in SPANS),
                        {"from_id": "r3", "to_id": "r17", "labels": ["in"], "type": "relation"},
                    ]
                }
            ]
        },
    ],
)
def test_each_way_of_naming_the_entities(tmp_path, row):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Ann lives in Lund. It rains.", **row}))
    pairs = relation_pairs(ta.read(tmp_path / "a.jsonl"))
    assert pairs["text"][:] == [
        "<e1>Ann</e1> lives in <e2>Lund</e2>.",
        "<e2>Ann</e2> lives in <e1>Lund</e1>.",
    ]
    assert pairs["relation"][:] == ["in", "no_relation"]


@pytest.mark.parametrize(("direction", "labels"), [("left", ["no_relation", "in"]), ("bi", ["in", "in"])])
def test_a_relations_direction(direction, labels):
    link = {"head": 0, "tail": 1, "label": "in", "direction": direction}
    rows = Dataset.from_list([{"text": "Ann lives in Lund", "entities": SPANS, "relations": [link]}])
    assert relation_pairs(rows)["relation"][:] == labels


def test_a_relation_with_an_unknown_entity_names_its_row():
    row = {
        "text": "Ann lives in Lund",
        "entities": SPANS,
        "relations": [{"head": 0, "tail": 5, "label": "in"}],
    }
    with pytest.raises(ta.TextAugError, match=r"Row 0.*'5'"):
        relation_pairs(Dataset.from_list([row]))


def test_all_pairs_are_predicted_with_confidences(folder):
    model, rows = Classifier.load(folder), documents(5, 2)
    for data in rows, rows.remove_columns("relations"), rows.to_pandas():
        for row, found in zip(rows, model.predict(data), strict=True):
            words = row["text"].split()
            assert triples(found) == [(words[0], words[1], words[3])]
            marked = "<e1>{}</e1> {} {} <e2>{}</e2> {} {} {}".format(*words)
            assert found[0]["confidence"] == pytest.approx(model.predict_proba(marked).max(), abs=1e-3)
    assert model.score(rows).score == 1
    assert model.predict("<e1>storm</e1> caused the <e2>flood</e2> and then box") == "caused"


def test_raw_text_gets_its_entities_from_a_tagger(folder, small, tmp_path, capsys):
    fit(documents(), settings=small("att-blstm", roles={"task": "spans"}), output=tmp_path / "tagger")
    model = Classifier.load(folder)
    assert triples(model.predict_relations(TEXT, tmp_path / "tagger")) == [("storm", "caused", "flood")]
    with pytest.raises(ta.TextAugError, match="--entities"):
        model.predict_relations(TEXT)
    (tmp_path / "new.txt").write_text(f"{TEXT}\n\nand then\n")
    assert (
        main(["predict", str(folder), str(tmp_path / "new.txt"), "--entities", str(tmp_path / "tagger")]) == 0
    )
    assert [len(json.loads(line)) for line in capsys.readouterr().out.splitlines()] == [1, 0, 0]


def test_a_model_of_marked_pairs_takes_a_hub_tagger_and_follows_its_labels_direction(trained):
    (found,) = trained[0].predict_relations("Oslo followed the Berlin", "dslim/bert-base-NER")
    assert triples([found]) == [("Berlin", "Cause", "Oslo")] and found["head"]["start"] == 18


def test_copies_keep_their_relations():
    more = ta.augment(documents(), ta.auto(documents(), noisy=True))
    pairs = relation_pairs(more)
    for text, label in zip(pairs["text"], pairs["relation"], strict=True):
        assert (label != "no_relation") == (f"</e1> {label} the <e2>" in text)


def test_a_tagger_learns_from_all_of_a_long_document(small):
    late = [
        {"tokens": ["the"] * 60 + row["tokens"], "ner_tags": ["O"] * 60 + row["ner_tags"]}
        for row in toy_tasks.tags()
    ]
    result = fit(
        Dataset.from_list(late),
        test=Dataset.from_list(late),
        settings=small("encoder", dev_share=0, epochs=25),
    )
    assert result.test.score > 0.8  # this encoder takes 48 tokens

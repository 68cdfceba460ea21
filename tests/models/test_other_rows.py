"""A model reads rows that are laid out or spelled otherwise than its training rows, or says why not."""

import pytest
import toy_tasks
from datasets import ClassLabel, Dataset, Features, List, Value

import hf_textaug as ta
from hf_textaug.models import Classifier, build, fit, split_dev

MOODS = toy_tasks.sentences()


def test_a_column_that_training_left_alone_does_not_stand_in_for_a_missing_one(small):
    rows = MOODS.rename_columns({"text": "title", "label": "topic"})
    rows = rows.add_column("text", ["the box"] * 64).add_column("label", ["good"] * 64)
    model = fit(rows, settings=small(roles={"text": "title", "label": "topic"})).classifier
    with pytest.raises(ta.TextAugError, match="which column holds the labels"):
        model.score(rows.remove_columns("topic"))
    with pytest.raises(ta.TextAugError, match="lack the text 'title'"):
        model.predict(rows.remove_columns("title"))
    assert model.score(MOODS, text="text", label="label") == model.score(rows)
    assert model.predict(MOODS["text"]) == model.predict(rows)


def test_a_batch_gives_a_list_and_a_row_one_prediction(small):
    model = fit(MOODS, settings=small()).classifier
    assert model.predict(MOODS[:3]) == MOODS["label"][:3] and model.predict(MOODS[1]) == "bad"
    assert model.predict_proba(MOODS[1]).shape == (2,)
    assert model.predict(Dataset.from_dict({"text": [MOODS[1]["text"]], "label": [["a"]]})) == ["bad"]
    chats = toy_tasks.chats()
    assert fit(chats, settings=small()).classifier.predict(chats[0]["messages"]) == "good"


def test_a_label_that_is_spelled_otherwise_is_refused(small):
    with pytest.raises(ta.TextAugError, match="Row 0: Unknown label 'Good'"):
        build(MOODS, small()).score(MOODS.map(lambda row: {"label": row["label"].replace("g", "G")}))
    tagged = toy_tasks.tags()
    with pytest.raises(ta.TextAugError, match="Unknown label 'per'"):
        build(tagged, small("att-blstm")).score([{"tokens": ["Eva"], "ner_tags": ["B-per"]}])


def test_ids_and_numbered_names_are_told_apart(small):
    stars = MOODS.map(lambda row: {"stars": 1 if row["label"] == "bad" else 2}, remove_columns="label")
    named = stars.rename_column("stars", "label")
    model = fit(encoded := named.class_encode_column("label"), settings=small()).classifier
    assert model.score(encoded).score == model.score(encoded.to_list()).score == model.score(named).score == 1


def test_several_labels_may_be_spelled_otherwise_in_a_test_file(small):
    nouns = toy_tasks.NOUNS[:3]

    def spelled(spell):
        return Dataset.from_list(
            [row | {"labels": spell(list(map(nouns.index, row["labels"])))} for row in toy_tasks.topics()]
        )

    model = fit(spelled(list), settings=small(epochs=20, dev_share=0)).classifier
    for spell in (
        list,
        lambda ids: [int(n in ids) for n in range(3)],
        lambda ids: "|".join(map(str, ids)),
        str,
    ):
        assert model.score(spelled(spell)) == model.score(spelled(list))
    assert model.score(spelled(list)).score > 0.95


def test_a_batch_without_any_span_has_labels_and_a_wrapped_model_its_target(small):
    built = build(toy_tasks.spans(), small("att-blstm"))
    assert built.collator([{"text": "we saw", "entities": []}])["labels"].tolist() == [[0, 0]]
    assert built.score([{"text": "we saw", "entities": []}]).score == 0
    assert Classifier(built.model, built.tokenizer).task == "spans"


def test_the_types_of_spans_keep_their_names(small):
    span = {"start": Value("int64"), "end": Value("int64"), "entity_type": ClassLabel(names=["LOC", "PER"])}
    rows = {"text": ["Eva"], "entities": [[{"start": 0, "end": 3, "entity_type": 1}]]}
    data = Dataset.from_dict(rows, Features(text=Value("string"), entities=List(span)))
    assert build(data, small("att-blstm")).labels == ["O", "B-PER", "I-PER"]


def test_a_source_index_of_a_users_own_keeps_its_rows_together():
    train, dev = split_dev(MOODS.add_column("source_index", [f"doc {n // 4}" for n in range(64)]), 0.25)
    assert len(dev) and set(train["source_index"]).isdisjoint(dev["source_index"])


def test_fit_says_what_it_takes():
    with pytest.raises(ta.TextAugError, match="from_list"):
        fit(MOODS.to_list())


def test_many_rows_get_the_predictions_of_full_precision(small):
    model = fit(toy_tasks.sentences(), settings=small("encoder", epochs=1, learning_rate=1e-5)).classifier
    texts = toy_tasks.sentences(300, seed=1)["text"][
        :
    ]  # so many are read in bfloat16, and all are close calls
    assert model.predict(texts) == [
        label for start in range(0, 300, 20) for label in model.predict(texts[start : start + 20])
    ]

"""What is understood of the columns, and that it is understood once."""

import pickle
from dataclasses import FrozenInstanceError

import pyarrow as pa
import pytest
import toy_tasks
from augmenters.matrix import LAYOUTS, dataset
from datasets import ClassLabel, Dataset, List

import hf_textaug as ta
from hf_textaug.models import Settings, fit
from hf_textaug.schema import lazy

SPANS = [{"start": 0, "end": 1, "label": "A"}, {"start": 2, "end": 3, "label": "B"}]
TAGGED = {"tokens": [["to", "Oslo"]], "slots": [["O", "B-city"]], "intent": ["go"]}


def understood(columns, **roles):
    return ta.Schema.infer(Dataset.from_dict(columns), **roles)


@pytest.mark.parametrize(
    "names",
    [
        ["question", "sentence"],
        ["text", "text_pair"],
        ["premise", "hypothesis"],
        ["sentence_A", "sentence_B"],
        ["question1", "question2"],
        ["question", "context"],
        ["text", "text2"],
    ],
)
def test_both_texts_of_a_pair_are_used(names):
    columns = {name: ["big car"] for name in reversed(names)} | {"label": [0], "source": ["a b"]}
    assert [text.column for text in understood(columns).texts] == names
    assert ta.RandomSwap()(columns) == columns | {name: ["car big"] for name in names}


@pytest.mark.parametrize(
    ("labels", "task"),
    [
        ([[1, 0, 1], [0, 1, 0]], "multi-label"),
        ([["pos"], ["neg"]], "multi-label"),
        ([[4, 17], [2]], "multi-label"),
        (["27", "6,22", "22", "2,27"], "multi-label"),
        (["27", "6,22", "3", "2,17"], "multi-label"),
        (["joy; anger", "anger", "joy"], "multi-label"),
        ([0.25, 3.5, 4.75], "number"),
        (["1", "4.5"], "number"),
        (["3,5", "4", "2,25", "5"], "number"),
        (["1,5", "2,5", "5"], "number"),
        (["[1 0 1]", "[0 1 0]"], "multi-label"),
        (["['pos', 'x']", "['neg']"], "multi-label"),
        (["250.01", "401.9"], "classes"),
        ([1.0, 0.0], "classes"),
        ([1, 2, 5], "classes"),
        (["Cause(e1,e2)", "Cause(e2,e1)", "Other"], "classes"),
        (["Arts, crafts", "Sport"], "classes"),
    ],
)
def test_the_labels_say_what_the_target_is(labels, task):
    assert understood({"text": ["a b"] * len(labels), "label": labels}).task == task


def test_the_declared_label_is_the_target():
    assert understood(TAGGED).target.column == understood(TAGGED, label="slots").target.column == "slots"
    assert (understood(TAGGED, label="intent").task, understood(TAGGED, task="classes").target.column) == (
        "classes",
        "intent",
    )
    assert fit(
        toy_tasks.tags().add_column("intent", ["a", "b"] * 32),
        settings=Settings(vectors="none", epochs=1, roles={"label": "intent"}),
    ).classifier.labels == ["a", "b"]


def test_two_spans_and_a_label_are_a_relation_only_if_marked_or_declared():
    columns = {"text": ["a b"], "entities": [SPANS], "label": ["x"]}
    assert understood(columns).task == "classes"
    assert understood(columns, task="relation").task == "relation"
    assert understood(columns, label="entities").task == "spans"
    assert understood({"text": ["a b"], "entities": [SPANS], "relation": ["x"]}).task == "relation"
    assert (
        understood({"text": ["a b"], "head": SPANS[:1], "tail": SPANS[1:], "label": ["x"]}).task == "relation"
    )


def test_ordinary_numbers_are_passed_through():
    row = {"text": "big car", "position": 3, "start_price": 10, "end_price": 20, "page_start": 1, "index": 0}
    assert ta.RandomSwap()(row) == row | {"text": "car big"}


@pytest.mark.parametrize("name", ["cue_start", "start_char", "startIndex", "entity_position", "end"])
def test_numbers_that_point_into_the_text_are_refused(name):
    with pytest.raises(ta.TextAugError, match="seems to point"):
        ta.RandomSwap()({"text": "big car", name: 3})


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_schema_is_frozen_printable_and_saveable(layout, tmp_path):
    schema = ta.Schema.infer(dataset(layout, 12), id="id")
    schema.save(tmp_path / "schema.json")
    assert ta.Schema.load(tmp_path / "schema.json") == schema == pickle.loads(pickle.dumps(schema))
    assert "\n" not in str(schema) and repr(schema.texts[0].column) in str(schema)
    with pytest.raises(FrozenInstanceError):
        schema.label = "other"


def test_it_is_guessed_once_in_a_run(monkeypatch):
    calls, infer = [], ta.Schema.infer.__func__
    monkeypatch.setattr(
        ta.Schema, "infer", classmethod(lambda *args, **roles: calls.append(1) or infer(*args, **roles))
    )
    data, quick = toy_tasks.relations(), {"vectors": "none", "epochs": 2}
    fit(data, test=data, method="auto", settings=Settings(**quick)).classifier.predict(data)
    ta.augment(data, ta.auto(data), copies=3)
    ta.study(data, data, methods=["auto"], models=[], seeds=1, workers=1, progress=False, **quick)
    assert len(calls) == 3


def test_a_pipeline_carries_its_schema(tmp_path):
    ds = dataset("extra lists", 24)
    ta.Compose([ta.RandomDelete().fit(ds)]).save_pretrained(tmp_path)
    loaded = ta.Augmenter.from_pretrained(tmp_path)
    assert loaded.schema == ta.Schema.infer(ds)
    row = next(row for row in ds if len(row["shelves"]) == len(row["tokens"]))
    for given in (row, row | {"new": 1}):  # also beside a column that it has not seen
        variant = loaded(given)
        assert (
            len(variant["salience"]) == len(variant["tokens"]) < len(variant["shelves"]) == len(row["tokens"])
        )


def test_a_list_as_long_as_the_tokens_by_chance_is_treated_alike_in_any_batch():
    rows = {"tokens": [["big", "old", "car"], ["a", "new", "red", "bus"], ["one", "more"]]}
    lists = [["x", "y", "z"], ["x"], []]
    ds = Dataset.from_dict(rows | {"topics": lists})
    assert ds.map(ta.RandomDelete())["topics"] == ds.map(ta.RandomDelete(), batched=True)["topics"] == lists
    ds = Dataset.from_dict(rows | {"shelves": lists})  # a name that says nothing
    for batched in (False, True):
        with pytest.raises(ta.TextAugError, match=r"Row 0.*aug.fit\(ds\)"):
            ds.map(ta.RandomDelete(), batched=batched)
        assert ds.map(ta.RandomDelete().fit(ds), batched=batched)["shelves"] == lists
    assert len(ta.RandomDelete().on(per_token="shelves")(ds[0])["shelves"]) == 2


def test_tokens_beside_a_text_never_go_stale():
    row = {"text": "big old car", "tokens": ["big", "old", "car"], "rationale": [0, 1, 2]}
    variant = ta.RandomDelete()(row)
    assert (
        variant["text"].split()
        == variant["tokens"]
        == [row["tokens"][n] for n in variant["rationale"]]
        != row["tokens"]
    )
    with pytest.raises(ta.TextAugError, match="'tokens' seems to point"):
        ta.RandomDelete().on(text="text")(row)


@pytest.mark.parametrize("tags", ["O,O,B-PER,O,O", "O O O O O", "['O', 'B-PER']", "S-PER|O"])
def test_tags_in_one_string_are_refused_wherever_the_row_stands(tags):
    ds = Dataset.from_dict({"text": ["a b"] * 200, "word_labels": ["none"] * 199 + [tags]})
    for run in (
        lambda: ds.map(ta.Typos(), batched=True),
        lambda: ds.map(ta.Typos()),
        lambda: ta.augment(ds, ta.Typos()),
    ):
        with pytest.raises(ta.TextAugError, match="'word_labels' seems to point"):
            run()


@pytest.mark.parametrize("key", ["text", "word", "mention"])
def test_a_spans_own_text_is_checked(key):
    def row(start, word="Oslo"):
        return {"text": "😀 in Oslo now", "entities": [{"start": start, "end": start + 4, key: word}]}

    assert ta.RandomSwap(rate=0)(row(5)) == row(5)
    with pytest.raises(ta.TextAugError, match="puts 'Oslo' at 6"):  # as UTF-16 counts
        ta.RandomSwap()(row(6))
    if key != "text":  # a tagger's lower case is no fault
        assert ta.RandomSwap(rate=0)(row(5, " oslo")) == row(5, " oslo")


@pytest.mark.parametrize(
    "other", ["cafe\u0301 bar", "café\u00a0bar", "café bar\u200b", "café bar.", "Café bar"]
)
def test_labels_that_read_the_same_are_refused(other):
    data = Dataset.from_dict({"text": ["a", "b", "c"], "label": ["café bar", other, "shop"]})
    with pytest.raises(ta.TextAugError, match="differ only in"):
        fit(data, settings=Settings(vectors="none"))


def test_names_and_types_alone_never_look_at_a_value():
    marked, plain = (pa.table({"text": [text], "label": [1]}) for text in ("<e1>a</e1> <e2>b</e2>", "a b"))
    assert ta.Schema.infer(marked.schema) == ta.Schema.infer(plain) != ta.Schema.infer(marked)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_map_gives_the_same_without_the_internals_of_datasets(layout, monkeypatch):
    ds = dataset(layout, 12)
    aug, seen, table_of = ta.RandomDelete().fit(ds), [], lazy.untouched_table
    monkeypatch.setattr(lazy, "untouched_table", lambda data: seen.append(table_of(data)) or seen[-1])
    expected = ds.map(aug, batched=True, keep_in_memory=True).to_list()
    assert seen and None not in seen, "datasets has changed, and the quick way is no longer taken"
    monkeypatch.setattr(lazy, "untouched_table", lambda data: None)
    monkeypatch.setattr(lazy, "with_features", lambda table, data: table)
    assert ds.map(aug, batched=True).to_list() == ds.map(aug).to_list() == expected


def test_numbered_tags_are_intact_or_refused_and_alike_in_every_call():
    names = ["B-PER", "I-PER", "O"]
    ds = Dataset.from_dict({"tokens": [["Ann", "Berg", "was", "here"]], "ner_tags": [[0, 1, 2, 2]]})
    ds, aug = ds.cast_column("ner_tags", List(ClassLabel(names=names))), ta.RandomDelete(rate=0.5)
    for _ in range(30):
        with pytest.raises(ta.TextAugError, match=r"features=ds.features"):
            aug(ds[0])
    variants = [aug.on(features=ds.features)(ds[0]), aug.fitted(ds)(ds[0]), ds.map(aug)[0]]
    assert [(row["tokens"][:2], row["ner_tags"][:2]) for row in variants] == [(["Ann", "Berg"], [0, 1])] * 3


@pytest.mark.parametrize(
    "others",
    [
        {"pos_tags": ["ADJ", "NOUN"]},
        {"rationale": [0, 1]},
        {"post_tokens": ["big", "car"]},
        {"gold": "B-X I-X"},
        {"tags": "PER O O"},
    ],
    ids=lambda others: next(iter(others)),
)
def test_what_belongs_to_tokens_that_are_not_there_is_refused(others):
    with pytest.raises(ta.TextAugError, match="seems to point"):
        ta.augment(Dataset.from_list([{"text": "big car", **others}]), ta.RandomSwap())


def test_a_score_is_the_target_only_without_a_rival():
    assert understood({"text": ["a"], "pair_id": ["x"], "score": [0.5]}).task == "number"
    assert understood({"text": ["a"], "emotion": ["joy"], "confidence_score": [0.5]}).target is None

import pandas as pd
import pyarrow as pa
import pytest
from augmenters.matrix import LAYOUTS, dataset
from augmenters.test_cases import Rename
from datasets import ClassLabel, Dataset, Features, List, Value
from hypothesis import given
from hypothesis import strategies as st

import hf_textaug as ta
from hf_textaug.schema.sentences import sentences


def span(start, end, **more):
    return {"start": start, "end": end, **more}


def test_a_longer_replacement_gets_its_own_tags():
    row = {
        "tokens": ["Eva", "bought", "cars"],
        "ner_tags": ["B-PER", "O", "O"],
        "chunk_tags": ["B-NP", "B-VP", "B-NP"],
    }
    assert Rename(words={"cars": "motor cars"})(row) == {
        "tokens": ["Eva", "bought", "motor", "cars"],
        "ner_tags": ["B-PER", "O", "O", "O"],
        "chunk_tags": ["B-NP", "B-VP", "B-NP", "I-NP"],
    }


def test_a_chunk_that_loses_its_first_word_begins_anew():
    row = {"tokens": ["saw", "the", "old", "car"], "chunk_tags": ["B-VP", "B-NP", "I-NP", "I-NP"]}
    assert Rename(words={"the": ""})(row)["chunk_tags"] == ["B-VP", "B-NP", "I-NP"]


def test_offsets_count_code_points_and_follow_the_article():
    row = {"text": "A big dog 😀 bit Töm", "entities": [span(16, 19, label="PER")]}
    out = Rename(words={"big": "enormous"}, lang="en")(row)
    assert out == {"text": "An enormous dog 😀 bit Töm", "entities": [span(22, 25, label="PER")]}


def test_the_span_decides_not_a_search_for_its_text():
    row = {"text": "Ann met Ann", "h": {"pos": [4, 7]}, "t": {"name": "Ann", "pos": [8, 11]}}
    out = Rename(words={"Ann": "Beatrice"})(row)
    assert (out["text"], out["t"]["pos"]) == ("Beatrice met Ann", [13, 16])


@pytest.mark.parametrize(
    "text",
    [
        "an <e1> </e1> station in <e2> Cork </e2> now",
        "the <e1>cup</e1>s of <e2>tea</e2>",
        "<e2>Lund</e2> hosts big <e1>MAX</e1>",
    ],
)
def test_untidy_markers_are_augmented(text):
    for variant in ta.Typos(rate=1).variants(text, 3):
        assert variant != text
        assert LAYOUTS["markers"][1]({"sentence": variant}) == LAYOUTS["markers"][1]({"sentence": text})


def test_markers_may_be_tokens_of_their_own():
    row = {"tokens": ["the", "big", "<e1>", "car", "</e1>", "ran"], "weights": [1, 2, 3, 4, 5, 6]}
    assert Rename(words={"big": ""})(row) == {
        "tokens": ["the", "<e1>", "car", "</e1>", "ran"],
        "weights": [1, 3, 4, 5, 6],
    }


def test_odd_tokens_stay_as_they_are():
    row = {"tokens": ["big", "", "New York", "Mr.", "cars"], "ner_tags": ["O"] * 5}
    assert ta.RandomSwap()(row)["tokens"] == ["cars", "", "New York", "Mr.", "big"]


def test_dependency_heads_follow():
    row = {"tokens": ["very", "old", "cars", "rust"], "head": [2, 3, 4, 0]}
    assert Rename(words={"old": ""})(row) == {"tokens": ["very", "cars", "rust"], "head": [2, 3, 0]}
    assert Rename(words={"old": "worn out"})(row)["head"] == [2, 4, 2, 5, 0]


def test_a_sentence_beside_tagged_tokens_is_written_anew():
    row = {
        "text": "Eva bought cars.",
        "tokens": ["Eva", "bought", "cars", "."],
        "ner_tags": ["B-PER", "O", "O", "O"],
    }
    assert Rename(words={"cars": "buses"})(row)["text"] == "Eva bought buses ."
    assert Rename(words={})(row) == row


@given(st.data())
def test_any_spans_keep_their_text(data):
    words = st.sampled_from(["a", "an", "Öl", "owl", "दिल्ली", "😀", ",", " ", " ", " ", "\n"])
    text = "".join(data.draw(st.lists(words, max_size=25)))
    ends = data.draw(st.lists(st.tuples(*[st.integers(0, len(text))] * 2).map(sorted), max_size=3))
    aug = ta.Compose(
        [kind(rate=0.5, lang="en") for kind in (ta.RandomSwap, ta.RandomDelete, ta.AEDA, ta.ContextCrop)]
    )
    out = aug({"text": text, "entities": [span(*pair) for pair in ends]})
    assert [out["text"][s["start"] : s["end"]] for s in out["entities"]] == [text[a:b] for a, b in ends]


@given(st.data())
def test_any_token_ranges_keep_their_tokens(data):
    tokens = data.draw(st.lists(st.sampled_from(["a", "Öl", "owl", "", "New York", ",", "."]), max_size=12))
    ends = data.draw(
        st.lists(st.tuples(*[st.integers(0, len(tokens))] * 2).map(sorted), min_size=1, max_size=3)
    )
    aug = ta.Compose(
        [kind(rate=0.5, lang="en") for kind in (ta.RandomSwap, ta.RandomDelete, ta.AEDA, ta.ContextCrop)]
    )
    out = aug.on(spans="ranges")({"tokens": tokens, "ranges": [span(*pair) for pair in ends]})
    assert [out["tokens"][s["start"] : s["end"]] for s in out["ranges"]] == [tokens[a:b] for a, b in ends]


@given(st.lists(st.sampled_from(["<e1>", "</e1>", "<e2>", "</e2>", "<", "e1", ">", " ", "word"]), max_size=8))
def test_markers_are_kept_or_refused(pieces):
    text = "".join(pieces)
    try:
        assert ta.RandomSwap(rate=0)(text) == text
    except ta.TextAugError as error:
        assert "marker" in str(error) or "lacks" in str(error)
    else:
        assert all(text.count(f"<e{n}>") == text.count(f"</e{n}>") for n in "12")


def test_null_annotations_stay_null():
    rows = {
        "text": ["big old car", None, "big old car"],
        "entities": [None, [], [span(8, 11), span(None, None)]],
    }
    out = Rename(words={"big": ""})(rows)
    assert out == {
        "text": ["old car", None, "old car"],
        "entities": [None, [], [span(4, 7), span(None, None)]],
    }


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"text": ["fine", "<e1>Oslo is big"]}, r"Row 1: '<e1>Oslo is big' lacks a </e1>"),
        ({"text": ["Oslo</e2> is big"]}, "lacks a <e2>"),
        ({"text": ["<E1>Oslo</E1> and < e2 >it< /e2 >"]}, "misspelled marker"),
        ({"text": ["ab", "ab"], "entities": [[], [span(1, 3)]]}, r"Row 1: the span \(1, 3\)"),
        ({"token": [["a"]], "subj_start": [0], "subj_end": [1]}, r"Row 0: the span \(0, 1\)"),
        ({"context": ["in Lund"], "answers": [{"text": ["Lund"], "answer_start": [0]}]}, "puts 'Lund' at 0"),
        ({"tokens": [["a", "b"]], "ner_tags": [["O"]]}, "1 values for 2 tokens"),
        ({"text": ["a b"], "ner_tags": [["O", "O"]]}, "give tags their tokens"),
        ({"text": ["a b"], "e1_start": [0]}, "passthrough"),
        ({"text": ["a b"], "where": [[[0, 1]]]}, "'where' seems to point"),
        ({"text": ["a b"], "error indices": ["0-1"]}, "seems to point"),
        ({"tokens": [["a"]], "entities": [[span(0, 1)]]}, "spans="),
        ({"text": ["a b"], "entities": [[span(0.0, 1.0)]]}, "whole numbers"),
        ({"text": ["a b"], "entities": [[span("0", "1")]]}, "seems to point"),
        ({"text": ["a b"], "entities": ["[{'start': 0, 'end': 1}]"]}, "seems to point"),
        ({"text": ["a b"], "label": ['[[0, 1, "PER"]]']}, "seems to point"),
        ({"text": ["a b"], "label": [{"offset": 0, "length": 1}]}, "seems to point"),
        ({"text": ["a b"], "from": [0], "to": [1]}, "seems to point"),
        ({"text": ["a b"], "e1": [[0, 1]]}, "seems to point"),
        ({"text": ["a b"], "slots": ["O B-city"]}, "seems to point"),
        ({"text": ["a b"], "tags": [["O", "B-city"]]}, "give tags their tokens"),
        ({"text": ["a b"], "entities": [[span(0, 1, text="b")]]}, "another column"),
        ({"tokens": [["a", "b"]], "verb_index": [1]}, "seems to point"),
        ({"tokens": [["a", "b"]], "ann": [{"ner": ["O", "B-X"]}]}, "seems to point"),
        ({"tokens": [["a", None]]}, "token is null"),
        ({"tokens": [["a", "b", "c"]] * 20, "tags": [[0, 2, 2]] * 20}, "outside tag"),
        ({"text": ["a b"], "input_ids": [[1, 2]]}, "before tokenizing"),
        ({"headline": ["a"], "body": ["b"]}, "'headline', 'body'"),
        ({"text": [1]}, "not text"),
        ({"tokens": [list("abcdefghijkl")], "ner_tags": [[0] + [8] * 11]}, "features="),
    ],
)
def test_what_cannot_be_moved_is_refused(rows, message):
    with pytest.raises(ta.TextAugError, match=message):
        Dataset.from_dict(rows).map(ta.RandomSwap(), batched=True)


def test_columns_can_be_declared_or_passed_through():
    row = {"headline": "big car", "body": "big car", "page_start": 3, "idx": 0, "start_time": 9}
    out = ta.RandomSwap().on(text="headline", passthrough="page_start")(row)
    assert out == row | {"headline": "car big"}
    with pytest.raises(ta.TextAugError, match="Did you mean 'headline'"):
        ta.RandomSwap().on(text="headlin")(row)
    assert ta.RandomSwap()({"review": "big car", "label": "good one"})["review"] == "car big"


def test_the_outside_tag_need_not_be_number_zero():
    features = Features(
        {"tokens": List(Value("string")), "tags": List(ClassLabel(names=["B-X", "I-X", "O"]))}
    )
    ds = Dataset.from_dict({"tokens": [["Ada", "King", "ran", "far"]], "tags": [[0, 1, 2, 2]]}, features)
    expected = [{"tokens": ["Ada", "King", "far", "ran"], "tags": [0, 1, 2, 2]}]
    assert ds.map(ta.RandomSwap()).to_list() == expected
    assert [ta.RandomSwap().on(features=features)(ds[0])] == expected
    fitted = ta.RandomSwap().fit(ds)
    for batched in (False, True):
        assert list(ds.to_iterable_dataset().map(fitted, batched=batched)) == expected
        assert ds.with_format("numpy").map(fitted, batched=batched).to_list() == expected
    assert list(ds.with_transform(fitted)) == expected


def test_spans_in_columns_of_their_own_can_be_declared():
    row = {"text": "we met Tom", "e1_start": 7, "e1_end": 10}
    assert Rename(words={"met": "greeted"}).on(spans="e1_start")(row) == {
        "text": "we greeted Tom",
        "e1_start": 11,
        "e1_end": 14,
    }


def test_ordinary_columns_pass():
    others = {
        "tokens": 11,
        "age_range": 3,
        "tags": ["news", "B-movie stars"],
        "labels": [1, 4],
        "label": "B-movie",
    }
    assert ta.RandomSwap()({"content": "big car", **others}) == {"content": "car big", **others}
    boxed = {"text": "big car", "tokens": ["big", "car"], "upos": ["ADJ", "NOUN"], "bboxes": [[1, 2], [3, 4]]}
    assert ta.RandomSwap()(boxed) == {key: value[::-1] for key, value in boxed.items()} | {"text": "car big"}


def test_a_missing_text_in_pandas_stays_missing():
    frame = ta.RandomSwap()(pd.DataFrame({"text": ["big car", None], "url": ["a b", "c d"]}))
    assert (frame.text[0], frame.text.isna()[1], list(frame.url)) == ("car big", True, ["a b", "c d"])
    assert ta.RandomSwap()(frame.text) == ["big car", None]


@pytest.mark.parametrize("layout", ["markers", "spans", "tacred", "opennre tokens", "opennre text"])
def test_every_relation_layout_gives_marked_sentences(layout):
    ds = dataset(layout, 10)
    found, table = (
        ta.Schema.infer(ds, task="relation" if layout == "spans" else None),
        ds.with_format("arrow")[:],
    )
    assert found.task == "relation"
    marked = [
        [e.strip() for e in LAYOUTS["markers"][1]({"sentence": text})] for text in sentences(found, table)
    ]
    assert marked == [LAYOUTS[layout][1](row) for row in ds]


@pytest.mark.parametrize("layout", ["plain", "spans", "tags"])
def test_every_form_of_map_agrees(layout):
    ds, aug = dataset(layout, 12), ta.RandomDelete()
    expected = ds.map(aug)
    assert expected.features == ds.features == ds.map(aug, batched=True).features
    for mapped in [
        ds.map(aug, batched=True, with_indices=True, features=ds.features),
        ds.map(lambda batch: {name: list(aug(batch)[name]) for name in batch}, batched=True),
        ds.with_format("numpy").map(aug, batched=True),
        ds.with_format("numpy").map(aug),
        ds.with_format("pandas").map(aug, batched=True),
    ]:
        assert mapped.to_list() == expected.to_list()
    assert (
        list(ds.with_transform(aug))
        == list(ds.to_iterable_dataset().map(aug, batched=True))
        == list(expected)
    )
    assert "id" not in ds.map(aug, batched=True, remove_columns="id").column_names


def test_a_batch_changed_before_or_after_is_respected():
    def twice(batch):
        batch["text"] = [text + " two" for text in batch["text"]]
        return Rename(words={"three": "3"})(Rename(words={"two": "three"})(batch))

    assert Dataset.from_dict({"text": ["one"]}).map(twice, batched=True)["text"] == ["one 3"]


def test_errors_in_a_long_table_give_the_true_row():
    table = pa.table({"text": ["fine"] * 4321 + ["<e1>broken"]})
    with pytest.raises(ta.TextAugError, match="Row 4321"):
        ta.RandomSwap()(table)
    with pytest.raises(ta.TextAugError, match="Row 4321"):
        ta.augment(Dataset(table), ta.RandomSwap())

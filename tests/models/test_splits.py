from collections import Counter

import pytest
import toy_tasks
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st

import hf_textaug as ta
from hf_textaug.data.splits import shared_rows, split_dev, take_fraction

SKEWED = Dataset.from_dict({"text": [f"row {n}" for n in range(401)], "label": [*"a" * 300, *"b" * 100, "c"]})


def fraction(data, share, seed=0):
    return take_fraction(data, ta.Schema.infer(data), share, seed)


@given(st.integers(0, 99))
def test_fractions_are_nested_and_stratified_and_keep_every_class(seed):
    tenth, half = (fraction(SKEWED, share, seed) for share in (0.1, 0.5))
    assert set(tenth["text"][:]) < set(half["text"][:]) and len(tenth) == 40
    counts = Counter(tenth["label"][:])
    assert abs(counts["a"] - 30) <= 1 and abs(counts["b"] - 10) <= 1 and counts["c"] == 1


def test_dev_is_stratified_and_differs_by_seed():
    train, dev = split_dev(SKEWED, 0.2)
    assert sorted([*train["text"], *dev["text"]]) == sorted(SKEWED["text"])
    counts = Counter(dev["label"])
    assert abs(counts["a"] - 60) <= 1 and abs(counts["b"] - 20) <= 1 and not counts["c"]
    assert dev[:] == split_dev(SKEWED, 0.2)[1][:] != split_dev(SKEWED, 0.2, seed=1)[1][:]


def test_copies_follow_their_source_and_dev_holds_originals():
    data = ta.augment(toy_tasks.sentences(100), ta.RandomSwap(), copies=3).shuffle(0)
    train, dev = split_dev(data, 0.2)
    assert set(dev["copy"]) == {0} and 15 <= len(dev) <= 20
    assert not set(dev["source_index"]) & set(train["source_index"]) and len(train) == 4 * (100 - len(dev))
    assert set(Counter(fraction(data, 0.3)["source_index"]).values()) == {4}


def test_one_sentence_with_other_entities_stays_on_one_side():
    marked = [
        text for n in range(50) for text in (f"<e1>a</e1> <e2>b</e2> c {n}", f"A <e2>b</e2> <e1>c</e1>  {n}")
    ]
    data = Dataset.from_dict({"sentence": marked, "relation": ["x", "y"] * 50})
    train, dev = split_dev(data, 0.3)
    schema = ta.Schema.infer(data)
    assert len(dev) == 30 and shared_rows(train, dev, schema) == []
    assert shared_rows(data.select([2]), data, schema) == [2, 3]


def test_tagged_rows_are_stratified_by_their_rarest_tag():
    rows = [{"tokens": ["a", str(n)], "ner_tags": ["O", "O" if n % 10 else "B-X"]} for n in range(200)]
    assert sum("B-X" in tags for tags in fraction(Dataset.from_list(rows), 0.25)["ner_tags"]) == 5


def test_a_share_out_of_range_is_refused():
    with pytest.raises(ta.TextAugError, match="at most 1, not 10"):
        fraction(SKEWED, 10)


@given(st.integers(0, 99))
def test_a_class_whose_only_text_has_another_label_too_stays_in_training(seed):
    data = Dataset.from_dict({"text": [*"abcdefgh", "h"], "label": [*"x" * 8, "y"]})
    assert "y" in split_dev(data, 0.5, seed)[0]["label"][:]


def test_rows_from_a_template_for_each_class_are_not_taken_for_copies():
    labels = [label for label in "abcd" for _ in range(10)]
    texts = [f"the {label} {label}{label} number {n}" for n, label in enumerate(labels)]
    _, dev = split_dev(Dataset.from_dict({"text": texts, "label": labels}), 0.2)
    assert len(dev) == 8 and set(dev["label"]) == set("abcd")

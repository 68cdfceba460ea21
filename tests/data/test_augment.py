from collections import Counter

import pyarrow as pa
import pytest
from augmenters.matrix import dataset, vectors
from datasets import ClassLabel, Dataset, IterableDataset, IterableDatasetDict, load_from_disk

import hf_textaug as ta
from hf_textaug.schema.targets.labels import class_labels

SWAP = ta.RandomSwap()


@pytest.fixture
def skewed():
    rows = {
        "text": [f"one two three four five six {n}" for n in range(12)],
        "label": [0] * 7 + [1] * 3 + [2] * 2,
    }
    return Dataset.from_dict(rows).cast_column("label", ClassLabel(names=["a", "b", "c"]))


@pytest.mark.parametrize("streamed", [False, True])
def test_every_column_stays_in_step(streamed):
    ds = Dataset.from_dict({"text": ["good film", "???"], "label": [1, 0], "id": ["007", "8"]})
    ds = ds.cast_column("label", ClassLabel(names=["bad", "good"]))
    out = ta.augment(ds.to_iterable_dataset() if streamed else ds, SWAP, copies=2)
    assert [tuple(row.values()) for row in out] == [
        ("good film", 1, "007", 0, 0),
        ("film good", 1, "007", 0, 1),
        ("film good", 1, "007", 0, 2),
        *(("???", 0, "8", 1, copy) for copy in range(3)),
    ]
    assert out.features["label"] == ds.features["label"]


def test_unchanged_and_duplicate_copies_are_counted_and_can_be_dropped():
    ds = Dataset.from_dict({"text": ["good film", "???"]})
    assert (
        ta.augment(ds, SWAP, 2).info.description == "2 rows in, 6 rows out; 2 copies unchanged, 1 duplicates"
    )
    for data in (ds, ds.to_iterable_dataset()):
        assert [row["text"] for row in ta.augment(data, SWAP, 2, drop_duplicates=True)] == [
            "good film",
            "film good",
            "???",
        ]
    assert ds.info.description == ""


def test_a_copy_is_what_a_direct_call_gives(skewed):
    out = ta.augment(skewed, SWAP, copies=3, keep_original=False)
    assert out["text"][:3] == SWAP.variants(skewed[0]["text"], 3)
    assert set(out["copy"]) == {1, 2, 3}


@pytest.mark.parametrize("labels", ["b", [1], {"b"}])
def test_only_some_labels_are_copied(skewed, labels):
    assert Counter(ta.augment(skewed, SWAP, 2, only_labels=labels)["label"]) == {0: 7, 1: 9, 2: 2}


@pytest.mark.parametrize(("options", "size"), [({}, 7), ({"copies": 1}, 14), ({"keep_original": False}, 7)])
def test_balance_fills_up_small_classes_whatever_the_row_order(skewed, options, size):
    out = ta.augment(skewed, SWAP, balance=True, **options)
    assert Counter(out["label"]) == dict.fromkeys(range(3), size)
    streamed = ta.augment(skewed.shuffle(seed=0).to_iterable_dataset(), SWAP, balance=True, **options)
    assert sorted(row["text"] for row in streamed) == sorted(out["text"])


@pytest.mark.parametrize("layout", ["spans", "numbered tags"])
def test_workers_and_streams_give_the_same_rows(layout):
    ds, aug = (
        dataset(layout, 40),
        ta.Compose([ta.MentionReplace(), ta.EDDA(vectors=vectors())]).on(edits="edits"),
    )
    expected = ta.augment(ds, aug, 2).to_list()
    assert ta.augment(ds, aug, 2, num_proc=2).to_list() == expected
    assert list(ta.augment(IterableDatasetDict(train=ds.to_iterable_dataset(3)), aug, 2)["train"]) == expected


def test_the_datasets_cache_hits_and_misses(skewed, tmp_path):
    skewed.save_to_disk(tmp_path)

    def cache_file(aug):
        return ta.augment(load_from_disk(tmp_path), aug).cache_files[0]["filename"]

    files = [cache_file(ta.RandomSwap(**settings)) for settings in ({}, {}, {"rate": 0.5})]
    assert files[0] == files[1] != files[2]


def test_a_shuffled_stream_stays_balanced(skewed):
    out = ta.augment(skewed.to_iterable_dataset(3).shuffle(seed=1, buffer_size=5), SWAP, balance=True)
    out.set_epoch(1)
    assert Counter(row["label"] for row in out) == dict.fromkeys(range(3), 7)


def test_a_stream_needs_no_features():
    stream = IterableDataset.from_generator(lambda: iter([{"text": None}, {"text": "big car"}]))
    assert [row["text"] for row in ta.augment(stream, SWAP)] == [None, None, "big car", "car big"]


def test_an_empty_data_set_gives_an_empty_one(skewed):
    assert len(ta.augment(skewed.select([]), ta.auto(skewed.select([])), balance=True)) == 0
    assert ta.augment(skewed.select([]), SWAP).column_names == ["text", "label", "source_index", "copy"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ds: ta.augment(ds, SWAP, copies=10**9), "from 0 to 1,000"),
        (lambda ds: ta.augment(ds, SWAP, only_labels="d"), "Choose from: a, b, c"),
        (lambda ds: ta.augment(ds.remove_columns("label"), SWAP, balance=True), "label column"),
        (lambda ds: ta.augment(ta.augment(ds, SWAP), SWAP), "original rows"),
        (lambda ds: ta.augment({"test": ds}, SWAP), "no 'train' split"),
        (lambda ds: ta.augment(["a b"], SWAP), "Expected a data set"),
        (lambda ds: ta.augment(ds, ta.RandomSwap), "Expected an augmenter"),
        (lambda ds: SWAP(ds), "ds.map"),
    ],
)
def test_mistakes_are_named(skewed, call, message):
    with pytest.raises(ta.TextAugError, match=message):
        call(skewed)


def test_mean_ratings_are_not_balanced(corpora):
    with pytest.raises(ta.TextAugError, match=r"47 different numbers.*Bin them"):
        ta.augment(ta.read(corpora / "absabank_imm/train.jsonl"), SWAP, balance=True)


def test_what_can_be_classes():
    assert class_labels(pa.array([1.5, 1.0, 1.5])) == [1.0, 1.5]
    assert class_labels(pa.array(["1", '"other"'], pa.json_())) == ["1", "other"]
    for labels, message in [
        (["Pos", "pos "], "case, spaces"),
        (["1", "1.0"], "zeros"),
        (["a", None], "Row 1"),
        (["1", "2.667"], "Bin"),
    ]:
        with pytest.raises(ta.TextAugError, match=message):
            class_labels(pa.array(labels))

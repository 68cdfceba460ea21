"""Copies are known by their lineage: none is dropped in silence, and none leaks."""

import logging

import pandas as pd
import pytest
import toy_tasks
from datasets import Dataset, DatasetDict, IterableDatasetDict, load_from_disk
from datasets.distributed import split_dataset_by_node

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.models import Settings, fit, split_dev

ROWS = toy_tasks.sentences(100).map(
    lambda row, n: {"text": f"{row['text']} {n}", "truth": n}, with_indices=True
)
COPIES = ta.augment(ROWS, ta.Typos(), copies=2, keep_original=False)
QUICK = Settings(vectors="none", epochs=1)


def joined(*parts):
    return pd.concat([part.to_pandas() for part in parts], ignore_index=True)


@pytest.mark.parametrize(
    "parts", [[COPIES], [ROWS, COPIES], [COPIES, ROWS]], ids=["alone", "after", "before"]
)
@pytest.mark.parametrize("through_csv", [False, True])
def test_every_row_is_used_and_no_source_is_on_both_sides(parts, through_csv, tmp_path):
    joined(*parts).to_csv(tmp_path / "rows.csv", index=False)
    data = ta.read(tmp_path / "rows.csv") if through_csv else Dataset.from_pandas(joined(*parts))
    train, dev = split_dev(data)
    assert (len(train), len(dev)) == (0.9 * len(data), 0.1 * len(data))
    assert set(train["truth"]).isdisjoint(dev["truth"])
    assert fit(data, settings=QUICK).classifier.run["data"]["training rows"] == len(train)


def test_copies_whose_originals_cannot_be_told_are_not_split(caplog):
    data = Dataset.from_pandas(joined(ROWS, COPIES)).shuffle(0)
    train, dev = split_dev(data)
    assert (len(train), len(dev)) == (300, 0) and "none can be held back" in caplog.text


def test_new_rows_beside_an_augmented_set_are_sources_of_their_own():
    others = toy_tasks.sentences(20, seed=5)
    data = Dataset.from_pandas(joined(ta.augment(ROWS, ta.Typos()), others))
    assert len(split_dev(data)[1]) == pytest.approx(12, abs=1)


def test_the_copies_of_dev_rows_are_counted(caplog):
    with caplog.at_level(logging.WARNING):
        train, dev = split_dev(ta.augment(ROWS, ta.Typos(), copies=2))
    assert (len(train), len(dev)) == (270, 10) and "20 copies of dev rows" in caplog.text


def test_copies_in_plain_conll_stay_with_their_original(tmp_path, capsys):
    rows = toy_tasks.tags(100).map(
        lambda row, n: {"tokens": [*row["tokens"], str(n)], "ner_tags": [*row["ner_tags"], "O"]},
        with_indices=True,
    )
    ta.write(rows, source := tmp_path / "rows.conll")
    more = tmp_path / "more.conll"
    assert (
        main(
            [
                "augment",
                str(source),
                "-o",
                str(more),
                "--method",
                "mention-replace+typos",
                "--copies",
                "4",
                "--drop-duplicates",
            ]
        )
        == 0
    )
    train, dev = ({tokens[-1] for tokens in part["tokens"]} for part in split_dev(ta.read(more)))
    assert len(dev) == 10 and train.isdisjoint(dev)
    assert main(["study", str(more), "-o", str(tmp_path / "study")]) == 1
    assert "already hold copies" in capsys.readouterr().err


@pytest.mark.parametrize("shards", [1, 2, 4])
def test_a_stream_over_two_nodes_has_a_source_for_each_row(shards):
    stream = ta.augment(ROWS.take(40).to_iterable_dataset(shards), ta.Typos())
    rows = [row for rank in (0, 1) for row in split_dataset_by_node(stream, rank, 2)]
    assert len(rows) == 80
    assert (
        len({row["source_index"] for row in rows})
        == len({(row["source_index"], row["truth"]) for row in rows})
        == 40
    )
    assert [row["source_index"] for row in stream] == [n // 2 for n in range(80)]


@pytest.mark.parametrize("edits", [None, "edits"])
def test_the_splits_of_a_dictionary_keep_the_same_columns(edits, tmp_path):
    splits, aug = DatasetDict(train=ROWS, test=ROWS.take(5)), ta.Typos().on(edits=edits)
    more = ta.augment(splits, aug)
    assert more["test"].features == more["train"].features and more["test"]["text"] == ROWS["text"][:5]
    assert more.map(lambda row: {"n": 1}, remove_columns=more["train"].column_names).column_names == {
        "train": ["n"],
        "test": ["n"],
    }
    more.save_to_disk(tmp_path)
    assert load_from_disk(tmp_path)["test"]["copy"] == [0] * 5
    streams = ta.augment(
        IterableDatasetDict({name: rows.to_iterable_dataset() for name, rows in splits.items()}), aug
    )
    assert list(streams["test"]) == more["test"].to_list()


@pytest.mark.parametrize("options", [{}, {"batched": True, "with_indices": True}])
def test_with_split_edits_only_the_training_rows(options):
    out = DatasetDict(train=ROWS, test=ROWS).map(ta.Typos(), with_split=True, **options)
    assert out["test"]["text"] == ROWS["text"][:] != out["train"]["text"][:] == ta.Typos()(ROWS["text"])

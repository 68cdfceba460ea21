import re

import numpy as np
import pytest
import toy_tasks
from datasets import Dataset, concatenate_datasets

import hf_textaug as ta
from hf_textaug.data.twins import difference
from hf_textaug.models import Examples, Settings, fit, split_dev
from hf_textaug.models.training.batches import Batches


def twins(texts, labels):
    return Examples.of(Dataset.from_dict({"text": texts, "label": list(labels)})).twins


def test_a_difference_may_lie_anywhere_and_a_repeated_text_has_a_twin_each_time():
    right = "the old dog sleeps in the sun"
    wrong = ["a old dog sleeps in the sun", "the old dog sleep in the sun", "the old dog sleeps in the son"]
    found = twins([right] * 3 + wrong + ["nothing like it"], "aaabbbb")
    assert sorted(found.paired[:3]) == [3, 4, 5] and found.nearest[6] == 6
    assert list(found.paired[found.paired]) == list(range(7))


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["the old dog sleeps", "the old dog sleep", "x"], "aab"),
        (["the old dog sleeps", "the old dog sleep", "x"], ["a", None, "b"]),
        (["the old dog sleeps", "the old dog sleeps", "x"], "abb"),
        (["the old dog sleeps", "the old cat is away", "x"], "abb"),
        (["ha ha ha", "ha ha ha ha ha ha ha", "x"], "abb"),
        (["", ""], "ab"),
        (["the old dog sleeps", "the old dog sleep", "one", "two", "three"], "ababa"),
    ],
)
def test_other_rows_have_none(texts, labels):
    assert twins(texts, labels) is None


@pytest.mark.parametrize("file", ["banking77/train.csv", "clinc150/train", "sst2/stsa.binary.train"])
def test_ordinary_corpora_have_none(corpora, file):
    rows = Examples.of(ta.read(corpora / file))
    assert rows.twins is None
    assert (
        twins([f"{'Say what this is about. ' * 8}{text} Answer:" for text in rows.sentences], rows.targets)
        is None
    )


@pytest.mark.parametrize("seed", range(3))
def test_no_dev_row_has_its_twin_among_the_training_rows(seed):
    rows = toy_tasks.twins(50, seed).add_column("id", np.arange(100) // 2)
    second = rows.select(range(1, 100, 2)).map(
        lambda row: {"text": re.sub("awful|dull", "poor", row["text"])}
    )
    train, dev = split_dev(concatenate_datasets([rows, second]).shuffle(seed), 0.2, seed)
    assert 27 <= len(dev) <= 30 and not set(train["id"]) & set(dev["id"])


@pytest.mark.parametrize(
    ("own", "twin", "marks"),
    [
        ("abcd", "axyd", "0110"),
        ("abd", "abcd", "001"),
        ("abcd", "abd", "0010"),
        ("ab", "abc", "01"),
        ("aab", "aaab", "001"),
        ("ab", "ab", "11"),
    ],
)
def test_some_token_is_always_marked_as_the_difference(own, twin, marks):
    assert difference(list(own), list(twin)) == list(map(int, marks))


def test_appended_copies_share_batches_as_their_originals_do(monkeypatch):
    seen, of_epoch = [], Batches.of_epoch
    monkeypatch.setattr(Batches, "of_epoch", lambda *given: (seen.append(b) or b for b in of_epoch(*given)))
    settings = Settings(vectors="none", protocol="paper", copies=3, epochs=1, batch_size=6, dev_share=0)
    fit(toy_tasks.twins(), method=ta.RandomSwap(rate=0.5), settings=settings)
    labels = [batch["labels"].tolist() for batch in seen]
    assert sum(map(len, labels)) == 4 * 64 and all(2 * sum(own) == len(own) for own in labels)

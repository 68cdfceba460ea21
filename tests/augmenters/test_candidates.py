"""Candidates are worked out once, shared through the cache, and the same however they were come by."""

import pytest
from augmenters.matrix import dataset, vectors

import hf_textaug as ta
from hf_textaug.augmenters import substitution
from hf_textaug.lexicon import VectorSubstitutes


@pytest.fixture
def asked(tmp_path, monkeypatch):
    vectors()
    words, find = [], VectorSubstitutes.__call__
    monkeypatch.setenv("HF_TEXTAUG_CACHE", str(tmp_path))
    monkeypatch.setattr(VectorSubstitutes, "__call__", lambda self, new: words.extend(new) or find(self, new))
    return words


def as_in_a_new_process(texts):
    substitution._candidates.cache_clear()
    return ta.SimilarWords(vectors=vectors(), lang="en")(texts)


def test_a_later_process_works_nothing_out_again(asked):
    texts = dataset("plain", 40).to_dict()["text"]
    one_by_one = [as_in_a_new_process(text) for text in texts]
    assert len(asked) == len(set(asked)) > 0
    asked.clear()
    assert as_in_a_new_process(texts) == one_by_one != texts
    assert not asked


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"truck", b"trick"),
        lambda _: b"x" * 999,
    ],
)
def test_a_damaged_journal_changes_nothing(asked, tmp_path, damage):
    texts = dataset("plain", 40).to_dict()["text"]
    expected = as_in_a_new_process(texts)
    (file,) = tmp_path.rglob("*.sqlite")
    file.write_bytes(damage(file.read_bytes()))
    asked.clear()
    assert as_in_a_new_process(texts) == expected
    assert asked

"""Candidates are worked out once, shared through the cache, and the same however they were come by."""

import pytest
from augmenters.matrix import dataset, vectors

import hf_textaug as ta
from hf_textaug import versions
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
def test_a_damaged_cache_changes_nothing(asked, tmp_path, damage):
    texts = dataset("plain", 40).to_dict()["text"]
    expected = as_in_a_new_process(texts)
    (file,) = tmp_path.rglob("*.sqlite")
    file.write_bytes(damage(file.read_bytes()))
    asked.clear()
    assert as_in_a_new_process(texts) == expected
    assert asked


@pytest.mark.parametrize(
    ("name", "value"), [("EDITS", -1), ("LEXICON", -1), ("_lists_digest", lambda folder: "other")]
)
def test_other_behaviour_or_word_lists_miss_the_cache(name, value, asked, monkeypatch):
    texts = dataset("plain", 40).to_dict()["text"]
    as_in_a_new_process(texts)
    asked.clear()
    monkeypatch.setattr(versions, name, value)
    as_in_a_new_process(texts)
    assert asked


def test_tssr_replaces_one_word_unless_it_is_given_a_rate(tmp_path):
    text = " and ".join(["the big car"] * 20)

    def replaced(aug):
        return sum(old != new for old, new in zip(text.split(), aug(text).split(), strict=True))

    one, tiny, fifth = (ta.TSSR(vectors=vectors(), lang="en", rate=rate) for rate in (None, 1e-9, 0.2))
    assert (replaced(one), replaced(fifth)) == (1, 16)
    for aug in one, tiny:  # release 0.1.0 saved the second
        aug.save_pretrained(tmp_path)
        assert ta.Augmenter.from_pretrained(tmp_path).variants(text, 50) == one.variants(text, 50)

"""The tokenizer and the collator."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from hf_textaug import TextAugError
from hf_textaug.models import DataCollatorForRelations, embedding_table, word_tokenizer
from hf_textaug.models.inputs.vocabulary import CAPITAL

MARKED = "<e2>Lund</e2> hosts <e1>MAX IV</e1> ."
WORDS = ["Lund", "hosts", "MAX", "IV", "."]


@pytest.fixture(scope="module")
def tokenizer():
    return word_tokenizer([MARKED, "a b c d"])


@pytest.mark.parametrize("text", ["भारत की राजधानी दिल्ली है ।", "കേരളത്തിന്\u200d പുതിയ വാർത്ത", "växjö är fint"])
def test_words_stay_whole_after_saving(text, tmp_path):
    word_tokenizer([text]).save_pretrained(tmp_path)
    assert AutoTokenizer.from_pretrained(tmp_path).tokenize(text) == text.split()


def test_markers_are_tokens_even_when_glued(tokenizer):
    assert tokenizer.tokenize("a<e1>B</e1>c") == ["a", "<e1>", "b", "</e1>", "c"]


def test_capitals_are_marked_even_on_unknown_words():
    tokenizer = word_tokenizer(["Eva saw Örebro"], capitals=True)
    assert tokenizer.tokenize("Örebro saw eva Xyz") == ["örebro", CAPITAL, "saw", "eva", "[UNK]", CAPITAL]


def test_the_vocabulary_covers_training_words_and_frequent_ones(toy_vectors):
    texts = ["rare storm twice", "twice"]
    tokenizer = word_tokenizer(texts, toy_vectors)
    table = embedding_table(tokenizer, toy_vectors, texts)
    unseen, rare, twice = tokenizer("Unseen rare twice")["input_ids"]
    assert tokenizer.unk_token_id not in (unseen, rare, twice)
    assert table[unseen].tolist() == toy_vectors.embed(["unseen"])[0][0].tolist()
    assert table[twice].any() and not table[rare].any()
    assert "unseen" not in word_tokenizer(texts, toy_vectors, frequent_words=3).get_vocab()


@given(st.lists(st.text("ab .\t\n\u0301\u00a0ि中<e1>/", max_size=12), min_size=1, max_size=4))
def test_the_collators_memo_agrees_with_the_tokenizer(texts):
    tokenizer = word_tokenizer(texts[1:])
    assert DataCollatorForRelations(tokenizer).inputs.sentences(texts, False) == tokenizer(texts)["input_ids"]


@pytest.mark.parametrize(
    "row",
    [
        {"sentence": MARKED},
        {"token": WORDS, "subj_start": 2, "subj_end": 3, "obj_start": 0, "obj_end": 0},
        {"token": WORDS, "h": {"pos": [2, 4]}, "t": {"pos": [0, 1]}},
        {"text": "Lund hosts MAX IV.", "h": {"pos": [11, 17]}, "t": {"pos": [0, 4]}},
    ],
)
def test_every_relation_layout_gives_the_same_batch(tokenizer, row):
    batch = DataCollatorForRelations(tokenizer, {"no": 0, "in": 1})([{**row, "relation": "in"}])
    assert batch["input_ids"].tolist() == [tokenizer(MARKED)["input_ids"]]
    assert batch["labels"].tolist() == [1]


@given(st.tuples(*[st.integers(0, 30)] * 3), st.integers(7, 20))
def test_truncation_keeps_both_entities(tokenizer, lengths, limit):
    before, between, after = (" ".join(word * length) for word, length in zip("abc", lengths, strict=True))
    text = f"{before} <e2>Lund</e2> {between} <e1>MAX IV</e1> {after}"
    (ids,) = DataCollatorForRelations(tokenizer, max_length=limit).encode({"text": [text]})["input_ids"]
    kept = " ".join(tokenizer.convert_ids_to_tokens(ids))
    assert len(ids) == min(limit, sum(lengths) + 7)
    assert "<e2> lund </e2>" in kept and "<e1> max iv </e1>" in kept
    assert kept.split().count("b") == min(lengths[1], limit - 7)


@pytest.mark.parametrize(
    ("second", "label", "message"),
    [
        ("<e1>a</e1> b", "in", r"Row 1: .*<e2>"),
        ("a b", "in", r"Row 1: .*<e1>"),
        (MARKED, "inn", r"Row 1: Unknown label 'inn'. Did you mean 'in'"),
        (f"<e1>{'a ' * 600}</e1> <e2>b</e2>", "in", "Row 1: its entities alone"),
    ],
)
def test_a_bad_row_is_named(tokenizer, second, label, message):
    with pytest.raises(TextAugError, match=message):
        DataCollatorForRelations(tokenizer, {"in": 0})(
            [{"text": MARKED, "label": "in"}, {"text": second, "label": label}]
        )


def test_only_a_tokens_first_piece_has_its_tag(tiny_encoder):
    collator = DataCollatorForRelations(AutoTokenizer.from_pretrained(tiny_encoder), {"O": 0, "B-X": 1})
    batch = collator(
        [{"tokens": ["storms", "the"], "ner_tags": ["B-X", "O"]}, {"tokens": [" "], "ner_tags": ["O"]}]
    )
    assert torch.equal(batch["labels"], torch.tensor([[-100, 1, -100, 0, -100], [-100, 0, -100, -100, -100]]))

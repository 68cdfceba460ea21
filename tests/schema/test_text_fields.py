"""Pairs, chats, and columns that repeat an entity."""

import pytest
from datasets import Dataset

import hf_textaug as ta

REPLACE = ta.MentionReplace(mentions={"PER": ["Ulla Ek"], "e1": ["Ulla Ek"]}, rate=1, lang="en")
ANN = [{"start": 0, "end": 3, "label": "PER"}]
CHAT = [
    {"role": "system", "content": "be brief"},
    {"role": "user", "content": "big car"},
    {"role": "assistant", "content": "old bus"},
    {"role": "user", "content": "red van"},
]


def contents(row):
    return [turn["content"] for turn in row["messages"]]


def test_an_entity_is_replaced_in_both_texts():
    row = {"premise": "Ann sings.", "hypothesis": "Anna hears Ann, and Ann bows.", "entities": ANN}
    assert REPLACE(row) == {
        "premise": "Ulla Ek sings.",
        "hypothesis": "Anna hears Ulla Ek, and Ulla Ek bows.",
        "entities": [{"start": 0, "end": 7, "label": "PER"}],
    }


def test_a_repeat_follows_its_article_and_moves_the_spans_after_it():
    row = {
        "sentence1": "dog runs",
        "sentence2": "a dog saw Bo",
        "entities1": [{"start": 0, "end": 3, "label": "PET"}],
        "entities2": [{"start": 10, "end": 12, "label": "OWNER"}],
    }
    out = ta.MentionReplace(mentions={"PET": ["owl"]}, lang="en")(row)
    assert (out["sentence2"], out["entities2"]) == (
        "an owl saw Bo",
        [{"start": 11, "end": 13, "label": "OWNER"}],
    )


@pytest.mark.parametrize("copy", range(6))
def test_an_entity_that_both_texts_annotate_gets_one_replacement(copy):
    aug = ta.MentionReplace(mentions={"e1": ["Bo", "Eva", "Ulla", "Kim"]}, p=0.7)
    out = aug({"text": "<e1>Ann</e1> sings", "text_pair": "<e1>Ann</e1> is loud"}, copy=copy)
    assert out["text"].split()[0] == out["text_pair"].split()[0]


def test_the_repeat_of_an_entity_is_protected():
    row = {"premise": "Ann sings", "hypothesis": "Ann makes music", "entities": ANN}
    variant = ta.Typos(rate=1)(row)["hypothesis"]
    assert variant.startswith("Ann ") and "music" not in variant.split()


def test_tagged_tokens_and_their_pair_change_together():
    row = {
        "tokens1": ["Ann", "sings"],
        "tags1": ["B-PER", "O"],
        "tokens2": ["hear", "Ann"],
        "tags2": ["O", "B-PER"],
    }
    out = REPLACE.on(per_token=["tags1", "tags2"])(
        Dataset.from_list([row]).with_format("arrow")[:]
    ).to_pylist()[0]
    assert out["tokens2"] == ["hear", "Ulla", "Ek"] and out["tags2"] == ["O", "B-PER", "I-PER"]


def test_equal_texts_of_a_pair_get_draws_of_their_own():
    text = "one two three four five six seven eight nine ten eleven twelve"
    out = ta.RandomSwap().on(text=["a", "b"])({"a": text, "b": text})
    assert len({text, out["a"], out["b"]}) == 3


def test_a_question_follows_an_entity_and_is_otherwise_left_alone():
    answers = {"text": ["Lund"], "answer_start": [13]}
    row = {
        "context": "Ann lives in Lund",
        "question": "Where does Ann live?",
        "answers": answers,
        "entities": ANN,
    }
    out = ta.Compose([REPLACE, ta.Typos(rate=1)])(row)
    assert out["question"] == "Where does Ulla Ek live?"
    assert out["context"][out["answers"]["answer_start"][0] :] == "Lund"
    assert ta.Typos(rate=1).on(text=["question", "context"])(row)["question"] != row["question"]


def test_the_users_turns_are_edited():
    row = {"messages": CHAT, "source": "web forum"}
    out = ta.RandomSwap()(row)
    assert contents(out) == ["be brief", "car big", "old bus", "van red"] and out["source"] == "web forum"
    assert ta.RandomSwap()({"messages": CHAT}) == {"messages": out["messages"]}
    assert ta.RandomSwap()({"messages": [CHAT, [], None]})["messages"] == [out["messages"], [], None]
    assert contents(ta.RandomSwap().on(turns="assistant")(row)) == [
        "be brief",
        "big car",
        "bus old",
        "red van",
    ]
    shared = {
        "conversations": [{"from": "human", "value": "big car"}, {"from": "gpt", "value": "old bus"}],
        "n": 1,
    }
    assert [turn["value"] for turn in ta.RandomSwap()(shared)["conversations"]] == ["car big", "old bus"]


def test_messages_come_before_other_strings_or_are_refused():
    chat = [{"role": "User", "content": "big car"}]
    assert contents(ta.RandomSwap()({"messages": chat, "context": "a b"})) == ["car big"]
    with pytest.raises(ta.TextAugError, match="'messages' holds"):
        ta.RandomSwap()({"messages": [{"role": "user", "content": [{"text": "big car"}]}], "source": "a b"})


def test_edits_name_their_field_and_an_error_its_row():
    edits = ta.RandomDelete().on(edits="edits")({"messages": CHAT, "n": 1})["edits"]
    assert [edit["field"] for edit in edits] == ["messages[1]", "messages[3]"]
    broken = [*CHAT, {"role": "user", "content": "<e1>open"}]
    with pytest.raises(ta.TextAugError, match="Row 1: "):
        ta.RandomSwap()({"messages": [CHAT, broken], "n": [1, 2]})


def test_a_copy_is_unchanged_only_if_all_its_texts_are():
    pairs = Dataset.from_dict({"premise": ["7", "7"], "hypothesis": ["big car", "8"]})
    assert ta.augment(pairs, ta.RandomSwap(), drop_duplicates=True)["copy"] == [0, 1, 0]
    chats = Dataset.from_dict({"messages": [CHAT, CHAT[:1]]})
    assert ta.augment(chats, ta.RandomSwap(), drop_duplicates=True)["copy"] == [0, 1, 0]


def test_columns_that_name_an_entity_follow_it():
    row = {"sentence": "<e1>Ann</e1> left <e2>Oslo</e2>", "head": "ann", "tail": "Oslo"}
    assert REPLACE(row) == {
        "sentence": "<e1>Ulla Ek</e1> left <e2>Oslo</e2>",
        "head": "Ulla Ek",
        "tail": "Oslo",
    }


def test_the_id_of_a_replaced_entity_goes():
    h, t = {"name": "Ann", "id": "Q1", "pos": [0, 1]}, {"name": "Oslo", "id": "Q2", "pos": [2, 3]}
    out = REPLACE({"token": ["Ann", "left", "Oslo"], "h": h, "t": t})
    assert (out["h"], out["t"]) == ({"name": "Ulla Ek", "id": None, "pos": [0, 2]}, t | {"pos": [3, 4]})


@pytest.mark.parametrize(
    "answer", ["the northern village", ["the northern village"], {"text": ["northern vill"]}]
)
@pytest.mark.parametrize(
    "aug", [ta.Typos(rate=1), ta.RandomDelete(rate=1), ta.AEDA(rate=1), ta.RandomSwap(rate=1)], ids=repr
)
def test_an_answer_without_an_offset_stays_in_its_context(answer, aug):
    row = {
        "context": "storms flooded the northern village last winter",
        "question": "what was hit",
        "answer": answer,
    }
    out = aug(row)
    assert "northern village" in out["context"] != row["context"] and out["answer"] == answer


def test_an_answer_follows_an_entity_within_it():
    row = {"context": "Ann Smith won", "answer": "Ann Smith", "entities": ANN}
    out = REPLACE(row)
    assert (out["context"], out["answer"]) == ("Ulla Ek Smith won", "Ulla Ek Smith")

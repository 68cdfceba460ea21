"""The edits of `auto`, whose copies read like real text."""

import pytest
from datasets import Dataset

import hf_textaug as ta
from hf_textaug.lexicon.english.rewordings import rewordings
from hf_textaug.lexicon.english.word_forms import readings
from hf_textaug.policy import MethodParser, ModelKind


def variants(augmenter, text):
    return set(augmenter.variants(text, 8))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("How do I pay?", {"How can I pay?", "How exactly do I pay?"}),
        ("Tell them how do I pay", set()),  # that rule opens a sentence
        ("Buy a huge Big Sur map", {"Buy an enormous Big Sur map", "Purchase a huge Big Sur map"}),
        ("can i leave", {"am i able to leave"}),
        ("The Main Street Film Club", set()),
        ("the <e1>movie</e1> on <e2>doctors</e2>", set()),
    ],
)
def test_rewordings_heed_their_neighbours_names_and_case(text, expected):
    found = variants(ta.Reword(rate=0.01), text) - {text}
    assert found & expected if expected else not found
    assert text.islower() <= all(map(str.islower, found))


def test_no_rule_puts_a_past_tense_where_a_participle_may_stand():
    def tags(phrase):
        return set(readings(phrase.split()[0])) if phrase else set()

    loose = [rule for rule in rewordings() if "VBN" in tags(rule.old) and not rule.before]
    assert [
        (rule.old, new)
        for rule in loose
        for new in rule.new
        if tags(new) == {"VBD"} and not new.split()[0].endswith("ed")
    ] == []


def test_every_rule_applies_to_its_own_words():
    rules = [
        rule for rule in rewordings() if "n't" not in rule.after and "no" not in f"{rule.old} {rule.after}"
    ]
    texts = [
        " ".join(filter(None, ("" if rule.opening else "x", rule.before, rule.old, rule.after)))
        for rule in rules
    ]
    edited = ta.Reword(rate=1)(texts)
    assert [text for text, new in zip(texts, edited, strict=True) if text == new] == []


@pytest.mark.parametrize(
    ("text", "shorter"),
    [
        ("After the war, the town built a new school.", "The town built a new school."),
        ("The old lamp stood on the table.", None),
        ("She put the old red book on the table.", None),
        ("I cannot make any card payment from the app.", None),
        ("They opened a new school in 1990.", None),
        (
            "The <e1>storm</e1> caused a <e2>flood</e2> in the valley.",
            "The <e1>storm</e1> caused a <e2>flood</e2>.",
        ),
        ("We saw the old <e1>town</e1> from the <e2>hill</e2>.", None),
    ],
)
def test_only_a_dispensable_phrase_is_left_out(text, shorter):
    assert variants(ta.Shorten(), text) == {shorter or text}


def test_a_clause_comes_from_a_row_of_the_same_label():
    texts = [
        f"It was {mood}, and we {deed}." for mood in ("great", "awful") for deed in ("went home", "sat there")
    ]
    texts[2:] = [text.replace("we", "we all") for text in texts[2:]]
    rows = Dataset.from_dict({"text": texts, "label": ["good", "good", "bad", "bad"]})
    swapped = ta.ClauseSwap(unprotect="cues").fit(rows)(rows.to_dict())["text"]
    assert swapped == [texts[1], texts[0], texts[3], texts[2]]


def test_names_are_exchanged_and_other_nouns_stay():
    texts = ["So <e1>Ada Berg</e1> wrote a <e2>novel</e2>", "So <e1>Tom Holm</e1> wrote two <e2>poems</e2>"]
    rows = Dataset.from_dict({"sentence": texts, "relation": ["author"] * 2})
    assert ta.MentionReplace(agree=True, rate=1).fit(rows)(rows[0])["sentence"] == texts[0].replace(
        "Ada Berg", "Tom Holm"
    )


def test_another_step_takes_over_where_one_changes_nothing():
    steps = [ta.RandomSwap(), ta.Typos()]
    assert "word" in variants(ta.OneOf(steps), "word")
    assert "word" not in variants(ta.OneOf(steps, fallback=True), "word")


def test_eda_changes_a_row_without_synonyms(nltk_data):
    text = "Zeng founded Qufu Normal in Shandong"
    assert text not in variants(ta.EDA(lang="en"), text)


def test_auto_is_natural_for_people_and_noisy_for_a_small_model():
    rows = ta.read("examples/reviews.csv")

    def steps(name, model):
        parsed = MethodParser(rows, lambda: ta.Schema.infer(rows), {}, model=model).parse(name)
        return {type(step).__name__ for step in parsed.text.walk()}

    assert "Reword" in steps("auto", ModelKind.NONE) == steps("natural", ModelKind.NETWORK)
    assert "AEDA" in steps("auto", ModelKind.NETWORK) == steps("noisy", ModelKind.NONE)


def test_english_words_are_not_put_into_another_language():
    rows = Dataset.from_dict({"text": ["Det är en bra movie och jag tycker om den."] * 2, "label": [0, 1]})
    assert ta.auto(rows)(rows.to_dict()) == rows.to_dict()


def test_a_scanner_takes_letters_for_their_lookalikes():
    assert variants(ta.Typos(kinds="ocr"), "maxl") == {"maxi", "max1", "maxI"}

"""Every scheme of tags is kept through an edit, and scored."""

import pytest
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st

import hf_textaug as ta
from hf_textaug.models import Examples
from hf_textaug.schema import schemes

LETTERS = {"BIO": "BBII", "BIOES": "SBIE", "BMES": "SBME", "BILOU": "UBIL"}  # single, first, middle, last
SPELLINGS = ["{letter}-{kind}", "{letter}_{kind}", "{small}-{kind}"]
NAMES = ["Bo", "Ann Berg", "Jan van der Meer"]


def tagged(name, scheme, spelling, outside):
    single, first, middle, last = LETTERS[scheme]
    size = len(name.split())
    letters = single if size == 1 else first + middle * (size - 2) + last
    tags = [spelling.format(letter=letter, small=letter.lower(), kind="PER") for letter in letters]
    return {"tokens": ["we", "met", *name.split(), "there"], "ner_tags": [outside, outside, *tags, outside]}


every_spelling = given(st.sampled_from(list(LETTERS)), st.sampled_from(SPELLINGS), st.sampled_from("Oo0"))


@every_spelling
def test_an_entity_of_another_length_keeps_its_scheme(scheme, spelling, outside):
    rows = [tagged(name, scheme, spelling, outside) for name in NAMES]
    copies = ta.augment(Dataset.from_list(rows), ta.MentionReplace(), copies=2, keep_original=False)
    found = copies.select_columns(["tokens", "ner_tags"]).to_list()
    assert all(row in rows for row in found) and len({len(row["tokens"]) for row in found}) > 1


@every_spelling
def test_an_inserted_word_gets_the_columns_own_outside_tag(scheme, spelling, outside):
    row = tagged("Ann Berg", scheme, spelling, outside)
    for aug in (ta.AEDA(), ta.AEDA().fit(Dataset.from_list([row]))):
        assert sorted(aug(row)["ner_tags"]) == sorted([*row["ner_tags"], outside])


@every_spelling
def test_finding_nothing_scores_nothing(scheme, spelling, outside):
    rows = Examples.of([tagged(name, scheme, spelling, outside) for name in NAMES])
    target = rows.learned_target()
    score = target.metrics[target.metric()]
    assert score([[outside] * len(tags) for tags in rows.targets], rows.targets).score == 0
    assert score(rows.targets, rows.targets).per_class == {"PER": 1}
    assert [entity.end - entity.start for entity in schemes.entities(rows.targets)] == [1, 2, 4]


def test_a_bare_row_that_does_not_show_its_scheme_beside_bmes_is_refused():
    rows = Dataset.from_list([tagged(name, "BMES", SPELLINGS[0], "O") for name in NAMES[::2]])
    longer = ta.MentionReplace(mentions={"PER": ["a b c"]})
    assert longer(rows[1])["ner_tags"][2:5] == ["B-PER", "M-PER", "E-PER"]
    with pytest.raises(ta.TextAugError, match=r"Row 0.*aug.fit"):
        longer(rows[:])


def test_penn_tags_follow_their_words(tmp_path):
    (file := tmp_path / "train.conll").write_text(
        "give VB\nup RP\nthere EX\nnow RB\n\nthe DT\nend NN\nwhich WDT\n"
    )
    ds = ta.read(file)
    own = {pair for row in ds for pair in zip(*row.values(), strict=True)}
    aug = ta.Compose([ta.RandomSwap(rate=1), ta.AEDA(marks=[";"])])
    for variants in (ds.map(aug), ta.augment(ds, aug, keep_original=False)):
        assert variants[0]["tokens"].index("up") != 1 or variants[0]["tokens"][0] != "give"
        assert {
            pair for row in variants for pair in zip(row["tokens"], row["ner_tags"], strict=True)
        } == own | {(";", "X")}
    assert Examples.of(ds).learned_target().metric() == "token_accuracy"

import re

import pytest
from datasets import ClassLabel, Dataset

import hf_textaug as ta


def relations(*rows):
    return Dataset.from_list([{"sentence": text, "relation": label} for text, label in rows])


def variants(aug, row, count=12):
    return {variant["sentence"] for variant in aug.variants(row, count)}


def test_an_unfitted_pool_is_an_error_and_augment_fits_a_copy():
    ds, aug = (
        relations(("<e1>a</e1> of <e2>b</e2>", "x"), ("<e1>c</e1> of <e2>d</e2>", "x")),
        ta.MentionReplace(rate=1),
    )
    assert ta.augment(ds, aug)["sentence"][1] == "<e1>c</e1> of <e2>d</e2>"
    with pytest.raises(ta.TextAugError, match="fit"):
        ds.map(aug)


@pytest.mark.parametrize("numbered", [False, True])
def test_arguments_come_from_the_same_label_and_role_in_either_direction(numbered):
    ds = relations(
        ("<e1>rain</e1> brings <e2>floods</e2>", "Cause(e1,e2)"),
        ("<e1>fever</e1> from <e2>flu</e2>", "Cause(e2,e1)"),
        ("<e1>tea</e1> in <e2>cups</e2>", "Other"),
        ("<e1>ink</e1> on <e2>paper</e2>", "Other"),
    )
    ds = ds.cast_column("relation", ClassLabel(names=sorted(set(ds["relation"])))) if numbered else ds
    aug = ta.MentionReplace(rate=1, skip_labels="Other").fit(ds)
    assert variants(aug, ds[0]) == {"<e1>flu</e1> brings <e2>fever</e2>"}
    assert variants(aug, ds[2]) == {ds[2]["sentence"]}
    assert any("tea" in text for text in variants(ta.MentionReplace(same_label=False).fit(ds), ds[0]))


def test_repeated_mentions_change_together_and_enclosing_spans_follow():
    spans = [(0, 3, "PER"), (8, 11, "PER"), (8, 18, "ORG")]
    row = {
        "text": "Ann ran Ann Motors",
        "entities": [{"start": a, "end": b, "label": k} for a, b, k in spans],
    }
    out = ta.MentionReplace(mentions={"PER": ["Ada Lovelace"], "ORG": ["Acme"]})(row)
    assert out["text"] == "Ada Lovelace ran Ada Lovelace Motors"
    assert [(span["start"], span["end"]) for span in out["entities"]] == [(0, 12), (17, 29), (17, 36)]


def test_spans_that_cross_or_cut_a_word_are_not_replaced():
    aug = ta.MentionReplace(mentions={"X": ["new"]}, rate=1)
    for text, spans in [("aa bb cc", [(0, 5), (3, 8)]), ("teapots", [(0, 3)])]:
        row = {"text": text, "entities": [{"start": a, "end": b, "label": "X"} for a, b in spans]}
        assert aug(row) == row


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("B-PER O", "B-PER I-PER I-PER O"),
        ("I-PER O", "I-PER I-PER I-PER O"),
        ("S-PER O", "B-PER I-PER E-PER O"),
        ("U-PER O", "B-PER I-PER L-PER O"),
        ("PER O", "PER PER PER O"),
    ],
)
def test_a_longer_mention_is_tagged_in_the_rows_own_scheme(tags, expected):
    out = ta.MentionReplace(mentions={"PER": ["Ada King Lovelace"]})(
        {"tokens": ["Bo", "ran"], "ner_tags": tags.split()}
    )
    assert out == {"tokens": ["Ada", "King", "Lovelace", "ran"], "ner_tags": expected.split()}


def test_splicing_borrows_from_the_same_label_and_moves_no_negation():
    ds = relations(
        ("Today <e1>a</e1> of <e2>b</e2> fell.", "x"),
        ("We saw the <e1>c</e1> in <e2>d</e2>, sadly.", "x"),
        ("No <e1>e</e1> by <e2>f</e2> was not seen.", "x"),
        ("Other <e1>g</e1> at <e2>h</e2> words.", "y"),
    )
    splice = ta.ContextSplice(unprotect="cues")  # in so few rows, every word would be one
    aug = splice.fitted(ds)
    assert variants(aug, ds[0]) == {"We saw the <e1>a</e1> of <e2>b</e2>, sadly."}
    assert variants(aug, ds[2]) == {ds[2]["sentence"]}
    assert any("Other" in text for text in variants(splice.with_settings(same_label=False).fit(ds), ds[0]))
    assert variants(splice.with_settings(sides="left").fit(ds), ds[0]) == {
        "We saw the <e1>a</e1> of <e2>b</e2> fell."
    }
    with pytest.raises(ta.TextAugError, match="same_label=False"):
        aug(ds[0]["sentence"])


def test_cropping_stops_at_negations_and_keeps_the_full_stop():
    text = "Then we never saw <e1>a</e1> of <e2>b</e2>, sadly for us."
    found = set(ta.ContextCrop().variants(text, 40)) | {ta.ContextCrop(seed=seed)(text) for seed in range(40)}
    assert text not in found and "never saw <e1>a</e1> of <e2>b</e2>." in found
    assert all(
        re.fullmatch(r"(Then we |We )?never saw <e1>a</e1> of <e2>b</e2>(, sadly( for( us)?)?)?\.", t)
        for t in found
    )


def test_a_pool_is_bounded_and_independent_of_row_order(monkeypatch):
    monkeypatch.setattr("hf_textaug.augmenters.pools.GROUP_LIMIT", 5)
    ds = relations(*((f"<e1>{'a' * n}</e1> of <e2>b</e2>", "x") for n in range(1, 60)))
    pool = ta.MentionReplace().fit(ds).pool
    assert max(map(len, pool.values())) == 5
    assert pool == ta.MentionReplace().fit(ds.shuffle(seed=0)).pool

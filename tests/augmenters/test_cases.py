"""Small inputs on which augmenters commonly go wrong."""

import re
import unicodedata

import numpy as np
import pytest
import regex
from augmenters.matrix import vectors
from hypothesis import given
from hypothesis import strategies as st

import hf_textaug as ta
from hf_textaug.augmenters.editor import Editor
from hf_textaug.engine import Edits, Strings


class Rename(ta.WordAugmenter):
    """Replaces exactly the given words, so that a test can say what the result must be."""

    rate: float = 1.0
    words: dict[str, str]

    def can_edit(self, word):
        return word in self.words

    def edit(self, words, chosen, rng):
        return {place: self.words[words[place]] for place in chosen}


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("Don't pay $4.50 (net) , ok?", {"pay": "spend"}, "Don't spend $4.50 (net) , ok?"),
        ("red car\n\nblue\tbus", {"car": ""}, "red\n\nblue\tbus"),
        ("red car\n\nblue\tbus", {"blue": ""}, "red car\n\nbus"),
        ("red car\n\nblue\tbus", {"car": "", "blue": ""}, "red\n\nbus"),
        ("  red car (very big) bus. ", {"red": "", "very": "", "bus": ""}, "  car (big) bus. "),
        ("It was big.", {"big": ""}, "It was."),
        ("See https://a.example now.", {"now": ""}, "See https://a.example now."),
        ("Well, red, big cars", {"Well": "", "red": ""}, "Well, red, big cars"),
        ("The cat sat. Then it left.", {"The": "", "Then": ""}, "Cat sat. It left."),
        ("My iPhone rang", {"My": ""}, "iPhone rang"),
        ("I met Mr. Smith", {"Mr": ""}, "I met Mr. Smith"),
        ("Stora öar", {"Stora": ""}, "Öar"),
        (
            "Big CARS and Phones",
            {"Big": "large", "CARS": "autos", "Phones": "iPods"},
            "Large AUTOS and iPods",
        ),
        ("an interview", {"interview": "consultation"}, "a consultation"),
        ("A big dog", {"big": "enormous"}, "An enormous dog"),
        ("a big <e1>egg</e1>", {"big": ""}, "an <e1>egg</e1>"),
        (
            "a x, an y, a z",
            {"x": "hour", "y": "university", "z": "unusual"},
            "an hour, a university, an unusual",
        ),
        ("a x and an y", {"x": "FBI agent", "y": "NASA probe"}, "an FBI agent and a NASA probe"),
        ("plan A works", {"works": "ends"}, "plan A ends"),
        ("<e1>vitamin a</e1> helps", {"helps": "aids"}, "<e1>vitamin a</e1> aids"),
        ("a apple and a big dog", {"dog": "owl"}, "a apple and a big owl"),
        ("<e1>tea</e1>s and <e2>Ann</e2>'s", {"s": "x"}, "<e1>tea</e1>s and <e2>Ann</e2>'s"),
    ],
)
def test_an_edit_is_fitted_into_its_row(text, words, expected):
    assert Rename(words=words, lang="en")(text) == expected


def test_articles_are_english_only_and_grammar_can_be_turned_off():
    assert Rename(words={"pé": "é"}, lang="pt")("a pé") == "a é"
    assert Rename(words={"Big": "old", "cat": "owl"}, lang="en", grammar=False)("Big a cat") == "old a owl"


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("kind", [ta.RandomSwap, ta.RandomDelete, ta.Typos, ta.AEDA])
def test_rate_zero_changes_nothing(kind, form):
    text = unicodedata.normalize(form, "We'll re-open in Växjö at 9.")
    assert kind(rate=0)(text) == text != kind(rate=0.01)(text)


@pytest.mark.parametrize(
    "text",
    [
        "भारत की राजधानी दिल्ली है",
        "ചാംപ്യന്\u200dസ് ലീഗിലെ പ്രധാന വെല്ലുവിളി",
        "my iPhone beats NASA",
        "می\u200cخواهم آب خنک",
    ],
)
def test_swapped_words_stay_whole_and_keep_their_spelling(text):
    for variant in ta.RandomSwap(rate=0.5).variants(text, 8):
        assert variant != text
        assert sorted(variant.split()) == sorted(text.split())


def test_a_sentence_keeps_its_capital_in_a_swap():
    for variant in ta.RandomSwap(rate=1).variants("The cat saw Oslo today.", 8):
        assert variant.startswith("The ") and "Oslo" in variant


@pytest.mark.parametrize("kind", [ta.RandomSwap, ta.RandomDelete, ta.Typos, ta.AEDA])
def test_placeholders_entities_and_addresses_are_intact(kind):
    text = (
        "Ship {order id} to <e1>Oslo Sentrum</e1> via https://a.example/x?y=one or a+b@x.example <br> %s now"
    )
    for variant in kind(rate=1).variants(text, 8):
        for kept in (
            "{order id}",
            "<e1>Oslo Sentrum</e1>",
            "https://a.example/x?y=one",
            "a+b@x.example",
            "<br>",
            "%s",
        ):
            assert kept in variant


def test_a_protected_phrase_stays_whole_but_its_words_do_not_elsewhere():
    text = "a Heart attack is an attack"
    for kind in (ta.Typos, ta.RandomSwap, ta.AEDA):
        variants = kind(rate=1, protect=["heart attack"]).variants(text, 6)
        assert all("Heart attack" in variant for variant in variants)
    assert not ta.Typos(rate=1, protect=["heart attack"])(text).endswith(" attack")


def test_words_and_patterns_are_protected_in_every_step():
    aug = ta.Compose([ta.Typos(rate=1), ta.RandomDelete(rate=1)], protect=["växjö", re.compile(r"SKU \w+")])
    assert aug("we sell SKU abc in Växjö today").split() == ["SKU", "abc", "Växjö"]


def test_a_protection_can_be_lifted():
    assert ta.RandomDelete(rate=1, unprotect=["numbers", "negations"], protect="it")("not 4 it") == "it"
    assert ta.RandomDelete(rate=1, where="entities")("my <e1>big red car</e1> here") == "my <e1>car</e1> here"


@pytest.mark.parametrize(
    ("text", "negation"),
    [
        ("Who did not sign?", "not"),
        ("I don't like it", "don't"),
        ("I DON’T like it", "DON’T"),
        ("it does n't work", "n't"),
        ("a not-so-good film", "not-so-good"),
        ("Jag gillar inte det", "inte"),
        ("यह अच्छा नहीं है", "नहीं"),
        ("എനിക്ക് ഇഷ്ടമില്ല സിനിമ", "ഇഷ്ടമില്ല"),
        ("لَا أحب", "لَا"),
    ],
)
def test_negations_survive(text, negation):
    assert negation in ta.RandomDelete(rate=1)(text) != text


def test_no_typo_spells_a_negation():
    variants = ta.Typos(lang="en").variants("note", 300)
    assert "not" not in variants and "nte" in variants


@pytest.mark.parametrize("kind", [ta.RandomSwap, ta.RandomDelete, ta.Typos, ta.AEDA])
def test_the_copies_of_a_row_differ(kind):
    for seed in range(30):
        variants = kind(seed=seed).variants(
            "One two three four five six seven eight nine ten eleven twelve", 4
        )
        assert len(set(variants)) == 4


def test_rate_and_p_are_shares():
    texts = [
        " ".join(f"{'abcdefghij'[i % 10]}{'xy'[i // 10]}" for i in range(20)) + f" {row}"
        for row in range(1000)
    ]
    assert {len(text.split()) for text in ta.RandomDelete(rate=0.25)(texts)} == {16}
    assert 250 < sum(a != b for a, b in zip(texts, ta.RandomDelete(p=0.3)(texts), strict=True)) < 350


def test_seed_epoch_and_id_give_other_variants():
    text = " ".join("abcdefghijklmnopqrstuvwxyz")
    aug = ta.RandomSwap(rate=0.5)
    rows = aug.on(id="id")({"text": [text] * 2, "id": [1, 2]})["text"]
    assert (
        len({aug(text), aug(text, epoch=1), aug(text, copy=1), ta.RandomSwap(rate=0.5, seed=1)(text), *rows})
        == 6
    )


def test_four_copies_cover_the_four_operations():
    words = ["the", "doctor", "and", "the", "car", "with", "the", "house", "of", "the", "film"]
    for seed in range(5):
        variants = [v.split() for v in ta.EDDA(vectors=vectors(), seed=seed).variants(" ".join(words), 4)]
        kinds = {(len(v) - len(words), sorted(v) == sorted(words)) for v in variants}
        assert kinds == {(0, False), (1, False), (0, True), (-1, False)}


def test_tssr_replaces_one_word_by_one_of_its_own_kind():
    aug = ta.TSSR(vectors=vectors(), lang="en", pos="NOUN")
    for variant in aug.variants("the big doctor may buy the car", 6):
        changed = [
            (a, b)
            for a, b in zip(
                ["the", "big", "doctor", "may", "buy", "the", "car"], variant.split(), strict=True
            )
            if a != b
        ]
        assert len(changed) == 1 and changed[0][0] in ("doctor", "car")


def test_parts_of_speech_can_come_from_a_column():
    row = {"tokens": ["katten", "äter", "fisk"], "upos": ["NOUN", "VERB", "NOUN"]}
    out = ta.RandomDelete(pos="VERB").on(pos_tags="upos")(row)
    assert out == {"tokens": ["katten", "fisk"], "upos": ["NOUN", "NOUN"]}


def test_synonyms_keep_the_plural_and_leave_the_verb(nltk_data):
    for variant in ta.Synonyms(lang="en", rate=1).variants("She has two cars", 5):
        assert re.fullmatch(r"She has two [a-z ]+s", variant) and "cars" not in variant.split()


def test_the_relation_papers_setting_replaces_entities_too(nltk_data):
    aug = ta.Synonyms(
        lang="en",
        rate=1,
        top_k=1,
        raw=True,
        pos=["NOUN", "PROPN", "ADJ", "ADV"],
        unprotect="entities",
        tagger="nltk",
    )
    first, second = aug.variants("The <e1>attorney</e1> bought the <e2>automobile</e2>", 2)
    assert first == second == "The <e1>lawyer</e1> bought the <e2>car</e2>"


def test_words_can_be_inserted_between_the_entities_only():
    text = "the big car of <e1>Ann</e1> and <e2>Bo</e2> with the house"
    for variant in ta.RandomInsert(vectors=vectors(), where="between").variants(text, 5):
        assert re.fullmatch(
            r"the big car of <e1>Ann</e1> (\w+ and|and \w+) <e2>Bo</e2> with the house", variant
        )


def test_scripts_without_spaces_need_tokens_or_a_tokenizer():
    with pytest.raises(ta.TextAugError, match=r"Row 1.*tokens column"):
        ta.RandomSwap()(["fine words", "我爱北京天安门"])
    assert ta.RandomSwap()({"tokens": ["北京", "很大"]})["tokens"] == ["很大", "北京"]
    split = ta.RandomSwap().on(tokenizer=lambda text: re.findall("北京|很大|.", text))
    assert split("北京很大。") == "很大北京。"
    assert "北京" in ta.RandomDelete(rate=1)("we all flew to 北京 last week")


@pytest.mark.parametrize(
    ("settings", "word", "expected"),
    [
        ({"kinds": "keyboard", "lang": "sv"}, "å", {"p", "ö", "ä"}),
        ({"kinds": "keyboard"}, "P", {"O", "L"}),
        ({"kinds": "swap"}, "abc", {"bac", "acb"}),
        ({"kinds": "drop"}, "दिल्ली", {"दि", "ल्ली"}),
        ({"kinds": "double"}, "e\u0301t", {"e\u0301e\u0301t", "e\u0301tt"}),
        ({"kinds": "case"}, "öl", {"Öl", "öL"}),
        ({"kinds": "accents"}, "a big växjö", {"a big vaxjö", "a big växjo"}),
        ({"kinds": "accents"}, "cafe\u0301", {"cafe"}),
    ],
)
def test_each_kind_of_typo(settings, word, expected):
    assert set(ta.Typos(**settings).variants(word, 40)) == expected


def test_aeda_uses_the_languages_own_marks():
    marks = set("".join(ta.AEDA(lang="hi", rate=1).variants("भारत की राजधानी दिल्ली", 12)))
    assert "।" in marks and "." not in marks


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="<"), max_size=30), max_size=8))
def test_any_text_is_safe(texts):
    def graphemes(text):
        return sorted(regex.findall(r"\X", " ".join(text.split()).lower()))

    for text, swapped in zip(texts, ta.RandomSwap(rate=1, lang="en", grammar=False)(texts), strict=True):
        assert graphemes(swapped) == graphemes(text)
    for aug in (ta.RandomDelete(rate=1, lang="en"), ta.Typos(rate=1, lang="en"), ta.AEDA(rate=1, lang="en")):
        assert [bool(text.strip()) for text in aug(texts)] == [bool(text.strip()) for text in texts]
        assert aug(texts) == [aug(text) for text in texts]


@pytest.mark.parametrize(("lo", "hi"), [([0, 0], [1, 1]), ([1], [3]), ([7], [99])])
def test_the_engine_refuses_edits_that_overlap_or_cover_a_marker(lo, hi):
    class Careless(Editor):
        def choose(self, tokens, draws):
            return Edits.of(np.array(lo), np.array(hi), Strings.of("x" * len(lo)))

    with pytest.raises(ValueError, match="edit"):
        Careless()("big <e1>car</e1> here")


def test_a_text_of_100_000_words_works():
    text = "A cat and an owl met <e1>Ann</e1> here today ok. " * 10_000
    assert len(ta.RandomDelete(lang="en")(text).split()) == 90_000


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ta.EDDA(), "lang"),
        (lambda: ta.Synonyms(), "lang='en'"),
        (lambda: ta.Synonyms(lang="sv"), "SimilarWords"),
        (lambda: ta.RandomSwap(rate=10), "rate must be a number from 0 to 1"),
        (lambda: ta.RandomSwap(seed=None), "seed"),
        (lambda: ta.RandomSwap(lang="Swedish"), "language code"),
        (lambda: ta.RandomSwap(pos="NONU"), "Did you mean 'NOUN'"),
        (lambda: ta.RandomSwap(pos="NOUN")("red car"), "tagger"),
        (lambda: ta.RandomSwap(unprotect="entity"), "Did you mean 'entities'"),
        (lambda: ta.RandomSwap().on(txt="a"), "Did you mean 'text'"),
        (lambda: ta.RandomSwap()("red car", copy=-1), "copy"),
        (lambda: ta.RandomSwap()("cut \ud83d off"), "surrogate"),
        (lambda: ta.RandomSwap()(3), "takes a string"),
        (lambda: ta.RandomSwap()("a" * 10_000_001), "limit of 10,000,000 bytes"),
        (lambda: ta.Typos(kinds=[]), "kind of typo"),
        (lambda: ta.Compose([ta.RandomSwap]), "takes augmenters"),
        (lambda: ta.OneOf([ta.Typos()], weights=[1, 2]), "weights"),
        (lambda: ta.Compose([ta.Typos().on(text="a"), ta.Typos().on(text="b")]), "different columns"),
    ],
)
def test_bad_settings_name_the_cause(make, message):
    with pytest.raises(ta.TextAugError, match=message):
        make()

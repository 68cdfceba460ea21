import numpy as np
import pytest

from hf_textaug.lexicon import (
    Tagger,
    Vectors,
    VectorSubstitutes,
    Word,
    WordLists,
    WordNetSubstitutes,
    negations,
    stopwords,
)


def candidates(words, **settings):
    """What may replace the first of `words`, in vectors where each is a little further from it."""
    words = words.split()
    vectors = Vectors.load({word: [np.cos(n / 40), np.sin(n / 40)] for n, word in enumerate(words)})
    word = Word(words[0], settings.pop("tag", None), settings.pop("initial", False))
    return VectorSubstitutes(vectors=vectors, **settings)([word])[0]


@pytest.mark.parametrize(
    ("lang", "words", "expected"),
    [
        ("en", "good bad Good better awful not really great", "great"),
        ("en", "quickly slowly quick rapidly", "rapidly"),
        ("en", "identical different similar", "similar"),
        ("en", "helpful unhelpful helpless useful", "useful"),
        ("en", "advantages disadvantages virtues", "virtues"),
        ("en", "cats cat kitten bitches kittens", "kittens"),
        ("en", "took taken take grab grabbed", "grabbed"),
        ("en", "walked went gone strolled", "strolled"),  # also a participle, which "went" is not
        ("en", "bigger huge largest smaller larger", "larger"),
        ("en", "advice suggestion guidance", "guidance"),  # "some advice", but not "some suggestion"
        ("en", "fibres fibers strands", "strands"),
        ("en", "friend friendship michael govt pal", "pal"),
        ("en", "cars motor_cars", "motor cars"),
        ("sv", "bra dålig dåligt inte utmärkt", "utmärkt"),
        ("sv", "möjlig omöjlig möjligt tänkbar", "tänkbar"),
        ("sv", "bilar bil bilarna buss stockholm bussar", "bussar"),
        ("sv", "bil hus köra bänk", "bänk"),  # "en bil", but "ett hus"
        ("hi", "अच्छा बुरा अच्छी नहीं good बढ़िया", "बढ़िया"),
        ("hi", "सफल असफल कामयाब", "कामयाब"),
        ("ml", "പൂച്ച പൂച്ചകൾ ഇല്ല നായ", "നായ"),
        (None, "blorp inte not blorps zang", "zang"),
    ],
)
def test_default_neighbours_fit_and_raw_ones_are_unfiltered(lang, words, expected, cache):
    assert candidates(words, lang=lang) == [expected]
    assert candidates(words, lang=lang, raw=True, top_k=None) == words.split()[1:]


def test_names_stop_words_and_negations_get_no_candidates(cache):
    assert candidates("Cars buses", lang="en", initial=True) == ["buses"]
    assert candidates("Cars buses", lang="en") == []
    assert candidates("Oslo town", lang="en", initial=True) == []
    assert candidates("Sverige land", lang="sv", initial=True) == []
    assert candidates("has owns", lang="en") == candidates("never rarely", lang="en") == []


def test_an_ambiguous_word_needs_an_ambiguous_substitute_or_a_sure_tag(cache):
    words = "supplies provides shipments"
    assert candidates(words, lang="en") == []
    assert candidates(words, lang="en", tag="VERB", sure_tags=True) == ["provides"]
    assert candidates(words, lang="en", tag="NOUN", sure_tags=True) == ["shipments"]


def test_a_tagger_holds_candidates_to_the_words_tag(cache):
    assert candidates("car drive quickly truck", raw=True, tag="ADV", tagger=Tagger.default("en")) == [
        "quickly"
    ]


def test_a_users_own_lists(cache, elsewhere):
    lists = WordLists(stopwords=["Eeh"], banned=["fie"], opposites=[("hot", "cul")], lemmas={"wos": "hot"})
    assert candidates("hot eeh fie cul wos varm", lang="xx", lists=elsewhere(lists)) == ["varm"]
    assert eval(repr(lists)) == lists


def test_real_vectors_give_no_opposites_in_any_batch():
    substitutes = VectorSubstitutes(vectors=Vectors.default("en"), lang="en")
    words = [Word(text) for text in ["good", "quickly", "identical", "winner", "increased", "men"]]
    found = substitutes(words)
    assert found == [substitutes([word])[0] for word in words]
    assert "great" in found[0] and "rapidly" in found[1]
    banned = {"bad", "slowly", "different", "winners", "loser", "decreased", "women", "man"}
    assert not banned & {candidate for candidates in found for candidate in candidates}


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        (Word("cats"), ["felines"]),
        (Word("Films", initial=True), ["movies"]),
        (Word("bought"), ["purchased"]),
        (Word("chosen", "VERB"), ["selected", "picked"]),
        (Word("methods"), ["techniques"]),
        (Word("illness"), ["sickness", "disease"]),
        (Word("biggest"), ["largest"]),
        (Word("has"), []),
        (Word("Films"), []),
        (Word("glasses"), []),
        (Word("bank"), []),
    ],
)
def test_synonyms_are_inflected_and_of_the_usual_sense(word, expected, nltk_data):
    assert WordNetSubstitutes()([word]) == [expected]


def test_wordnet_allows_every_listed_synonym(nltk_data):
    from hf_textaug.lexicon.word_lists import usual_synonyms

    wordnet = WordNetSubstitutes().wordnet
    for part in "NOUN", "VERB", "ADJ", "ADV":
        pairs = [(lemma, other) for lemma, others in usual_synonyms(part).items() for other in others]
        assert pairs and [pair for pair in pairs if not wordnet.are_close(*pair, part)] == []


def test_a_tagged_companion_does_not_change_a_words_synonyms(nltk_data):
    from hf_textaug.lexicon.frequency import common_words

    cased = [text for word in common_words("en", 600) for text in (word, word.title(), word.upper())]
    words = [Word(text, None, initial) for text in cased for initial in (False, True)]
    substitutes = WordNetSubstitutes()
    assert substitutes(words) == substitutes([*words, Word("car", "NOUN")])[:-1]


def test_word_lists():
    assert {"the", "has"} <= stopwords("en") and not {"good", "computer"} & stopwords("en")
    assert "och" in stopwords("sv-SE") and "bra" not in stopwords("sv")
    assert stopwords("ml") == frozenset()
    assert {"don't", "don’t", "n't"} <= negations("en") and "inte" not in negations("en")
    assert {"not", "inte", "नहीं", "ഇല്ല", "இல்லை"} <= negations(None) == negations("xx")

import re
from functools import partial

import pytest
import torch
from datasets import Dataset

import hf_textaug as ta
from hf_textaug.augmenters import translation

SENTENCE = "The <e1>doctor</e1> did not buy a big house near the <e2>river</e2>."
T5 = "google-t5/t5-small"


def changed(before, after):
    return [(old, new) for old, new in zip(before.split(), after.split(), strict=True) if old != new]


def test_contextual_words_are_whole_and_leave_the_rest():
    variants = ta.ContextualWords(lang="en", rate=1).variants(SENTENCE, 3)
    assert len(set(variants)) == 3
    for variant in variants:
        assert {old for old, _ in changed(SENTENCE, variant)} - {"a"} == {"buy", "big", "house"}
        assert all(
            new.isalpha() and new not in ("sell", "small", "houses") for _, new in changed(SENTENCE, variant)
        )


def test_contextual_insertion_adds_words_only():
    variant = ta.ContextualWords(lang="en", action="insert", rate=0.2)(SENTENCE).split()
    remaining = iter(variant)
    assert len(variant) == len(SENTENCE.split()) + 2
    assert all(word in remaining for word in SENTENCE.split() if word != "a")


def test_the_model_picks_the_sense_among_wordnets_candidates(nltk_data):
    texts = ["She wrote a paper about the results.", "He reads the paper with his coffee every morning."]
    others = {word for text in texts for word in re.findall(r"\w+", text)} - {"paper"}
    aug = ta.ContextualWords(lang="en", candidates="wordnet", top_k=1, protect=others)
    assert [changed(*pair) for pair in zip(texts, aug(texts), strict=True)] == [
        [("paper", "report")],
        [("paper", "newspaper")],
    ]


def test_the_model_ranks_vector_candidates_of_several_pieces():
    vectors = {"coffee": [1, 0], "furniture": [1, 0.1], "lemonade": [1, 0.2], "tea": [1, 0.3]}
    aug = ta.ContextualWords(lang="en", vectors=vectors)
    assert "She drank a cup of tea." in aug.variants("She drank a cup of coffee.", 3)
    assert not any("furniture" in text for text in aug.variants("She drank a cup of coffee.", 3))


def test_a_text_longer_than_the_model_is_edited_to_its_end_and_its_own_masks_stay():
    text = "They saw [MASK] near a large house. " * 80
    variant = ta.ContextualWords(lang="en", rate=0.02, protect=["[MASK]"])(text)
    places = [n for n, (old, new) in enumerate(zip(text.split(), variant.split(), strict=True)) if old != new]
    assert variant.count("[MASK]") == 80 and len(places) >= 9 and max(places) > 400


def test_workers_agree_after_the_parent_has_used_the_model(request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)  # a thread pool, on which a forked worker could hang
    aug, ds = (
        ta.ContextualWords(lang="en"),
        Dataset.from_dict({"text": [SENTENCE, "A very good film indeed."]}),
    )
    assert ds.map(aug, batched=True).to_list() == ds.map(aug, batched=True, num_proc=2).to_list()


def test_back_translation_with_real_models_keeps_the_entities():
    prefixes = "translate English to German: ", "translate German to English: "
    aug = ta.BackTranslate(lang="en", forward=T5, backward="google/flan-t5-small", prefixes=prefixes)
    text = "The <e1>church</e1> in <e2>Berlin</e2> was constructed a long time ago."
    variants = aug.variants(text, 2)
    assert any(variant != text for variant in variants)
    assert all(re.search("<e1>church</e1> .* <e2>Berlin</e2>", variant) for variant in variants)


@pytest.fixture
def paraphrasing(monkeypatch):
    """BackTranslate with dictated translations, to reach each case of the realignment."""

    def build(table):
        monkeypatch.setattr(
            translation.Translator, "__call__", lambda _, texts, *__: [table.get(t, t) for t in texts]
        )
        return ta.BackTranslate(lang="en")

    return build


@pytest.mark.parametrize(
    ("text", "output", "expected"),
    [
        (
            "<e1>Ann</e1> met <e2>Bo</e2>.",
            "Then ann saw Bo again.",
            "Then <e1>Ann</e1> saw <e2>Bo</e2> again.",
        ),
        ("Ann met <e1>Ann</e1> once", "Ann has seen Ann", "Ann has seen <e1>Ann</e1>"),
        (" We like <e1> Cork </e1>\n", "We love Cork", " We love <e1> Cork </e1>\n"),
        ("See https://a.example now", "Visit https://a.example, now", "Visit https://a.example , now"),
        ("<e1>Ann</e1> met <e2>Bo</e2>.", "Bo met Ann.", None),
        ("<e1>Ann</e1> met <e2>Bo</e2>.", "Anna met Bo.", None),
        ("It costs 4.50 today", "It costs 4,50 today", None),
        ("I do not like it", "I do like it", None),
        ("I dislike it", "I do not like it", None),
        ("I like it", "I like it like it like it like it", None),
        ("I like it", "", None),
    ],
)
def test_a_translation_is_realigned_or_rejected(text, output, expected, paraphrasing):
    plain = " ".join(re.sub("</?e[12]>", "", text).split())
    assert paraphrasing({plain: output})(text) == (expected or text)


def test_sentences_are_translated_one_by_one(paraphrasing):
    aug = paraphrasing({"It rains.": "Rain falls.", "Ann is 9.": "Ann is nine.", "we go": "we leave"})
    assert aug("It rains.  Ann is 9.\n\nwe go") == "Rain falls.  Ann is 9.\n\nwe leave"


def test_back_translation_moves_tags_and_spans(paraphrasing):
    aug = paraphrasing({"Eva bought cars .": "Today, Eva purchased cars."})
    row = aug({"tokens": ["Eva", "bought", "cars", "."], "ner_tags": ["B-PER", "O", "O", "O"]})
    assert row["tokens"] == ["Today", ",", "Eva", "purchased", "cars", "."]
    assert row["ner_tags"] == ["O", "O", "B-PER", "O", "O", "O"]
    row = aug({"text": "Eva bought cars .", "entities": [{"start": 11, "end": 15, "label": "X"}]})
    assert row["entities"] == [{"start": 21, "end": 25, "label": "X"}]


def test_a_multilingual_model_is_told_both_languages(tmp_path):
    from transformers import M2M100Config, M2M100ForConditionalGeneration, NllbTokenizer

    tokenizer = NllbTokenizer()
    sizes = dict.fromkeys(
        ["encoder_layers", "decoder_layers", "encoder_attention_heads", "decoder_attention_heads"], 1
    )
    config = M2M100Config(vocab_size=len(tokenizer), d_model=8, encoder_ffn_dim=8, decoder_ffn_dim=8, **sizes)
    M2M100ForConditionalGeneration(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    aug = ta.BackTranslate(forward=tmp_path, backward=tmp_path, codes=("swe_Latn", "fin_Latn"))
    read = []
    model = aug.forward.model("AutoModelForSeq2SeqLM", exact=True)
    for side in model.model.encoder, model.model.decoder:
        side.embed_tokens.register_forward_pre_hook(lambda _, ids: read.append(ids[0].flatten().tolist()))
    aug("Hej du")
    source, target = tokenizer.convert_tokens_to_ids(["swe_Latn", "fin_Latn"])
    assert source in read[0] and read[2] == [target]
    with pytest.raises(ta.TextAugError, match="no language 'sv'"):
        ta.BackTranslate(forward=tmp_path, backward=tmp_path, codes=("sv", "fi"))("Hej du")


def test_marian_pairs_are_the_default():
    aug = ta.BackTranslate(lang="sv")
    assert (aug.forward.source, aug.backward.source) == (
        "Helsinki-NLP/opus-mt-sv-en",
        "Helsinki-NLP/opus-mt-en-sv",
    )


TEXTS = [
    f"the {word} cat sat quietly on a warm red mat"
    for word in ["old", "young", "fat", "tiny", "grey", "wild", "lazy"]
]


def test_the_filter_keeps_close_variants_and_measures_the_others():
    delete = ta.RandomDelete(lang="en", rate=0.3)
    filtered = ta.SimilarityFilter(delete, threshold=0.85)
    model = filtered.model
    before, after = (
        ta.semantic_deviation(TEXTS, aug(TEXTS, copy=1), threshold=0.85, model=model)
        for aug in (delete, filtered)
    )
    assert 0 < before.count < len(TEXTS) and after.count == 0
    assert filtered.measure(TEXTS).share == before.share
    assert sum(after.cosines < 1) > len(TEXTS) - before.count  # redraws won some back


def test_redraws_are_bounded_and_end_in_the_original():
    seen = []
    aug = ta.SimilarityFilter(ta.RandomSwap(), keep=lambda _, variant: seen.append(variant), redraws=4)
    assert aug(TEXTS[0]) == TEXTS[0]
    assert len(seen) == 5 and len(set(seen)) > 2
    assert aug.model is None


def test_a_classifier_must_keep_its_verdict():
    def mentions_cat(texts):
        return ["cat" in text for text in texts]

    delete = ta.RandomDelete(rate=0.5)
    assert not all(mentions_cat(delete(TEXTS)))
    assert all(mentions_cat(ta.SimilarityFilter(delete, classifier=mentions_cat)(TEXTS)))


def test_a_saved_classifier_filters_too(tmp_path):
    text, name = (
        "bad film, bad plot, but in the end wonderful",
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    )
    delete = ta.RandomDelete(protect=["bad", "film", "plot", "but", "in", "the"])
    ta.SimilarityFilter(delete, classifier=name).save_pretrained(tmp_path)
    assert not all("wonderful" in variant for variant in delete.variants(text, 2))
    assert all("wonderful" in variant for variant in ta.Augmenter.from_pretrained(tmp_path).variants(text, 2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ta.ContextualWords(), "needs lang"),
        (lambda: ta.ContextualWords(lang="en", action="swap"), "Unknown action"),
        (
            lambda: ta.ContextualWords(lang="en", action="insert", candidates="vectors"),
            "only for action='replace'",
        ),
        (
            lambda: ta.ContextualWords(model="sentence-transformers/all-MiniLM-L6-v2")("a big dog"),
            "no weights",
        ),
        (lambda: ta.BackTranslate(forward=T5), "both forward= and backward="),
        (lambda: ta.BackTranslate(lang="en", prefixes="translate: "), "two strings"),
        (lambda: ta.SimilarityFilter("swap"), "wraps an augmenter"),
        (lambda: ta.SimilarityFilter(ta.RandomSwap(), threshold=90), "from -1 to 1"),
        (lambda: ta.SimilarityFilter(ta.RandomSwap(), redraws=10**6), "redraws"),
    ],
)
def test_bad_settings_name_the_fix(call, message):
    with pytest.raises(ta.TextAugError, match=message):
        call()

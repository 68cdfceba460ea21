import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_textaug import TextAugError
from hf_textaug.lexicon import UNIVERSAL, Resource, Tagger, universal
from hf_textaug.lexicon.taggers.treebank import read_treebank

SWEDISH = [
    [("Barnen", "NOUN"), ("leker", "VERB"), ("i", "ADP"), ("parken", "NOUN"), (".", "PUNCT")],
    [("Hunden", "NOUN"), ("sover", "VERB"), ("i", "ADP"), ("korgen", "NOUN"), (".", "PUNCT")],
]


def conllu(sentences):
    rows = (
        "".join(f"{n}\t{word}\t_\t{tag}" + "\t_" * 6 + "\n" for n, (word, tag) in enumerate(sentence, 1))
        for sentence in sentences
    )
    return "".join(
        "# text = …\n1-2\tdu" + "\t_" * 8 + f"\n{row}1.1\tgap" + "\t_" * 8 + "\n\n" for row in rows
    )


def accuracy(tagger, sentences):
    tagged = tagger.tag([[word for word, _ in sentence] for sentence in sentences])
    hits = [
        tag == gold
        for tags, s in zip(tagged, sentences, strict=True)
        for tag, (_, gold) in zip(tags, s, strict=True)
    ]
    return sum(hits) / len(hits)


def test_tags_become_universal():
    tags = ["NNS", "NNP", "JJR", "VBZ", "ADV", "B-NOUN", "?!"]
    assert list(map(universal, tags)) == ["NOUN", "PROPN", "ADJ", "VERB", "ADV", "NOUN", "X"]


@pytest.mark.parametrize("name", ["textblob", "nltk"])
def test_english_taggers(name, request, tmp_path):
    if name == "nltk":
        request.getfixturevalue("nltk_data")
    tagger = Tagger.load(name)
    sentences = [["Small", "dogs", "quickly", "chased", "Mary", "."], []]
    assert tagger.tag(sentences) == [["ADJ", "NOUN", "ADV", "VERB", "PROPN", "PUNCT"], []]
    assert Resource.restore(tagger.save(tmp_path), tmp_path) == tagger
    assert not list(tmp_path.iterdir())


def test_a_language_without_a_tagger_is_told_the_ways():
    with pytest.raises(TextAugError, match=r"lang='sv'.*spaCy.*Hub.*from_treebank"):
        Tagger.default("sv")


@given(
    st.lists(
        st.lists(
            st.tuples(
                st.text(st.characters(categories=["L", "N", "P"]), min_size=1), st.sampled_from(UNIVERSAL)
            ),
            min_size=1,
        ),
        min_size=1,
    ),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_a_treebank_is_read_back(tmp_path_factory, sentences, newline, encoding):
    path = tmp_path_factory.mktemp("treebank") / "file.conllu"
    path.write_text(conllu(sentences), encoding, newline=newline)
    assert read_treebank(path) == sentences


@pytest.mark.parametrize("content", ["", "Barnen NOUN\n", "1\tBarnen\tbarn\t_\n"])
def test_a_file_that_is_no_treebank_is_refused(content, tmp_path, cache):
    (tmp_path / "file").write_text(content)
    with pytest.raises(TextAugError, match=r"line 1|no sentence"):
        Tagger.from_treebank(tmp_path / "file")


def test_a_trained_tagger_travels_and_leaves_the_global_generator_alone(tmp_path, cache, elsewhere):
    (tmp_path / "sv.conllu").write_text(conllu(SWEDISH * 5), "utf-8")
    state = random.getstate()
    tagger = Tagger.from_treebank(tmp_path / "sv.conllu")
    assert random.getstate() == state
    assert elsewhere(tagger).tag([["Katten", "springer", "i", "skogen", "."]]) == [
        [tag for _, tag in SWEDISH[0]]
    ]
    assert Tagger.load(tmp_path / "sv.conllu") == tagger


def test_a_tagger_from_a_real_treebank(corpora):
    folder = corpora / "ud_sv_talbanken"
    tagger = Tagger.from_treebank(folder / "sv_talbanken-ud-dev.conllu")
    assert accuracy(tagger, read_treebank(folder / "sv_talbanken-ud-test.conllu")[:200]) > 0.85


def test_a_spacy_pipeline_is_saved_by_name(spacy_swedish, tmp_path, monkeypatch):
    tagger = Tagger.load(spacy_swedish)
    spec = tagger.save(tmp_path)
    assert spec == {"type": "SpacyTagger", "pipeline": "sv_core_news_lg"}
    assert accuracy(Resource.restore(spec, tmp_path), SWEDISH) == 1
    with pytest.raises(TextAugError, match="spacy download xx_absent"):
        Resource.restore(spec | {"pipeline": "xx_absent"}, tmp_path)


def token_classifier(folder, labels):
    """A real, tiny BERT whose label is decided by each piece alone."""
    import torch
    from transformers import BertConfig, BertForTokenClassification, BertTokenizer

    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "dog", "bark", "##s"]
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = BertConfig(vocab_size=8, max_position_embeddings=16, id2label=dict(enumerate(labels)), **sizes)
    model = BertForTokenClassification(config).requires_grad_(False)
    for name, weight in model.named_parameters():
        weight.fill_(name.endswith("LayerNorm.weight"))
    model.bert.embeddings.word_embeddings.weight.copy_(torch.eye(8))
    model.classifier.weight.copy_(torch.eye(8)[5:])
    model.save_pretrained(folder)
    settings = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(settings | {"_name_or_path": str(folder)}))
    BertTokenizer({piece: row for row, piece in enumerate(vocabulary)}).save_pretrained(folder)
    return folder


def test_a_token_classifier_tags_by_first_pieces_past_its_length(tmp_path, cache, elsewhere):
    tagger = elsewhere(Tagger.load(token_classifier(tmp_path / "pos", ["NN", "VBZ", "SYM"])))
    assert tagger.tag([["dogs", "barks"] * 15, [], ["bark"]]) == [["NOUN", "VERB"] * 15, [], ["VERB"]]
    with pytest.raises(TextAugError, match="not parts of speech"):
        Tagger.load(token_classifier(tmp_path / "ner", ["O", "B-PER", "I-PER"]))

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from hf_textaug import TextAugError
from hf_textaug.inference import encoder
from hf_textaug.lexicon import Resource, encode
from hf_textaug.lexicon.vectors.neighbours import unit

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["A short one.", "", "Rather a longer sentence, with a comma in it.", "word " * 700, "A short one."]


@pytest.mark.parametrize(("layer", "pooling"), [(3, "cls"), (None, "mean")])
def test_features_equal_those_of_a_plain_loop(layer, pooling):
    model, tokenizer, expected = AutoModel.from_pretrained(MODEL), AutoTokenizer.from_pretrained(MODEL), []
    for text in TEXTS:
        with torch.inference_mode():
            inputs = tokenizer(text, truncation=True, max_length=512, return_tensors="pt")
            states = model(**inputs, output_hidden_states=True).hidden_states[layer or -1][0]
        expected.append((states[0] if pooling == "cls" else states.mean(0)).numpy())
    assert np.allclose(encode(TEXTS, MODEL, layer=layer, pooling=pooling, exact=True), expected, atol=1e-4)
    fast = encode(TEXTS, MODEL, layer=layer, pooling=pooling)
    assert (unit(fast) * unit(np.array(expected))).sum(axis=1).min() > 0.999
    assert encode([], MODEL, layer=layer).shape == (0, 384)


@pytest.fixture
def encoded(cache, monkeypatch):
    """The texts that reach the model."""
    texts, features = [], encoder._features
    monkeypatch.setattr(encoder, "_features", lambda new, *rest: texts.extend(new) or features(new, *rest))
    return texts


def test_cached_features_are_the_same_and_found_once(encoded, cache):
    expected = encode(TEXTS, MODEL, exact=True)
    assert not (cache / "features").exists()
    encoded.clear()
    for count in 2, 5, 5:
        assert np.allclose(encode(TEXTS[:count], MODEL, exact=True, cache=True), expected[:count], atol=1e-4)
    assert sorted(encoded) == sorted(set(TEXTS))
    assert encode([], MODEL, cache=True).shape == (0, 384)


@pytest.mark.parametrize("other", [{"layer": 1}, {"pooling": "cls"}, {"exact": True}])
def test_other_settings_miss_the_cached_features(other, encoded):
    for settings in {}, other:
        encode(["a box"], MODEL, cache=True, **settings)
    assert encoded == ["a box", "a box"]


def test_an_interrupted_run_keeps_its_finished_chunks(encoded, monkeypatch):
    def interrupted(texts, *rest):
        if "ccc" in texts:
            raise KeyboardInterrupt
        return features(texts, *rest)

    features, texts = encoder._features, ["dddd", "a", "ccc", "bb"]
    monkeypatch.setattr(encoder, "CACHE_CHUNK", 2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(encoder, "_features", interrupted)
        encode(texts, MODEL, cache=True)
    assert encoded == ["a", "bb"]
    encode(texts, MODEL, cache=True)
    assert encoded == ["a", "bb", "ccc", "dddd"]


def test_bad_settings_are_refused():
    with pytest.raises(TextAugError, match="from 1 to 6"):
        encode(TEXTS, MODEL, layer=7)
    with pytest.raises(TextAugError, match="pooling"):
        encode(TEXTS, MODEL, pooling="max")


def test_a_saved_model_name_cannot_point_into_this_machine(tmp_path, monkeypatch):
    (tmp_path / "private").mkdir()
    monkeypatch.chdir(tmp_path)
    for spec in (
        {"hub": "private"},
        {"hub": f"private@{'0' * 40}"},
        {"hub": str(tmp_path)},
        {"files": "../private"},
    ):
        with pytest.raises(TextAugError):
            Resource.restore({"type": "Checkpoint", **spec}, tmp_path / "saved")

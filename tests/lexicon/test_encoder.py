import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from hf_textaug import TextAugError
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


def test_bad_settings_are_refused():
    with pytest.raises(TextAugError, match="from 1 to 6"):
        encode(TEXTS, MODEL, layer=7)
    with pytest.raises(TextAugError, match="pooling"):
        encode(TEXTS, MODEL, pooling="max")


def test_a_saved_model_name_cannot_point_into_this_machine(tmp_path, monkeypatch):
    (tmp_path / "private").mkdir()
    monkeypatch.chdir(tmp_path)
    for spec in {"hub": "private"}, {"hub": str(tmp_path)}, {"files": "../private"}:
        with pytest.raises(TextAugError):
            Resource.restore({"type": "Checkpoint", **spec}, tmp_path / "saved")

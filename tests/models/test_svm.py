import shutil

import numpy as np
import pytest
import torch
import toy_tasks
from sklearn.model_selection import GridSearchCV
from transformers import AutoModel, AutoTokenizer

import hf_textaug as ta
from hf_textaug.inference import encoder
from hf_textaug.models import Classifier, ClsSvmClassifier, Settings, fit

DATA = toy_tasks.sentences()
TEXTS, LABELS = DATA["text"][:], DATA["label"][:]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TEXTAUG_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize("layer", [1, 2])
def test_features_are_the_cls_state_of_the_layer(tiny_encoder, layer):
    texts = [*TEXTS[:4], "the " * 900]
    inputs = AutoTokenizer.from_pretrained(tiny_encoder)(
        texts, padding=True, truncation=True, max_length=48, return_tensors="pt"
    )
    with torch.no_grad():
        states = AutoModel.from_pretrained(tiny_encoder)(**inputs, output_hidden_states=True).hidden_states
    np.testing.assert_allclose(
        ClsSvmClassifier(tiny_encoder, layer=layer, pooling="cls").features(texts),
        states[layer][:, 0],
        atol=0.05,
    )


def test_each_text_is_encoded_once_and_a_damaged_cache_is_rebuilt(tiny_encoder, tmp_path, monkeypatch):
    encoded, features = [], encoder._features
    monkeypatch.setattr(
        encoder, "_features", lambda texts, *args, **kw: encoded.extend(texts) or features(texts, *args, **kw)
    )
    first = ClsSvmClassifier(tiny_encoder).features(["a box", "a jar", "a box"])
    np.testing.assert_array_equal(ClsSvmClassifier(tiny_encoder).features(["a coin", "a box"])[1], first[0])
    assert encoded == ["a box", "a jar", "a coin"]
    (file,) = (tmp_path / "cache" / "features").iterdir()
    file.write_bytes(b"damaged" * 999)
    for _ in range(2):
        ClsSvmClassifier(tiny_encoder).features(["a box"])
    ClsSvmClassifier(tiny_encoder, layer=1).features(["a jar"])
    assert encoded[3:] == ["a box", "a jar"]


def test_it_is_an_estimator_and_is_saved_without_pickle(tiny_encoder, tmp_path):
    search = GridSearchCV(ClsSvmClassifier(tiny_encoder, pooling="mean"), {"C": [1e-6, 10]}, cv=2).fit(
        TEXTS, LABELS
    )
    assert search.best_params_ == {"C": 10} and search.score(TEXTS, LABELS) > 0.9
    search.best_estimator_.save_pretrained(folder := tmp_path / "svm")
    assert {file.suffix for file in folder.rglob("*.*")} == {".json", ".safetensors"}
    loaded = ClsSvmClassifier.from_pretrained(folder)
    np.testing.assert_array_equal(loaded.decision_function(TEXTS), search.decision_function(TEXTS))


def test_fit_appends_copies_for_the_svm(tiny_encoder, tmp_path):
    settings = Settings(
        model="svm", options={"encoder": tiny_encoder, "pooling": "mean", "C": 10}, only_labels=["bad"]
    )
    methods = {"none": None, "duplicate": None, "auto": tmp_path / "model"}
    results = [
        fit(DATA, test=DATA, method=method, settings=settings, output=out) for method, out in methods.items()
    ]
    assert len({result.classifier.model.coef_.sum() for result in results}) == 3
    assert results[2].steps == 0 and Classifier.load(tmp_path / "model").score(DATA) == results[2].test
    with pytest.raises(ta.TextAugError, match="Use a text method"):
        fit(DATA, method="mixup", settings=settings)


def with_features(features, **settings):
    """Its texts are the numbers of these rows."""
    svm = ClsSvmClassifier(**settings)
    svm.features = lambda texts: features[list(map(int, texts))]
    return svm


def test_features_far_from_zero_and_of_any_size_are_standardised():
    rng, labels, rows = np.random.default_rng(0), np.arange(200) % 2, list(map(str, range(200)))
    features = 30 + rng.normal(size=(200, 8)) * [1e-3, *[1] * 7]
    features[:, 0] += 0.006 * labels
    raw, standardised = (
        with_features(features, **settings).fit(rows[:100], labels[:100]).score(rows[100:], labels[100:])
        for settings in ({"standardise": False, "C": 1}, {})
    )
    assert raw < 0.7 and standardised > 0.95


def test_the_search_for_c_keeps_copies_in_one_fold():
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(90) % 2, 3)
    features = np.repeat(rng.normal(size=(90, 100)), 3, axis=0) + 0.25 * labels[:, None]
    labels[:45] = 1 - labels[:45]  # only a model that learns its rows by heart gets these right
    rows = list(map(str, range(270)))
    apart, together = (
        with_features(features).fit(rows, labels, groups=groups).C_ for groups in (None, np.arange(270) // 3)
    )
    assert together < apart


def test_a_class_too_small_for_the_search_may_have_a_weight(tiny_encoder):
    svm = ClsSvmClassifier(tiny_encoder, class_weight={"rare": 5}).fit([*TEXTS, "a door"], [*LABELS, "rare"])
    assert svm.predict(["a door"]) == ["rare"]


def test_a_saved_svm_is_checked(tiny_encoder, tmp_path):
    svm = ClsSvmClassifier(tiny_encoder).fit(TEXTS[:4], LABELS[:4])
    for _ in range(2):  # it may replace itself
        svm.save_pretrained(folder := tmp_path / "svm")
    (folder / "svm.safetensors").write_text("damaged")
    with pytest.raises(ta.TextAugError, match="damaged"):
        Classifier.load(folder)
    next(folder.glob("*/tokenizer_config.json")).write_text('{"vocab": "../vocab.txt"}')
    with pytest.raises(ta.TextAugError, match="outside their folder"):
        Classifier.load(folder)


def test_the_digest_follows_a_local_encoders_content(tiny_encoder, tmp_path):
    settings = Settings(
        options={"encoder": shutil.copytree(tiny_encoder, tmp_path / "copy")}, only_labels={"a"}
    )
    before = settings.digest
    (tmp_path / "copy" / "tokenizer_config.json").write_text("{}")
    assert settings.digest != before

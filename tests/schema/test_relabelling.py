import pandas as pd
import pytest
import toy_tasks
from datasets import Dataset
from sklearn.dummy import DummyClassifier

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.models import AugmentedClassifier, Settings, fit

TEXTS = ["a very small dog", "dog", "the cat sat down"]  # one word cannot be swapped


@pytest.mark.parametrize(("old", "new"), [("correct", "wrong"), (1, 0), (True, False), (4.5, 1.0)])
@pytest.mark.parametrize("batched", [True, False])
def test_only_changed_rows_get_the_label(old, new, batched):
    rows = Dataset.from_dict({"text": TEXTS, "label": [old] * 3})
    assert rows.map(ta.RandomSwap().on(relabel=new), batched=batched)["label"] == [new, old, new]


def test_a_class_label_takes_a_name_and_a_saved_pipeline_keeps_it(tmp_path):
    rows = Dataset.from_dict({"text": TEXTS, "label": ["right", "right", "wrong"]}).class_encode_column(
        "label"
    )
    ta.Compose([ta.RandomSwap().on(relabel="wrong")]).save_pretrained(tmp_path)
    more = ta.augment(rows, ta.Augmenter.from_pretrained(tmp_path), only_labels=["right"])
    assert more["label"] == [0, 1, 0, 0, 1] and more.features["label"] == rows.features["label"]


def test_either_text_of_a_pair_counts():
    rows = Dataset.from_dict({"premise": ["dog"] * 3, "hypothesis": TEXTS, "label": ["same"] * 3})
    assert rows.map(ta.RandomSwap().on(relabel="other"), batched=True)["label"] == ["other", "same", "other"]


def test_a_label_that_cannot_be_given_is_refused():
    swap, rows = ta.RandomSwap().on(relabel="wrong"), Dataset.from_dict({"text": TEXTS, "label": [0, 1, 1]})
    for data, message in (
        (rows.remove_columns("label"), "needs a column with one label"),
        (rows, "are of type int64"),
        (rows.class_encode_column("label"), "label 'wrong'"),
    ):
        with pytest.raises(ta.TextAugError, match=message):
            ta.augment(data, swap)


def test_what_would_give_wrong_labels_is_refused():
    swap, rows = ta.RandomSwap().on(relabel="wrong"), Dataset.from_dict({"text": TEXTS, "label": list("aab")})
    with pytest.raises(ta.TextAugError, match="these steps differ"):
        ta.OneOf([swap, ta.ChangeCase()])
    with pytest.raises(ta.TextAugError, match="Leave out balance"):
        ta.augment(rows, swap, balance=True)
    with pytest.raises(ta.TextAugError, match="No training row has the label 'wrong'"):
        fit(rows, method=swap, settings=Settings(vectors="none", dev_share=0))


@pytest.mark.parametrize("kind", ["str", "category"])
def test_a_data_frame(kind):
    frame = pd.DataFrame({"text": TEXTS, "label": ["right"] * 3}).astype({"label": kind})
    more = ta.augment(frame, ta.RandomSwap().on(relabel="wrong"), keep_original=False)
    assert more["label"].tolist() == ["wrong", "right", "wrong"]


@pytest.mark.parametrize(("old", "new"), [("right", "wrong"), (1, 0)])
def test_an_estimator(old, new):
    model = AugmentedClassifier(DummyClassifier(), ta.RandomSwap().on(relabel=new), copies=1)
    prior = model.fit(TEXTS, [old, old, new]).predict_proba(TEXTS)[0]
    assert prior[model.classes_.tolist().index(new)] == pytest.approx(
        3 / 6
    )  # one copy, and the last row with its own


def test_the_command(tmp_path):
    ta.write(Dataset.from_dict({"text": TEXTS, "label": ["right"] * 3}), source := tmp_path / "in.csv")
    options = ["--method", "random-swap", "--relabel", "wrong", "--no-original"]
    assert main(["augment", str(source), "-o", str(tmp_path / "out.csv"), *options]) == 0
    assert ta.read(tmp_path / "out.csv")["label"] == ["wrong", "right", "wrong"]


@pytest.mark.parametrize("protocol", ["online", "paper"])
def test_training_learns_the_new_label(protocol):
    texts = toy_tasks.sentences()["text"][:]
    rows = Dataset.from_dict({"text": [*texts, "other"], "label": ["clean"] * len(texts) + ["noisy"]})
    method = ta.AEDA(p=0.5 if protocol == "online" else 1).on(relabel="noisy")
    settings = Settings(vectors="none", epochs=20, dev_share=0, protocol=protocol)
    model = fit(rows, method=method, settings=settings).classifier
    assert model.predict(ta.AEDA(seed=1)(texts)).count("noisy") > 0.7 * len(texts)
    assert model.predict(texts).count("clean") > 0.7 * len(texts)


def test_a_fitted_augmenter_can_be_told_to_keep_labels_again():
    rows = Dataset.from_dict({"text": ["a small dog", "an old cat"], "label": ["good", "bad"]})
    fitted = ta.RandomSwap().on(relabel="bad").fit(rows)
    assert fitted(rows[0])["label"] == "bad" and fitted.on(relabel=None)(rows[0])["label"] == "good"

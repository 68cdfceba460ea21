"""A pass through each main job, which .ci/bounds also runs with the oldest libraries and the newest Python."""

from pathlib import Path

import pytest
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    Trainer,
    TrainingArguments,
    pipeline,
)

import hf_textaug as ta
from hf_textaug.models import Classifier, Settings, fit

EXAMPLES = Path(__file__).parents[1] / "examples"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.mark.parametrize("name", ["reviews.csv", "relations.jsonl", "annotated.jsonl", "documents.jsonl"])
def test_augment_write_train_and_predict(tmp_path, name):
    rows = ta.read(EXAMPLES / name)
    ta.write(ta.augment(rows, ta.auto(rows, "en"), copies=2), tmp_path / "more.xlsx")
    more = ta.read(tmp_path / "more.xlsx")
    fit(more, method="auto", settings=Settings(vectors="none", epochs=1), output=tmp_path / "model")
    assert len(more) == 3 * len(Classifier.load(tmp_path / "model").predict(rows))


def test_an_old_encoding_and_other_languages(tmp_path):
    (tmp_path / "a.csv").write_bytes("text,label\nОчень хороший и не длинный фильм,1\n".encode("cp1251"))
    (row,) = ta.read(tmp_path / "a.csv").map(ta.RandomDelete(lang="ru", rate=1))
    assert "не" in row["text"].lower().split()
    assert ta.Tagger.default("en").tag([["dogs", "bark"]])[0][0] == "NOUN"


def test_an_encoder_in_fit_and_under_trainer(tmp_path):
    rows, tokenizer = ta.read(EXAMPLES / "reviews.csv"), AutoTokenizer.from_pretrained(ENCODER)
    fit(rows, settings=Settings(model=ENCODER, epochs=1), output=tmp_path / "model")
    assert pipeline("text-classification", str(tmp_path / "model"))("Lovely.")[0]["label"] in rows["label"]
    model = ta.attach(AutoModelForSequenceClassification.from_pretrained(ENCODER), "auto")
    arguments = TrainingArguments(str(tmp_path), max_steps=2, save_strategy="no")
    online = ta.online(rows.to_pandas(), "auto", tokenizer=tokenizer)
    assert (
        Trainer(model, arguments, train_dataset=online, processing_class=tokenizer).train().training_loss > 0
    )

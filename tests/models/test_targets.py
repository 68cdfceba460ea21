"""Every target and every kind of text trains, predicts, is saved and runs in a study."""

import re
from dataclasses import replace

import numpy as np
import pytest
import toy_tasks
from datasets import ClassLabel, Dataset, List
from sklearn.metrics import f1_score, r2_score
from sklearn.preprocessing import MultiLabelBinarizer
from transformers import Trainer, TrainingArguments, pipeline

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.models import Classifier, Settings, build, fit, load_metric
from hf_textaug.schema.targets import CharacterSpans, MultiLabel, Number

METRICS = {
    "pairs": "macro_f1",
    "chats": "macro_f1",
    "topics": "micro_f1",
    "ratings": "pearson",
    "spans": "entity_f1",
}


def word_model(task):
    return "att-blstm" if task == "spans" else "cnn"


@pytest.mark.parametrize("task", METRICS)
@pytest.mark.parametrize("encoder", [False, True])
def test_a_model_learns_and_loads_again(small, task, encoder, tmp_path):
    make = getattr(toy_tasks, task)
    settings = small(
        "encoder" if encoder else word_model(task), dev_share=0, epochs=40 if task == "pairs" else 20
    )
    result = fit(make(96), test=(test := make(seed=1)), method="auto", settings=settings, output=tmp_path)
    assert result.test.metric == METRICS[task] and result.test.score > 0.85
    loaded = Classifier.load(tmp_path)
    assert loaded.schema == result.classifier.schema and loaded.score(test) == result.test
    unlabelled = test.remove_columns(loaded.target.column)
    assert loaded.predict(unlabelled) == loaded.predict(test) == loaded.predict(unlabelled.to_list())


@pytest.mark.parametrize("task", METRICS)
@pytest.mark.parametrize("protocol", ["online", "paper"])
def test_every_embedding_method_has_its_effect(small, task, protocol):
    data, settings = (
        getattr(toy_tasks, task)(16),
        small(word_model(task), epochs=1, lang="en", protocol=protocol),
    )
    methods = ["duplicate", "interpolation", "gaussian-noise", "mixup", "adversarial", "consistency"]
    settings = replace(settings, batch_size=4)
    heads = [
        fit(data, method=method, settings=settings).classifier.model.classifier.weight for method in methods
    ]
    assert all(head.isfinite().all() for head in heads)
    assert len({head.square().sum().item() for head in heads}) == len(methods)


@pytest.mark.parametrize("task", METRICS)
def test_a_study_runs(task, tmp_path, toy_vectors):
    quick = {"vectors": toy_vectors, "epochs": 2, "workers": 1, "progress": False, "model": word_model(task)}
    found = ta.study(getattr(toy_tasks, task)(60), fractions=[1], seeds=2, output=tmp_path, **quick)
    assert found.metric == METRICS[task] and len(found.runs) == 8
    assert any(found.examples.values()) and METRICS[task] in (tmp_path / "report.html").read_text()


def test_a_number_is_predicted_on_its_own_scale_by_transformers_too(small, tmp_path):
    test = toy_tasks.ratings(seed=1)
    model = fit(toy_tasks.ratings(96), settings=small(epochs=25), output=tmp_path).classifier
    predicted = model.predict(test)
    assert (
        model.score(test, "r2").score == pytest.approx(r2_score(test["score"], predicted))
        and model.score(test, "r2").score > 0.8
    )
    assert pipeline("text-classification", str(tmp_path))(test[0]["text"])[0]["score"] == pytest.approx(
        predicted[0]
    )
    with pytest.raises(ta.TextAugError, match="no probabilities"):
        model.predict_proba(test)


def as_flags(row):
    return {"labels": [int(noun in row["labels"]) for noun in toy_tasks.NOUNS[:3]]}


@pytest.mark.parametrize("spelling", ["names", "flags", "string", "class labels"])
def test_several_labels_come_back_as_they_were_spelled(small, spelling):
    data, expected = toy_tasks.topics(96), ["fire", "storm"]
    if spelling == "flags":
        data, expected = Dataset.from_list([row | as_flags(row) for row in data]), [1, 0, 1]
    elif spelling == "string":
        data = Dataset.from_list([row | {"labels": "|".join(row["labels"])} for row in data])
    elif spelling == "class labels":
        data = data.cast_column("labels", List(ClassLabel(names=["fire", "flood", "storm"])))
    model = fit(data, settings=small(epochs=20)).classifier
    assert model.task == "multi-label" and model.predict("the fire storm") == expected
    assert model.predict_proba(["the fire storm"]).sum() > 1.5  # each label has a chance of its own
    assert model.score(data.select([0])).score == 1  # one row does not show how its labels are spelled


def test_the_scores_of_several_labels_agree_with_scikit_learn():
    true, predicted = [["a", "b"], ["b"], ["c"], []], [["a"], ["b", "c"], [], ["a"]]
    flags = list(map(MultiLabelBinarizer(classes=list("abc")).fit_transform, (true, predicted)))
    for average in ("micro", "macro"):
        score = MultiLabel.metrics[f"{average}_f1"](predicted, true).score
        assert score == pytest.approx(f1_score(*flags, average=average))
    assert load_metric("micro_f1").compute(predictions=predicted, references=true)["micro_f1"] == 0.5
    assert load_metric("spearman").compute(predictions=[1, 2, 9], references=[0, 4, 5])[
        "spearman"
    ] == pytest.approx(1)
    assert Number.metrics["pearson"]([2, 2], [1, 3]).score == 0


def test_spans_are_predicted_as_spans_of_the_text(small):
    model = fit(toy_tasks.spans(96), settings=small("att-blstm", epochs=20)).classifier
    assert model.predict(["we  saw Ann Berg", ""]) == [[{"start": 8, "end": 16, "label": "PER"}], []]
    assert [chances.shape for chances in model.predict_proba(["we saw Oslo", ""])] == [(3, 5), (0, 5)]


def test_of_spans_that_overlap_the_longest_is_learnt_and_all_are_scored():
    target, spans = CharacterSpans("entities"), [("LOC", 8, 14), ("ORG", 0, 14)]
    words = target.words("Bank of Sweden, 東京")
    assert target.to_tags(spans, words) == ["B-ORG", "I-ORG", "I-ORG", "O", "O", "O"]
    found = target.from_tags(target.to_tags(spans, words), words)
    assert target.metrics["entity_f1"]([found], [spans]).score == pytest.approx(2 / 3)


@pytest.mark.parametrize("model", ["cnn", "svm"])
def test_probabilities_agree_with_predictions(small, tiny_encoder, model):
    data = toy_tasks.relations()
    settings = Settings(model="svm", options={"encoder": tiny_encoder}) if model == "svm" else small()
    classifier = fit(data, settings=settings).classifier
    chances = classifier.predict_proba(data)
    np.testing.assert_allclose(chances.sum(1), 1, rtol=1e-5)
    assert [classifier.labels[best] for best in chances.argmax(1)] == classifier.predict(data)


def test_the_svm_refuses_what_it_cannot_learn():
    with pytest.raises(ta.TextAugError, match="use another model"):
        fit(toy_tasks.ratings(), settings=Settings(model="svm"))


@pytest.mark.parametrize("model", ["cnn", "encoder"])
def test_a_pair_is_laid_out_as_its_tokenizer_does(small, model):
    built = build(data := toy_tasks.pairs(8), small(model))
    ours, theirs = built.collator.encode(data[:]), built.tokenizer(data["premise"][:], data["hypothesis"][:])
    assert (ours["input_ids"], ours["token_type_ids"]) == (theirs["input_ids"], theirs["token_type_ids"])
    assert (
        built.predict([("great box", "dull jar")])
        == built.predict({"premise": "great box", "hypothesis": "dull jar"}).split()
    )
    with pytest.raises(ta.TextAugError, match="reads 'premise' and 'hypothesis'"):
        built.predict(["great box"])


def test_a_long_pair_keeps_the_start_of_both_texts(small):
    built = build(toy_tasks.pairs(8), small("encoder"))
    for first, second in (("box " * 90, "jar"), ("box", "jar " * 90), ("box " * 90, "jar " * 90)):
        (ids,) = built.collator.encode({"premise": [first], "hypothesis": [second]})["input_ids"]
        assert len(ids) == 48 and {"box", "jar"} < set(built.tokenizer.convert_ids_to_tokens(ids))


@pytest.mark.parametrize("task", METRICS)
def test_a_stock_trainer_takes_every_target(small, task, tmp_path):
    built = build(data := getattr(toy_tasks, task)(96), small(word_model(task)))
    arguments = TrainingArguments(
        tmp_path, num_train_epochs=15, learning_rate=0.02, use_cpu=True, save_strategy="no"
    )
    Trainer(
        built.model, arguments, train_dataset=ta.online(data, ta.AEDA()), data_collator=built.collator
    ).train()
    assert built.score(data).score > 0.85


@pytest.mark.parametrize(
    ("task", "line"), [("topics", r"[a-z]+(,[a-z]+)*"), ("ratings", r"-?[\d.]+"), ("spans", r"\[.*\]")]
)
def test_predict_prints_a_line_a_row_and_writes_confidences(task, line, tmp_path, capsys):
    ta.write(getattr(toy_tasks, task)(), data := str(tmp_path / "rows.jsonl"))
    model, output = str(tmp_path / "model"), tmp_path / "out.jsonl"
    assert main(["train", data, "-o", model, "--vectors", "none", "--epochs", "2"]) == 0
    capsys.readouterr()
    assert main(["predict", model, data]) == main(["predict", model, data, "-o", str(output)]) == 0
    printed = capsys.readouterr().out.splitlines()
    assert len(printed) == 64 and all(re.fullmatch(line, each) for each in printed)
    written = ta.read(output)
    assert ("confidence" in written.features) == (task != "ratings") and "prediction" in written.features

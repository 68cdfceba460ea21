"""Learning from a teacher, and from a first model's labels for unlabelled rows."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
import toy_tasks
from datasets import Dataset, concatenate_datasets

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.models import Classifier, Examples, Settings, fit
from hf_textaug.models.predictors import NetworkPredictor
from hf_textaug.models.training import course, loop
from hf_textaug.models.training.teacher import Teacher

TASKS = ["sentences", "relations", "chats", "pairs", "topics", "ratings", "tags", "spans"]


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_TEXTAUG_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def moods(small, tmp_path_factory):
    """The folder of a model that knows every word for a mood."""
    folder = tmp_path_factory.mktemp("teacher") / "moods"
    fit(toy_tasks.sentences(96), settings=small(), output=folder)
    return folder


def without_labels(rows):
    return rows.remove_columns(rows.column_names[-1] if "messages" not in rows.column_names else "label")


def few():
    """Rows that show only one of the two words for each mood."""
    return toy_tasks.sentences(24).filter(lambda row: "great" in row["text"] or "awful" in row["text"])


@pytest.mark.parametrize("task", TASKS)
def test_a_student_learns_from_unlabelled_rows_what_its_own_few_do_not_show(task, small, tmp_path):
    make, model = getattr(toy_tasks, task), "att-blstm" if task in ("tags", "spans") else "cnn"
    fit(make(200, seed=3), settings=small(model, epochs=20), output=tmp_path / "teacher")
    train, test = make(4), make(seed=1)
    alone = fit(train, test=test, method="auto", settings=small(model, dev_share=0))
    settings = small(model, teacher=tmp_path / "teacher", epochs=3)
    taught = fit(
        train, test=test, unlabelled=without_labels(make(120, seed=2)), method="auto", settings=settings
    )
    assert taught.test.score > max(alone.test.score, 0.9) and taught.dev is None


def test_the_student_learns_the_teachers_doubt_too(moods, small, monkeypatch):
    unsure = lambda self, rows: [np.array([0.0, 1.0], np.float32)] * len(rows)  # noqa: E731
    monkeypatch.setattr(Teacher, "logits", unsure)
    pool = toy_tasks.sentences(200, seed=2)["text"][:]
    student = fit(few(), unlabelled=pool, settings=small(teacher=moods, epochs=4)).classifier
    assert 0.6 < np.median(student.predict_proba(pool)[:, 1]) < 0.95


def test_no_row_is_labelled_twice_and_the_card_names_the_teacher(moods, small, monkeypatch, tmp_path):
    labelled, logits = [], NetworkPredictor.logits
    monkeypatch.setattr(
        NetworkPredictor, "logits", lambda self, rows: labelled.extend(rows.sentences) or logits(self, rows)
    )
    settings, pool = small(teacher=moods, epochs=1), ["a lovely box", "a dull jar", "a lovely box"]
    for _ in range(2):
        fit(
            few(),
            unlabelled=pool,
            method="aeda",
            settings=settings,
            output=tmp_path / "model",
            overwrite=True,
        )
    assert len(labelled) == len(set(labelled)) > len(few()) + 2  # variants too
    card = (tmp_path / "model/README.md").read_text()
    assert "| teacher | moods |" in card and "| unlabelled rows | 2 |" in card


def test_a_teacher_that_is_trained_sees_only_the_training_rows_and_is_kept(small, tiny_encoder, monkeypatch):
    trained, train = [], loop.train
    monkeypatch.setattr(
        loop,
        "train",
        lambda model, batches, *rest: trained.append(len(batches.twins)) or train(model, batches, *rest),
    )
    settings = small(teacher=tiny_encoder, epochs=1, dev_share=0.25)
    for _ in range(2):
        student = fit(toy_tasks.sentences(), unlabelled=["a box"], test=few(), settings=settings).classifier
    assert trained == [48, 49, 49]
    assert student.run["settings"]["teacher"].endswith(", trained on the same rows")


@pytest.mark.parametrize("model", ["svm", "encoder"])
def test_any_model_can_be_the_student(model, moods, small, tiny_encoder):
    settings = small("encoder", teacher=moods, freeze=False)
    if model == "svm":
        settings = Settings(model="svm", teacher=moods, options={"encoder": tiny_encoder})
    pool, test = toy_tasks.sentences(120, seed=2)["text"][:], toy_tasks.sentences(seed=1)
    assert fit(few(), test=test, unlabelled=pool, settings=settings).test.score > 0.9


def test_a_teachers_labels_are_matched_by_name(moods, small):
    rows = few().class_encode_column("label")
    flipped = rows.align_labels_with_mapping({"good": 0, "bad": 1}, "label")
    pool = toy_tasks.sentences(120, seed=2)["text"][:]
    student = fit(flipped, unlabelled=pool, settings=small(teacher=moods, epochs=3)).classifier
    assert student.labels == ["good", "bad"] and student.predict(["lovely box", "dull box"]) == [
        "good",
        "bad",
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (toy_tasks.sentences().map(lambda row: {"label": row["label"].upper()}), "lacks the label 'BAD'"),
        (toy_tasks.tags(), "gives classes for one text, and these rows have tags"),
        (toy_tasks.pairs(), "these rows have classes for a pair"),
    ],
)
def test_a_teacher_of_something_else_is_refused(rows, message, moods, small):
    with pytest.raises(ta.TextAugError, match=message):
        fit(rows, settings=small("att-blstm", teacher=moods))


@pytest.mark.parametrize(
    ("task", "unlabelled", "message"),
    [
        ("sentences", toy_tasks.pairs(), "one layout"),
        ("pairs", toy_tasks.sentences(), "one layout"),
        ("chats", ["a box"], "one layout"),
        ("relations", ["<e1>a</e1> holds <e2>b</e2>", "a box"], "Among the unlabelled rows: Row 1"),
        ("sentences", [], "no unlabelled rows"),
    ],
)
def test_unlabelled_rows_of_another_layout_are_refused(task, unlabelled, message, small):
    with pytest.raises(ta.TextAugError, match=message):
        fit(getattr(toy_tasks, task)(), unlabelled=unlabelled, settings=small())


def test_declared_columns_need_not_be_those_of_the_unlabelled_rows(moods, small):
    rows = few().rename_columns({"text": "a", "label": "b"})
    settings = small(teacher=moods, epochs=3, roles={"text": "a", "label": "b"})
    pool = toy_tasks.sentences(120, seed=2)["text"][:]
    assert (
        fit(rows, unlabelled=pool, method="auto", settings=settings).classifier.predict("a dull box") == "bad"
    )


@pytest.mark.parametrize("task", ["relations", "tags", "ratings"])
@pytest.mark.parametrize("gain", [0.1, 0])
def test_self_training_is_kept_only_where_the_dev_rows_gain(task, gain, small, monkeypatch, tmp_path):
    make, said, measure = getattr(toy_tasks, task), [], Classifier.measure

    def biased(self, rows, metric=None):
        scores = measure(self, rows, metric)
        return type(scores)(
            **vars(scores) | {"score": 0.5 + gain * ("unlabelled rows" in self.run["settings"])}
        )

    monkeypatch.setattr(Classifier, "measure", biased)
    settings = small("att-blstm", epochs=2)
    alone = fit(make(), method="auto", settings=settings)
    pool = without_labels(make(80, seed=2))
    result = fit(
        make(), unlabelled=pool, method="auto", settings=settings, say=said.append, output=tmp_path / "m"
    )
    assert any(line.endswith("so they are used." if gain else "so they are left out.") for line in said)
    weights = (Classifier.load(tmp_path / "m").model.state_dict(), alone.classifier.model.state_dict())
    same = all(torch.equal(weights[0][name], weights[1][name]) for name in weights[0])
    assert same == (not gain) and (result.steps == alone.steps) == (not gain)


def test_a_row_without_a_list_of_spans_is_unlabelled_and_one_with_an_empty_list_is_not(small):
    more = [{"text": "Eva there", "entities": None}, {"text": "the a", "entities": []}]
    said = []
    rows = Dataset.from_list(toy_tasks.spans(8).to_list() + more)
    fit(rows, settings=small("att-blstm", epochs=1, dev_share=0), say=said.append)
    assert said[0].startswith("Using 9 training and 1 unlabelled rows")


def test_a_few_empty_labels_cost_no_second_training(small, monkeypatch):
    monkeypatch.setattr(course.Course, "_self_trained", None)
    blank = Dataset.from_dict({"text": ["a box"], "label": [" "]})
    said = []
    fit(concatenate_datasets([toy_tasks.sentences(), blank]), settings=small(epochs=1), say=said.append)
    assert "1 unlabelled rows" in said[0] and "too few to repay" in said[1]


def test_the_command_line(moods, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ta.write(few(), "train.csv")
    ta.write(toy_tasks.sentences(120, seed=2).select_columns("text"), "more.txt")
    command = ["train", "train.csv", "-o", "model", "--unlabelled", "more.txt", "--teacher", str(moods)]
    assert main([*command, "--vectors", "none", "--epochs", "3"]) == 0
    assert "The teacher has labelled" in capsys.readouterr().err
    test = toy_tasks.sentences(seed=1)
    assert Classifier.load("model").score(Examples.of(test)).score > 0.9


def test_a_launchers_processes_share_the_teachers_rows(moods, launcher, tmp_path):
    pool = without_labels(toy_tasks.sentences(60, seed=2))
    ta.write(few(), train := tmp_path / "train.jsonl")
    ta.write(pool, unlabelled := tmp_path / "pool.jsonl")
    command = ["train", train, "-o", tmp_path / "model", "--teacher", moods, "--unlabelled", unlabelled]
    command += ["--vectors", "none", "--method", "none", "--epochs", "20"]
    script = Path(__file__).with_name("shared_labelling.py")
    subprocess.run([*launcher, script, tmp_path, *command], check=True, timeout=300)
    first, second = (set(json.loads((tmp_path / f"rank{rank}.json").read_text())) for rank in (0, 1))
    assert first | second == {*pool["text"], *few()["text"]} and not first & second
    assert abs(len(first) - len(second)) <= 2
    assert Classifier.load(tmp_path / "model").score(toy_tasks.sentences(seed=1)).score > 0.9

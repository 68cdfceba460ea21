"""A study compares models, and says which to train."""

import csv
import shlex
from dataclasses import replace

import pytest
import toy_tasks

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.experiments import rivals
from hf_textaug.experiments.command import train_command
from hf_textaug.experiments.report import page
from hf_textaug.experiments.runs import Run
from hf_textaug.lexicon import Vectors
from hf_textaug.models import Classifier, Settings
from hf_textaug.models.training.auto import encoders
from hf_textaug.models.training.auto.encoders import Encoder, Family


def use(monkeypatch, name):
    encoder = Encoder(name, cost=0.2)
    monkeypatch.setattr(encoders, "ENGLISH", Family((encoder,), encoder, encoder, encoder))


def test_the_default_study_names_the_best_set_up_and_its_command_trains_it(monkeypatch, tmp_path, capsys):
    use(monkeypatch, "sentence-transformers/all-MiniLM-L6-v2")
    monkeypatch.setattr(Vectors, "default", lambda lang: Vectors.load(toy_tasks.vectors()))
    monkeypatch.setattr(rivals, "_AUTO_BUDGET", 1)
    monkeypatch.chdir(tmp_path)
    ta.write(toy_tasks.sentences(60).rename_column("label", "my mood"), "my rows.csv")
    options = "-o found --lang en --epochs 1 --seeds 2 --methods aeda --workers 1 --label"
    assert main(["study", "my rows.csv", *options.split(), "my mood"]) == 0
    advice, command, *_ = capsys.readouterr().out.splitlines()
    found = ta.Study.load("found")
    assert [(each.model, len(each.runs)) for each in found.set_ups] == [
        ("frozen", 2),
        ("auto", 1),
        ("cnn", 2),
    ]
    assert found.best.model != "cnn" and "from all 48 rows" in advice and advice in page(found)
    with (tmp_path / "found/models.csv").open() as file:
        assert [row["model"] for row in csv.DictReader(file)] == ["frozen", "frozen", "auto", "cnn", "cnn"]
    assert "--epochs 1" in found.commands["cnn"] and "--epochs" not in command
    assert main(shlex.split(command)[1:]) == 0
    assert Classifier.load("model").run["settings"]["model"] == found.best.model


def test_without_a_download_only_the_word_model_is_studied(monkeypatch, hub, caplog, tmp_path, quick):
    use(monkeypatch, "me/absent")
    found = ta.study(
        toy_tasks.sentences(), models=["auto"], methods=[], seeds=1, lang="en", output=tmp_path, **quick
    )
    assert not found.rivals and found.best is None and "no reference" in caplog.text


def test_unlabelled_rows_are_reported_and_in_the_command(quick, tmp_path, trainings):
    rows, test, said = (
        toy_tasks.sentences().add_item({"text": "a box", "label": None}),
        toy_tasks.sentences(8, 1),
        [],
    )
    given = {
        "models": [],
        "methods": [],
        "fractions": [1],
        "seeds": 1,
        "output": tmp_path,
        **quick,
        "vectors": "none",
    }
    found = ta.study(rows, test, unlabelled=test["text"][:], say=said.append, **given)
    assert "9 unlabelled" in said[0] and said[1].startswith("8 unlabelled row(s) are also test rows")
    assert len(trainings[0]["unlabelled"]) == 9
    assert "--unlabelled UNLABELLED" in found.commands["cnn"] and "--dev-share 0.1" in found.commands["cnn"]


def runs(method, scores, dev):
    return [Run(method, 1.0, seed, 80, 9, "accuracy", score, dev, {}, 1) for seed, score in enumerate(scores)]


def test_dev_scores_choose_the_model_and_test_scores_judge_it():
    others = {"frozen": runs("none", [0.70, 0.71, 0.72], 0.7), "auto": runs("auto", [0.8, 0.812, 0.821], 0.6)}
    found = ta.Study(
        runs("none", [0.6, 0.9, 0.5], 0.8), "cnn", "online", None, 500, [], {"none": ""}, {}, rivals=others
    )
    assert found.best.model == "cnn"
    assert [each.standing for each in found.set_ups] == ["the reference", "better", "no clear difference"]
    assert replace(found, runs=runs("none", [0.6, 0.9, 0.5], 0.1)).best.model == "frozen"


@pytest.mark.parametrize(
    ("settings", "method", "expected"),
    [
        ({"model": "auto", "dev_share": 0.1}, "auto", "--model auto"),
        (
            {"freeze": False, "options": {"filters": [1, 2]}},
            None,
            "--no-freeze --method none --option 'filters=[1, 2]'",
        ),
        ({"roles": {"text": ["a", "b"], "label": "-$(y)"}}, "auto", "--text a,b '--label=-$(y)'"),
        ({"vectors": {"a": [1.0]}}, "auto", None),
        ({}, ta.AEDA(), None),
    ],
)
def test_commands(settings, method, expected):
    command = train_command({"train": "a b.csv"}, Settings(**settings), method)
    assert command == (expected and f"hf-textaug train 'a b.csv' -o model {expected}")

import json
from dataclasses import replace

import pytest
import toy_tasks

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.experiments.runs import Runner

TRAIN = toy_tasks.sentences(200)


@pytest.fixture(autouse=True)
def own_runs(monkeypatch, tmp_path):
    monkeypatch.setattr("hf_textaug.experiments.tuning.cache_dir", lambda name: tmp_path / name)


def test_where_nothing_helps_it_says_so_and_saves_a_pipeline_that_changes_nothing(tmp_path, capsys):
    ta.write(TRAIN, tmp_path / "train.csv")
    options = [
        "--vectors",
        "none",
        "--epochs",
        "3",
        "--learning-rate",
        "0.02",
        "--budget",
        "0.1",
        "--workers",
        "1",
    ]
    command = ["tune", str(tmp_path / "train.csv"), "-o", str(tmp_path / "tuned"), *options]
    assert main(command) == 0
    assert "Tried 1 pipeline(s)" in (said := capsys.readouterr().out) and "Recommended: none" in said
    assert ta.Augmenter.from_pretrained(tmp_path / "tuned")("we saw a great box") == "we saw a great box"
    assert main(command) == 1  # the folder is taken


@pytest.mark.parametrize("lasting", [True, False])
def test_a_winner_is_saved_only_if_fresh_seeds_confirm_it(quick, tmp_path, trainings, monkeypatch, lasting):
    """The toy task leaves no room for a gain, so the scores are arranged: AEDA wins at least the search."""
    train = Runner._train

    def arranged(self, job):
        wins = "AEDA" in job.name and (lasting or job.seed == 0)
        return replace(train(self, job), score=0.8 if wins else 0.5)

    monkeypatch.setattr(Runner, "_train", arranged)
    given = {"methods": ["random-swap", "aeda"], "trials": 4, "seeds": 2, **quick, "epochs": 1}
    found = ta.tune(TRAIN, output=tmp_path / "tuned", **given)
    assert "AEDA" in found.winner and found.helps == lasting
    assert ("AEDA" in repr(ta.Augmenter.from_pretrained(tmp_path / "tuned"))) == lasting
    assert len(json.loads((tmp_path / "tuned/tuning.json").read_text())["trials"]) == 5
    assert [call["seed"] for call in trainings[-4:]] == [1, 1, 2, 2]
    assert set(trainings[0]["dev"]["text"]).isdisjoint(trainings[-1]["train"]["text"])
    assert all(call["test"] is None for call in trainings)

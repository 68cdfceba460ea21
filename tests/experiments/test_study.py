import csv
import inspect
import subprocess

import pytest
import toy_tasks
from datasets import DatasetDict

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.experiments import Study

TRAIN = toy_tasks.sentences(120)
TEST = toy_tasks.sentences(99, seed=1).add_item(TRAIN[0])


class Mute(ta.WordAugmenter):
    """Destroys the text."""

    def edit(self, words, chosen, rng):
        return dict.fromkeys(chosen, "unseen")


def test_doing_nothing_does_not_help_and_destroying_the_text_hurts(quick, tmp_path):
    methods = {"idle": ta.RandomSwap(rate=0), "mute": Mute(rate=1)}
    found = ta.study(
        TRAIN, TEST, methods=methods, fractions=[1], seeds=4, models=[], output=tmp_path, **quick
    )
    assert found.verdicts == {"idle": "no clear effect", "mute": "hurts"}
    assert found.recommended == "none"
    assert len({run.steps for run in found.runs}) == 1
    assert found.shared_rows[-1] == len(TEST) - 1
    with (tmp_path / "results.csv").open() as file:
        header, *rows = csv.reader(file)
    assert header == ["method", "fraction", "seed", "steps", "score"]
    assert [float(row[4]) for row in rows] == [run.score for run in found.runs]
    assert Study.load(tmp_path) == found


def test_runs_are_reused_until_something_that_decides_them_changes(quick, tmp_path, trainings):
    def new_runs(train=TRAIN, test=TEST, **changes):
        trainings.clear()
        given = {
            "methods": ["random-swap"],
            "fractions": [0.5],
            "seeds": 1,
            **quick,
            "epochs": 1,
            "models": [],
            **changes,
        }
        ta.study(train, test, output=tmp_path, **given)
        return len(trainings)

    assert new_runs() == 2
    assert new_runs(methods={"renamed": "random-swap"}) == 0
    next((tmp_path / "runs").glob("*.json")).write_text('{"format_version": 1, "sco')
    assert new_runs() == 1
    assert new_runs(methods=["random-swap", "aeda"], seeds=2) == 4
    assert new_runs(methods=[ta.RandomSwap(rate=0.3)]) == 1
    assert new_runs(methods=[], learning_rate=0.01) == 1
    assert new_runs(TRAIN.select(range(119)), methods=[]) == 1
    assert new_runs(test=TEST.select(range(99)), methods=[]) == 1


def test_fractions_are_nested_and_count_the_dev_rows(quick, tmp_path, trainings):
    data = DatasetDict(train=toy_tasks.relations(80), test=toy_tasks.relations(20, 1))
    dev = toy_tasks.relations(39, 2).add_item(data["test"][0])
    found = ta.study(
        data, dev=dev, models=[], methods=[], fractions=[1, 0.5], seeds=1, output=tmp_path, **quick
    )
    half, whole = trainings
    assert set(half["train"]["sentence"]) < set(whole["train"]["sentence"])
    assert [run.rows for run in found.runs] == [pytest.approx(60, abs=2), 120]
    assert (found.test_rows, found.metric) == (20, "semeval_f1")
    assert 39 in found.shared_dev_rows and "dev row(s) also occur" in str(found)


def test_tags_with_test_rows_held_back_and_the_papers_protocol(quick, tmp_path, trainings):
    given = {"fractions": [1], "seeds": 1, "protocol": "paper", "models": [], "output": tmp_path, **quick}
    found = ta.study(toy_tasks.tags(80), methods="mention-replace,gaussian-noise", **given)
    assert found.verdicts == {"mention-replace": None, "gaussian-noise": None}
    assert found.runs[1].steps == found.runs[2].steps == 2 * found.runs[0].steps
    train, test = (
        {" ".join(tokens) for tokens in trainings[0][part]["tokens"]} for part in ("train", "test")
    )
    assert test and train.isdisjoint(test)
    applied = {"ds": toy_tasks.tags(80), "tokenizer": ta.models.word_tokenizer(toy_tasks.words())}
    exec(found.code["mention-replace"], applied)
    assert len(applied["train_dataset"]) == 80


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"methods": ["random-swop"]}, "Did you mean 'random-swap'"),
        ({"fractions": [10]}, "above 0 and at most 1"),
        ({"models": ["no such"]}, "built-in models are"),
        ({"seeds": 0}, "seeds must be"),
        ({"epoch": 1}, "Did you mean 'epochs'"),
        ({"methods": {"none": "aeda"}}, "name of the baseline"),
    ],
)
def test_a_bad_setting_is_refused_before_any_training(given, message, trainings):
    with pytest.raises(ta.TextAugError, match=message):
        ta.study(TRAIN, TEST, **given)
    assert not trainings


def test_rows_that_hold_copies_are_refused():
    with pytest.raises(ta.TextAugError, match="already hold copies"):
        ta.study(ta.augment(TRAIN, ta.AEDA()), TEST)


def test_files_that_no_study_wrote_are_kept(tmp_path, capsys):
    ta.write(TRAIN, tmp_path / "results.csv")
    (tmp_path / "runs").mkdir()  # TensorBoard's name for its folder too
    with pytest.raises(ta.TextAugError, match="--overwrite"):
        ta.study(TRAIN, TEST, output=tmp_path)
    assert main(["study", str(tmp_path / "results.csv"), "-o", str(tmp_path), "--overwrite"]) == 1
    assert "would overwrite the input" in capsys.readouterr().err


def test_workers_and_launched_processes_give_the_result_of_one(tmp_path, capsys, launcher):
    ta.write(TRAIN, tmp_path / "train.csv")
    options = [
        "--vectors",
        "none",
        "--epochs",
        "1",
        "--models",
        "none",
        "--methods",
        "random-swap",
        "--fractions",
        "50%,1",
        "--seeds",
        "2",
    ]

    def arguments(name):
        return ["study", str(tmp_path / "train.csv"), "-o", str(tmp_path / name), *options]

    assert main([*arguments("one"), "--workers", "1"]) == 0
    assert "All fractions" in capsys.readouterr().out
    assert main([*arguments("two"), "--workers", "2"]) == 0
    command = [*launcher, "-m", "hf_textaug", *arguments("launched")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.count("All fractions") == 1, done.stderr
    assert len({(tmp_path / name / "results.csv").read_text() for name in ("one", "two", "launched")}) == 1


def test_study_is_a_plain_function():
    assert inspect.isfunction(ta.study) and "fractions" in inspect.signature(ta.study).parameters

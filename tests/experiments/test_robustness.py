import json

import pytest
import toy_tasks

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.models import Settings, fit


def trained(task, quick, **options):
    settings = Settings(
        model="att-blstm", vectors=quick["vectors"], epochs=15, learning_rate=0.03, precision="fp32"
    )
    return fit(getattr(toy_tasks, task)(96), settings=settings, **options).classifier


def test_typos_hit_the_word_that_decides_and_case_does_not_matter(quick):
    model, rows = trained("sentences", quick), toy_tasks.sentences(200, seed=1)
    found = ta.robustness(model, rows)
    typos, case = found.under["typos"], found.under["change-case"]
    assert found.clean == model.score(rows).score and list(found.under) == ["typos", "change-case"]
    assert typos.change.low < typos.score - found.clean < typos.change.high < 0
    assert case.edited > 100 and (case.flipped, case.change.low, case.change.high) == (0, 0, 0)
    for flip in typos.examples:
        assert model.predict([flip.text, flip.variant]) == [flip.before, flip.after] != [flip.before] * 2
    assert ta.robustness(model, rows, {"own": ta.Typos()}).under["own"] == typos
    assert repr(typos.examples[0].variant) in str(found)


@pytest.mark.parametrize("task", ["relations", "tags", "spans", "ratings", "topics"])
def test_every_target_from_the_command_line(task, quick, tmp_path, capsys):
    trained(task, quick, output=tmp_path / "model")
    ta.write(getattr(toy_tasks, task)(seed=1), tmp_path / "test.jsonl")
    command = ["evaluate", str(tmp_path / "model"), str(tmp_path / "test.jsonl"), "--json", "--under"]
    assert main(command) == 0
    under = json.loads(capsys.readouterr().out)["under"]
    assert ("mention-replace" in under) == (task in ("relations", "tags", "spans"))
    assert all(outcome["edited"] for outcome in under.values())
    assert main([*command, "mixup"]) == 1 and "only training" in capsys.readouterr().err

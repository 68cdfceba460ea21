"""The quick modes, on the real corpora with tiny stand-ins for vectors and encoders, and what was published."""

import csv
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import ModelCard
from wordfreq import top_n_list

ROOT = Path(__file__).parents[2]


def random_vectors(lang):
    rows = zip(top_n_list(lang, 2000), np.random.default_rng(0).normal(size=(2000, 8)), strict=True)
    Path("vectors.txt").write_text(
        "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in rows), encoding="utf-8"
    )
    return "vectors.txt"


def results(recipe):
    return list(csv.DictReader(Path(f"runs/{recipe}/quick/{recipe}.csv").read_text().splitlines()))


def test_relations(script, corpora, nltk_data):
    common = ["--quick", "--workers", 1, "--fractions", 1, "--vectors", random_vectors("en")]
    script("relations.py", *common, "--semeval", corpora / "semeval2010_task8", "--models", "cnn")
    said = script(
        "relations.py", *common, "--kbp37", corpora / "kbp37", "--models", "att-blstm", "--methods", "none"
    )
    assert [row["steps"] for row in results("relations")] == ["2", *["4"] * 7, "2"]
    assert "(79.51) | not run (77.31)" in said and "not run (79.51)" not in said


def test_swedish(script, corpora, encoder):
    data = ["--dalaj", corpora / "dalaj_v1", "--absabank", corpora / "absabank_imm"]
    tagger = corpora / "ud_sv_talbanken/sv_talbanken-ud-dev.conllu"
    stand_ins = ["--vectors", random_vectors("sv"), "--tagger", tagger, "--encoder", encoder, "--layer", 1]
    said = script("swedish.py", "--quick", "--implied-copies", *data, *stand_ins)
    assert len(results("swedish")) == 10 and "not run" not in said.split("table 3")[1]
    assert ",edda,240," in Path("runs/swedish/quick/deviation.csv").read_text()


def test_indic_reads_the_shared_tasks_files_and_answers_in_its_format(script):
    sentences = {"born_in": "राम का जन्म {} में हुआ।", "capital_of": "{} देश की राजधानी है।"}
    lines = [f"{text.format(n)}\t{label}\nnewline\n" for n in range(20) for label, text in sentences.items()]
    Path("v1_train.hi").write_text("".join(lines), encoding="utf-8")
    Path("v1_test1.hi").write_text("सीता का जन्म\nnewline\nराजधानी\nnewline\n।\n", encoding="utf-8")
    assert "| Hindi | 36 | 100.0 |" in script(
        "indic.py", "--quick", "--workers", 1, "--iecsil", ".", "--frequent", 1
    )
    answers = Path("runs/indic/quick/answers/v1_test1.hi").read_text().splitlines()
    assert len(answers) == 3 and set(answers) <= set(sentences)
    assert "python recipes/indic.py --quick" in Path("runs/indic/quick/model-hi/README.md").read_text()


def test_the_published_tables_are_those_of_the_result_files(script):
    import publish

    for path, text in publish.pages().items():
        assert path.read_text(encoding="utf-8") == text, "run recipes/publish.py"


@pytest.mark.parametrize("name", ["cnn", "att-blstm", "deep-cnn", "svm"])
def test_model_cards(name):
    card = ModelCard.load(ROOT / "model_cards" / f"{name}.md")
    assert card.data.pipeline_tag == "text-classification" and 0 < card.data.eval_results[0].metric_value < 1
    assert "python recipes/" in card.text

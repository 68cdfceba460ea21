"""The commands on real corpora, and what they say they understood."""

import json
import re
import subprocess

import pytest
import toy_tasks
from datasets import Dataset

import hf_textaug as ta
from hf_textaug import versions
from hf_textaug.cli import COMMANDS, build_parser, main
from hf_textaug.models import Classifier, Settings, fit, labelling

QUICK = ["--vectors", "none", "--epochs", "1"]
# The file, its options, the target that is understood, and the metric.
CORPORA = {
    "semeval": ("semeval2010_task8/TRAIN_FILE.TXT", [], "'relation' (relation)", "semeval_f1"),
    "sick": ("sick/SICK_train.txt", [], "'entailment_judgment' (classes)", "macro_f1"),
    "sick score": (
        "sick/SICK_train.txt",
        ["--label", "relatedness_score"],
        "'relatedness_score' (number)",
        "pearson",
    ),
    "goemotions": ("goemotions/dev.tsv", [], "'label' (multi-label)", "micro_f1"),
    "atis slots": ("atis/train", [], "'slots' (tags)", "entity_f1"),
    "atis intents": ("atis/train", ["--label", "intent"], "'intent' (classes)", "macro_f1"),
    "wnut": ("wnut17/wnut17train.conll", [], "'ner_tags' (tags)", "entity_f1"),
    "wnut spans": ("wnut17/wnut17train.conll", [], "'entities' (spans)", "entity_f1"),
}


def run(capsys, *words):
    status = main(list(map(str, words)))
    printed = capsys.readouterr()
    assert status == 0, printed.err
    (understood,) = [line for line in printed.err.splitlines() if line.startswith("Using ")]
    return printed.out, understood


@pytest.mark.parametrize("name", CORPORA)
def test_a_corpus_runs_through_every_command(corpora, name, tmp_path, capsys):
    file, options, target, metric = CORPORA[name]
    source, rows = corpora / file, len(ta.read(corpora / file))
    if name == "wnut spans":
        ta.write(toy_tasks.as_spans(ta.read(source)), source := tmp_path / "spans.jsonl")
    more, model = tmp_path / "more.jsonl", tmp_path / "model"
    _, understood = run(capsys, "augment", source, "-o", more, *options)
    assert f"Using {rows:,} input rows" in understood and f"target {target}" in understood
    ta.write(ta.read(more).take(1200), some := tmp_path / "some.jsonl")
    assert f"target {target}" in run(capsys, "train", some, "-o", model, *QUICK, *options)[1]
    printed, understood = run(capsys, "evaluate", model, source, "--json")
    assert f"Using {rows:,} test rows" in understood and f"target {target}" in understood
    assert (json.loads(printed)["metric"], json.loads(printed)["rows"]) == (metric, rows)
    assert len(run(capsys, "predict", model, source)[0].splitlines()) == rows


def test_every_command_takes_the_same_column_options():
    columns = "--text a,b --label c --task tags --tags d --spans e --per-token f --passthrough g --class-names d=O,B"
    for command in COMMANDS:
        inputs = ["model", "rows"] if command in ("evaluate", "predict") else ["rows"]
        output = [] if command in ("evaluate", "preview") else ["-o", "out"]
        assert build_parser().parse_args([command, *inputs, *output, *columns.split()]).class_names == [
            ("d", ["O", "B"])
        ]


def test_every_command_takes_the_same_methods_and_says_what_it_understood(tmp_path, capsys):
    ta.write(toy_tasks.pairs(40), rows := tmp_path / "rows.csv")
    method, experiment = "random-swap+typos", [*QUICK, "--workers", "1", "--seeds", "2"]
    for words, counts in [
        (["preview", rows, "--method", method], "8 input"),
        (["augment", rows, "-o", tmp_path / "more.csv", "--method", method], "40 input"),
        (["train", rows, "-o", tmp_path / "model", "--method", method, *QUICK], r"3\d training and \d dev"),
        (
            ["study", rows, "-o", tmp_path / "study", "--methods", method, *experiment],
            r"3\d training and \d test",
        ),
        (
            ["tune", rows, "-o", tmp_path / "tuned", "--methods", method, "--trials", "1", *experiment],
            r"3\d training and \d dev",
        ),
    ]:
        assert re.match(
            rf"Using {counts} rows: texts 'premise', 'hypothesis'; target 'label'", run(capsys, *words)[1]
        )
    assert (
        main(["preview", str(rows), "--method", "mixup"]) == 1 and "only training" in capsys.readouterr().err
    )


def test_numbered_tags_are_refused_with_advice_that_works(tmp_path, capsys):
    names = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
    rows = Dataset.from_list(
        [row | {"ner_tags": list(map(names.index, row["ner_tags"]))} for row in toy_tasks.tags()]
    )
    ta.write(rows, file := tmp_path / "rows.jsonl")
    train = ["train", str(file), "-o", str(tmp_path / "model"), "--method", "none", *QUICK]
    assert main(train) == 1 and "--class-names ner_tags=" in capsys.readouterr().err
    assert "dev entity_f1" in run(capsys, *train, "--class-names", f"ner_tags={','.join(names)}")[0]
    assert "entity_f1" in run(capsys, "evaluate", tmp_path / "model", file)[0]


def test_a_relation_model_reads_spans_in_rows_without_a_label(tmp_path):
    def with_spans(row):
        before, first, between, second, after = re.split(r"</?e[12]>", row["sentence"])
        starts = len(before), len(before + first + between)
        spans = [
            {"start": start, "end": start + len(word)}
            for start, word in zip(starts, (first, second), strict=True)
        ]
        return {
            "text": before + first + between + second + after,
            "entities": spans,
            "label": row["relation"],
        }

    marked = toy_tasks.relations()
    rows = Dataset.from_list(list(map(with_spans, marked)))
    fit(rows, settings=Settings(vectors="none", epochs=3, roles={"task": "relation"}), output=tmp_path)
    model = Classifier.load(tmp_path)
    assert model.predict(rows.remove_columns("label")) == model.predict(marked["sentence"])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moods") / "model"
    fit(toy_tasks.sentences(), settings=Settings(vectors="none", learning_rate=0.02, epochs=8), output=folder)
    return folder


def test_predict_takes_a_column_one_string_and_an_empty_cell(model, tmp_path, capsys):
    classifier, ds = Classifier.load(model), toy_tasks.sentences(4)
    assert classifier.predict(ds["text"]) == classifier.predict(ds.to_pandas().text) == ds["label"]
    assert classifier.predict("a great box") == "good"
    for empty in ('""', ""):
        (tmp_path / "new.csv").write_text(f"text\na great box\n{empty}\na dull box\n")
        assert run(capsys, "predict", model, tmp_path / "new.csv")[0].splitlines()[::2] == ["good", "bad"]


def test_a_label_that_training_lacks_counts_as_wrong(model, tmp_path, capsys, caplog):
    ta.write(
        toy_tasks.sentences(9).add_item({"text": "a box", "label": "rare"}), test := tmp_path / "test.csv"
    )
    assert json.loads(run(capsys, "evaluate", model, test, "--json")[0])["accuracy"] == 0.9
    assert "Row 9 has the label 'rare', which training lacks. It counts as wrong." in caplog.text


def test_a_model_reads_its_languages_own_lower_case():
    rows = Dataset.from_dict({"text": ["istasyon ılık", "soğuk"], "label": ["a", "b"]})
    built = ta.models.build(rows, Settings(vectors="none", lang="tr"))
    assert built.tokenizer.tokenize("İstasyon Ilık") == ["istasyon", "ılık"]


@pytest.mark.parametrize("change", ["EDITS", "LEXICON", "TRAINING", "lists"])
def test_the_datasets_cache_misses_when_a_behaviour_or_a_word_list_changes(change, tmp_path, monkeypatch):
    toy_tasks.sentences().save_to_disk(tmp_path / "rows")

    def cache_file():
        return (
            Dataset.load_from_disk(tmp_path / "rows").map(ta.Typos(), batched=True).cache_files[0]["filename"]
        )

    before = cache_file(), ta.Typos().digest
    assert (cache_file(), ta.Typos().digest) == before
    if change == "lists":
        (tmp_path / "negations.txt").write_text("en: not")
        monkeypatch.setattr(versions, "WORD_LISTS", tmp_path)
    else:
        monkeypatch.setattr(versions, change, 99)
    assert cache_file() != before[0] and ta.Typos().digest != before[1]


def test_predict_gives_the_same_file_in_parts_and_under_a_launcher(launcher, tmp_path, monkeypatch):
    fit(toy_tasks.tags(), settings=Settings(vectors="none", epochs=3), output=tmp_path / "model")
    ta.write(toy_tasks.tags(7, seed=1), tmp_path / "new.jsonl")
    arguments = ["predict", str(tmp_path / "model"), str(tmp_path / "new.jsonl"), "-o"]
    subprocess.run([*launcher, "-m", "hf_textaug", *arguments, tmp_path / "shared.jsonl"], check=True)
    monkeypatch.setattr(labelling, "_ROWS", 2)
    assert main([*arguments, str(tmp_path / "parts.jsonl")]) == 0
    shared, parts = (ta.read(tmp_path / f"{name}.jsonl") for name in ("shared", "parts"))
    assert len(shared) == 7 and shared["prediction"][:] == parts["prediction"][:]

"""The quick modes, on the real corpora with tiny stand-ins for vectors and encoders, and what was published."""

import csv
import io
import subprocess
from pathlib import Path

import numpy as np
import pytest
import toy_tasks
from datasets import Dataset
from huggingface_hub import ModelCard
from wordfreq import top_n_list

import hf_textaug as ta
from hf_textaug.models import Classifier
from hf_textaug.models.training.auto import encoders
from hf_textaug.models.training.auto.encoders import Encoder, Family

ROOT = Path(__file__).parents[2]


def random_vectors(lang):
    rows = zip(top_n_list(lang, 2000), np.random.default_rng(0).normal(size=(2000, 8)), strict=True)
    Path("vectors.txt").write_text(
        "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in rows), encoding="utf-8"
    )
    return "vectors.txt"


def results(recipe):
    return list(csv.DictReader(Path(f"runs/{recipe}/quick/{recipe}.csv").read_text().splitlines()))


def on_hub(hub, name, config="default", **splits):
    """As Parquet, which keeps a ClassLabel's names."""
    files = [{"split": split, "path": f"{split}.parquet"} for split in splits]
    configs = [{"config_name": each, "data_files": files} for each in (config, "other")]
    repo = hub.repos[f"datasets/{name}"] = {"README.md": f"---\nconfigs: {configs}\n---\n".encode()}
    for split, rows in splits.items():
        rows.to_parquet(content := io.BytesIO())
        repo[f"{split}.parquet"] = content.getvalue()
    return name if config == "default" else f"{name}:{config}"


def test_relations(script, corpora, nltk_data):
    common = ["--quick", "--workers", 1, "--fractions", 1, "--vectors", random_vectors("en")]
    script("relations.py", *common, "--semeval", corpora / "semeval2010_task8", "--models", "cnn")
    said = script(
        "relations.py", *common, "--kbp37", corpora / "kbp37", "--models", "att-blstm", "--methods", "none"
    )
    assert [row["steps"] for row in results("relations")] == ["2", *["4"] * 7, "2"]
    assert "(79.51) | not run (77.31)" in said and "not run (79.51)" not in said


def test_relations_from_the_hub_resumes_and_keeps_other_settings_apart(script, hub):
    rows = ta.read(ROOT / "examples/relations.jsonl").class_encode_column("relation")
    source = on_hub(hub, "team/semeval", train=rows, test=rows)
    common = ["--quick", "--semeval", source, "--fractions", 1, "--models", "cnn", "--methods", "none"]
    common += ["--tagger", "textblob", "--vectors"]

    def stored():
        return {path: path.stat().st_mtime_ns for path in Path("runs").rglob("runs/*.json")}

    said, before = script("relations.py", *common, random_vectors("en")), stored()
    assert script("relations.py", *common, "vectors.txt") == said and stored() == before != {}
    said = script("relations.py", *common, "none")
    assert said.count("| Seeds | 1 |") == 2 and "with vectors none, tagger textblob, quick" in said


def test_a_launcher_gives_the_table_of_one_process_once(script, launcher):
    data = f"en={ROOT / 'examples/reviews.csv'}"
    arguments = ["--quick", "--workers", "1", "--data", data, "--fractions", "0.5", "1"]
    command = [*launcher, ROOT / "recipes/indic.py", *arguments, "-o", "launched"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == script("indic.py", *arguments), done.stderr
    assert Path("launched/quick/indic.csv").read_text() == Path("runs/indic/quick/indic.csv").read_text()


def test_swedish(script, corpora, encoder):
    data = ["--dalaj", corpora / "dalaj_v1", "--absabank", corpora / "absabank_imm"]
    tagger = corpora / "ud_sv_talbanken/sv_talbanken-ud-dev.conllu"
    stand_ins = ["--vectors", random_vectors("sv"), "--tagger", tagger, "--encoder", encoder, "--layer", 1]
    said = script("swedish.py", "--quick", "--implied-copies", *data, *stand_ins)
    assert len(results("swedish")) == 11 and "not run" not in said.split("table 3")[1]
    assert ",edda,0,240," in Path("runs/swedish/quick/deviation.csv").read_text()
    assert f"(table 1), with encoder {encoder.name}, layer 1, vectors vectors.txt" in said
    said = script("swedish.py", "--quick", "--dev", "--raw", *data, *stand_ins)
    assert len(results("swedish")) == 11 and "not run" not in said.split("on the dev rows")[1]


def test_swedish_from_the_hub(script, hub, encoder):
    words = top_n_list("sv", 20)
    pairs = Dataset.from_dict({"original sentence": words[:10], "corrected sentence": words[10:]})
    rated = Dataset.from_dict({"text": words, "label": [1.49, 2.5] * 10})
    dalaj = on_hub(hub, "team/dalaj", train=pairs, test=pairs.take(2))
    absabank = on_hub(hub, "team/suite", "absabank-imm", train=rated, test=rated.take(4))
    common = ["swedish.py", "--quick", "--encoder", encoder, "--layer", 1, "--methods", "duplicate"]
    script(*common, "--dalaj", dalaj, "--absabank", absabank, "--save-model")
    for data, labels in (("dalaj", "correct, incorrect"), ("absabank", "1, 3")):
        card = Path(f"runs/swedish/quick/model-{data}-svm/README.md").read_text()
        assert f"| training rows | 20 |\n| test rows | 4 |\n| labels | {labels} |" in card
    for option, source in (("--dalaj", absabank), ("--absabank", dalaj)):
        with pytest.raises(SystemExit, match=f"{option} needs"):
            script(*common, option, source)


def test_a_dalaj_pair_without_a_split_is_refused(script):
    Path("pairs.csv").write_text("original sentence,corrected sentence,split\na,b,Train\nc,d,\ne,f,test\n")
    with pytest.raises(SystemExit, match="--dalaj has the split ''"):
        script("swedish.py", "--dalaj", "pairs.csv", "--methods", "none")


def test_indic_reads_the_shared_tasks_files_and_answers_in_its_format(script):
    sentences = {"born_in": "राम का जन्म {} में हुआ।", "capital_of": "{} देश की राजधानी है।"}
    lines = [f"{text.format(n)}\t{label}\nnewline\n" for n in range(20) for label, text in sentences.items()]
    for lang in ("hi", "ta", "ml", "te", "kn"):
        Path(f"v1_train.{lang}").write_text("".join(lines), encoding="utf-8")
    Path("v1_test1.hi").write_text("सीता का जन्म\nnewline\nराजधानी\nnewline\n।\n", encoding="utf-8")
    said = script("indic.py", "--quick", "--workers", 1, "--iecsil", ".", "--frequent", 1)
    assert said.count("-v1_train | 36 | 100.0 |") == 5 and "85.62" in said
    answers = Path("runs/indic/quick/answers/v1_test1.hi").read_text().splitlines()
    assert len(answers) == 3 and set(answers) <= set(sentences)
    card = Path("runs/indic/quick/model-hi-v1_train-deep-cnn/README.md").read_text(encoding="utf-8")
    assert "indic.py --quick --workers 1 --iecsil . --frequent 1" in card
    tokenizer = Classifier.load("runs/indic/quick/model-hi-v1_train-deep-cnn").tokenizer
    assert tokenizer.tokenize("«राम», देश की राजधानी।") == ["राम", "की", "राजधानी"]


def test_indic_keeps_the_class_names_of_a_hub_data_set(script, hub):
    rows = ta.read(ROOT / "examples/relations.jsonl")
    source = on_hub(hub, "team/relations", train=rows.class_encode_column("relation"))
    script("indic.py", "--quick", "--save-model", "--first-90", "--data", f"en={source}")
    labels = Classifier.load("runs/indic/quick/model-en-relations-deep-cnn").labels
    assert set(labels) == set(rows["relation"])


@pytest.fixture
def tiny_defaults(monkeypatch, encoder):
    family = Family((Encoder(str(encoder)),), *[Encoder(str(encoder))] * 3)
    for name in "ENGLISH", "MULTILINGUAL":
        monkeypatch.setattr(encoders, name, family)


def test_the_default_model_gets_a_table_and_is_trained_once(script, corpora, tiny_defaults, encoder):
    for name, *data in (
        ("relations", "--semeval", corpora / "semeval2010_task8"),
        ("swedish", "--dalaj", corpora / "dalaj_v1"),
        ("indic", "--data", f"ml={corpora / 'inltk_headlines_ml'}"),
    ):
        said = script(f"{name}.py", "--quick", "--default", *data)
        file = Path(f"runs/{name}/quick/{name}-default.csv")
        written, (run,) = file.stat().st_mtime_ns, csv.DictReader(file.read_text().splitlines())
        assert f"| not run | {100 * float(run['score']):.1f} | `{encoder.name}` | 1 |" in said
        assert script(f"{name}.py", "--quick", "--default", *data) == said
        assert file.stat().st_mtime_ns == written


def test_intents(script, tiny_defaults):
    for split, rows in (("train_5", 10), ("test", 8), ("train", 20)):
        Path("moods", split).mkdir(parents=True)
        data = toy_tasks.sentences(rows, seed=rows)
        for file, column in (("seq.in", "text"), ("label", "label")):
            Path("moods", split, file).write_text("\n".join(data[column]))
    script("intents.py", "moods")
    card = Path("runs/intents/model-moods-cnn/README.md").read_text()
    assert "| teacher | model-moods-auto |" in card and "| unlabelled rows | 20 |" in card


def test_the_published_tables_are_those_of_the_result_files(script):
    import publish

    for path, text in publish.pages().items():
        assert path.read_text(encoding="utf-8") == text, "run recipes/publish.py"


@pytest.mark.parametrize("name", ["cnn", "att-blstm", "deep-cnn", "svm", "intents", "taught-cnn"])
def test_model_cards(name):
    card = ModelCard.load(ROOT / "model_cards" / f"{name}.md")
    assert card.data.pipeline_tag == "text-classification" and 0 < card.data.eval_results[0].metric_value < 1
    assert "python recipes/" in card.text

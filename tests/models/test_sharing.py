import json
import shutil
import subprocess
import sys
from pathlib import Path

import hub_stand_in
import pytest
import torch
import toy_tasks
from huggingface_hub import ModelCard
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

import hf_textaug as ta
from hf_textaug.models import Classifier, build, fit
from hf_textaug.models.card import without_paths

TEXT = "the <e2>jar</e2> holds an <e1>unseen coin</e1>"
# Loads each model first without this package, and then with it and without the repository's code.
STRANGER = """
import json, sys
sys.modules["hf_textaug"] = None
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

def logits(source, **options):
    model = AutoModelForSequenceClassification.from_pretrained(source, **options)
    inputs = AutoTokenizer.from_pretrained(source, **options)(sys.argv[1], return_tensors="pt")
    return [model(**inputs).logits.tolist(), model.get_input_embeddings().weight.requires_grad]

remote = [logits(source, trust_remote_code=True) for source in sys.argv[2:]]
label = pipeline("text-classification", sys.argv[2], trust_remote_code=True)(sys.argv[1])[0]["label"]
del sys.modules["hf_textaug"]
import hf_textaug.models
print(json.dumps([remote, [logits(source) for source in sys.argv[2:]], label]))
"""


def logits(classifier):
    inputs = classifier.tokenizer(TEXT, return_tensors="pt")
    return classifier.model.cpu().eval()(**inputs).logits.tolist()


def test_saved_and_pushed_models_give_identical_logits_in_a_new_process(
    trained, small, tmp_path, monkeypatch
):
    cnn, folder = trained
    models = {"me/cnn": cnn} | {
        f"me/{name}": build(toy_tasks.relations(), small(name)) for name in ("att-blstm", "encoder")
    }
    with hub_stand_in.serve() as hub:
        hub.connect(monkeypatch, tmp_path / "ours")
        for repo, classifier in models.items():
            assert classifier.push_to_hub(repo) == f"{hub.url}/{repo}"
        assert logits(Classifier.load("me/cnn")) == logits(cnn)
        with pytest.raises(ta.TextAugError, match="no model at 'me/none'"):
            Classifier.load("me/none")
        command = [sys.executable, "-c", STRANGER, TEXT, *models, folder]
        printed = subprocess.check_output(
            command, env=hub.environment(tmp_path / "theirs"), stdin=subprocess.DEVNULL
        )
    remote, local, label = json.loads(printed)
    trainable = [False, False, True, False]
    assert (
        remote
        == local
        == [list(pair) for pair in zip(map(logits, [*models.values(), cnn]), trainable, strict=True)]
    )
    assert [label] == cnn.predict([TEXT])
    for name, content in (file for files in hub.repos.values() for file in files.items()):
        assert name.endswith((".json", ".safetensors", ".py", ".md"))
        for secret in (hub_stand_in.TOKEN, str(tmp_path.parent), str(Path(__file__).parent)):
            assert secret.encode() not in content, name


def test_frozen_vectors_do_not_change_and_others_do(small, toy_vectors):
    for freeze in (True, False):
        made = fit(
            toy_tasks.sentences(), method="adversarial", settings=small(epochs=1, freeze=freeze)
        ).classifier
        row = made.model.get_input_embeddings().weight[made.tokenizer.convert_tokens_to_ids("the")]
        assert (row.tolist() == toy_vectors.embed(["the"])[0][0].tolist()) == freeze


def test_the_relation_pipeline_takes_any_layout_and_any_length(trained):
    classify = pipeline("relation-classification", model=str(trained[1]))
    marked = "<e1>box</e1> holds the <e2>coin</e2>"
    ranges = {"token": ["box", "holds", "the", "coin"], "h": {"pos": [0, 1]}, "t": {"pos": [3, 4]}}
    results = classify([marked, ranges, "the " * 900 + marked], batch_size=2)
    assert [result["label"] for result in results] == ["Holds(e1,e2)"] * 3
    assert results[0]["score"] == pytest.approx(results[1]["score"])
    with pytest.raises(ta.TextAugError, match="<e1> is missing"):
        classify("no entities")


def test_the_card_describes_the_run(trained):
    card = ModelCard.load(trained[1] / "README.md")
    (result,) = card.data.eval_results
    assert (result.metric_type, result.metric_value) == (
        "semeval_f1",
        trained[0].run["results"]["dev"]["score"],
    )
    for fact in ("conftest.py", "RandomNoise(p=1.0", "| epochs | 12 |", "holds training text", "## Limits"):
        assert fact in card.text


def test_labels_stay_text_in_the_card(small, tmp_path):
    nasty = {"good": "<script>a</script>", "bad": "[b](https://a.example) |\n# c"}
    fit(
        toy_tasks.sentences().map(lambda row: {"label": nasty[row["label"]]}),
        settings=small(epochs=1),
        output=tmp_path,
    )
    text = ModelCard.load(tmp_path / "README.md").text
    assert "script" in text and not any(markup in text for markup in ("<script", "[b]", "https://a", "\n# c"))


def test_paths_are_cut_to_their_names():
    assert without_paths({"a": "/home/me/v.bin", "b": "org/model"}) == "{'a': 'v.bin', 'b': 'org/model'}"
    assert without_paths("C:\\Users\\me\\train.csv") == "train.csv"


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("config.json", {"num_filterz": 3}, "num_filterz"),
        ("config.json", {"format_version": 99}, "Upgrade"),
        ("config.json", {"transformers_weights": "../other.safetensors"}, "outside their folder"),
        ("config.json", {"attn_implementation": "someone/kernel"}, "which is code"),
        ("config.json", {"model_type": "someone-elses"}, "custom code"),
        ("tokenizer_config.json", {"tokenizer_file": "../tokenizer.json"}, "outside their folder"),
        ("classifier.json", {"hook": "x"}, "Unknown setting"),
        ("classifier.json", {"schema": []}, "no sound .schema"),
        ("classifier.json", {"schema": {"texts": 3}}, "damaged"),
        ("config.json", {"id2label": dict(enumerate("abcd"))}, "not this model"),
        ("classifier.json", {"format_version": 99}, "Upgrade"),
    ],
)
def test_a_strangers_settings_are_checked(trained, tmp_path, file, change, message):
    path = shutil.copytree(trained[1], tmp_path / "model") / file
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ta.TextAugError, match=message):
        Classifier.load(path.parent)


def test_loading_runs_neither_the_folders_code_nor_a_pickle(trained, tmp_path):
    folder = shutil.copytree(trained[1], tmp_path / "model")
    for code in folder.glob("*.py"):
        code.write_text("raise SystemExit('this ran')")
    assert logits(Classifier.load(folder)) == logits(trained[0])
    (folder / "model.safetensors").unlink()
    torch.save(trained[0].model.state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(ta.TextAugError, match="safetensors"):
        Classifier.load(folder)


def test_a_model_of_format_1_still_loads():
    """The fixture was trained on `toy_tasks.relations`. Never regenerate it: add one for each new format."""
    folder = Path(__file__).parent / "format_1"
    expected = json.loads((folder / "expected.json").read_text())
    model = AutoModelForSequenceClassification.from_pretrained(folder)
    inputs = AutoTokenizer.from_pretrained(folder)(expected["text"], return_tensors="pt")
    assert model(**inputs).logits[0].tolist() == pytest.approx(expected["logits"], abs=1e-4)
    assert Classifier.load(folder).predict([expected["text"]]) == ["Holds(e1,e2)"]
    ta.attach(model)


@pytest.mark.parametrize(
    "name",
    ["checkpoint-500/weights", "checkpoint-notes.txt", "config.json", "README.md", "model-v1/a", "vocab.csv"],
)
def test_saving_never_replaces_a_users_file(trained, tmp_path, name):
    (file := tmp_path / name).parent.mkdir(exist_ok=True)
    file.write_text("{}")
    with pytest.raises(ta.TextAugError, match="Choose another folder"):
        trained[0].save(tmp_path)
    assert file.read_text() == "{}"


@pytest.mark.parametrize("model", ["cnn", "encoder"])
def test_saving_replaces_an_earlier_model(trained, small, tmp_path, model):
    build(toy_tasks.sentences(), small(model)).save(tmp_path)
    trained[0].save(tmp_path)
    assert Classifier.load(tmp_path).task == "relation"

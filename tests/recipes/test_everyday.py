import subprocess
from pathlib import Path

import hf_textaug as ta

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_map(script):
    original, variant = script("everyday/map_dataset.py", EXAMPLES / "reviews.csv").splitlines()[:2]
    assert original != variant and original.split("'label'")[1] == variant.split("'label'")[1]


def test_stream(script):
    script("everyday/stream.py", EXAMPLES / "reviews.csv", "out.parquet")
    assert len(ta.read("out.parquet")) == 3 * len(ta.read(EXAMPLES / "reviews.csv"))


def test_finetune(script, encoder):
    assert "eval_accuracy" in script("everyday/finetune_bert.py", EXAMPLES / "reviews.csv", encoder, "bert")
    assert Path("bert/model.safetensors").exists()


def test_finetune_under_a_launcher(launcher, encoder, tmp_path):
    recipe = EXAMPLES.parent / "recipes/everyday/finetune_bert.py"
    subprocess.run([*launcher, recipe, EXAMPLES / "reviews.csv", encoder, tmp_path], check=True)
    assert "adversarial" in (tmp_path / "config.json").read_text()


def test_a_tagger_with_lora(script, encoder):
    assert "eval_loss" in script("everyday/finetune_tagger.py", EXAMPLES / "annotated.jsonl", encoder, "lora")
    assert Path("lora/adapter_model.safetensors").exists()


def test_grid_search(script):
    assert "Best: {" in script("everyday/grid_search.py", EXAMPLES / "reviews.csv")


def test_setfit(script, encoder):
    assert "Accuracy: " in script("everyday/with_setfit.py", EXAMPLES / "reviews.csv", encoder, "setfit")


def test_sentence_transformers(script, encoder):
    script("everyday/with_sentence_transformers.py", EXAMPLES / "reviews.csv", encoder, "tuned")
    assert Path("tuned/modules.json").exists()


def test_relations_in_raw_text(script):
    text = "Nora Lind works for Saab in Linköping."
    printed = script("everyday/extract_relations.py", EXAMPLES / "documents.jsonl", "att-blstm", text)
    assert "Nora Lind works_for Saab" in printed


def test_share(script, hub):
    assert "<e1>" in script("everyday/share.py", EXAMPLES / "relations.jsonl", "me/relations")
    assert set(hub.repos) == {"me/relations", "me/relations-augmenter"}

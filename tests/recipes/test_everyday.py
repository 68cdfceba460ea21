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


def test_share(script, hub):
    assert "<e1>" in script("everyday/share.py", EXAMPLES / "relations.jsonl", "me/relations")
    assert set(hub.repos) == {"me/relations", "me/relations-augmenter"}

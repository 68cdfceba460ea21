"""A model on the Hub is pinned to one commit."""

import socket

import numpy as np
import pytest
import torch
from datasets.fingerprint import Hasher
from hub_stand_in import forget_commits
from transformers import BertConfig, BertForMaskedLM, BertTokenizer

import hf_textaug as ta
from hf_textaug.inference import checkpoint
from hf_textaug.lexicon import Checkpoint, Resource, encode

NAME = "me/encoder"
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "dog", "cat", "house"]


@pytest.fixture
def new_process(monkeypatch):
    def forget():
        forget_commits(monkeypatch)
        checkpoint._model.cache_clear()
        checkpoint._tokenizer.cache_clear()

    return forget


@pytest.fixture
def publish(hub, cache, tmp_path, monkeypatch, new_process):
    """Push a tiny model with these random weights, and return its commit."""
    monkeypatch.setattr("hf_textaug.lexicon.vectors.makers.ENGLISH_ENCODER", NAME)

    def push(seed):
        sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
        folder = tmp_path / f"model-{seed}"
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            BertForMaskedLM(BertConfig(vocab_size=len(PIECES), **sizes)).save_pretrained(folder)
        BertTokenizer({piece: row for row, piece in enumerate(PIECES)}).save_pretrained(folder)
        hub.repos[NAME] = {file.name: file.read_bytes() for file in folder.iterdir()}
        new_process()
        return hub.commit(NAME)

    return push


@pytest.mark.parametrize(
    "build", [lambda: ta.ContextualWords(model=NAME), lambda: ta.SimilarWords(lang="en")]
)
def test_a_new_revision_changes_the_fingerprint_but_not_a_saved_pipeline(
    build, publish, new_process, tmp_path
):
    publish(0)
    old = build()
    old.save_pretrained(tmp_path / "saved")
    new_process()
    assert Hasher.hash(build()) == Hasher.hash(old)
    publish(1)
    assert Hasher.hash(build()) != Hasher.hash(old)
    assert build().digest != old.digest
    assert ta.Augmenter.from_pretrained(tmp_path / "saved").digest == old.digest


def test_the_pinned_commit_is_loaded_though_the_branch_has_moved(publish, tmp_path):
    first = publish(0)
    old = Checkpoint(NAME)
    second = publish(1)
    assert (old.revision, Checkpoint(NAME).revision) == (first, second)
    for model, seed in (old, 0), (NAME, 1), (f"{NAME}@{first}", 0):
        assert np.array_equal(encode(["dog"], model, cache=True), encode(["dog"], tmp_path / f"model-{seed}"))
    assert Checkpoint(tmp_path / "model-0").revision is None


def test_a_name_saved_without_a_commit_stands_for_the_latest(publish, tmp_path):
    commit = publish(0)
    assert Resource.restore({"type": "Checkpoint", "hub": NAME}, tmp_path).revision == commit
    assert Resource.restore({"type": "Vectors", "default": "en"}, tmp_path) == ta.Vectors.default("en")


def test_a_warm_start_asks_the_hub_once(publish, new_process, hub):
    publish(0)
    ta.Vectors.default("en")
    new_process()
    hub.requests.clear()
    ta.Vectors.default("en"), ta.Vectors.default("en"), Checkpoint(NAME)
    assert len(hub.requests) == 1


def test_offline_the_downloaded_commit_serves(publish, new_process, hub, monkeypatch):
    commit = publish(0)
    expected = encode(["dog"], NAME)
    publish(1)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    hub.requests.clear()
    assert Checkpoint(NAME).revision == commit
    assert np.array_equal(encode(["dog"], NAME), expected)
    assert not hub.requests
    with pytest.raises(ta.TextAugError, match="Cannot load the model 'me/other'"):
        encode(["dog"], "me/other")


def test_a_silent_hub_is_not_waited_for(publish, new_process, monkeypatch):
    commit = publish(0)
    Checkpoint(NAME)
    new_process()
    monkeypatch.setattr("hf_textaug.inference.hub.SECONDS_IF_CACHED", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        template = f"http://127.0.0.1:{silent.getsockname()[1]}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        assert Checkpoint(NAME).revision == commit

import pytest
import torch
import toy_tasks
from transformers import BertConfig, BertModel, BertTokenizer

from hf_textaug.lexicon import Vectors
from hf_textaug.models import Settings, fit

SMALL = {
    "cnn": {"num_filters": 16},
    "att-blstm": {"hidden_size": 16},
    "deep-cnn": {"filters": [16, 16, 16, 16], "hidden_size": 16},
}


@pytest.fixture(scope="session")
def toy_vectors():
    return Vectors.load(toy_tasks.vectors())


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a BERT with random weights."""
    folder = tmp_path_factory.mktemp("encoder")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", *toy_tasks.words()]
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(pieces), max_position_embeddings=48, **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def small(toy_vectors, tiny_encoder):
    """Settings for a small model of a given kind; "encoder" is the tiny BERT."""

    def settings(model="cnn", options=(), **changes):
        chosen = {
            "vectors": toy_vectors,
            "epochs": 12,
            "batch_size": 16,
            "learning_rate": 0.02,
            "precision": "fp32",
        }
        if model == "encoder":
            model, chosen["learning_rate"] = tiny_encoder, 0.005
        return Settings(model=model, options=SMALL.get(model, {}) | dict(options), **chosen | changes)

    return settings


@pytest.fixture(scope="session")
def trained(small, tmp_path_factory):
    """A relation CNN and its folder. Tests may not change either."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    data = toy_tasks.relations()
    return fit(data, method="random-noise", settings=small(), output=folder, name=__file__).classifier, folder

"""A user's subclass of EmbeddingMethod."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import torch
from transformers import BertConfig, BertForSequenceClassification

import hf_textaug as ta
from hf_textaug.embedding import EmbeddingMethod

IDS, LABELS = torch.tensor([[1, 2, 0]]), torch.tensor([1])
TESTS = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(EmbeddingMethod, "registry", dict(EmbeddingMethod.registry))


@pytest.fixture
def model():
    sizes = {"hidden_size": 12, "intermediate_size": 4, "num_hidden_layers": 1}
    config = BertConfig(vocab_size=4, hidden_dropout_prob=0, attention_probs_dropout_prob=0, **sizes)
    return BertForSequenceClassification(config).train()


def define_shift():
    @dataclass(frozen=True, kw_only=True)
    class ShiftWords(EmbeddingMethod):
        by: float = 1

        def perturb(self, vectors, step):
            return vectors + self.by * step.choose(self.p)

    return ShiftWords


def test_it_is_applied_saved_and_attached_again_once_its_class_is_known(model, tmp_path):
    ta.attach(model, define_shift()(by=-3)).save_pretrained(tmp_path)
    del EmbeddingMethod.registry["shift-words"]
    loaded = BertForSequenceClassification.from_pretrained(tmp_path).train()
    with pytest.raises(ta.TextAugError, match=r"'shift-words'.*import its class"):
        ta.attach(loaded)
    define_shift()
    for words in (model.get_input_embeddings(), ta.attach(loaded).get_input_embeddings()):
        assert (words(IDS) - words.weight[IDS])[0, :, 0].tolist() == pytest.approx([-3, -3, 0])


def test_each_loss_hook_gets_what_its_own_method_prepared(model):
    @dataclass(frozen=True, kw_only=True)
    class Penalty(EmbeddingMethod):
        weight: float

        def prepare(self, setup):
            return self.weight * len(setup.table)

        def loss(self, loss, step):
            return loss + step.prepared

    plain = model(IDS, labels=LABELS).loss
    ta.attach(model, Penalty(weight=1), Penalty(weight=10))
    torch.testing.assert_close(model(IDS, labels=LABELS).loss, plain + 44)


def test_what_would_do_nothing_or_be_saved_wrongly_is_refused(model):
    class Misspelt(EmbeddingMethod):
        def perturbe(self, vectors, step): ...

    class OwnInit(define_shift()):
        def __init__(self, size): ...

    ta.attach(model, ta.Mixup())
    for methods, message in [
        (Misspelt(), r"Misspelt overrides no hook.*perturb\("),
        (OwnInit(3), "'size' would not be saved"),
        (define_shift()(by=torch.ones(12)), "JSON"),
        (ta.Mixup, r"Pass Mixup\(\)"),
        ([ta.Mixup(), ta.Mixup(alpha=1)], "only once"),
    ]:
        with pytest.raises(ta.TextAugError, match=message):
            ta.attach(model, methods)
    assert "misspelt" not in EmbeddingMethod.registry
    assert model.config.embedding_augmentation["methods"] == [ta.Mixup().to_dict()]
    with pytest.raises(ta.TextAugError, match="built-in"):
        type("Mixup", (ta.Mixup,), {})


@pytest.mark.parametrize(
    "folder", ["models/format_1", "released/format_1/entity-marker", "released/format_1/tagger"]
)
def test_methods_saved_in_format_1_attach(folder, model):
    saved = json.loads((TESTS / folder / "config.json").read_text())["embedding_augmentation"]
    model.config.embedding_augmentation = saved
    assert ta.attach(model).config.embedding_augmentation == saved
    assert model(IDS, labels=LABELS).loss.isfinite()


def test_the_methods_are_listed_and_made_without_torch():
    program = """
import sys
from hf_textaug.embedding import EmbeddingMethod
print(*sorted(method().name() for method in EmbeddingMethod.registry.values()))
print({"torch", "transformers", "hf_textaug.models", "hf_textaug.data", "hf_textaug.policy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).splitlines() == [
        "adversarial consistency extrapolation gaussian-noise interpolation mixup random-noise",
        "set()",
    ]

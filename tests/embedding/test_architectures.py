"""`attach` and the encoder's features on models that are not built like BERT, and on other devices."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import toy_tasks
import transformers as tf
from datasets import Dataset
from peft import LoraConfig, get_peft_model

import hf_textaug as ta
from hf_textaug.embedding.neighbours import Neighbours
from hf_textaug.inference import device
from hf_textaug.inference.encoder import encode
from hf_textaug.models import Classifier, Settings, fit
from hf_textaug.models.training.processes import Processes

SMALL = {
    "vocab_size": 30,
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}
HALVES = ("encoder", "decoder")
CONFIGS = {
    "bert-tuples": tf.BertConfig(**SMALL, return_dict=False),
    "bart": tf.BartConfig(
        vocab_size=30,
        d_model=16,
        **{f"{half}_{size}": 2 for half in HALVES for size in ("layers", "attention_heads", "ffn_dim")},
    ),
    "t5": tf.T5Config(
        vocab_size=30, d_model=16, d_kv=8, d_ff=8, num_layers=1, eos_token_id=2, decoder_start_token_id=0
    ),
    "xlnet": tf.XLNetConfig(vocab_size=30, d_model=16, n_layer=1, n_head=2, d_inner=8),
    "gemma": tf.Gemma3TextConfig(**SMALL, num_key_value_heads=1, head_dim=8),
}
BATCH = {
    "input_ids": torch.tensor([[7, 8, 9, 10, 2], [11, 12, 13, 14, 2], [6, 7, 8, 9, 2]]),
    "labels": torch.tensor([0, 1, 0]),
}


def model_of(config):
    torch.manual_seed(0)
    return tf.AutoModelForSequenceClassification.from_config(config).train()


def loss_of(model):
    torch.manual_seed(0)
    return model(**BATCH)[0]


@pytest.mark.parametrize("method", ["auto", ta.Interpolation(pos=None), "mixup+consistency"])
@pytest.mark.parametrize("name", CONFIGS)
def test_methods_change_the_loss(name, method):
    model = model_of(CONFIGS[name])
    plain, kind = loss_of(model), type(model(**BATCH))
    changed = loss_of(ta.attach(model, method))
    changed.backward()
    assert changed.isfinite() and changed != plain and type(model(**BATCH)) is kind


def test_gemmas_centroids_are_scaled_like_its_words():
    model = ta.attach(model_of(CONFIGS["gemma"]), ta.Interpolation(pos=None, strength=1, neighbours=1))
    table = model.get_input_embeddings()
    words = table.forward(torch.arange(30))
    assert torch.cdist(table(BATCH["input_ids"])[0], words).min(1).values.max() < 1e-3


def test_lora_takes_methods_before_and_after():
    def lora(model):
        return get_peft_model(model, LoraConfig(task_type="SEQ_CLS"))

    models = [model_of(tf.BertConfig(**SMALL)) for _ in range(3)]
    plain, after, before = (
        lora(models[0]),
        ta.attach(lora(models[1]), "auto"),
        lora(ta.attach(models[2], "auto")),
    )
    assert loss_of(plain) != loss_of(after) == loss_of(before)


def test_a_wrapper_that_skips_the_hooks_is_refused():
    with pytest.raises(ta.TextAugError, match="outermost model"):
        ta.attach(model_of(tf.BertConfig(**SMALL)), "auto").forward(**BATCH)


def test_the_adversarial_direction_survives_fp16():
    directions = []

    class NoteGradient(ta.Adversarial):
        def loss(self, loss, step):
            directions.append(
                step.gradient(loss * 1e-5).flatten()
            )  # as small as that of a well-trained model
            return loss

    config = tf.BertConfig(**SMALL, hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    model = ta.attach(model_of(config), NoteGradient())
    for half in (False, True):
        with torch.autocast("cpu", torch.float16, enabled=half):
            loss_of(model)
    assert torch.cosine_similarity(*(1e9 * each for each in directions), dim=0) > 0.99


def test_replicas_may_share_their_neighbours():
    table, ids = torch.randn(2000, 8), torch.arange(2000).view(8, -1)
    shared = Neighbours(table, 3, [], None)
    with ThreadPoolExecutor(4) as pool:
        assert torch.equal(torch.stack(list(pool.map(shared, ids))), Neighbours(table, 3, [], None)(ids))


@pytest.mark.parametrize(("visible", "index"), [(4, 3), (1, 0)])
def test_each_process_takes_its_own_gpu(monkeypatch, visible, index):
    monkeypatch.setenv("LOCAL_RANK", "3")
    for name, value in {"is_available": True, "init": None, "device_count": visible}.items():
        monkeypatch.setattr(torch.cuda, name, lambda value=value: value)
    assert device.best_device() == Processes.joined(alone=True).device == torch.device("cuda", index)


def test_apples_gpu_is_chosen(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert (device.best_device().type, device.fast_dtype(device.best_device())) == ("mps", torch.float32)


def test_the_precision_that_is_asked_for_is_the_one_used(monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "0")
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "bf16")
    seen = set()

    class NotePrecision(ta.EmbeddingMethod):
        def perturb(self, vectors, step):
            seen.add(torch.is_autocast_enabled(vectors.device.type))
            return vectors

    settings = Settings(vectors="none", epochs=1, precision="fp32")
    model = fit(toy_tasks.sentences(), method=NotePrecision(), settings=settings).classifier
    assert seen == {False} and model.run["settings"]["precision"] == "fp32"


def test_a_layer_of_modernbert_is_its_hidden_state(tmp_path):
    tokenizer = tf.BertTokenizer(
        vocab={piece: n for n, piece in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "a"])}
    )
    ids = dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"), 0)
    model = tf.ModernBertModel(tf.ModernBertConfig(**SMALL | {"num_hidden_layers": 3}, **ids)).eval()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    states = model(torch.tensor([[2, 4, 4, 3]]), output_hidden_states=True).hidden_states
    for layer in (1, 2, 3):
        expected = states[layer].mean(1).detach()
        np.testing.assert_allclose(encode(["a a"], tmp_path, layer=layer, exact=True), expected, atol=1e-5)


@pytest.mark.parametrize("model", ["encoder", "svm"])
def test_bertweets_tokenizer_and_pickled_weights(tmp_path, model):
    (folder := tmp_path / "encoder").mkdir()
    (folder / "vocab.txt").write_text("".join(f"{piece} 1\n" for piece in ["a", "b", "ab", "a@@", "b@@"]))
    (folder / "bpe.codes").write_text("a b</w> 1\n")
    tf.BertweetTokenizer(str(folder / "vocab.txt"), str(folder / "bpe.codes")).save_pretrained(folder)
    encoder = tf.RobertaModel(tf.RobertaConfig(**SMALL))
    encoder.save_pretrained(folder)
    settings = Settings(model="svm", options={"encoder": str(folder)})
    if model == "encoder":
        (folder / "model.safetensors").unlink()
        torch.save(encoder.state_dict(), folder / "pytorch_model.bin")
        settings = Settings(model=str(folder), epochs=1)
    rows = Dataset.from_dict(
        {"text": ["ab a", "b ba"] * 4, "text_pair": ["a", "b"] * 4, "label": ["x", "y"] * 4}
    )
    trained = fit(rows, settings=settings, output=tmp_path / "model").classifier
    np.testing.assert_allclose(
        Classifier.load(tmp_path / "model").predict_proba(rows), trained.predict_proba(rows), 1e-4
    )


@pytest.mark.parametrize(
    ("settings", "models", "prefixes", "codes"),
    [
        ({"lang": "ar"}, ["opus-mt-ar-en", "opus-mt-en-ar"], ("", ">>ara<< "), None),
        ({"lang": "pt"}, ["m2m100_418M"] * 2, ("", ""), ("pt", "en")),
        ({"lang": "en", "via": "th"}, ["m2m100_418M"] * 2, ("", ""), ("en", "th")),
    ],
)
def test_default_translators_are_ones_that_exist(hub, settings, models, prefixes, codes):
    made = ta.BackTranslate(**settings)
    assert [model.source.partition("/")[2] for model in (made.forward, made.backward)] == models
    assert (made.prefixes, made.codes) == (prefixes, codes)

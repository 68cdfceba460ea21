import copy
import math

import pytest
import torch
import toy_tasks
from scipy import stats
from torch.nn import functional
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

import hf_textaug as ta
from hf_textaug.embedding import Consistency, EmbeddingMethod
from hf_textaug.models import CnnConfig, CnnForSequenceClassification, build, word_tokenizer

# Padding, a word, its three nearest neighbours with the centroid (4, 1), and a far word.
TABLE = [[0.0, 0.0], [2.0, 0.0], [3.0, 1.0], [4.0, -1.0], [5.0, 3.0], [-1.0, 0.5]]
NAMES = {
    name: kind for name, kind in EmbeddingMethod.registry.items() if kind.__module__.startswith("hf_textaug")
}
IDS, LABELS = torch.tensor([[1, 2, 3], [4, 5, 0]]), torch.tensor([0, 1])


def cnn(table=TABLE, frozen=True):
    torch.manual_seed(0)
    table = torch.as_tensor(table).clone()
    config = CnnConfig(
        vocab_size=len(table),
        embedding_dim=table.shape[1],
        freeze_embeddings=frozen,
        marker_ids=None,
        dropout=0,
        embedding_dropout=0,
    )
    return CnnForSequenceClassification(config, table).train()


def vectors_seen(model, ids=IDS, **inputs):
    """The loss, and the word vectors of each pass that the model made for it."""
    seen = []
    hook = model.get_input_embeddings().register_forward_hook(
        lambda module, args, out: seen.append(out.detach())
    )
    loss = model(ids, **inputs).loss
    hook.remove()
    return loss, seen


def loss_on(vectors, labels, reduction="mean"):
    """The loss of an unhooked model that is given these vectors for IDS."""
    model = cnn()
    model.get_input_embeddings().register_forward_hook(lambda *unused: vectors)
    return functional.cross_entropy(model(IDS).logits, labels, reduction=reduction)


@pytest.mark.parametrize(
    ("method", "by_hand"),
    [
        (ta.Interpolation(pos=None), [2.5, 0.25]),  # ((4, 1) - (2, 0)) * 0.25 + (2, 0)
        (ta.Extrapolation(pos=None), [1.5, -0.25]),  # ((2, 0) - (4, 1)) * 0.25 + (2, 0)
        (ta.Extrapolation(pos=None, strength=0.5), [1.0, -0.5]),
        (ta.Interpolation(pos=None, strength=1, neighbours=1), [4.0, -1.0]),
    ],
)
def test_equations_1_and_2(method, by_hand):
    _, (seen,) = vectors_seen(ta.attach(cnn(), method))
    assert seen[0, 0].tolist() == pytest.approx(by_hand)


def test_only_nouns_adjectives_and_adverbs_move():
    text = "the dog quickly ate green apples"
    tokenizer = word_tokenizer([text])
    model, ids = cnn(torch.randn(len(tokenizer), 8)), tokenizer(text, return_tensors="pt")["input_ids"]
    plain = model.get_input_embeddings()(ids)
    _, (seen,) = vectors_seen(ta.attach(model, ta.Interpolation(), tokenizer=tokenizer, lang="en"), ids)
    assert (seen != plain).any(2).tolist() == [[False, True, True, False, True, True]]
    with pytest.raises(ta.TextAugError, match="lang="):
        ta.attach(model, ta.Interpolation(), tokenizer=tokenizer)


def test_a_tagger_reads_each_word_in_its_sentence(tmp_path):
    sentences = ["they/PRON can/AUX fish/VERB", "a/DET can/NOUN of/ADP fish/NOUN"]
    lines = [
        "".join(
            "{}\t{}\t_\t{}\t_\t_\t0\t_\t_\t_\n".format(i + 1, *w.split("/")) for i, w in enumerate(s.split())
        )
        for s in sentences * 5
    ]
    (tmp_path / "train.conllu").write_text("\n".join(lines))
    texts = ["they can fish", "a <e1>can</e1> of <e2>fish</e2>"]
    tokenizer = word_tokenizer(texts)
    model = cnn(torch.randn(len(tokenizer), 8))
    model.config.marker_ids = (2, 3, 4, 5)
    ids = tokenizer(texts, padding=True, return_tensors="pt")["input_ids"]
    plain = model.get_input_embeddings()(ids)
    ta.attach(model, ta.Interpolation(), tokenizer=tokenizer, tagger=tmp_path / "train.conllu")
    moved = (vectors_seen(model, ids)[1][0] != plain).any(2)
    assert [tokenizer.decode(row[kept]) for row, kept in zip(ids, moved, strict=True)] == ["", "can fish"]


def noise_of(method):
    model = ta.attach(cnn(torch.full((2, 100), 2.0)), method)
    return vectors_seen(model, torch.ones(10, 40, dtype=torch.long))[1][0].flatten() - 2


def test_equation_3_follows_its_distribution():
    noise = noise_of(ta.RandomNoise())
    kept = noise[noise != 0]
    assert len(kept) / len(noise) == pytest.approx(0.3, abs=0.01)
    assert kept.min() > 0 and kept.max() <= 0.3 + 1e-6
    # By hand: (phi(0) - phi(0.3)) / (Phi(0.3) - Phi(0)) = (0.39894 - 0.38139) / 0.11791
    assert kept.mean() == pytest.approx(0.1489, abs=0.003)
    assert stats.kstest(kept, stats.truncnorm(0, 0.3).cdf).pvalue > 0.01
    wide = noise_of(ta.RandomNoise(high=2, keep=1))  # where a truncated normal is far from uniform
    assert stats.kstest(wide, stats.truncnorm(0, 2).cdf).pvalue > 0.01


@pytest.mark.parametrize(("multiplicative", "std"), [(False, 0.1), (True, 0.2)])
def test_gaussian_noise_follows_its_distribution(multiplicative, std):
    assert (
        stats.kstest(noise_of(ta.GaussianNoise(multiplicative=multiplicative)), stats.norm(0, std).cdf).pvalue
        > 0.01
    )


def test_p_is_the_share_of_rows_and_each_step_draws_anew():
    model, ids = ta.attach(cnn(), ta.GaussianNoise(p=0.25)), torch.ones(1000, 2, dtype=torch.long)
    first, second = ((vectors_seen(model, ids)[1][0] != torch.tensor(TABLE[1])).any(2) for _ in range(2))
    assert torch.equal(first[:, 0], first[:, 1]) and not torch.equal(first, second)
    assert first.float().mean() == pytest.approx(0.25, abs=0.04)


def test_an_appended_copy_leaves_the_row_itself_alone():
    model, plain = ta.attach(cnn(), ta.GaussianNoise(std=1), append=True), torch.tensor(TABLE)[IDS]
    loss, (seen,) = vectors_seen(model, labels=LABELS)
    assert torch.equal(seen[:2], plain) and (seen[2:] != plain).any(2).tolist() == (IDS > 0).tolist()
    torch.testing.assert_close(loss, (loss_on(plain, LABELS) + loss_on(seen[2:], LABELS)) / 2)
    assert model(IDS, labels=LABELS).logits.shape == (2, 2)
    _, (seen,) = vectors_seen(model, labels=LABELS, copy=torch.tensor([1, 0]))
    assert (seen != plain).flatten(1).any(1).tolist() == [True, False]


def test_an_appended_copy_keeps_its_noise_in_every_batch():
    model = ta.attach(cnn(), ta.GaussianNoise(), append=True)

    def noise(ids, copy):
        ids = torch.tensor(ids)
        _, (seen,) = vectors_seen(model, ids, labels=LABELS, copy=torch.tensor(copy))
        return seen - torch.tensor(TABLE)[ids]

    first, later = noise([[1, 1], [1, 1]], [1, 2]), noise([[1, 1, 2], [1, 1, 0]], [1, 1])
    assert torch.equal(first[0], later[1, :2])
    assert len(torch.cat([*first, later[0]]).unique(dim=0)) == 7  # another copy, row or place, other noise


def test_mixup_blends_vectors_and_labels_alike(monkeypatch):
    monkeypatch.setattr(
        ta.Mixup, "draw", lambda self, rows: (torch.tensor([1, 0]), torch.tensor([0.3, 0.25]))
    )
    loss, (seen,) = vectors_seen(ta.attach(cnn(), ta.Mixup()), labels=LABELS)
    by_hand = [[[2.9, 0.9], [1.8, 0.85], [4.0, -1.0]], [[4.25, 2.25], [0.0, 0.625], [0.0, 0.0]]]
    torch.testing.assert_close(seen, torch.tensor(by_hand))
    shares = torch.tensor([0.3 * 2 / 3, 0.25])  # the second row has a word for only two of the first's three
    own, other = loss_on(seen, LABELS, "none"), loss_on(seen, LABELS.flip(0), "none")
    torch.testing.assert_close(loss, ((1 - shares) * own + shares * other).mean())


@pytest.mark.parametrize("frozen", [True, False])
def test_adversarial_steps_along_the_gradient_and_trains_on_both(frozen):
    plain = torch.tensor(TABLE)[IDS].requires_grad_()
    (gradient,) = torch.autograd.grad(clean := loss_on(plain, LABELS), plain)
    lengths = torch.tensor([(2 + math.sqrt(10) + math.sqrt(17)) / 3, (math.sqrt(34) + math.sqrt(1.25)) / 2])
    moved = plain + 0.1 * lengths[:, None, None] * gradient / gradient.norm(dim=(1, 2), keepdim=True)
    model = ta.attach(cnn(frozen=frozen), ta.Adversarial(epsilon=0.1))
    loss, (_, seen) = vectors_seen(model, labels=LABELS)
    torch.testing.assert_close(seen, moved)
    torch.testing.assert_close(loss, (clean + loss_on(moved, LABELS)) / 2)
    assert loss > clean and all(weight.grad is None for weight in model.parameters())
    loss.backward()
    assert (model.get_input_embeddings().weight.grad is None) == frozen


@pytest.mark.parametrize("frozen", [True, False])
@pytest.mark.parametrize("others", [[], [Consistency()]])
def test_a_shared_backward_pass_gives_the_same_loss_and_gradients(frozen, others):
    def step(**extra):
        model = ta.attach(cnn(frozen=frozen), ta.Adversarial(), others)
        (loss := model(IDS, labels=LABELS, **extra).loss).backward()
        return loss.detach(), [weight.grad for weight in model.parameters() if weight.requires_grad]

    early = []
    torch.testing.assert_close(step(backward=lambda loss: early.append(loss.backward())), step())
    assert len(early) == (not others)


def test_consistency_adds_the_divergence_of_a_row_and_its_variant():
    loss = ta.attach(cnn(), Consistency(weight=2))(IDS, labels=torch.tensor([1, 1]), paired=True).loss
    first, second = cnn()(IDS).logits.softmax(1).detach()
    divergence = (stats.entropy(first, second) + stats.entropy(second, first)) / 2
    assert loss.item() == pytest.approx(
        -(first[1].log() + second[1].log()).item() / 2 + 2 * divergence, rel=1e-4
    )


@pytest.mark.parametrize("name", NAMES)
def test_each_method_acts_in_training_only_and_skips_padding(name):
    method = NAMES[name](**{"pos": None} if "polation" in name else {})
    extra = [ta.GaussianNoise()] * (name == "consistency")  # two equal passes would agree
    model, plain = ta.attach(cnn(), method, *extra), cnn()(IDS, labels=LABELS).loss
    results = [vectors_seen(model, labels=LABELS) for _ in range(8)]
    assert any(loss != plain for loss, _ in results)
    assert not any(vectors[-1, -1].any() for _, seen in results for vectors in seen)
    assert model.eval()(IDS, labels=LABELS).loss == plain
    assert ta.detach(model).train()(IDS, labels=LABELS).loss == plain
    assert "embedding_augmentation" not in model.config.to_dict()


def test_the_layer_is_saved_in_the_config(tmp_path):
    ta.attach(cnn(), ta.Interpolation(strength=1, neighbours=1, pos=None)).save_pretrained(tmp_path)
    model = ta.attach(AutoModelForSequenceClassification.from_pretrained(tmp_path)).train()
    assert vectors_seen(copy.deepcopy(model))[1][0][0, 0].tolist() == [4, -1]
    model.config.embedding_augmentation["methods"][0]["power"] = 2
    with pytest.raises(ta.TextAugError, match="Unknown setting of interpolation 'power'"):
        ta.attach(model)


def test_mistakes_are_refused():
    with pytest.raises(ta.TextAugError, match="label_smoothing_factor"):
        ta.attach(cnn(), ta.Mixup())(IDS)
    with pytest.raises(ta.TextAugError, match="online"):
        ta.attach(cnn(), ta.RandomSwap())
    with pytest.raises(ta.TextAugError, match="p must lie from 0 to 1"):
        ta.RandomNoise(p=2)


def test_every_method_at_once_on_tags(small):
    built = build(data := toy_tasks.tags(8), small("att-blstm"))
    model = ta.attach(built.model, ta.RandomNoise(), ta.Mixup(), ta.Adversarial(), Consistency(p=0.5)).train()
    output = model(**(batch := built.collator(data.to_list())))
    assert output.loss.isfinite() and output.logits.shape[:2] == batch["labels"].shape


def test_bert_learns_with_the_layer_under_a_stock_trainer(tiny_encoder, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder)
    data = toy_tasks.sentences().class_encode_column("label").map(lambda row: tokenizer(row["text"]))
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_pretrained(tiny_encoder)
    methods = (
        ta.Extrapolation(),
        ta.GaussianNoise(multiplicative=True),
        ta.Mixup(),
        ta.Adversarial(epsilon=0.1),
    )
    ta.attach(model, *methods, append=True, tokenizer=tokenizer, lang="en")
    arguments = TrainingArguments(
        tmp_path, learning_rate=5e-3, num_train_epochs=14, use_cpu=True, save_strategy="no"
    )
    trainer = Trainer(model, arguments, train_dataset=data, processing_class=tokenizer)
    trainer.train()
    assert trainer.evaluate(data)["eval_loss"] < 0.3

"""The methods on several labels, on a number and on pairs."""

import math

import pytest
import torch
from transformers import BertConfig, BertForSequenceClassification, Trainer, TrainingArguments

import hf_textaug as ta
from hf_textaug.embedding.objectives import Classes, Number, SeveralLabels

IDS = torch.tensor([[1, 2, 3], [4, 5, 6]])
LOG3 = math.log(3)  # the logit of 3/4
PROBLEMS = {
    "single_label_classification": (2, torch.tensor([0, 1])),
    "multi_label_classification": (2, torch.tensor([[1.0, 1.0], [0.0, 1.0]])),
    "regression": (1, torch.tensor([1.0, 5.0])),
}


def bert(num_labels, **config):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    steady = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0, "initializer_range": 0.2}
    return BertForSequenceClassification(
        BertConfig(vocab_size=8, num_labels=num_labels, **sizes, **steady, **config)
    ).train()


def predicting(logits, **config):
    """A BERT whose head gives these logits."""
    model = bert(len(logits[0]), **config)
    model.classifier.register_forward_hook(lambda module, args, out: out * 0 + torch.tensor(logits))
    return model


@pytest.mark.parametrize(
    ("objective", "logits", "labels", "other_logits", "loss", "divergence"),
    [
        (Classes(), [LOG3, 0], 0, [0.0, 0], math.log(4 / 3), LOG3 / 8),
        (SeveralLabels(), [LOG3, 0], [0.0, 1], [0.0, 0], math.log(4 * 2) / 2, LOG3 / 16),
        (Number(scale=2), [4.0], 1.0, [3.0], 9 / 4, 1 / 4),
    ],
)
def test_losses_and_divergences_by_hand(objective, logits, labels, other_logits, loss, divergence):
    logits, labels, other_logits = (torch.tensor([value]) for value in (logits, labels, other_logits))
    assert objective.loss(logits, labels).tolist() == pytest.approx([loss])
    assert objective.divergence(logits, other_logits).tolist() == pytest.approx([divergence])
    assert objective.divergence(other_logits, logits).tolist() == pytest.approx([divergence])


@pytest.mark.parametrize(
    ("logits", "labels", "config", "by_hand"),
    [
        # The first label becomes 3/4 and 1/2, and both rows predict 3/4. The second stays 1.
        (
            [[LOG3, 0.0], [LOG3, 0.0]],
            [[1.0, 1.0], [0.0, 1.0]],
            {},
            (1.25 * math.log(4 / 3) + 0.75 * math.log(4) + 2 * math.log(2)) / 4,
        ),
        # The labels become 2 and 3.
        ([[0.0], [1.0]], [1.0, 5.0], {}, (2**2 + 2**2) / 2),
        ([[0.0], [1.0]], [[1.0], [5.0]], {"label_scale": 4}, (2**2 + 2**2) / 2 / 4**2),
    ],
)
def test_mixup_blends_labels_by_hand(logits, labels, config, by_hand, monkeypatch):
    monkeypatch.setattr(
        ta.Mixup, "draw", lambda self, rows: (torch.tensor([1, 0]), torch.tensor([0.25, 0.5]))
    )
    model = ta.attach(predicting(logits, **config), ta.Mixup())
    assert model(IDS, labels=torch.tensor(labels)).loss.item() == pytest.approx(by_hand)


@pytest.mark.parametrize(
    ("logits", "labels", "divergence"),
    [([[LOG3, 0.0], [0.0, 0.0]], [[1.0, 0.0]] * 2, LOG3 / 16), ([[1.0], [4.0]], [2.0, 2.0], 9)],
)
def test_consistency_by_hand(logits, labels, divergence):
    plain = predicting(logits)(IDS, labels=torch.tensor(labels)).loss.item()
    model = ta.attach(predicting(logits), ta.Consistency(weight=2))
    loss = model(IDS, labels=torch.tensor(labels), paired=True).loss.item()
    assert loss == pytest.approx(plain + 2 * divergence)


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("rows", [1, 2])
def test_methods_that_treat_no_row_give_the_models_own_loss(problem, rows):
    num_labels, labels = PROBLEMS[problem]
    inputs = {"input_ids": IDS, "token_type_ids": torch.tensor([[0, 0, 1], [0, 1, 1]]), "labels": labels}
    inputs = {name: value[:rows] for name, value in inputs.items()}
    plain = bert(num_labels)(**inputs)
    model = ta.attach(bert(num_labels), ta.Mixup(p=0), ta.Adversarial(p=0), ta.Consistency(), append=True)
    output = model(**inputs)
    torch.testing.assert_close((output.loss, output.logits), (plain.loss, plain.logits))


@pytest.mark.parametrize("problem", PROBLEMS)
def test_adversarial_raises_the_loss(problem):
    num_labels, labels = PROBLEMS[problem]
    model = ta.attach(bert(num_labels), ta.Adversarial())
    assert model(IDS, labels=labels).loss > bert(num_labels)(IDS, labels=labels).loss


@pytest.mark.parametrize("problem", PROBLEMS)
def test_bert_learns_pairs_under_a_stock_trainer(problem, tmp_path):
    """The two kinds of row differ only in where their second text begins."""
    num_labels, labels = PROBLEMS[problem]
    segments = [[0, 0, 0, 1], [0, 1, 1, 1]]
    rows = [
        {"input_ids": [1, 2, 3, 4], "token_type_ids": segment, "labels": label}
        for segment, label in zip(segments, labels.tolist(), strict=True)
    ]
    methods = ta.GaussianNoise(multiplicative=True), ta.Mixup(), ta.Adversarial(), ta.Consistency()
    model = ta.attach(bert(num_labels), *methods, append=True)
    arguments = TrainingArguments(
        tmp_path, learning_rate=0.01, max_steps=120, use_cpu=True, save_strategy="no"
    )
    trainer = Trainer(model, arguments, train_dataset=rows * 16)
    trainer.train()
    assert model.config.problem_type == problem
    assert trainer.evaluate(rows)["eval_loss"] < 0.2

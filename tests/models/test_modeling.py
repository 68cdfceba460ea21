import pytest
import torch
import toy_tasks
from torch.nn import functional

from hf_textaug.models import (
    CnnConfig,
    CnnForSequenceClassification,
    DeepCnnConfig,
    DeepCnnForSequenceClassification,
    build,
    word_tokenizer,
)
from hf_textaug.models.networks.layers import Convolution, Dropout, max_over_words

ODD = [
    "<e2>jar</e2> holds <e1>the old coin</e1> there",
    "a <e1> </e1> box <e2>jar</e2>",
    "<e1></e1><e2></e2>",
]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(
    ("model", "task", "options"),
    [
        ("cnn", "relations", {"lexical_features": True, "lexical_context": True}),
        ("cnn", "relations", {"position_indicators": False, "kernel_size": 4}),
        ("cnn", "sentences", {}),
        ("att-blstm", "relations", {"lexical_features": True}),
        ("att-blstm", "relations", {"position_dim": 0}),
        ("att-blstm", "relations", {"position_indicators": False}),
        ("att-blstm", "sentences", {}),
        ("att-blstm", "tags", {}),
        ("deep-cnn", "relations", {}),
        ("deep-cnn", "sentences", {}),
    ],
)
def test_padding_never_changes_a_prediction(small, model, task, options, side):
    built = build(getattr(toy_tasks, task)(), small(model, options))
    texts = ODD if task == "relations" else ["great", "the old dull box and then again a jar", "a box"]
    batch = built.tokenizer(
        texts, padding="max_length", max_length=21, padding_side=side, return_tensors="pt"
    )
    together = built.model.eval()(**batch).logits
    for text, logits, mask in zip(texts, together, batch["attention_mask"], strict=True):
        alone = built.model(**built.tokenizer(text, return_tensors="pt")).logits[0]
        torch.testing.assert_close(logits[mask.bool()] if task == "tags" else logits, alone)


def test_padding_never_changes_an_encoders_prediction(small):
    built = build(toy_tasks.relations(), small("encoder"))
    together = built.model.eval()(**built.tokenizer(ODD, padding=True, return_tensors="pt")).logits
    alone = torch.cat([built.model(**built.tokenizer(text, return_tensors="pt")).logits for text in ODD])
    torch.testing.assert_close(together, alone)


@pytest.mark.parametrize(
    ("indicators", "text", "to_first", "to_second"),
    [
        (False, ODD[0], [-2, -1, 0, 0, 0, 1], [0, 1, 2, 3, 4, 5]),
        (False, ODD[1], [-1, 1, 2], [-2, -1, 0]),
        (True, ODD[1], [-2, -1, 1, 2, 3, 4, 5], [-5, -4, -3, -2, -1, 0, 1]),
    ],
)
def test_distances_to_long_empty_and_reversed_entities(small, indicators, text, to_first, to_second):
    built = build(toy_tasks.relations(), small("cnn", {"position_indicators": indicators}))
    seen = built.model.embedding(built.tokenizer(text, return_tensors="pt")["input_ids"], None)
    assert seen.distances[seen.mask].T.tolist() == [to_first, to_second]


@pytest.mark.parametrize("indicators", [False, True])
def test_lexical_features_are_the_entities_and_their_neighbours(small, toy_vectors, indicators):
    options = {"position_indicators": indicators, "lexical_features": True, "lexical_context": True}
    built = build(toy_tasks.relations(), small("cnn", options))
    ids = built.tokenizer("a <e1>old coin</e1> holds the <e2>jar</e2>", return_tensors="pt")["input_ids"]
    features = built.model.eval().encode(built.model.embedding(ids, None))[0, 16:].view(6, 16)
    old, coin, jar, a, the, holds = torch.tensor(
        toy_vectors.embed(["old", "coin", "jar", "a", "the", "holds"])[0]
    )
    torch.testing.assert_close(features, torch.stack([(old + coin) / 2, jar, a, the, holds, 0 * a]))


def test_the_model_names_a_row_without_an_entity(small):
    built = build(toy_tasks.relations(), small())
    with pytest.raises(ValueError, match=r"Row 1 .* <e2> 0 times"):
        built.model(**built.tokenizer([ODD[0], "<e1>box</e1>"], padding=True, return_tensors="pt"))


def test_a_new_deep_cnn_tells_sentences_apart():
    """With torch's own initial weights, the biases drown the words and training stalls."""
    torch.manual_seed(0)
    model = DeepCnnForSequenceClassification(DeepCnnConfig(vocab_size=500, marker_ids=None)).eval()
    logits = model(torch.randint(1, 500, (20, 12))).logits
    assert logits.std(0).mean() > 0.1 * logits.abs().mean()


@pytest.mark.parametrize("words", [0, 1, 2])
def test_the_deep_cnn_has_the_papers_shape_and_takes_short_sentences(words):
    model = DeepCnnForSequenceClassification(DeepCnnConfig(vocab_size=9))
    shapes = [(layer.kernel_size, layer.out_features) for layer in model.convolutions]
    assert shapes[:2] == [(7, 756), (7, 756)] and [size for size, _ in shapes[2:]] == [3, 3]
    assert model(torch.full((2, words), 7)).logits.isfinite().all()


def test_the_convolution_is_torchs():
    layer, values = Convolution(5, 4, 3), torch.randn(2, 6, 5)
    weight = layer.weight.view(4, 3, 5).transpose(1, 2)
    expected = functional.conv1d(values.transpose(1, 2), weight, layer.bias, padding=1).transpose(1, 2)
    torch.testing.assert_close(layer(values), expected)


def test_the_short_backward_pass_gives_torchs_gradients():
    layer, values = Convolution(5, 7, 3), torch.randn(3, 6, 5, requires_grad=True)
    mask, weights = torch.arange(6) < torch.tensor([[6], [2], [0]]), torch.randn(3, 7)
    short, full = (
        torch.autograd.grad(
            (max_over_words(layer(values, short), mask) * weights).sum(), [values, *layer.parameters()]
        )
        for short in (True, False)
    )
    torch.testing.assert_close(short, full)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.3)(torch.ones(333, 301))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


def test_a_model_made_from_a_bare_config_finds_entities_where_there_are_any():
    tokenizer = word_tokenizer(texts := ["a <e1>b</e1> <e2>c</e2>", "a b c"])
    model = CnnForSequenceClassification(CnnConfig(vocab_size=len(tokenizer), max_distance=8))
    seen = model.embedding(tokenizer(texts, padding=True, return_tensors="pt")["input_ids"], None)
    assert seen.distances[..., 0].tolist() == [[-2, -1, 0, 1, 2, 3, 4], [10] * 7]
    with pytest.raises(ValueError, match="num_filter'"):
        CnnConfig(num_filter=8)

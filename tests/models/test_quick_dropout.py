import pytest
import torch
from torch.nn import functional
from transformers import BertConfig, BertModel

from hf_textaug.models.training.quick_dropout import QuickDropout, suits

SHOWN = torch.tensor([True, True, True, False, False])


@pytest.mark.parametrize("mask", [None, SHOWN[None], SHOWN[None].float().log()])
@pytest.mark.parametrize("scale", [None, 0.1])
def test_attention_with_dropout_has_the_mean_and_the_spread_of_torchs(mask, scale):
    torch.manual_seed(0)
    query, key, value = torch.randn(3, 1, 1, 5, 4).expand(-1, 20_000, -1, -1, -1)

    def attend():
        return functional.scaled_dot_product_attention(query, key, value, mask, dropout_p=0.25, scale=scale)

    with QuickDropout():
        ours = attend()
    torch.testing.assert_close(torch.std_mean(ours, 0), torch.std_mean(attend(), 0), rtol=0, atol=0.03)


def test_dropout_drops_its_share_in_training_only():
    torch.manual_seed(0)
    layer, values = torch.nn.Dropout(0.1), torch.ones(100_001)
    with QuickDropout():
        dropped, kept = layer(values), layer.eval()(values)
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01) and kept.equal(values)


def test_a_model_that_repeats_its_passes_keeps_torchs_dropout():
    model = BertModel(BertConfig(vocab_size=9, hidden_size=12, num_hidden_layers=1))
    assert suits(model)
    model.gradient_checkpointing_enable()
    assert not suits(model)

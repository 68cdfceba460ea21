"""An encoder's dropout, without the cost that torch's has on a CPU: a sixth of a step, and much of its memory."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from ..networks.layers import dropout


def _attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    **options: Any,
) -> Tensor:
    """With dropout, torch's own falls back on float32 and keeps three matrices of all pairs of words."""
    if not dropout_p or is_causal or any(options.values()):
        return functional.scaled_dot_product_attention(
            query, key, value, attn_mask, dropout_p, is_causal, scale=scale, **options
        )
    scores = (query * (scale or query.shape[-1] ** -0.5)) @ key.mT
    lowest = torch.finfo(scores.dtype).min  # not minus infinity, at which a row of padding would give NaN
    if attn_mask is not None and attn_mask.dtype == torch.bool:
        scores = scores.masked_fill(~attn_mask, lowest)
    elif attn_mask is not None:
        scores = (scores + attn_mask).clamp(min=lowest)
    return dropout(scores.softmax(-1), dropout_p) @ value


_QUICK: dict[Any, Callable[..., Tensor]] = {
    functional.dropout: dropout,
    functional.scaled_dot_product_attention: _attention,
}


class QuickDropout(TorchFunctionMode):
    """Within it, any model's calls of those functions go to ours."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return _QUICK.get(func, func)(*args, **(kwargs or {}))


def suits(model: Any) -> bool:
    """A pass that checkpointing repeats would get torch's dropout the second time, and so wrong gradients."""
    renamed = hasattr(model, "is_activation_checkpointing")  # in later releases of transformers
    repeats = model.is_activation_checkpointing if renamed else model.is_gradient_checkpointing
    return model.device.type == "cpu" and not repeats

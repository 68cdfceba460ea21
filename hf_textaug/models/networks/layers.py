"""Building blocks of the classifiers. Tensors are [rows, words, features], and `mask` is true on words."""

from contextlib import nullcontext
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration import WordModelConfig

MARKERS = ("<e1>", "</e1>", "<e2>", "</e2>")


def compute_dtype(values: Tensor) -> torch.dtype:
    device = values.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else values.dtype


def logits_and_loss(outputs: Tensor, labels: Tensor | None, config: Any) -> tuple[Tensor, Tensor | None]:
    """From the last layer's outputs, by the config's `problem_type`."""
    logits = outputs.float()
    if config.problem_type == "regression":
        logits = logits * config.label_scale + config.label_mean
    if labels is None:
        return logits, None
    if config.problem_type == "regression":
        return logits, functional.mse_loss(logits, labels.float().view_as(logits)) / config.label_scale**2
    if config.problem_type == "multi_label_classification":
        return logits, functional.binary_cross_entropy_with_logits(logits, labels.float())
    return logits, functional.cross_entropy(logits.flatten(0, -2), labels.flatten())


def find_markers(is_marker: Tensor, required: bool = True) -> Tensor:
    """From a [rows, 4, words] match of the markers, where each of them stands."""
    counts, places = is_marker.sum(2), is_marker.byte().argmax(2)
    if required and (counts != 1).any():
        row, marker = (counts != 1).nonzero()[0].tolist()
        raise ValueError(
            f"Row {row} of the batch holds {MARKERS[marker]} {int(counts[row, marker])} times. Mark each "
            "entity once, as in '<e1>Lund</e1> hosts <e2>MAX IV</e2>', and do not truncate the markers away."
        )
    return places


def take(values: Tensor, order: Tensor) -> Tensor:
    """The words of each row in the given order. On a CPU this is many times quicker than `gather`."""
    rows, words, features = values.shape
    flat = order + torch.arange(rows, device=order.device)[:, None] * words
    return values.reshape(-1, features).index_select(0, flat.flatten()).view(rows, -1, features)


def _pool(values: Tensor) -> tuple[Tensor, Tensor]:
    """`values.max(1)`. Pooling with the features last is vectorised on a CPU; `max` is not."""
    largest, places = functional.max_pool2d(
        values[:, None].permute(0, 3, 1, 2), (1, values.shape[1]), return_indices=True
    )
    return largest.flatten(1), places.flatten(1)


def max_over_words(values: Tensor, mask: Tensor) -> Tensor:
    """The largest value of each feature, and at least 0: ReLU and max-pooling in one."""
    return _pool(values * mask[..., None].to(values.dtype))[0].relu()


class _ProductBeforeMax(torch.autograd.Function):
    """A linear layer whose output goes to `max_over_words`. Only one word of a row then has a gradient for
    each filter, so the weights' gradient is a short sum and no matrix product: a third of the step."""

    @staticmethod
    def forward(ctx: Any, windows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        ctx.save_for_backward(windows, weight)
        return functional.linear(windows, weight, bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        windows, weight = ctx.saved_tensors
        rows, words, _ = windows.shape
        totals = gradient.sum(1)
        winners = _pool(gradient.abs())[1] + torch.arange(rows)[:, None] * words
        by_weight = functional.embedding_bag(
            winners.T, windows.flatten(0, 1), mode="sum", per_sample_weights=totals.T
        )
        return gradient @ weight if ctx.needs_input_grad[0] else None, by_weight, totals.sum(0)


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """On a CPU, torch's draws cost more than a convolution. This draws eight decisions at a time."""
    cut = round(p * 256)
    if inplace or not (training and input.is_cpu and 0 < cut < 256):
        return functional.dropout(input, p, training, inplace)
    draws = torch.empty(input.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    kept = draws.view(torch.uint8)[: input.numel()].view(input.shape).ge_(cut)
    return input * kept.to(input.dtype).mul_(256 / (256 - cut))


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p, self.training)


class Convolution(nn.Linear):
    """A convolution that keeps the length, as one matrix product, which is what a CPU does fastest."""

    def __init__(self, features: int, filters: int, kernel_size: int, bias: bool = True) -> None:
        super().__init__(features * kernel_size, filters, bias)
        self.kernel_size = kernel_size

    def forward(self, input: Tensor, before_max: bool = False) -> Tensor:
        size, words = self.kernel_size, input.shape[1]
        padded = functional.pad(input, (0, 0, (size - 1) // 2, size // 2))
        windows = torch.cat([padded[:, shift : shift + words] for shift in range(size)], 2)
        if before_max and input.is_cpu:
            return _ProductBeforeMax.apply(windows, self.weight.to(input.dtype), self.bias.to(input.dtype))
        return super().forward(windows)


class Blstm(nn.Module):
    """Two LSTMs, summed. Reversing each row keeps padding out of both, without slow packed sequences."""

    def __init__(self, features: int, hidden_size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(features, hidden_size, batch_first=True)
        self.leftward = nn.LSTM(features, hidden_size, batch_first=True)

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        places = torch.arange(mask.shape[1], device=mask.device)
        reverse = torch.where(mask, mask.sum(1, keepdim=True) - 1 - places, places)
        # On a GPU, autocast would run cuDNN's LSTM in fp16 without scaling the loss, or not use cuDNN at all.
        with nullcontext() if values.is_cpu else torch.autocast(values.device.type, enabled=False):
            values = values if values.is_cpu else values.to(next(self.parameters()).dtype)
            return self.rightward(values)[0] + take(self.leftward(take(values, reverse))[0], reverse)


class Sentences(NamedTuple):
    """A batch as the models see it. Padding comes last and is zero."""

    words: Tensor
    mask: Tensor
    order: Tensor | None  # where each word stood in the input, if any has moved
    distances: Tensor | None  # [rows, words, 2] to either entity: negative before it, 0 within it
    positions: Tensor | None  # the embedded distances

    @property
    def features(self) -> Tensor:
        return self.words if self.positions is None else torch.cat([self.words, self.positions], 2)

    def mean_at(self, distance: int, values: Tensor) -> Tensor:
        """The mean of `values` at a distance from either entity, side by side; 0 where there is no word."""
        assert self.distances is not None
        weights = ((self.distances == distance) & self.mask[..., None]).transpose(1, 2).to(values.dtype)
        return (weights / weights.sum(2, keepdim=True).clamp(min=1)).bmm(values).flatten(1)


class SentenceEmbedding(nn.Module):
    """Looks words up, and works out position features from the markers among them."""

    def __init__(self, config: WordModelConfig, vectors: Tensor | None) -> None:
        super().__init__()
        self.config = config
        if vectors is None:
            self.words = nn.Embedding(config.vocab_size, config.embedding_dim, config.pad_token_id)
        else:
            self.words = nn.Embedding.from_pretrained(vectors, freeze=False, padding_idx=config.pad_token_id)
        self.pretrained = vectors is not None
        self.position_size = 2 * config.position_dim if config.marker_ids else 0
        if self.position_size:
            self.positions = nn.Embedding(2 * (2 * config.max_distance + 1), config.position_dim)
        self.dropout = Dropout(config.embedding_dropout)

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor | None, token_type_ids: Tensor | None = None
    ) -> Sentences:
        """Pairs come back as their first texts, followed by their second ones."""
        config = self.config
        mask = input_ids != config.pad_token_id if attention_mask is None else attention_mask.bool()
        words = self.words(input_ids)
        words = words.to(compute_dtype(words))
        if config.pairs:
            if token_type_ids is None:
                raise ValueError(
                    "The model reads pairs. Give its tokenizer two texts, and pass token_type_ids."
                )
            mask = torch.cat([mask & (token_type_ids == 0), mask & (token_type_ids != 0)])
            words, input_ids = words.repeat(2, 1, 1), input_ids.repeat(2, 1)
        if not mask.shape[1]:  # a batch of empty sentences
            words, mask = functional.pad(words, (0, 0, 0, 1)), functional.pad(mask, (0, 1))
            input_ids = functional.pad(input_ids, (0, 1))
        order = distances = positions = None
        if config.marker_ids:
            is_marker = (input_ids[:, None] == input_ids.new_tensor(config.marker_ids)[:, None]) & mask[
                :, None
            ]
            markers = find_markers(is_marker, config.require_entities)
            plain = None if config.require_entities else (is_marker.sum(2) != 1).any(1)[:, None, None]
            if not config.position_indicators:
                mask = mask & ~is_marker.any(1)
            kept_so_far = mask.cumsum(1).gather(1, markers)[:, None]
            first, last = kept_so_far[..., 0::2], kept_so_far[..., 1::2] - (1 + config.position_indicators)
            places = torch.arange(mask.shape[1], device=mask.device)[:, None]
            distances = (places - first).clamp(max=0) + (places - last).clamp(min=0)
            if plain is not None:  # every word of a plain sentence is far from any entity
                distances = distances.masked_fill(plain, config.max_distance + 2)
        if (mask[:, 1:] > mask[:, :-1]).any():  # padding or another text on the left, or markers to leave out
            order = (~mask).byte().argsort(dim=1, stable=True)
            words, mask = take(words, order), mask.gather(1, order)
        keep = mask[..., None].to(words.dtype)
        if distances is not None and self.position_size:
            limit = config.max_distance
            rows = distances.clamp(-limit, limit) + distances.new_tensor([limit, 3 * limit + 1])
            positions = self.positions(rows).flatten(2).to(words.dtype) * keep
        return Sentences(self.dropout(words) * keep, mask, order, distances, positions)

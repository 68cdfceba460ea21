"""One vector for each text, from a transformers encoder."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..cache import KeyValueCache
from ..errors import unknown
from ..storage import digest
from .checkpoint import Checkpoint

POOLINGS = "cls", "mean"
BATCH_TOKENS = {"cpu": 1024, "cuda": 16384, "mps": 4096}
CACHE_CHUNK = 2048  # texts between two writes to the cache


def encode(
    texts: Sequence[str],
    model: str | Path | Checkpoint,
    *,
    layer: int | None = None,
    pooling: str = "mean",
    exact: bool = False,
    cache: bool = False,
) -> np.ndarray:
    """float32 features of `texts` after `layer` (the last by default). Later layers are never loaded.

    Texts are cut at 512 tokens. With `exact` the model runs in float32 even where bfloat16 is faster.
    With `cache` each text's features are kept on disk, and the model is loaded only for new texts.
    """
    if pooling not in POOLINGS:
        raise unknown("pooling", pooling, POOLINGS)
    checkpoint = Checkpoint.load(model)
    if not cache or len(texts) == 0:
        return _features(texts, checkpoint, layer, pooling, exact)

    def compute(chunk: list[str]) -> list[bytes]:
        return [row.tobytes() for row in _features(chunk, checkpoint, layer, pooling, exact)]

    name = digest(checkpoint.digest, None if layer is None else int(layer), pooling, exact)
    by_length = sorted(texts, key=lambda text: (len(text), text))  # so that a chunk needs little padding
    stored = KeyValueCache("features", name).get_or_compute(by_length, compute, CACHE_CHUNK)
    return np.stack([np.frombuffer(stored[text], np.float32) for text in texts])


def _features(
    texts: Sequence[str], checkpoint: Checkpoint, layer: int | None, pooling: str, exact: bool
) -> np.ndarray:
    import torch

    network, tokenizer = checkpoint.model(exact=exact, layers=layer), checkpoint.tokenizer()
    is_cut = layer is not None and layer < checkpoint.depth()
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    features = np.zeros((len(places), network.config.hidden_size), np.float32)
    if places:
        ids = tokenizer(list(places), truncation=True, max_length=checkpoint.max_tokens())["input_ids"]
        with torch.inference_mode():
            for rows, inputs in batches(ids, tokenizer.pad_token_id, network.device):
                states, mask = _states(network, inputs, is_cut), inputs["attention_mask"][..., None]
                pooled = states[:, 0] if pooling == "cls" else (states.float() * mask).sum(1) / mask.sum(1)
                features[rows] = pooled.float().cpu().numpy()
    return features[[places[text] for text in texts]]


def _states(network: Any, inputs: dict[str, Any], is_cut: bool) -> Any:
    """Those after the network's last layer. A closing norm, as ModernBERT has, belongs to the whole stack."""
    import torch

    stacks = [
        module
        for module in network.modules()
        if isinstance(module, torch.nn.ModuleList) and len(module) == network.config.num_hidden_layers
    ]
    if not is_cut or len(stacks) != 1:
        return network(**inputs).last_hidden_state
    seen = []
    with stacks[0][-1].register_forward_hook(lambda _, given, output: seen.append(output)):
        network(**inputs)
    return seen[-1][0] if isinstance(seen[-1], tuple) else seen[-1]


def classify(texts: Sequence[str], model: str | Path | Checkpoint) -> list[int]:
    """The number of the label that a sequence classifier gives each text."""
    checkpoint = Checkpoint.load(model)
    network = checkpoint.model("AutoModelForSequenceClassification", exact=True)
    tokenizer = checkpoint.tokenizer()
    ids = tokenizer(list(texts), truncation=True, max_length=checkpoint.max_tokens())["input_ids"]
    labels = np.zeros(len(texts), np.int64)
    for rows, inputs in batches(ids, tokenizer.pad_token_id, network.device):
        labels[rows] = network(**inputs).logits.argmax(-1).cpu().numpy()
    return labels.tolist()


def batches(
    ids: Sequence[Sequence[int]], pad: int | None, device: Any, own_width: bool = False
) -> Iterator[tuple[list[int], dict[str, Any]]]:
    """Batches of about equal length and size: which of `ids` each holds, and its inputs for a model.

    With `own_width`, a row's padding depends on that row alone, and so does how bfloat16 rounds its result.
    """
    import torch

    widths = [max(1, len(row) + (-len(row) % 4 if own_width else 0)) for row in ids]
    order = sorted(range(len(ids)), key=lambda row: -widths[row])
    start = 0
    while start < len(order):
        width = widths[order[start]]
        rows = order[start : start + max(1, BATCH_TOKENS[device.type] // width)]
        rows = [row for row in rows if widths[row] == width or not own_width]
        start += len(rows)
        padded = [[*ids[row], *[pad or 0] * (width - len(ids[row]))] for row in rows]
        mask = torch.arange(width) < torch.tensor([len(ids[row]) for row in rows])[:, None]
        yield (
            rows,
            {"input_ids": torch.tensor(padded, device=device), "attention_mask": mask.long().to(device)},
        )

"""One vector for each text, from a transformers encoder."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import unknown
from .checkpoint import Checkpoint

POOLINGS = "cls", "mean"
BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}


def encode(
    texts: Sequence[str],
    model: str | Path | Checkpoint,
    *,
    layer: int | None = None,
    pooling: str = "mean",
    exact: bool = False,
) -> np.ndarray:
    """float32 features of `texts` after `layer` (the last by default). Later layers are never loaded.

    Texts are cut at 512 tokens. With `exact` the model runs in float32 even where bfloat16 is faster.
    """
    import torch

    if pooling not in POOLINGS:
        raise unknown("pooling", pooling, POOLINGS)
    checkpoint = Checkpoint.load(model)
    network, tokenizer = checkpoint.model(exact=exact, layers=layer), checkpoint.tokenizer()
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    features = np.zeros((len(places), network.config.hidden_size), np.float32)
    if places:
        ids = tokenizer(list(places), truncation=True, max_length=checkpoint.max_tokens())["input_ids"]
        with torch.inference_mode():
            for rows, inputs in batches(ids, tokenizer.pad_token_id, network.device):
                states, mask = network(**inputs).last_hidden_state, inputs["attention_mask"][..., None]
                pooled = states[:, 0] if pooling == "cls" else (states.float() * mask).sum(1) / mask.sum(1)
                features[rows] = pooled.float().cpu().numpy()
    return features[[places[text] for text in texts]]


def classify(texts: Sequence[str], model: str | Path | Checkpoint) -> list[int]:
    """The number of the label that a sequence classifier gives each text."""
    checkpoint = Checkpoint.load(model)
    network, tokenizer = (
        checkpoint.model("AutoModelForSequenceClassification", exact=True),
        checkpoint.tokenizer(),
    )
    ids = tokenizer(list(texts), truncation=True, max_length=checkpoint.max_tokens())["input_ids"]
    labels = np.zeros(len(texts), np.int64)
    for rows, inputs in batches(ids, tokenizer.pad_token_id, network.device):
        labels[rows] = network(**inputs).logits.argmax(-1).cpu().numpy()
    return labels.tolist()


def batches(
    ids: Sequence[Sequence[int]], pad: int | None, device: Any
) -> Iterator[tuple[list[int], dict[str, Any]]]:
    """Batches of about equal length and size: which of `ids` each holds, and its inputs for a model."""
    import torch

    order = sorted(range(len(ids)), key=lambda row: -len(ids[row]))
    start = 0
    while start < len(order):
        width = max(1, len(ids[order[start]]))
        rows = order[start : start + max(1, BATCH_TOKENS[device.type] // width)]
        start += len(rows)
        padded = [[*ids[row], *[pad or 0] * (width - len(ids[row]))] for row in rows]
        mask = torch.arange(width) < torch.tensor([len(ids[row]) for row in rows])[:, None]
        yield (
            rows,
            {"input_ids": torch.tensor(padded, device=device), "attention_mask": mask.long().to(device)},
        )

"""Time training steps on one core, or on the GPU where there is one, beside a plain loop.

python benchmarks/training.py DATA --vectors en_core_web_lg
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from tables import on_device, record
from torch.optim.optimizer import register_optimizer_step_post_hook
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PrinterCallback,
    Trainer,
    TrainingArguments,
)

import hf_textaug as ta
from hf_textaug.inference.device import best_device
from hf_textaug.models import Settings, build, fit

BATCH, EPOCHS = 32, 5
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def step_time(train: Callable[[], Any]) -> float:
    """Milliseconds a step in the median epoch but the first, which fills caches. Augmenting is included."""
    ends = []
    with register_optimizer_step_post_hook(lambda *unused: ends.append(time.perf_counter())):
        train()
    steps = len(ends) // EPOCHS
    return 1000 * median(np.diff(ends[steps - 1 :: steps])) / steps


def plain_loop(data: Dataset, settings: Settings, bf16: bool) -> None:
    """Rows tokenised beforehand and padded to the longest, as in the papers' public implementations."""
    built, device = build(data, settings), best_device()
    rows = {name: values.to(device) for name, values in built.collator(data.to_list()).items()}
    optimizer = torch.optim.AdamW(
        [weights for weights in built.model.to(device).train().parameters() if weights.requires_grad]
    )
    for _ in range(EPOCHS):
        for chosen in torch.randperm(len(data)).split(BATCH)[:6]:  # its steps are all alike
            with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
                loss = built.model(**{name: values[chosen] for name, values in rows.items()}).loss
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()


def stock_trainer(data: Dataset, settings: Settings, augmenter: Any = None, by_epoch: bool = False) -> None:
    """Variants are tokenised by the collator, or else `by_epoch`, by `online`."""
    built = build(data, settings)
    if augmenter is None:
        rows = data.map(built.collator.encode, batched=True)
    else:
        rows = ta.online(data, augmenter, tokenizer=built.tokenizer if by_epoch else None)
    train(built.model, rows, data_collator=built.collator)


def stock_encoder(data: Dataset, method: Any = None) -> None:
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    rows = ta.online(data, method if isinstance(method, ta.Augmenter) else "none", tokenizer=tokenizer)
    model = AutoModelForSequenceClassification.from_pretrained(ENCODER, id2label=rows.id2label)
    if isinstance(method, str):
        ta.attach(model, method)
    train(model, rows if method else rows.encode(data), processing_class=tokenizer)


def train(model: Any, rows: Any, **collating: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        quiet: dict[str, Any] = {"save_strategy": "no", "logging_strategy": "no", "disable_tqdm": True}
        arguments = TrainingArguments(
            folder,
            num_train_epochs=EPOCHS,
            per_device_train_batch_size=BATCH,
            use_cpu=best_device().type == "cpu",
            bf16=True,
            **quiet,
        )
        trainer = Trainer(model, arguments, train_dataset=rows, **collating)
        trainer.remove_callback(PrinterCallback)
        trainer.train()


def time_model(data: Dataset, settings: Settings) -> None:
    ways = {
        "A loop that pads all rows to the longest, in float32": lambda: plain_loop(data, settings, False),
        "The same in bfloat16": lambda: plain_loop(data, settings, True),
        "A stock Trainer in bfloat16": lambda: stock_trainer(data, settings),
        "`fit`": lambda: fit(data, settings=settings),
    }
    cells = {way: f"{step_time(train):.1f}" for way, train in ways.items()}
    record(on_device("steps"), {"Milliseconds a step": f"`{settings.model}`"} | cells)


def time_methods(data: Dataset, settings: Settings) -> None:
    def compare(how: str, train: Callable[[Any], Any], methods: dict[str, Any]) -> None:
        # In turns, so that a slow spell of the machine falls on all alike.
        rounds = [
            [step_time(partial(train, method)) for method in (None, *methods.values())] for _ in range(3)
        ]
        base, *others = np.min(rounds, axis=0)
        for name, taken in zip(methods, others, strict=True):
            record(on_device("overheads"), {"Method": f"`{name}`", how: f"{taken / base - 1:+.0%}"})

    text = {
        "random-swap": ta.RandomSwap(),
        "edda": ta.EDDA(lang="en", vectors=settings.vectors),
        "noisy": ta.auto(data, lang="en", noisy=True),
    }
    layer = {
        name: name for name in ("random-noise", "gaussian-noise", "interpolation", "mixup", "adversarial")
    }
    compare("The CNN in `fit`", lambda method: fit(data, method=method, settings=settings), text | layer)
    compare("The CNN under a stock Trainer", lambda method: stock_trainer(data, settings, method), text)
    compare(
        "The same, where `online` tokenises", lambda method: stock_trainer(data, settings, method, True), text
    )
    few = {"auto": ta.auto(data, lang="en"), "gaussian-noise": "gaussian-noise", "mixup": "mixup"}
    compare("MiniLM under a stock Trainer", lambda method: stock_encoder(data.take(2 * BATCH), method), few)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the corpora")
    parser.add_argument("--vectors", default="en_core_web_lg")
    parser.add_argument("--rows", type=int, default=1600)
    parser.add_argument("--only", choices=["models", "methods"])
    args = parser.parse_args()
    torch.set_num_threads(1)
    data = ta.read(args.data / "semeval2010_task8/TRAIN_FILE.TXT").select(range(args.rows))
    data = data.select_columns(["sentence", "relation"])
    shared = {"vectors": args.vectors, "lang": "en", "epochs": EPOCHS, "batch_size": BATCH, "dev_share": 0}
    if args.only in (None, "models"):
        for model in ("cnn", "att-blstm"):
            time_model(data, Settings(model=model, **shared))
    if args.only in (None, "methods"):
        time_methods(data, Settings(model="cnn", **shared))


if __name__ == "__main__":
    main()

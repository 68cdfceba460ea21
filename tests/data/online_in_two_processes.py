"""Run by each of two processes: a stock Trainer over `online`, with each kind of loader, whole and resumed."""

import json
import sys
from pathlib import Path

import torch
import toy_tasks
from transformers import Trainer, TrainingArguments

import hf_textaug as ta

LOADERS = {
    "no workers": {},
    "workers": {"dataloader_num_workers": 2},
    "persistent": {"dataloader_num_workers": 2, "dataloader_persistent_workers": True},
}


class Recorder(torch.nn.Linear):
    """Notes the texts that it is trained on."""

    def __init__(self):
        super().__init__(1, 1)
        self.batches = []

    def forward(self, texts):
        self.batches.append(texts)
        return {"loss": super().forward(torch.ones(1)).sum()}


def collate(rows):
    return {"texts": [row["text"] for row in rows]}


def train(folder, options, checkpoint=None):
    """Three epochs of three batches, which two workers cannot share evenly."""
    model, rows = Recorder(), ta.online(toy_tasks.sentences(24), ta.RandomSwap(rate=0.5))
    arguments = TrainingArguments(
        folder, per_device_train_batch_size=4, save_steps=1, use_cpu=True, **options
    )
    Trainer(model, arguments, train_dataset=rows, data_collator=collate).train(checkpoint)
    torch.distributed.barrier()
    return model.batches


if __name__ == "__main__":
    report = {}
    for name, options in LOADERS.items():
        folder = Path(sys.argv[1], name)
        report[name] = {"whole": train(folder, options)}
        report[name]["resumed"] = train(folder / "resumed", options, str(folder / "checkpoint-1"))
    Path(sys.argv[1], f"rank{torch.distributed.get_rank()}.json").write_text(json.dumps(report))

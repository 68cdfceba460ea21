"""Run by each of two processes: the command line, then `online` under a stock Trainer, then a run alone."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

import torch
import toy_tasks
from torch.optim.optimizer import register_optimizer_step_post_hook
from transformers import Trainer, TrainingArguments

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.models import Settings, build, fit
from hf_textaug.models.networks.layers import SentenceEmbedding


@contextmanager
def watched():
    """Records the training batches, and the weights after the last step."""
    seen = {"batches": []}

    def note_batch(module, args):
        if isinstance(module, SentenceEmbedding) and module.training:
            seen["batches"].append(args[0].tolist())

    def note_weights(optimizer, *unused):
        seen["weights"] = [weight.tolist() for group in optimizer.param_groups for weight in group["params"]]

    with (
        torch.nn.modules.module.register_module_forward_pre_hook(note_batch),
        register_optimizer_step_post_hook(note_weights),
    ):
        yield seen


with watched() as command:
    assert main(sys.argv[2:]) == 0

data, texts = toy_tasks.sentences(16), []
settings = Settings(vectors="none", options={"num_filters": 4}, epochs=2, batch_size=8, dev_share=0)
built = build(data, settings)


def collate(rows):
    texts.append([row["text"] for row in rows])
    return built.collator(rows)


with watched() as stock:
    arguments = TrainingArguments(
        Path(sys.argv[1], "stock"), num_train_epochs=2, use_cpu=True, save_strategy="no"
    )
    rows = ta.online(data, ta.RandomSwap(rate=0.5))
    Trainer(built.model, arguments, train_dataset=rows, data_collator=collate).train()

group = torch.distributed
report = {"world": group.get_world_size(), "backend": group.get_backend(), "command": command, "stock": stock}
report |= {"texts": texts, "alone": fit(data, settings=settings, alone=True).steps}
Path(sys.argv[1], f"rank{group.get_rank()}.json").write_text(json.dumps(report))

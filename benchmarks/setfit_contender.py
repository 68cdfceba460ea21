"""Trains SetFit on the job that few_labels.py writes to standard input, and prints its test accuracy."""

import json
import sys
import tempfile

import numpy as np
import torch
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

# The paper's 20 pairs of each kind for a row, but no more steps than this, which the large intent sets would pass.
ITERATIONS, MOST_STEPS, BATCH = 20, 240, 16

job = json.load(sys.stdin)
train, test = Dataset.from_dict(job["train"]), job["test"]
model = SetFitModel.from_pretrained(job["encoder"])
steps = min(2 * ITERATIONS * len(train) // BATCH, MOST_STEPS)
with tempfile.TemporaryDirectory() as scratch:
    arguments = TrainingArguments(
        scratch,
        batch_size=BATCH,
        num_iterations=ITERATIONS,
        max_steps=steps,
        seed=job["seed"],
        save_strategy="no",
        report_to="none",
        show_progress_bar=False,
    )
    trainer = Trainer(model, arguments, train_dataset=train)
    # bfloat16, as for the other contenders.
    model.model_body.forward = torch.autocast("cpu", torch.bfloat16)(model.model_body.forward)
    trainer.train()
print(np.mean(np.array(model.predict(test["text"], as_numpy=True)) == np.array(test["label"])))

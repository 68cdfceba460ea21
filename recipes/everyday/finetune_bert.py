"""Fine-tune any encoder with a stock Trainer, on new variants in each epoch and with an adversarial step.

python recipes/everyday/finetune_bert.py examples/reviews.csv google-bert/bert-base-uncased runs/bert

It also runs under `accelerate launch`.
"""

import sys

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

import hf_textaug as ta

source, encoder, output = sys.argv[1:]
train, test = ta.models.split_dev(ta.read(source), share=0.2)
tokenizer = AutoTokenizer.from_pretrained(encoder)

rows = ta.online(train, "auto", tokenizer=tokenizer)
model = AutoModelForSequenceClassification.from_pretrained(encoder, id2label=rows.id2label)
ta.attach(model, "auto")  # acts only while the model trains

trainer = Trainer(
    model,
    TrainingArguments(output, save_strategy="no", use_cpu=not torch.accelerator.is_available()),
    train_dataset=rows,
    eval_dataset=rows.encode(test),
    processing_class=tokenizer,
    compute_metrics=lambda out: {"accuracy": (out.predictions.argmax(-1) == out.label_ids).mean()},
)
trainer.train()
print(trainer.evaluate())
trainer.save_model()

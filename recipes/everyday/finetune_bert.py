"""Fine-tune BERT with Trainer, on new variants in each epoch and with noise on the embeddings.

python recipes/everyday/finetune_bert.py examples/reviews.csv google-bert/bert-base-uncased runs/bert
"""

import sys

from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

import hf_textaug as ta

source, encoder, output = sys.argv[1:]
ds = ta.read(source).class_encode_column("label").train_test_split(test_size=0.2, seed=0)
tokenizer = AutoTokenizer.from_pretrained(encoder)
model = AutoModelForSequenceClassification.from_pretrained(
    encoder, id2label=dict(enumerate(ds["train"].features["label"].names))
)


def tokenize(batch: dict) -> dict:
    return tokenizer(batch["text"], truncation=True)


ta.attach(model, ta.GaussianNoise(std=0.01))  # acts only while the model trains
trainer = Trainer(
    model,
    TrainingArguments(output, num_train_epochs=3, save_strategy="no"),
    train_dataset=ta.online(ds["train"], ta.RandomDelete(lang="en"), transform=tokenize),
    eval_dataset=ds["test"].map(tokenize, batched=True),
    processing_class=tokenizer,
    compute_metrics=lambda out: {"accuracy": (out.predictions.argmax(-1) == out.label_ids).mean()},
)
trainer.train()
print(trainer.evaluate())
trainer.save_model()

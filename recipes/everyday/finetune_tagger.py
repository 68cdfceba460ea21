"""Fine-tune a tagger with LoRA and a stock Trainer. The rows may have tags, or spans from an annotation tool.

python recipes/everyday/finetune_tagger.py examples/annotated.jsonl google-bert/bert-base-cased runs/tagger
"""

import sys

from peft import LoraConfig, get_peft_model
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    DataCollatorForTokenClassification,
    Trainer,
    TrainingArguments,
)

import hf_textaug as ta

source, encoder, output = sys.argv[1:]
train, test = ta.models.split_dev(ta.read(source), share=0.2)
tokenizer = AutoTokenizer.from_pretrained(encoder)

rows = ta.online(train, "auto", tokenizer=tokenizer)  # each tag lies on its word's first piece
model = AutoModelForTokenClassification.from_pretrained(encoder, id2label=rows.id2label)
model = ta.attach(get_peft_model(model, LoraConfig(task_type="TOKEN_CLS")), "auto")

trainer = Trainer(
    model,
    TrainingArguments(output, learning_rate=1e-3, save_strategy="no"),
    train_dataset=rows,
    eval_dataset=rows.encode(test),
    data_collator=DataCollatorForTokenClassification(tokenizer),
)
trainer.train()
print(trainer.evaluate())
trainer.save_model()

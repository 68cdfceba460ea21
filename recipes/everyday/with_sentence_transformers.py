"""Teach a sentence encoder that a text with typos means what the clean one does. It needs no labels.

python recipes/everyday/with_sentence_transformers.py examples/reviews.csv intfloat/e5-small-v2 runs/encoder
"""

import sys

from datasets import Dataset
from sentence_transformers import (
    SentenceTransformer,
    SentenceTransformerTrainer,
    SentenceTransformerTrainingArguments,
)
from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

import hf_textaug as ta

source, encoder, output = sys.argv[1:]
texts = ta.read(source)["text"][:]
pairs = Dataset.from_dict({"anchor": texts, "positive": ta.Typos(rate=0.2)(texts)})

model = SentenceTransformer(encoder)
arguments = SentenceTransformerTrainingArguments(output, num_train_epochs=1, save_strategy="no")
SentenceTransformerTrainer(model, arguments, pairs, loss=MultipleNegativesRankingLoss(model)).train()
model.save_pretrained(output)

"""Train SetFit on the rows and their copies.

python recipes/everyday/with_setfit.py examples/reviews.csv sentence-transformers/all-MiniLM-L6-v2 runs/setfit
"""

import sys

from setfit import SetFitModel, Trainer, TrainingArguments
from sklearn.metrics import accuracy_score

import hf_textaug as ta

source, encoder, output = sys.argv[1:]
train, test = ta.models.split_dev(ta.read(source), share=0.2)  # first, so that no copy of a test row is seen
more = ta.augment(train, ta.auto(train), copies=2, drop_duplicates=True)

# SetFit pairs every row with every other unless it is told how many pairs to make.
arguments = TrainingArguments(output, num_iterations=2, save_strategy="no", report_to="none")
trainer = Trainer(SetFitModel.from_pretrained(encoder), arguments, train_dataset=more)
trainer.train()
print("Accuracy:", accuracy_score(test["label"][:], trainer.model.predict(test["text"][:])))

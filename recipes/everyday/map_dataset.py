"""Augment a training split with `datasets.map`.

python recipes/everyday/map_dataset.py examples/reviews.csv
"""

import sys

from datasets import concatenate_datasets

import hf_textaug as ta

# Split first, and map the training rows alone: a variant of a test row must not be trained on.
ds = ta.read(sys.argv[1]).train_test_split(test_size=0.2, seed=0)
augmenter = ta.OneOf([ta.RandomSwap(), ta.RandomDelete(), ta.Typos()])
variants = ds["train"].map(augmenter, batched=True)

print(ds["train"][0], variants[0], sep="\n")
ds["train"] = concatenate_datasets([ds["train"], variants])
print(ds)

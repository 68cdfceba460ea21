"""Small made-up data sets that a model can learn in a second, and vectors for their words."""

import random

import numpy as np
from datasets import Dataset

NOUNS = [
    "storm",
    "flood",
    "fire",
    "smoke",
    "box",
    "jar",
    "letter",
    "coin",
    "wheel",
    "engine",
    "door",
    "house",
]
NAMES = {"PER": ["Eva", "Tom", "Ann Berg"], "LOC": ["Lund", "Oslo", "New York"]}
FILLERS = ["the", "a", "old", "small", "yesterday", "there", "we", "saw", "that", "and", "then", "again"]
VERBS = {"Cause(e1,e2)": "caused", "Cause(e2,e1)": "followed", "Holds(e1,e2)": "holds", "Other": "resembles"}
MOODS = {"good": ["great", "lovely"], "bad": ["awful", "dull"]}


def _filler(rng):
    return rng.choices(FILLERS, k=rng.randint(0, 4))


def relations(rows=64, seed=0):
    rng, labels = random.Random(seed), [list(VERBS)[row % 4] for row in range(rows)]

    def sentence(label):
        first, second = rng.sample(NOUNS, 2)
        return " ".join(
            [*_filler(rng), f"<e1>{first}</e1> {VERBS[label]} the <e2>{second}</e2>", *_filler(rng)]
        )

    return Dataset.from_dict({"sentence": list(map(sentence, labels)), "relation": labels})


def sentences(rows=64, seed=0):
    rng, labels = random.Random(seed), [list(MOODS)[row % 2] for row in range(rows)]
    texts = [
        " ".join([*_filler(rng), rng.choice(MOODS[label]), rng.choice(NOUNS), *_filler(rng)])
        for label in labels
    ]
    return Dataset.from_dict({"text": texts, "label": labels})


def tags(rows=64, seed=0):
    rng, made = random.Random(seed), []
    for row in range(rows):
        kind = list(NAMES)[row % 2]
        before, name, after = _filler(rng), rng.choice(NAMES[kind]).split(), _filler(rng)
        inside = [f"B-{kind}", *[f"I-{kind}"] * (len(name) - 1)]
        made.append(
            {"tokens": before + name + after, "ner_tags": ["O"] * len(before) + inside + ["O"] * len(after)}
        )
    return Dataset.from_list(made)


def words():
    names = " ".join(name for names in NAMES.values() for name in names).lower().split()
    return [*FILLERS, *NOUNS, *VERBS.values(), *MOODS["good"], *MOODS["bad"], *names, "unseen"]


def vectors(dim=16):
    return dict(zip(words(), np.random.default_rng(0).normal(0, 0.4, (len(words()), dim)), strict=True))

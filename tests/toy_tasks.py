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


def twins(pairs=32, seed=0):
    """Each sentence with a good word, and again with a bad one."""
    rng, texts = random.Random(seed), []
    for _ in range(pairs):
        before, after = (" ".join(rng.choices(NOUNS + FILLERS, k=5)) for _ in range(2))
        texts += [f"{before} {rng.choice(moods)} {after}" for moods in MOODS.values()]
    return Dataset.from_dict({"text": texts, "label": list(MOODS) * pairs})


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


def pairs(rows=64, seed=0):
    """Whether two texts have the same mood, which neither tells alone."""
    rng, made = random.Random(seed), []
    for row in range(rows):
        moods = [list(MOODS)[row % 2], list(MOODS)[row // 2 % 2]]
        first, second = (" ".join([*_filler(rng)[:2], MOODS[mood][0], rng.choice(NOUNS)]) for mood in moods)
        made.append(
            {"premise": first, "hypothesis": second, "label": "same" if len(set(moods)) == 1 else "other"}
        )
    return Dataset.from_list(made)


def chats(rows=64, seed=0):
    def chat(row):
        return {
            "messages": [{"role": "user", "content": row["text"]}, {"role": "assistant", "content": "again"}]
        }

    return sentences(rows, seed).map(chat, remove_columns="text")


def topics(rows=64, seed=0):
    """A label for each of three nouns that a text holds."""
    rng, made = random.Random(seed), []
    for _ in range(rows):
        present = sorted(rng.sample(NOUNS[:3], rng.randint(1, 2)))
        made.append({"text": " ".join([*_filler(rng), *present, *_filler(rng)]), "labels": present})
    return Dataset.from_list(made)


def ratings(rows=64, seed=0):
    worth = {"great": 950.5, "lovely": 700.25, "dull": 400.0, "awful": 120.75}
    texts = sentences(rows, seed)["text"][:]
    return Dataset.from_dict(
        {"text": texts, "score": [sum(worth.get(w, 0) for w in t.split()) for t in texts]}
    )


def as_spans(tagged):
    """BIO-tagged tokens as a text with character spans."""
    made = []
    for row in tagged:
        spans, start = [], 0
        for token, tag in zip(row["tokens"], row["ner_tags"], strict=True):
            if tag.startswith("B-"):
                spans.append({"start": start, "end": start + len(token), "label": tag[2:]})
            elif tag.startswith("I-"):
                spans[-1]["end"] = start + len(token)
            start += len(token) + 1
        made.append({"text": " ".join(row["tokens"]), "entities": spans})
    return Dataset.from_list(made)


def spans(rows=64, seed=0):
    return as_spans(tags(rows, seed))

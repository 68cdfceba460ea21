"""The few-label splits of the public corpora (see CONTRIBUTING.md). A seed decides which rows are labelled."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from datasets import Dataset

import hf_textaug as ta

_MOST_UNLABELLED = 1000  # for the sets with 16 rows a class


class Task(NamedTuple):
    train: Dataset
    test: Dataset
    unlabelled: Any
    lang: str = "en"
    metric: str | None = None
    word_model: str = "cnn"


def _shuffled(rows: Dataset, seed: int) -> Dataset:
    return rows.shuffle(seed, keep_in_memory=True)


def _held_back(rows: Dataset, count: int) -> tuple[Dataset, Dataset]:
    """Training and test rows of a corpus that has no split."""
    rows = _shuffled(rows, 0)
    return rows.skip(count), rows.take(count)


def intents(folder: Path) -> Task:
    """The published five-shot split, whatever the seed."""
    train, test, others = (ta.read(folder / split) for split in ("train_5", "test", "train"))
    return Task(train, test, others["text"][:], metric="accuracy")


def sixteen_a_class(rows: Dataset, test: Dataset, seed: int, lang: str = "en") -> Task:
    rows = _shuffled(rows, seed)
    labels = np.array(rows["label"])
    chosen = np.concatenate([np.flatnonzero(labels == label)[:16] for label in np.unique(labels)])
    others = np.setdiff1d(np.arange(len(rows)), chosen)[:_MOST_UNLABELLED]
    return Task(rows.select(chosen), test, rows.select(others)["text"][:], lang, "accuracy")


def sampled(rows: Dataset, test: Dataset, count: int, seed: int, **task: Any) -> Task:
    """The other rows lose their labels."""
    rows = _shuffled(rows, seed)
    target = ta.Schema.infer(rows).required_target().column
    others = rows.skip(count).remove_columns(target) if count < len(rows) else None
    return Task(rows.take(count), test, others, **task)


def trec(data: Path, seed: int) -> Task:
    """Its six coarse classes, under the corpus's own codes."""
    files = (ta.read(data / "trec6" / file) for file in ("TREC.train", "TREC.test"))
    train, test = (rows.map(lambda row: {"label": row["label"].split(":")[0]}) for rows in files)
    return sixteen_a_class(train, test, seed)


def absabank(data: Path, seed: int) -> Task:
    """A mean rating below, at or above 3."""

    def read(split: str) -> Dataset:
        rows = ta.read(data / "absabank_imm" / f"{split}.jsonl")
        return Dataset.from_dict(
            {"text": rows["text"][:], "label": np.sign(np.array(rows["label"]) - 3).astype(int) + 1}
        )

    return sixteen_a_class(read("train"), read("test"), seed, "sv")


def fewrel_rows(data: Path) -> Dataset:
    rows = []
    for label, records in json.loads((data / "fewrel_nyt/val_nyt.json").read_bytes()).items():
        for record in records:
            tokens = list(record["tokens"])
            for side, marker in (("h", "e1"), ("t", "e2")):
                places = record[side][2][0]
                tokens[places[0]] = f"<{marker}>{tokens[places[0]]}"
                tokens[places[-1]] += f"</{marker}>"
            rows.append({"text": " ".join(tokens), "label": label})
    return Dataset.from_list(rows)


def fewrel(data: Path, seed: int) -> Task:
    return sampled(*_held_back(fewrel_rows(data), 750), 250, seed)


def _files(data: Path, folder: str, *names: str) -> tuple[Dataset, Dataset]:
    train, test = (ta.read(data / folder / name) for name in names)
    return train, test


def _semeval(count: int) -> Callable[[Path, int], Task]:
    files = "semeval2010_task8", "TRAIN_FILE.TXT", "TEST_FILE_FULL.TXT"
    return lambda data, seed: sampled(*_files(data, *files), count, seed)


def _tags(lang: str, *files: str) -> Callable[[Path, int], Task]:
    return lambda data, seed: sampled(*_files(data, *files), 200, seed, lang=lang, word_model="att-blstm")


TASKS: dict[str, tuple[str, Callable[[Path, int], Task]]] = {
    "banking77": ("Banking77, 5 a class", lambda data, seed: intents(data / "banking77_5shot")),
    "clinc150": ("CLINC150, 5 a class", lambda data, seed: intents(data / "clinc150")),
    "trec": ("TREC, 16 a class", trec),
    "sst2": (
        "SST-2, 16 a class",
        lambda data, seed: sixteen_a_class(
            *_files(data, "sst2", "stsa.binary.train", "stsa.binary.test"), seed
        ),
    ),
    "malayalam": (
        "Malayalam headlines, 16 a class",
        lambda data, seed: sixteen_a_class(
            *_held_back(ta.read(data / "inltk_headlines_ml"), 1000), seed, "ml"
        ),
    ),
    "absabank": ("Swedish ABSAbank, 16 a class", absabank),
    "semeval": ("SemEval, 800 rows", _semeval(800)),
    "semeval-all": ("SemEval, all 8,000 rows", _semeval(8000)),
    "fewrel": ("FewRel's NYT set, 250 rows", fewrel),
    "indore": (
        "Hindi IndoRE, 500 rows",
        lambda data, seed: sampled(
            *_held_back(ta.read(data / "indore_hi/hindi_indore.tsv"), 1400), 500, seed, lang="hi"
        ),
    ),
    "wnut17": (
        "WNUT-17, 200 sentences",
        _tags("en", "wnut17", "wnut17train.conll", "emerging.test.annotated"),
    ),
    "uner": (
        "Swedish UNER, 200 sentences",
        _tags("sv", "uner_sv_talbanken", "sv_talbanken-ud-train.iob2", "sv_talbanken-ud-test.iob2"),
    ),
}

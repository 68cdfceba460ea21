"""Inputs of any size, layout and language, made from public corpora (see CONTRIBUTING.md)."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

import hf_textaug as ta

# The engine was profiled on the first; the others are held out.
CORPORA = {
    "semeval": ("en", "semeval2010_task8/TRAIN_FILE.TXT", "sentence"),
    "sst2": ("en", "sst2/stsa.binary.train", "text"),
    "banking77": ("en", "banking77/train.csv", "text"),
    "kbp37": ("en", "kbp37/train.txt", "sentence"),
    "absabank": ("sv", "absabank_imm/train.jsonl", "text"),
    "indore": ("hi", "indore_hi/hindi_indore.tsv", "sentence"),
}
LAYOUTS = {
    "plain": "Plain text",
    "markers": "Inline markers",
    "pairs": "Pairs",
    "spans": "Character spans",
    "answers": "Extractive answers",
    "ranges": "Token ranges",
    "tags": "Token tags",
}


@cache
def _sentences(folder: Path, corpus: str) -> list[str]:
    _, file, column = CORPORA[corpus]
    texts = ta.read(folder / file).to_dict()[column]
    return list(dict.fromkeys(" ".join(re.sub(r"</?e[12]>", "", text).split()) for text in texts))


def texts(folder: Path, corpus: str, rows: int) -> list[str]:
    """Distinct texts: the corpus's own, and past those, halves of two joined."""
    own = _sentences(folder, corpus)
    words = [text.split() for text in own]
    heads = [" ".join(w[: len(w) // 2]) for w in words]
    tails = [" ".join(w[len(w) // 2 :]) for w in words]
    found, rng = dict.fromkeys(own[:rows]), np.random.default_rng(0)
    while len(found) < rows:
        pairs = rng.integers(len(own), size=(rows - len(found), 2)).tolist()
        found.update(dict.fromkeys(f"{heads[a]} {tails[b]}" for a, b in pairs))
    return list(found)


def table(sentences: list[str], layout: str) -> pa.Table:
    """The same words in any layout; the entities are the words a third and two thirds of the way in."""
    rows = []
    for number, text in enumerate(sentences):
        words = text.split()
        words += ["indeed"] * (3 - len(words))
        rows.append(_row(words, (len(words) // 3, 2 * len(words) // 3), layout) | {"label": number % 8})
    return pa.Table.from_pylist(rows)


def _row(words: list[str], places: tuple[int, int], layout: str) -> dict[str, object]:
    text, (a, b) = " ".join(words), places
    starts = [len(" ".join([*words[:i], ""])) for i in places]
    match layout:
        case "markers":
            marked = {a: f"<e1>{words[a]}</e1>", b: f"<e2>{words[b]}</e2>"}
            return {"sentence": " ".join(marked.get(i, word) for i, word in enumerate(words))}
        case "spans":
            spans = zip(starts, places, strict=True)
            return {
                "text": text,
                "entities": [{"start": s, "end": s + len(words[i]), "label": "X"} for s, i in spans],
            }
        case "answers":
            return {"context": text, "answers": {"text": [words[a]], "answer_start": starts[:1]}}
        case "pairs":
            return {"premise": " ".join(words[:b]), "hypothesis": " ".join(words[b:])}
        case "tags":
            return {"tokens": words, "ner_tags": ["B-X" if i in places else "O" for i in range(len(words))]}
        case "ranges":
            return {"token": words, "subj_start": a, "subj_end": a, "obj_start": b, "obj_end": b}
    return {"text": text}

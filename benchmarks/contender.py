"""Times one library on the jobs that versus.py sends, in whichever environment has that library.

Reads a JSON list of jobs on standard input, and prints a JSON line for each.
"""

import json
import sys
import time
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cache
from itertools import cycle
from types import SimpleNamespace
from typing import Any

import datasets

RATE = 0.1
Batched = Callable[[list[str]], list[str]]


def ours(work: str, job: dict[str, Any]) -> Any:
    import hf_textaug as ta

    kinds = {
        "swap": ta.RandomSwap,
        "delete": ta.RandomDelete,
        "typos": ta.Typos,
        "synonyms": ta.Synonyms,
        "eda": ta.EDA,
    }
    if work in kinds:
        return kinds[work](rate=RATE, lang=job["lang"])
    return {"similar": ta.SimilarWords, "edda": ta.EDDA}[work](
        rate=RATE, lang=job["lang"], vectors=job["vectors"]
    )


def fast_aug(work: str, job: dict[str, Any]) -> Batched:
    from fast_aug import text

    if work == "typos":  # its quickest kind, with one slip a word like ours
        return text.CharsRandomDeleteAugmenter(RATE, (0.01, 1, 1)).augment_batch
    return (text.WordsRandomSwapAugmenter if work == "swap" else text.WordsRandomDeleteAugmenter)(
        RATE
    ).augment_batch


@cache
def keyed_vectors(file: str) -> Any:
    from gensim.models import KeyedVectors

    return KeyedVectors.load_word2vec_format(file, binary=True)


def textaugment(work: str, job: dict[str, Any]) -> Batched:
    import nltk

    nltk.download = lambda *_, **__: True  # it downloads whenever it is built; the data is in NLTK_DATA
    import textaugment

    eda = textaugment.EDA()

    def count(text: str) -> int:
        return max(1, round(RATE * len(text.split())))

    replace = lambda text: eda.synonym_replacement(text, n=count(text))  # noqa: E731
    if work in ("similar", "edda"):
        model = type("gensim_model", (SimpleNamespace,), {})(wv=keyed_vectors(job["vectors"]))
        replace = textaugment.Word2vec(model=model, p=RATE).augment
    # No peer has EDDA. Its stand-in asks for neighbours in two of four rows, as EDDA does.
    insert = replace if work == "edda" else lambda text: eda.random_insertion(text, n=count(text))
    others = [
        insert,
        lambda text: eda.random_swap(text, n=max(1, count(text) // 2)),
        lambda text: eda.random_deletion(text, p=RATE),
    ]
    operations = cycle([replace, *others] if work in ("eda", "edda") else [replace])
    return lambda texts: [next(operations)(text) for text in texts]


def nlpaug(work: str, job: dict[str, Any]) -> Callable[[Any], list[str]]:
    import nltk

    nltk.download = lambda *_, **__: True
    from nlpaug.augmenter import char, word

    if work == "typos":
        return char.RandomCharAug("swap", aug_word_p=RATE, aug_char_max=1).augment
    if work == "synonyms":
        return word.SynonymAug(aug_p=RATE).augment
    if work == "similar":
        return word.WordEmbsAug("word2vec", job["vectors"], aug_p=RATE, top_k=10).augment
    return word.RandomWordAug(work, aug_p=RATE / 2 if work == "swap" else RATE).augment


LIBRARIES = {"hf_textaug": ours, "fast-aug": fast_aug, "textaugment": textaugment, "nlpaug": nlpaug}


def words_edited(before: str, after: str) -> int:
    opcodes = SequenceMatcher(
        None, before.lower().split(), after.lower().split(), autojunk=False
    ).get_opcodes()
    return sum(max(j - i, m - k) for action, i, j, k, m in opcodes if action != "equal")


def measure(job: dict[str, Any]) -> dict[str, Any]:
    augmenter = LIBRARIES[job["library"]](job["work"], job)
    ds = datasets.Dataset.from_dict({"text": job["texts"]})
    mapped = augmenter if job["library"] == "hf_textaug" else lambda batch: {"text": augmenter(batch["text"])}

    def run(rows: datasets.Dataset, texts: list[str]) -> Any:
        if job["interface"] == "string":
            return [augmenter(text) for text in texts]
        return rows.map(
            mapped, batched=True, new_fingerprint="none"
        )  # spares the peers a hash of their vectors

    warm_up = ["An unremarkable sentence loads whatever libraries arrive lazily."] * 8
    run(datasets.Dataset.from_dict({"text": warm_up}), warm_up)
    seconds = []
    for _ in range(job["passes"]):
        start = time.perf_counter()
        out = run(ds, job["texts"])
        seconds.append(time.perf_counter() - start)
    variants = ["".join(text) for text in (out[:300] if isinstance(out, list) else out[:300]["text"])]
    edits = sum(map(words_edited, job["texts"], variants)) / len(variants)
    return {"first": len(ds) / seconds[0], "best": len(ds) / min(seconds), "edits": edits}


if __name__ == "__main__":
    datasets.disable_caching()
    datasets.disable_progress_bars()
    for each in json.load(sys.stdin):
        print(json.dumps(measure(each)), flush=True)

"""The model-based parts beside their plain counterparts: the same model, texts and core, in one run.

python benchmarks/neural.py DATA --peers peers/bin/python
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from contender import words_edited

ENCODER, LAYER = "google-bert/bert-base-multilingual-cased", 6
MASKED_MODEL, RATE = "distilbert/distilbert-base-uncased", 0.1
CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
BATCH = 32


def timed(work: Callable[[list[str]], Any], texts: list[str]) -> tuple[float, Any]:
    work(texts[:4])  # loads the model
    start = time.perf_counter()
    result = work(texts)
    return len(texts) / (time.perf_counter() - start), result


def features(texts: list[str]) -> None:
    from transformers import AutoModel, AutoTokenizer

    from hf_textaug.lexicon import encode
    from hf_textaug.lexicon.vectors.neighbours import unit

    model, tokenizer = AutoModel.from_pretrained(ENCODER), AutoTokenizer.from_pretrained(ENCODER)

    @torch.inference_mode()
    def plain(texts: list[str]) -> np.ndarray:
        found = []
        for start in range(0, len(texts), BATCH):
            inputs = tokenizer(
                texts[start : start + BATCH], padding=True, truncation=True, return_tensors="pt"
            )
            found.append(model(**inputs, output_hidden_states=True).hidden_states[LAYER][:, 0])
        return torch.cat(found).numpy()

    theirs, expected = timed(plain, texts)
    for name, exact in ("fastest precision", False), ("float32", True):
        ours, found = timed(lambda t, e=exact: encode(t, ENCODER, layer=LAYER, pooling="cls", exact=e), texts)
        check = f"least cosine {(unit(found) * unit(expected)).sum(axis=1).min():.5f}"
        report(f"CLS at layer {LAYER}, {name}", ours, f"plain loop, batches of {BATCH}", theirs, check)


def augmented(augment: Callable[[list[str]], list[str]], texts: list[str]) -> tuple[float, float]:
    """Rows a second, and words edited a row. nlpaug respaces punctuation, which is not counted."""
    speed, variants = timed(augment, texts)
    bare = (["".join(c if c.isalnum() else " " for c in text) for text in side] for side in (texts, variants))
    return speed, sum(map(words_edited, *bare)) / len(texts)


def nlpaug(texts: list[str]) -> tuple[float, float]:
    from nlpaug.augmenter.word import ContextualWordEmbsAug
    from transformers import PreTrainedTokenizerFast

    # It calls a private method that transformers 5 has dropped.
    PreTrainedTokenizerFast._convert_token_to_id = PreTrainedTokenizerFast.convert_tokens_to_ids
    return augmented(
        ContextualWordEmbsAug(MASKED_MODEL, aug_p=RATE, top_k=5, batch_size=BATCH).augment, texts
    )


def contextual(texts: list[str], peers: str | None) -> None:
    import hf_textaug as ta

    ours, edits = augmented(ta.ContextualWords(lang="en", model=MASKED_MODEL, rate=RATE), texts)
    if peers is None:
        print(f"| ContextualWords | {ours:.1f} | | | | {edits:.1f} words edited a row |", flush=True)
        return
    done = subprocess.run(
        [peers, __file__], input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True
    )
    theirs, their_edits = json.loads(done.stdout.splitlines()[-1])
    report("ContextualWords", ours, "nlpaug", theirs, f"{edits:.1f} / {their_edits:.1f} words edited a row")


def classifying(data: Path, count: int) -> None:
    """Prediction beside the pipeline, and an epoch of `fit` beside one of a stock Trainer."""
    import transformers as tf

    import hf_textaug as ta
    from hf_textaug.models import Classifier, Settings, fit

    rows = ta.read(data / "sst2/stsa.binary.test").take(2 * count)
    pipeline, texts = tf.pipeline("text-classification", CLASSIFIER), rows["text"][:]
    theirs, expected = timed(
        lambda some: [found["label"] for found in pipeline(some, batch_size=BATCH)], texts
    )
    ours, found = timed(Classifier.load(CLASSIFIER).predict, texts)
    same = np.mean(np.array(found) == expected)
    report("Classifier.predict", ours, f"pipeline, batches of {BATCH}", theirs, f"{same:.1%} the same")

    rows, tokenizer = rows.take(count), tf.AutoTokenizer.from_pretrained(MASKED_MODEL)
    ours = count / fit(rows, settings=Settings(model=MASKED_MODEL, epochs=1, dev_share=0)).seconds
    with tempfile.TemporaryDirectory() as scratch:
        start = time.perf_counter()
        tf.Trainer(
            tf.AutoModelForSequenceClassification.from_pretrained(MASKED_MODEL),
            tf.TrainingArguments(scratch, num_train_epochs=1, save_strategy="no", disable_tqdm=True),
            train_dataset=rows.map(lambda batch: tokenizer(batch["text"]), batched=True),
            processing_class=tokenizer,
        ).train()
    report("fit", ours, "Trainer at its defaults", count / (time.perf_counter() - start), "loading included")


def report(work: str, ours: float, peer: str, theirs: float, check: str) -> None:
    print(f"| {work} | {ours:.1f} | {peer} | {theirs:.1f} | {ours / theirs:.1f}x | {check} |", flush=True)


def main() -> None:
    import corpora

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", help="the Python of the environment in peers.txt")
    parser.add_argument("--rows", type=int, default=256)
    args = parser.parse_args()
    print("| Work | Rows/s | Beside | Its rows/s | Ratio | Check |\n|---|--:|---|--:|--:|---|")
    texts = corpora.texts(args.data, "semeval", args.rows)
    contextual(texts, args.peers)
    features(texts)
    classifying(args.data, args.rows)


if __name__ == "__main__":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    if len(sys.argv) > 1:
        main()
    else:  # in the peers' environment
        print(json.dumps(nlpaug(json.load(sys.stdin))))

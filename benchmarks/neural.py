"""The model-based parts beside their plain counterparts: the same model, texts and core or GPU, in one run.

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
from unittest.mock import patch

import numpy as np
import torch
from contender import words_edited
from tables import on_device, record

ENCODER, LAYER = "google-bert/bert-base-multilingual-cased", 6
MASKED_MODEL, RATE = "distilbert/distilbert-base-uncased", 0.1
CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
BATCH = 32
_PARTS = ("contextual", "features", "predicting", "fitting", "teaching", "paraphrasing")


def timed(work: Callable[[list[str]], Any], texts: list[str]) -> tuple[float, Any]:
    work(texts[:4])  # loads the model
    start = time.perf_counter()
    result = work(texts)
    return len(texts) / (time.perf_counter() - start), result


def features(texts: list[str]) -> None:
    from transformers import AutoModel, AutoTokenizer

    from hf_textaug.inference.device import best_device
    from hf_textaug.lexicon import encode
    from hf_textaug.lexicon.vectors.neighbours import unit

    model = AutoModel.from_pretrained(ENCODER).to(best_device())
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)

    @torch.inference_mode()
    def plain(texts: list[str]) -> np.ndarray:
        found = []
        for start in range(0, len(texts), BATCH):
            inputs = tokenizer(
                texts[start : start + BATCH], padding=True, truncation=True, return_tensors="pt"
            ).to(model.device)
            found.append(model(**inputs, output_hidden_states=True).hidden_states[LAYER][:, 0])
        return torch.cat(found).cpu().numpy()

    theirs, expected = timed(plain, texts)
    for name, exact in ("the fastest precision", False), ("float32", True):
        ours, found = timed(lambda t, e=exact: encode(t, ENCODER, layer=LAYER, pooling="cls", exact=e), texts)
        check = f"The least cosine is {(unit(found) * unit(expected)).sum(axis=1).min():.5f}"
        report(
            f"Multilingual BERT's features at layer {LAYER}, in {name}",
            ours,
            f"A plain loop in batches of {BATCH}",
            theirs,
            check,
        )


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
        print(f"ContextualWords: {ours:.1f} rows a second. Give --peers to compare it.")
        return
    done = subprocess.run(
        [peers, __file__],
        input=json.dumps(texts[: len(texts) // 8]),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    theirs, their_edits = json.loads(done.stdout.splitlines()[-1])
    report(
        "`ContextualWords` with DistilBERT",
        ours,
        "nlpaug",
        theirs,
        f"They edit {edits:.1f} and {their_edits:.1f} words a row",
    )


def predicting(data: Path, count: int) -> None:
    import transformers as tf

    import hf_textaug as ta
    from hf_textaug.models import Classifier

    rows = ta.read(data / "sst2/stsa.binary.train").take(2 * count)
    pipeline, texts = tf.pipeline("text-classification", CLASSIFIER), rows["text"][:]
    theirs, expected = timed(
        lambda some: [found["label"] for found in pipeline(some, batch_size=BATCH)], texts
    )
    ours, found = timed(Classifier.load(CLASSIFIER).predict, texts)
    same = np.mean(np.array(found) == expected)
    report(
        "`Classifier.predict` with DistilBERT",
        ours,
        f"transformers' pipeline in batches of {BATCH}",
        theirs,
        f"{same:.1%} of predictions agree",
    )


def fitting(data: Path, count: int) -> None:
    import transformers as tf

    import hf_textaug as ta
    from hf_textaug.models import Settings, fit

    rows = ta.read(data / "sst2/stsa.binary.train").take(count)
    tokenizer = tf.AutoTokenizer.from_pretrained(MASKED_MODEL)
    ours = count / fit(rows, settings=Settings(model=MASKED_MODEL, epochs=1, dev_share=0)).seconds
    with tempfile.TemporaryDirectory() as scratch:
        start = time.perf_counter()
        tf.Trainer(
            tf.AutoModelForSequenceClassification.from_pretrained(MASKED_MODEL),
            tf.TrainingArguments(scratch, num_train_epochs=1, save_strategy="no", disable_tqdm=True),
            train_dataset=rows.map(lambda batch: tokenizer(batch["text"]), batched=True),
            processing_class=tokenizer,
        ).train()
    report(
        "An epoch of DistilBERT in `fit`",
        ours,
        "A Trainer at its defaults",
        count / (time.perf_counter() - start),
        "Loading is included",
    )


def teaching(data: Path, count: int) -> None:
    """How well the two have learnt makes no difference here, so their training is short."""
    import hf_textaug as ta
    from hf_textaug.models import Settings, fit

    rows = ta.read(data / "semeval2010_task8/TRAIN_FILE.TXT")
    texts, some = rows["sentence"][:], rows.take(count // 2)
    with tempfile.TemporaryDirectory() as folder:
        teacher = fit(some, settings=Settings(lang="en", epochs=2), output=folder).classifier
        student = fit(some, settings=Settings(lang="en", epochs=2, teacher=folder)).classifier
    theirs, _ = timed(teacher.predict, texts[-count:])
    report(
        "A taught CNN's predictions",
        timed(student.predict, texts)[0],
        "Those of its teacher, RoBERTa",
        theirs,
    )


def paraphrasing(data: Path) -> None:
    """The plain loop gets one batch of the same prompts. Rows of one label share the start of theirs."""
    import hf_textaug as ta
    from hf_textaug.inference.chat import Chat

    rows, paraphrase = ta.read(data / "banking77/train.csv"), ta.Paraphrase(lang="en")
    model, tokenizer = paraphrase.model.model("AutoModelForCausalLM"), paraphrase.model.tokenizer()
    tokenizer.padding_side, labels = "left", np.array(rows["category"])
    for each in (5, 30):
        some = rows.select(
            np.concatenate([np.flatnonzero(labels == one)[:each] for one in np.unique(labels)])
        )
        fitted, table = paraphrase.fitted(some), some.with_format("arrow")[:60]
        with (
            tempfile.TemporaryDirectory() as cache,
            patch.object(Chat, "replies", autospec=True, side_effect=Chat.replies) as asked,
        ):
            os.environ["HF_TEXTAUG_CACHE"], start = (
                cache,
                time.perf_counter(),
            )  # stored replies would cost nothing
            fitted.apply(table)
            ours = len(table) / (time.perf_counter() - start)
        requests = asked.call_args.args[1]
        batch, start = requests[::3][:16], time.perf_counter()
        inputs = tokenizer.apply_chat_template(
            [request.messages for request in batch],
            add_generation_prompt=True,
            padding=True,
            return_tensors="pt",
        ).to(model.device)
        model.generate(
            **inputs, do_sample=True, temperature=0.7, max_new_tokens=max(r.most_tokens for r in batch)
        )
        theirs = len(batch) / len(requests) * len(table) / (time.perf_counter() - start)
        report(
            f"`Paraphrase` with SmolLM2-360M, and {each} rows a label",
            ours,
            "`generate` in batches of 16",
            theirs,
        )


def report(work: str, ours: float, peer: str, theirs: float, check: str = "") -> None:
    cells = {
        "Work": work,
        "Rows a second": f"{ours:,.1f}",
        "Beside": peer,
        "Its rows a second": f"{theirs:,.1f}",
    }
    record(on_device("models"), cells | {"Ratio": f"{ours / theirs:.1f}x", "Check": check})


def main() -> None:
    import corpora

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", help="the Python of the environment in peers.txt")
    parser.add_argument("--rows", type=int, default=256)
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    args = parser.parse_args()
    parts = {
        "contextual": lambda: contextual(corpora.texts(args.data, "semeval", 4 * args.rows), args.peers),
        "features": lambda: features(corpora.texts(args.data, "semeval", args.rows)),
        "predicting": lambda: predicting(args.data, args.rows),
        "fitting": lambda: fitting(args.data, args.rows),
        "teaching": lambda: teaching(args.data, args.rows),
        "paraphrasing": lambda: paraphrasing(args.data),
    }
    for name in args.only:
        parts[name]()


if __name__ == "__main__":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    if len(sys.argv) > 1:
        main()
    else:  # in the peers' environment
        print(json.dumps(nlpaug(json.load(sys.stdin))))

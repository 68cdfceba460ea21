"""Are the copies worth keeping? How many are reworded, how many lose their label, and how fluent they are.

python benchmarks/copies.py DATA --methods auto noisy --perplexity

A pipeline is fitted on 600 rows of each set, and makes one copy of each. The judge of their labels is a linear
SVM on TF-IDF of words and word pairs, trained on the rest of the set.
"""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import datasets
import numpy as np
from few_label_tasks import fewrel_rows
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from tables import record

import hf_textaug as ta
from hf_textaug.inference.checkpoint import Checkpoint
from hf_textaug.inference.encoder import batches
from hf_textaug.policy import MethodParser
from hf_textaug.schema.sentences import sentences
from hf_textaug.schema.sources import as_table

ROWS = 600
WORD = r"</?e[12]>|[^\s<>.,;:!?\"()।]+"
SETS: dict[str, tuple[str, Callable[[Path], Any]]] = {
    "Banking77": ("en", lambda data: ta.read(data / "banking77/train.csv")),
    "SST-2": ("en", lambda data: ta.read(data / "sst2/stsa.binary.train")),
    "ATIS": ("en", lambda data: ta.read(data / "atis/train")),
    "SemEval": ("en", lambda data: ta.read(data / "semeval2010_task8/TRAIN_FILE.TXT")),
    "FewRel-NYT": ("en", fewrel_rows),
    "IndoRE": ("hi", lambda data: ta.read(data / "indore_hi/hindi_indore.tsv")),
}


def perplexity(texts: list[str]) -> float:
    """DistilGPT-2's, over all the tokens."""
    import torch

    checkpoint = Checkpoint("distilbert/distilgpt2")
    model, tokenizer = checkpoint.model("AutoModelForCausalLM"), checkpoint.tokenizer()
    ids = tokenizer([tokenizer.bos_token + re.sub(r"</?e[12]>", "", text) for text in texts])["input_ids"]
    loss = 0.0
    with torch.inference_mode():
        for _, inputs in batches(ids, 0, model.device):
            labels = inputs["input_ids"].masked_fill(inputs["attention_mask"] == 0, -100)
            loss += float(model(**inputs, labels=labels).loss) * int((labels[:, 1:] != -100).sum())
    return float(np.exp(loss / sum(len(row) - 1 for row in ids)))


def measure(name: str, args: argparse.Namespace) -> None:
    lang, read = SETS[name]
    rows = read(args.data).shuffle(args.seed, keep_in_memory=True)
    own, schema = rows.take(ROWS), ta.Schema.infer(rows)
    texts, labels = sentences(schema, as_table(rows)), np.array(rows[schema.label])
    judge = make_pipeline(
        TfidfVectorizer(token_pattern=WORD, ngram_range=(1, 2), sublinear_tf=True), LinearSVC()
    )
    judge.fit(texts[ROWS:], labels[ROWS:])
    originals, table = texts[:ROWS], as_table(own)
    right = judge.predict(originals) == labels[:ROWS]
    for method in args.methods:
        augmenter = MethodParser(own, lambda: schema, {}, {"lang": lang}).parse(method).text.ready_for(own)
        copies = sentences(schema, augmenter.apply(table, copy=1))
        pairs = zip(originals, copies, strict=True)
        edited = [pair for pair in pairs if len({tuple(re.findall(WORD, text.lower())) for text in pair}) > 1]
        lost = np.mean(judge.predict(copies)[right] != labels[:ROWS][right])
        cells = {"Reworded": f"{len(edited) / ROWS:.0%}", "Label lost": f"{lost:.1%}"}
        if args.perplexity and lang == "en" and edited:
            before, after = (perplexity(list(side)) for side in zip(*edited, strict=True))
            cells["Perplexity"] = f"{after / before:.2f}x"
        record("copies", {"Data and method": f"{name}, `{method}`"} | cells)
        for row in range(args.show):
            print(f"  {row} {labels[row]}\n    {originals[row]}\n    {copies[row]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--methods", nargs="+", default=["auto", "noisy"])
    parser.add_argument("--perplexity", action="store_true")
    parser.add_argument("--seed", type=int, default=0, help="it chooses the rows")
    parser.add_argument(
        "--show", type=int, default=0, metavar="N", help="print so many rows with their copies"
    )
    args = parser.parse_args()
    datasets.disable_progress_bars()
    for name in args.sets:
        measure(name, args)


if __name__ == "__main__":
    main()

"""Tables 1 to 3 of "Distributional Data Augmentation Methods for Low Resource Language": EDDA and TSSR.

python recipes/swedish.py --dalaj FOLDER --absabank FOLDER --vectors WORD2VEC_FILE
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import common
from datasets import Dataset
from sklearn.metrics.pairwise import paired_cosine_distances

import hf_textaug as ta
from hf_textaug.models import ClsSvmClassifier, Settings

TITLES = {"dalaj": "DaLAJ (table 1)", "absabank": "ABSAbank-Imm (table 2)"}
FRACTIONS = [tenths / 10 for tenths in range(1, 11)]
# The paper's F1, in points, from 10% of the rows to 100%.
PAPER = {
    "dalaj": {
        "none": (56, 55, 58, 56, 56, 60, 64, 62, 55, 64),
        "edda": (58, 60, 60, 61, 61, 61, 63, 61, 63, 61),
        "tssr": (56, 59, 59, 57, 61, 61, 60, 61, 56, 60),
        "rsr": (53, 61, 58, 65, 63, 62, 63, 61, 62, 64),
    },
    "absabank": {
        "none": (54, 64, 62, 66, 66, 59, 70, 71, 66, 74),
        "edda": (58, 54, 61, 58, 62, 63, 65, 66, 61, 63),
        "tssr": (59, 67, 64, 69, 66, 62, 67, 73, 72, 71),
        "rsr": (53, 64, 63, 59, 69, 65, 66, 63, 66, 67),
    },
}
PAPER_BELOW = {"edda": "40.3", "tssr": "14.8", "rsr": "not given"}
IMPLIED_COPIES = {"edda": 4, "tssr": 2}  # what the counts of table 3 imply; the text says one
COLUMNS = [*PAPER["dalaj"], "duplicate"]


def dalaj(source: str, split: str) -> Any:
    """Each pair gives a learner's sentence and its correction."""
    pairs = ta.read(source)
    pairs = (
        [p for p in pairs if p["split"] == split]
        if "split" in pairs.features
        else ta.read(source, split=split)
    )
    sides = {"incorrect": "original sentence", "correct": "corrected sentence"}
    return Dataset.from_list(
        [{"text": p[side], "label": label} for p in pairs for label, side in sides.items()]
    )


def absabank(source: str, split: str) -> Any:
    """Mean ratings are rounded to the paper's five classes, halves upward."""
    rows = (
        ta.read(source, split=split)
        if not (file := Path(source, f"{split}.jsonl")).exists()
        else ta.read(file)
    )
    return Dataset.from_dict(
        {"text": list(rows["text"]), "label": [int(float(mean) + 0.5) for mean in rows["label"]]}
    )


def methods(args: argparse.Namespace) -> dict[str, Any]:
    words = {
        "lang": "sv",
        "vectors": args.vectors,
        "raw": True,
        "grammar": False,
        "unprotect": ["negations", "numbers"],
    }
    return {
        "edda": ta.EDDA(rate=0.2, **words),
        "tssr": ta.TSSR(pos=["NOUN"], tagger=args.tagger, **words),
        "rsr": ta.SimilarWords(rate=0.2, **words),
    }


def share_below(texts: list[str], augmenter: Any, copies: int, encoder: str) -> float:
    """The share of variants whose CLS vector has a cosine below 0.9 with their original's."""
    features = ClsSvmClassifier(encoder).features  # cached from the study, unlike ta.semantic_deviation's
    variants = [variant for copy in range(copies) for variant in augmenter(texts, copy=copy + 1)]
    return float((paired_cosine_distances(features(texts * copies), features(variants)) > 0.1).mean())


def main(args: argparse.Namespace) -> None:
    results, deviation = (common.Results(args.output / name) for name in ("swedish.csv", "deviation.csv"))
    loaders = {load.__name__: load for load in (dalaj, absabank) if getattr(args, load.__name__)}
    if not loaders:
        raise ta.TextAugError("Name the data with --dalaj, --absabank or both.")
    augmenters = methods(args)
    every = {name: augmenters.get(name, name) for name in args.methods}
    copies = {name: IMPLIED_COPIES.get(name, 1) if args.implied_copies else 1 for name in every}
    fractions = [1.0] if args.quick else args.fractions
    for data, load in loaders.items():
        train, test = (common.rows_for(args, load(getattr(args, data), split)) for split in ("train", "test"))
        settings = Settings(
            model="svm",
            lang="sv",
            protocol="paper",
            dev_share=0,
            metric="macro_f1",
            only_labels=["incorrect"] if data == "dalaj" else None,
            options={"encoder": args.encoder, "layer": args.layer if data == "dalaj" else None},
        )
        if args.save_model:
            common.save_model(
                args, data, train, test, method=every[args.methods[-1]], settings=settings, name=data
            )
            continue
        for count in sorted(set(copies.values())):
            chosen = {name: method for name, method in every.items() if copies[name] == count}
            counted = replace(settings, copies=count)
            results.study(args, data, train, test, methods=chosen, fractions=fractions, settings=counted)
        for name in [name for name in every if name in augmenters and data == "absabank"]:
            share = share_below(list(train["text"]), every[name], copies[name], args.encoder)
            deviation.add(
                [{"data": data, "method": name, "variants": len(train) * copies[name], "score": share}]
            )


def tables(folder: Path) -> dict[str, str]:
    results, deviation = (common.Results(folder / name) for name in ("swedish.csv", "deviation.csv"))

    def cell(data: str, name: str, place: int) -> str:
        theirs = f" ({PAPER[data][name][place]})" if name in PAPER[data] else ""
        return results.cell(data=data, method=name, fraction=FRACTIONS[place]) + theirs

    def row(data: str, place: int) -> list[str]:
        seeds = results.seeds(COLUMNS, data=data, fraction=FRACTIONS[place])
        return [f"{FRACTIONS[place]:.0%}", *(cell(data, name, place) for name in COLUMNS), seeds]

    head = ["Macro-F1: ours (paper)", *COLUMNS, "Seeds"]
    made = {title: common.markdown(head, [row(data, i) for i in range(10)]) for data, title in TITLES.items()}
    below = [[name, deviation.cell(method=name), theirs] for name, theirs in PAPER_BELOW.items()]
    return made | {
        "Variants below cosine 0.9 (table 3)": common.markdown(["Method", "Ours, %", "Paper, %"], below)
    }


def arguments() -> argparse.ArgumentParser:
    parser = common.parser(__doc__, "swedish", seeds=5)
    parser.add_argument("--dalaj", help="a folder, or a data set on the Hub")
    parser.add_argument("--absabank", help="the same")
    parser.add_argument("--vectors", required=True, help="a Swedish word2vec file, or a stand-in")
    parser.add_argument("--tagger", default="sv_core_news_lg", help="what Tagger.load takes")
    parser.add_argument("--encoder", default="KB/bert-base-swedish-cased")
    parser.add_argument("--layer", type=int, default=6, help="the encoder's layer for DaLAJ")
    parser.add_argument("--implied-copies", action="store_true", help="4 copies for EDDA and 2 for TSSR")
    parser.add_argument(
        "--methods", nargs="+", choices=COLUMNS, default=COLUMNS, help="--save-model uses the last"
    )
    parser.add_argument("--fractions", nargs="+", type=float, choices=FRACTIONS, default=FRACTIONS)
    return parser


if __name__ == "__main__":
    common.run(main, arguments().parse_args(), tables)

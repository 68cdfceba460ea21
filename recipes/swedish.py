"""Tables 1 to 3 of "Distributional Data Augmentation Methods for Low Resource Language": EDDA and TSSR.

python recipes/swedish.py --dalaj FOLDER --absabank FOLDER --vectors WORD2VEC_FILE
"""

import argparse
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import common
from datasets import Dataset
from sklearn.metrics.pairwise import paired_cosine_distances
from sklearn.preprocessing import StandardScaler

import hf_textaug as ta
from hf_textaug.models import ClsSvmClassifier, Settings, fit

TITLES = {"dalaj": "DaLAJ (table 1)", "absabank": "ABSAbank-Imm (table 2)"}
FRACTIONS = [tenths / 10 for tenths in range(1, 11)]
PAPERS_SVM = {"pooling": "cls", "standardise": False, "C": 1.0}
# For standardised means of the tokens: what `--dev` tries, and what it found best.
TRIED = [
    {"C": C, "class_weight": weights} for weights in (None, "balanced") for C in (1e-5, 1e-4, 1e-3, 1e-2)
]
SETTLED = {"dalaj": {"C": 1e-4, "class_weight": "balanced"}, "absabank": {"C": 1e-4, "class_weight": None}}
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
COLUMNS = [*PAPER["dalaj"], "errors", "duplicate"]
# The rows that a method copies, where that is not all of them.
COPIED = {"dalaj": dict.fromkeys(COLUMNS, ("incorrect",)) | {"errors": ("correct",)}}
SPLITS = {"train": "train", "valid": "validation", "test": "test"}
SIDES = {"incorrect": "original sentence", "correct": "corrected sentence"}


def columns(data: str) -> list[str]:
    return [name for name in COLUMNS if name != "errors" or data == "dalaj"]


def dalaj(source: str, split: str) -> Any:
    """Each pair gives a learner's sentence and its correction."""
    pairs = common.read(source, header=True)
    if "split" in pairs.features:  # DaLAJ's own file holds all three
        names = [str(name).strip().lower() for name in pairs["split"]]
        if odd := set(names) - SPLITS.keys():
            raise ta.TextAugError(f"--dalaj has the split {min(odd)!r}. Make it one of {', '.join(SPLITS)}.")
        pairs = pairs.select([row for row, name in enumerate(names) if SPLITS[name] == split])
    else:
        pairs = common.read(source, split, header=True)
    if not set(SIDES.values()) <= set(pairs.features):
        raise ta.TextAugError(f"--dalaj needs version 1 of DaLAJ, with the columns {list(SIDES.values())}.")
    return Dataset.from_list(
        [{"text": pair[side], "label": label} for pair in pairs for label, side in SIDES.items()]
    )


def absabank(source: str, split: str) -> Any:
    """Mean ratings are rounded to the paper's five classes, halves upward."""
    rows = common.read(source, split, f"{split}.jsonl")
    try:
        labels = [int(float(mean) + 0.5) for mean in rows["label"]]
        return Dataset.from_dict({"text": list(rows["text"]), "label": labels})
    except (TypeError, ValueError):
        raise ta.TextAugError(
            "--absabank needs the columns 'text' and 'label', a rating from 1 to 5."
        ) from None


def augmenters(args: argparse.Namespace) -> dict[str, Any]:
    """As in the paper, neighbours are not filtered or inflected, and negations, numbers and cues may change."""
    words = {"lang": "sv", "vectors": args.vectors, "raw": True, "grammar": False}
    words |= {"unprotect": ["negations", "numbers", "cues"]}
    made = {
        "edda": lambda: ta.EDDA(rate=0.2, fallback=False, **words),
        "tssr": lambda: ta.TSSR(pos=["NOUN"], tagger=args.tagger, **words),
        "rsr": lambda: ta.SimilarWords(rate=0.2, **words),
        # Not the paper's: one word of a correct sentence becomes a near miss, as most of DaLAJ's errors are.
        "errors": lambda: ta.SimilarWords(rate=0.01, **words).on(relabel="incorrect"),
    }
    if not args.vectors and made.keys() & set(args.methods):
        raise ta.TextAugError("Give --vectors a Swedish word2vec file, or the stand-in sv_core_news_lg.")
    return {name: made[name]() for name in args.methods if name in made}


def deviation(texts: list[str], augmenter: Any, copies: int, seed: int, svm: ClsSvmClassifier) -> common.Row:
    """The share of a run's variants whose features, as the SVM sees them, have a cosine below 0.9."""
    as_in_the_run = ta.Compose([augmenter], seed=seed)
    variants = [variant for copy in range(copies) for variant in as_in_the_run(texts, copy=copy + 1)]
    before, after = svm.features(texts * copies), svm.features(variants)  # these are cached from the study
    if svm.standardise:
        before, after = map(StandardScaler().fit(before).transform, (before, after))
    cosines = 1 - paired_cosine_distances(before, after)
    scores = {"score": float((cosines < 0.9).mean()), "distance": float(1 - cosines.mean())}
    return {"seed": seed, "variants": len(variants), **scores}


def settings_for(data: str, method: str, args: argparse.Namespace, **changes: Any) -> Settings:
    svm = {"encoder": args.encoder, "layer": args.layer if data == "dalaj" else None}
    svm |= (PAPERS_SVM if args.raw else SETTLED[data]) | (
        {"class_weight": "balanced"} if args.balanced else {}
    )
    return Settings(
        model="svm",
        lang="sv",
        protocol="paper",
        dev_share=0,
        metric="macro_f1",
        copies=IMPLIED_COPIES.get(method, 1) if args.implied_copies else 1,
        only_labels=COPIED.get(data, {}).get(method),
        options=svm | changes,
    )


def settle(data: str, train: Any, dev: Any, args: argparse.Namespace) -> None:
    """Copies change the classes' shares and the SVM's effective C, so a setting is scored with them and without."""
    results = common.Results(args.output / "dev.csv")
    for tried, method in product(TRIED, ("none", "duplicate")):
        score = fit(
            train, test=dev, method=method, settings=settings_for(data, method, args, **tried)
        ).test.score
        model = f"C {tried['C']:g}, {tried['class_weight'] or 'no'} weights"
        results.add(args, data, [{"model": model, "method": method, "score": score}])


def compare(data: str, train: Any, test: Any, args: argparse.Namespace) -> None:
    results, deviations = (common.Results(args.output / name) for name in ("swedish.csv", "deviation.csv"))
    editing = augmenters(args)
    for name in (name for name in args.methods if name in columns(data)):
        settings, fractions = settings_for(data, name, args), [1.0] if args.quick else args.fractions
        methods = {name: editing.get(name, name)}
        results.study(args, data, train, test, methods=methods, fractions=fractions, settings=settings)
        for seed in range(args.seeds if data == "absabank" and name in editing else 0):
            svm = ClsSvmClassifier(**settings.options)
            found = deviation(list(train["text"]), editing[name], settings.copies, seed, svm)
            deviations.add(args, data, [{"method": name, **found}])


def main(args: argparse.Namespace) -> None:
    loaders = {load.__name__: load for load in (dalaj, absabank) if getattr(args, load.__name__)}
    if not loaders:
        raise ta.TextAugError("Name the data with --dalaj, --absabank or both.")
    for data, load in loaders.items():
        splits = "train", "validation" if args.dev else "test"
        train, test = (common.rows_for(args, load(getattr(args, data), split)) for split in splits)
        if args.default:
            dev = common.rows_for(args, load(getattr(args, data), "validation"))
            defaults = common.Results(args.output / "swedish-default.csv")
            defaults.default(args, data, train, test, dev, lang="sv", metric="macro_f1")
        elif args.save_model:
            name = args.methods[-1]
            method = augmenters(args).get(name, name)
            common.save_model(args, data, train, test, method=method, settings=settings_for(data, name, args))
        else:
            (settle if args.dev else compare)(data, train, test, args)


def tables(folder: Path) -> dict[str, str]:
    results, deviations, dev = (
        common.Results(folder / f"{name}.csv") for name in ("swedish", "deviation", "dev")
    )

    def row(place: int, runs: common.Row) -> list[str]:
        runs = runs | {"fraction": FRACTIONS[place]}
        theirs = {name: f" ({scores[place]})" for name, scores in PAPER[runs["data"]].items()}
        cells = [results.cell(method=name, **runs) + theirs.get(name, "") for name in columns(runs["data"])]
        return [f"{FRACTIONS[place]:.0%}", *cells, results.seeds(**runs)]

    def below(name: str, runs: common.Row) -> list[str]:
        distances = [float(run["distance"]) for run in deviations.matching(method=name, **runs)]
        mean = f"{1 - fmean(distances):.3f}" if distances else ""
        return [name, f"{deviations.cell(method=name, **runs)} ({PAPER_BELOW[name]})", mean]

    made = {}
    for runs in results.each("data", "setup"):
        made[f"{TITLES[runs['data']]}, with {runs['setup']}"] = common.markdown(
            ["Macro-F1: ours (paper)", *columns(runs["data"]), "Seeds"],
            [row(place, runs) for place in range(10)],
        )
    for runs in deviations.each("setup"):
        made[f"Variants below cosine 0.9 (table 3), with {runs['setup']}"] = common.markdown(
            ["Method", "Percent: ours (paper)", "Our mean cosine"],
            [below(name, runs) for name in PAPER_BELOW],
        )
    best = {data: max(map(max, scores.values())) for data, scores in PAPER.items()}
    made |= common.beside_default(common.Results(folder / "swedish-default.csv"), results, best)
    for runs in dev.each("setup"):
        cells = [{"data": data, "method": method} for data in TITLES for method in ("none", "duplicate")]
        made[f"Settings of the SVM on the dev rows, with {runs['setup']}"] = common.markdown(
            ["Macro-F1", *("{data}, {method}".format(**cell) for cell in cells)],
            [
                [one["model"], *(dev.cell(**one, **runs, **cell) for cell in cells)]
                for one in dev.each("model", **runs)
            ],
        )
    return made


def arguments() -> argparse.ArgumentParser:
    parser = common.parser(__doc__, "swedish", seeds=5)
    parser.add_argument("--dalaj", help=common.SOURCE)
    parser.add_argument("--absabank", help="the same")
    parser.add_argument("--vectors", help="a Swedish word2vec file, or a stand-in")
    parser.add_argument("--tagger", default="sv_core_news_lg", help="what Tagger.load takes")
    parser.add_argument("--encoder", default="KB/bert-base-swedish-cased")
    parser.add_argument("--layer", type=int, default=6, help="the encoder's layer for DaLAJ")
    parser.add_argument("--raw", action="store_true", help="the paper's SVM: raw CLS features and a C of 1")
    parser.add_argument("--balanced", action="store_true", help="with --raw, weigh the classes equally")
    parser.add_argument("--implied-copies", action="store_true", help="4 copies for EDDA and 2 for TSSR")
    parser.add_argument("--dev", action="store_true", help="only try settings of the SVM, on the dev rows")
    parser.add_argument(
        "--methods", nargs="+", choices=COLUMNS, default=COLUMNS, help="--save-model uses the last"
    )
    parser.add_argument("--fractions", nargs="+", type=float, choices=FRACTIONS, default=FRACTIONS)
    return parser


if __name__ == "__main__":
    common.run(
        main,
        arguments(),
        tables,
        setup=["encoder", "layer", "vectors", "tagger", "implied_copies", "raw", "balanced"],
    )

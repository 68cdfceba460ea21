"""Tables 2 and 3 of Giridhara et al. (2019): text augmentation for relation classification.

python recipes/relations.py --semeval FOLDER --kbp37 FOLDER
"""

import argparse
from pathlib import Path
from typing import Any

import common

import hf_textaug as ta
from hf_textaug.models import Settings

TITLES = {"semeval": "SemEval-2010 (table 3)", "kbp37": "KBP37 (table 2)"}
FRACTIONS = (1.0, 0.75)
# The paper gives neither sizes nor a schedule, so these are ours.
SHARED = {"position_dim": 16, "position_indicators": False, "embedding_dropout": 0.3, "dropout": 0.5}
MODELS = {
    "cnn": (2e-3, {"num_filters": 256, "kernel_size": 3, "lexical_features": False}),
    "att-blstm": (4e-3, {"hidden_size": 128, "lexical_features": False}),
}
# The paper's F1 for the CNN at 100% and 75%, and then for the BLSTM.
PAPER = {
    "semeval": {
        "none": (79.51, 77.31, 79.89, 78.00),
        "similar-words": (78.35, 77.72, 79.41, 78.03),
        "synonyms": (77.97, 77.64, 79.04, 78.42),
        "interpolation": (79.84, 76.70, 78.40, 75.78),
        "extrapolation": (79.52, 78.08, 78.08, 76.59),
        "random-noise": (76.54, 76.56, 78.79, 78.69),
    },
    "kbp37": {
        "none": (50.74, 49.22, 51.84, 49.05),
        "similar-words": (50.86, 49.45, 51.84, 50.40),
        "synonyms": (51.68, 49.28, 51.60, 49.84),
        "interpolation": (50.89, 50.25, 50.01, 49.49),
        "extrapolation": (50.36, 48.75, 51.51, 49.87),
        "random-noise": (50.45, 49.90, 51.19, 49.63),
    },
}
ROWS = [*PAPER["semeval"], "duplicate", "auto"]


def method(name: str, data: str, args: argparse.Namespace) -> Any:
    """Every noun, adjective and adverb, entities included, is replaced by its top candidate."""
    words = {"lang": "en", "rate": 1, "top_k": 1, "raw": True, "grammar": False, "tagger": args.tagger}
    words |= {"pos": ["NOUN", "PROPN", "ADJ", "ADV"], "unprotect": ["entities", "cues"]}
    return {
        "similar-words": lambda: ta.SimilarWords(vectors=args.vectors, **words),
        "synonyms": lambda: ta.Synonyms(**words),
        "interpolation": lambda: ta.Interpolation(strength=0.25),
        "extrapolation": lambda: ta.Extrapolation(strength=0.25 if data == "semeval" else 0.5),
    }.get(name, lambda: name)()


def main(args: argparse.Namespace) -> None:
    results = common.Results(args.output / "relations.csv")
    sources = {data: source for data in TITLES if (source := getattr(args, data))}
    if not sources:
        raise ta.TextAugError("Name the data with --semeval, --kbp37 or both.")
    for data, source in sources.items():
        train = common.rows_for(args, common.read(source))
        test = common.rows_for(args, common.read(source, "test", "TEST_FILE_FULL.TXT"))  # the one with labels
        if args.default:
            common.Results(args.output / "relations-default.csv").default(args, data, train, test, lang="en")
            continue
        methods = {name: method(name, data, args) for name in args.methods}
        for model in args.models:
            learning_rate, options = MODELS[model]
            settings = Settings(
                model=model,
                vectors=args.vectors,
                lang="en",
                tagger=args.tagger,
                freeze=True,
                protocol="paper",
                dev_share=0,
                epochs=args.epochs,
                batch_size=32,
                learning_rate=learning_rate,
                options=SHARED | options,
            )
            if args.save_model:
                common.save_model(
                    args, data, train, test, method=methods[args.methods[-1]], settings=settings
                )
            else:
                results.study(
                    args, data, train, test, methods=methods, fractions=args.fractions, settings=settings
                )


def tables(folder: Path) -> dict[str, str]:
    results = common.Results(folder / "relations.csv")
    columns = [{"model": model, "fraction": fraction} for model in MODELS for fraction in FRACTIONS]

    def row(name: str, runs: common.Row) -> list[str]:
        ours = [results.cell(method=name, **runs, **column) for column in columns]
        theirs = [f" ({score:.2f})" for score in PAPER[runs["data"]].get(name, ())] or [""] * len(ours)
        return [name, *map(str.__add__, ours, theirs)]

    def table(runs: common.Row) -> str:
        head = ["F1: ours (paper)", *("{model}, {fraction:.0%}".format(**column) for column in columns)]
        seeds = ["Seeds", *(results.seeds(**runs, **column) for column in columns)]
        return common.markdown(head, [*(row(name, runs) for name in ROWS), seeds])

    made = {
        f"{TITLES[runs['data']]}, with {runs['setup']}": table(runs) for runs in results.each("data", "setup")
    }
    best = {data: max(map(max, scores.values())) for data, scores in PAPER.items()}
    return made | common.beside_default(common.Results(folder / "relations-default.csv"), results, best)


def arguments() -> argparse.ArgumentParser:
    parser = common.parser(__doc__, "relations", seeds=3)
    parser.add_argument("--semeval", help=common.SOURCE)
    parser.add_argument("--kbp37", help="the same")
    parser.add_argument("--vectors", default="glove-wiki-gigaword-300", help="what Vectors.load takes")
    parser.add_argument("--tagger", default="nltk", help="what Tagger.load takes")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--methods", nargs="+", choices=ROWS, default=ROWS, help="--save-model uses the last")
    parser.add_argument("--fractions", nargs="+", type=float, choices=FRACTIONS, default=FRACTIONS)
    return parser


if __name__ == "__main__":
    common.run(main, arguments(), tables, setup=["vectors", "tagger", "epochs"])

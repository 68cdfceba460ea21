"""The CNN for relation extraction in Indian languages, from the shared task ARNEKT-IECSIL 2018 (task B).

python recipes/indic.py --iecsil FOLDER
python recipes/indic.py --data hi=FILE ml=FOLDER
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from typing import Any

import common
from datasets import Dataset
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from tokenizers import Regex, normalizers

import hf_textaug as ta
from hf_textaug.models import Examples, Settings, split_dev

LANGUAGES = ("hi", "ta", "ml", "te", "kn")
COLUMNS = {"bag-of-words": "Bag of words", "none": "Deep CNN", "edda": "Deep CNN with EDDA"}
MARKERS = "</?e[12]>"  # the shared task marks no entities, so no model here sees any
PAPER = "85.62"  # the mean of the five languages; the paper's text gives no figure for each


def cleaning(frequent: list[str]) -> Any:
    """It takes out markers, symbols and these words."""
    patterns = [rf"{MARKERS}|[\p{{P}}\p{{S}}]"]
    if frequent:
        patterns.append(rf"(?<!\S)(?:{'|'.join(map(re.escape, frequent))})(?!\S)")
    return normalizers.Sequence([normalizers.Replace(Regex(pattern), " ") for pattern in patterns])


def words_of(rows: Any, cleaner: Any) -> list[list[str]]:
    return [cleaner.normalize_str(text).split() for text in Examples.of(rows).sentences]


def cleaned(rows: Any, cleaner: Any) -> Any:
    texts = list(map(" ".join, words_of(rows, cleaner)))
    return Dataset.from_dict({"text": texts, "label": Examples.of(rows).targets})


def split(rows: Any, args: argparse.Namespace) -> tuple[Any, Any]:
    cut = round(0.9 * len(rows))
    return (rows.take(cut), rows.skip(cut)) if args.first_90 else split_dev(rows, 0.1)


def bag_of_words(train: Any, test: Any) -> common.Row:
    model = make_pipeline(TfidfVectorizer(analyzer=str.split), LinearSVC(random_state=0))
    model.fit(list(train["text"]), list(train["label"]))
    score = float(model.score(list(test["text"]), list(test["label"])))
    run = {"model": "linear-svm", "method": "bag-of-words", "fraction": 1, "seed": 0}
    return run | {"rows": len(train), "steps": 0, "score": score}


def sources(args: argparse.Namespace) -> dict[str, str]:
    files = {lang: Path(args.iecsil, f"v1_train.{lang}") for lang in LANGUAGES if args.iecsil}
    found = {lang: str(file) for lang, file in files.items() if file.exists()}
    found |= {lang: source for lang, _, source in (given.partition("=") for given in args.data)}
    if not found or not all(found.values()):
        raise ta.TextAugError(
            "Give --iecsil a folder with files like v1_train.hi, or give --data LANG=SOURCE."
        )
    return found


def main(args: argparse.Namespace) -> None:
    results = common.Results(args.output / "indic.csv")
    for lang, source in sources(args).items():
        data = f"{lang}-{Path(source.replace(':', '-')).stem}"
        parts = split(common.rows_for(args, common.read(source)), args)
        if args.default:
            unmarked = (cleaned(part, normalizers.Replace(Regex(MARKERS), "")) for part in parts)
            defaults = common.Results(args.output / "indic-default.csv")
            defaults.default(args, data, *unmarked, lang=lang, metric="accuracy")
            continue
        counts = Counter(word for words in words_of(parts[0], cleaning([])) for word in words)
        cleaner = cleaning([word for word, _ in counts.most_common(args.frequent)])
        train, test = (cleaned(part, cleaner) for part in parts)
        vectors = ta.Vectors.train(args.corpus or train, dim=100, window=10)
        pretrained = args.embedding == "word2vec" or (args.embedding is None and lang == "ml")
        settings = Settings(
            model="deep-cnn",
            vectors=vectors if pretrained else "none",
            lang=lang,
            epochs=args.epochs,
            batch_size=100,
            learning_rate=1e-3,
            dev_share=0,
            metric="accuracy",
        )
        unlabelled = sorted(args.iecsil.glob(f"*test*.{lang}")) if args.iecsil else []
        if args.save_model or unlabelled:
            classifier = common.save_model(args, data, train, test, cleaner, settings=settings)
            for file in unlabelled if classifier else ():
                answers = Dataset.from_dict({"label": classifier.predict(ta.read(file))})
                ta.write(answers, args.output / "answers" / file.name, format="lines", overwrite=True)
        if not args.save_model:
            methods = {"edda": ta.EDDA(lang=lang, vectors=vectors, unprotect="cues", fallback=False)}
            results.study(
                args, data, train, test, methods=methods, fractions=args.fractions, settings=settings
            )
            results.add(args, data, [bag_of_words(train, test)])


def tables(folder: Path) -> dict[str, str]:
    results = common.Results(folder / "indic.csv")

    def row(runs: common.Row) -> list[str]:
        cells = [results.cell(method=name, **runs) for name in COLUMNS]
        run = results.matching(method="none", **runs)[0]
        seeds = results.seeds(model="deep-cnn", **runs)
        return [runs["data"], f"{int(run['rows']):,}", *cells, f"{int(run['steps']):,}", seeds]

    def table(setup: common.Row) -> str:
        rows = [row(runs | setup) for runs in results.each("data", "fraction", **setup)]
        if any(data.endswith("-v1_train") for data, *_ in rows):
            rows.append(["The paper, on the task's first test set", "", "", PAPER, "", "", ""])
        return common.markdown(["Data", "Training rows", *COLUMNS.values(), "CNN steps", "CNN seeds"], rows)

    made = {
        f"Accuracy on the held-out tenth, with {runs['setup']}": table(runs) for runs in results.each("setup")
    }
    return made | common.beside_default(common.Results(folder / "indic-default.csv"), results, {})


def arguments() -> argparse.ArgumentParser:
    parser = common.parser(__doc__, "indic", seeds=3)
    parser.add_argument("--iecsil", type=Path, help="the task's folder; its test files get answer files")
    parser.add_argument(
        "--data", nargs="+", default=[], metavar="LANG=SOURCE", help=f"a file, {common.SOURCE}"
    )
    parser.add_argument(
        "--embedding", choices=["word2vec", "trainable"], help="default: word2vec for ml only"
    )
    parser.add_argument("--corpus", help="a file of lines for word2vec (default: the training rows)")
    parser.add_argument(
        "--frequent", type=int, default=10, help="how many of the most frequent words to remove"
    )
    parser.add_argument(
        "--first-90", action="store_true", help="train on the first 90%% of rows, as the paper"
    )
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument(
        "--fractions", nargs="+", type=float, default=[1.0], help="shares of the training rows"
    )
    return parser


if __name__ == "__main__":
    common.run(main, arguments(), tables, setup=["embedding", "corpus", "frequent", "first_90", "epochs"])

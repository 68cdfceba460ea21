"""The CNN for relation extraction in Indian languages, from the shared task ARNEKT-IECSIL 2018 (task B).

python recipes/indic.py --iecsil FOLDER
python recipes/indic.py --data hi=FILE ml=FOLDER
"""

import argparse
from collections import Counter
from pathlib import Path
from typing import Any

import common
import pyarrow as pa
import regex
from datasets import Dataset
from nltk import word_tokenize
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import hf_textaug as ta
from hf_textaug.data.splits import split_dev
from hf_textaug.models import Settings

LANGUAGES = {"hi": "Hindi", "ta": "Tamil", "ml": "Malayalam", "te": "Telugu", "kn": "Kannada"}
COLUMNS = {"bag-of-words": "Bag of words", "none": "Deep CNN", "edda": "Deep CNN with EDDA"}
NOTE = "The recipe removes symbols and the most frequent words first; treat new text likewise."
_MARKERS_AND_SYMBOLS = regex.compile(r"</?e[12]>|[\p{P}\p{S}]")


def words_of(rows: Any) -> list[list[str]]:
    """NLTK's words, without symbols. The shared task marks no entities, so markers go too."""
    texts = rows["text" if "text" in rows.features else "sentence"]
    return [word_tokenize(_MARKERS_AND_SYMBOLS.sub(" ", text), preserve_line=True) for text in texts]


def cleaned(rows: Any, frequent: set[str]) -> Any:
    columns = {
        "text": [" ".join([w for w in words if w not in frequent] or words) for words in words_of(rows)]
    }
    for name in {"label", "relation"} & set(rows.features):
        columns["label"] = list(rows[name])
    return Dataset.from_dict(columns)


def split(rows: Any, first: bool) -> tuple[Any, Any]:
    cut = round(0.9 * len(rows))
    return (rows.take(cut), rows.skip(cut)) if first else split_dev(rows, 0.1)


def bag_of_words(train: Any, test: Any) -> float:
    model = make_pipeline(TfidfVectorizer(analyzer=str.split), LinearSVC(random_state=0))
    return float(
        model.fit(list(train["text"]), list(train["label"])).score(list(test["text"]), list(test["label"]))
    )


def write_answers(classifier: Any, lang: str, frequent: set[str], args: argparse.Namespace) -> None:
    """For each of the task's test files, a label on each line."""
    for file in sorted(args.iecsil.glob(f"*test*.{lang}")):
        labels = classifier.predict(cleaned(ta.read(file), frequent))
        ta.write(
            pa.table({"label": labels}), args.output / "answers" / file.name, format="lines", overwrite=True
        )


def main(args: argparse.Namespace) -> None:
    results = common.Results(args.output / "indic.csv")
    sources = (
        {lang: file for lang in LANGUAGES for file in args.iecsil.glob(f"v1_train.{lang}")}
        if args.iecsil
        else {}
    )
    sources |= {lang: source for lang, _, source in (given.partition("=") for given in args.data)}
    if not sources or not all(sources.values()):
        raise ta.TextAugError(
            "Give --iecsil a folder with files like v1_train.hi, or give --data LANG=SOURCE."
        )
    for lang, source in sources.items():
        train, test = split(common.rows_for(args, ta.read(source)), args.first_90)
        counts = Counter(word for words in words_of(train) for word in words)
        frequent = {word for word, _ in counts.most_common(args.frequent)}
        train, test = cleaned(train, frequent), cleaned(test, frequent)
        vectors = ta.Vectors.train(args.corpus or train, dim=100, window=10)
        pretrained = args.embedding == "word2vec" or (args.embedding is None and lang == "ml")
        settings = Settings(
            model="deep-cnn",
            vectors=vectors if pretrained else "none",
            epochs=1 if args.quick else 5,
            batch_size=100,
            learning_rate=1e-3,
            dev_share=0,
            metric="accuracy",
        )
        if args.save_model or (args.iecsil and any(args.iecsil.glob(f"*test*.{lang}"))):
            classifier = common.save_model(args, lang, train, test, NOTE, settings=settings, name=source)
            if classifier and args.iecsil:
                write_answers(classifier, lang, frequent, args)
        if not args.save_model:
            methods = {"edda": ta.EDDA(lang=lang, vectors=vectors)}
            results.study(args, lang, train, test, methods=methods, fractions=[1], settings=settings)
            baseline = {"model": "linear-svm", "method": "bag-of-words", "steps": 0, "seed": 0, "fraction": 1}
            results.add([{"data": lang, **baseline, "rows": len(train), "score": bag_of_words(train, test)}])


def tables(folder: Path) -> dict[str, str]:
    results = common.Results(folder / "indic.csv")
    sizes = {row["data"]: int(row["rows"]) for row in results.rows}

    def row(lang: str) -> list[str]:
        cells = [results.cell(data=lang, method=name) for name in COLUMNS]
        return [LANGUAGES.get(lang, lang), f"{sizes[lang]:,}", *cells, results.seeds(["none"], data=lang)]

    head = ["Language", "Training rows", *COLUMNS.values(), "CNN seeds"]
    return {"Accuracy on the held-out tenth": common.markdown(head, map(row, sizes))}


def arguments() -> argparse.ArgumentParser:
    parser = common.parser(__doc__, "indic", seeds=3)
    parser.add_argument("--iecsil", type=Path, help="the task's folder; its test files get answer files")
    parser.add_argument("--data", nargs="+", default=[], metavar="LANG=SOURCE", help="files or Hub data sets")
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
    return parser


if __name__ == "__main__":
    common.run(main, arguments().parse_args(), tables)

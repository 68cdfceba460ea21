"""Measure `auto` against no augmentation.

python benchmarks/gains.py DATA [EXPERIMENT ...]    # resumes
"""

import argparse
import csv
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import hf_textaug as ta
from hf_textaug.experiments.statistics import Estimate

RESULTS = Path(__file__).parent / "results" / "gains"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

# Title, language, training file and test file. Where there is no split, the study holds a fifth back.
CORPORA = {
    "semeval": ("SemEval", "en", "semeval2010_task8/TRAIN_FILE.TXT", "semeval2010_task8/TEST_FILE_FULL.TXT"),
    "kbp37": ("KBP37", "en", "kbp37/train.txt", "kbp37/test.txt"),
    "indore": ("Hindi IndoRE", "hi", "indore_hi/hindi_indore.tsv", None),
    "fewrel": ("FewRel's NYT set", "en", "fewrel_nyt/val_nyt.json", None),
    "wnut17": ("WNUT-17", "en", "wnut17/wnut17train.conll", "wnut17/emerging.test.annotated"),
    "uner": (
        "Swedish UNER",
        "sv",
        *(f"uner_sv_talbanken/sv_talbanken-ud-{s}.iob2" for s in ("train", "test")),
    ),
    "trec": ("TREC-6", "en", "trec6/TREC.train", "trec6/TREC.test"),
    "sst2": ("SST-2", "en", "sst2/stsa.binary.train", "sst2/stsa.binary.test"),
    "banking77": ("Banking77", "en", "banking77/train.csv", "banking77/test.csv"),
}


class Experiment(NamedTuple):
    table: str
    corpus: str
    amount: float  # a share of the training rows, or above 1 their number
    seeds: int
    model: str = "cnn"
    variant: str = ""

    @property
    def name(self) -> str:
        parts = self.corpus, self.model.split("/")[-1], f"{self.amount:g}", self.variant.replace(" ", "-")
        return "-".join(filter(None, parts))


EXPERIMENTS = [
    Experiment("relations", "semeval", 0.1, 5),
    Experiment("relations", "semeval", 0.5, 3),
    Experiment("relations", "semeval", 1, 3),
    Experiment("relations", "semeval", 1, 3, "att-blstm"),
    Experiment("relations", "kbp37", 0.1, 5),
    Experiment("relations", "kbp37", 1, 3),
    Experiment("relations", "kbp37", 1, 3, "att-blstm"),
    Experiment("relations", "indore", 0.1, 5),
    Experiment("relations", "fewrel", 0.1, 5),
    Experiment("variants", "semeval", 0.1, 5, variant="lexical features"),
    Experiment("variants", "semeval", 0.1, 3, variant="default vectors"),
    Experiment("variants", "semeval", 1, 3, variant="default vectors"),
    Experiment("variants", "semeval", 0.1, 3, ENCODER),
    Experiment("others", "wnut17", 200, 5, "att-blstm"),
    Experiment("others", "uner", 200, 5, "att-blstm"),
    Experiment("others", "trec", 500, 5),
    Experiment("others", "sst2", 500, 5),
    Experiment("others", "banking77", 500, 5),
]


def read(args: argparse.Namespace, corpus: str, file: str | None) -> Any:
    rows: Any = file and ta.read(args.data / file)
    if corpus == "trec":  # its six coarse classes
        rows = rows.map(lambda row: {"label": row["label"].split(":")[0]})
    return rows


def measure(experiment: Experiment, args: argparse.Namespace) -> None:
    _, lang, *files = CORPORA[experiment.corpus]
    train, test = (read(args, experiment.corpus, file) for file in files)
    folder = args.output / experiment.name
    found = ta.study(
        train,
        test,
        output=folder,
        overwrite=True,
        models=[],
        methods=["auto"],
        fractions=[experiment.amount if experiment.amount <= 1 else experiment.amount / len(train)],
        seeds=min(experiment.seeds, args.seeds or experiment.seeds),
        workers=args.workers,
        model=experiment.model,
        lang=lang,
        vectors=None
        if experiment.variant == "default vectors"
        else {"en": args.english, "sv": args.swedish}.get(lang),
        options={"lexical_features": True} if experiment.variant == "lexical features" else {},
    )
    print(experiment.name, found, sep="\n", flush=True)
    RESULTS.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(folder / "results.csv", RESULTS / f"{experiment.name}.csv")


def table_row(experiment: Experiment) -> list[str]:
    amount = f"{experiment.amount:.0%}" if experiment.amount <= 1 else f"{experiment.amount:g}"
    model = ", ".join(filter(None, (experiment.model.split("/")[-1], experiment.variant)))
    cells = [CORPORA[experiment.corpus][0], amount, model]
    if not (file := RESULTS / f"{experiment.name}.csv").exists():
        return [*cells, "0", "", "not run", "not run", ""]
    runs, scores = list(csv.DictReader(file.read_text().splitlines())), defaultdict(list)
    for run in runs:
        scores[run["method"]].append(float(run["score"]))
    none, auto = scores["none"], scores["auto"]
    cells += [str(len(none)), f"{fmean(int(run['steps']) for run in runs):,.0f}", f"{100 * fmean(none):.1f}"]
    if not auto:
        return [*cells, "not run", ""]
    gain = Estimate.of([after - before for after, before in zip(auto, none, strict=True)])
    return [*cells, f"{100 * fmean(auto):.1f}", gain.in_points()]


def tables() -> dict[str, list[list[str]]]:
    head = ["Data", "Rows", "Model", "Seeds", "Steps", "None", "`auto`", "Gain (95% interval)"]
    made = defaultdict(lambda: [head])
    for experiment in EXPERIMENTS:
        made[experiment.table].append(table_row(experiment))
    return dict(made)


def main() -> None:
    experiments = {experiment.name: experiment for experiment in EXPERIMENTS}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of the corpora")
    parser.add_argument(
        "names", nargs="*", metavar="EXPERIMENT", help="\n".join(["default: all of", *experiments])
    )
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("runs", "gains"), help="where runs are kept"
    )
    parser.add_argument("--english", default="en_core_web_lg", help="the English vectors")
    parser.add_argument("--swedish", default="sv_core_news_lg", help="the Swedish vectors")
    parser.add_argument("--seeds", type=int, help="at most this many")
    parser.add_argument("--workers", type=int, help="runs at a time")
    args = parser.parse_args()
    if strange := set(args.names) - set(experiments):
        parser.error(f"no such experiment: {', '.join(strange)}")
    for name in args.names or experiments:
        measure(experiments[name], args)


if __name__ == "__main__":
    main()

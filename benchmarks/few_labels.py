"""What a few labels buy: the default model beside frozen embeddings, SetFit and the word model.

python benchmarks/few_labels.py DATA banking77 semeval --arms frozen auto --seeds 3

Each run is added to results/few_labels.csv, and one that is there already is not made again.
"""

import argparse
import csv
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean

import datasets
from few_label_tasks import TASKS, Task

import hf_textaug as ta
from hf_textaug import versions
from hf_textaug.inference.device import fast_autocast
from hf_textaug.models import Settings, fit
from hf_textaug.storage import cache_dir, digest

HERE = Path(__file__).parent
RESULTS = HERE / "results" / "few_labels.csv"
PUBLISHED = {"banking77": "84.4", "clinc150": "92.6"}  # Zhang et al., COLING 2025; ICDA
ARMS = {
    "words": "Word model",
    "frozen": "Frozen",
    "setfit": "SetFit",
    "plain": "`auto`, no augmentation",
    "auto": "`auto`",
    "copies": "`auto` on `augment`'s output",
    "unlabelled": "`auto` with unlabelled rows",
    "taught": "Word model with a teacher",
}
SETFIT_ENCODERS = {"en": "sentence-transformers/paraphrase-mpnet-base-v2"}
SETFIT_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"


def setfit_score(task: Task, seed: int, python: str) -> float:
    """SetFit runs in an environment of its own, since it needs other releases of transformers."""
    job = {
        "encoder": SETFIT_ENCODERS.get(task.lang, SETFIT_MULTILINGUAL),
        "seed": seed,
        "train": task.train.select_columns(["text", "label"]).to_dict(),
        "test": task.test.select_columns(["text", "label"]).to_dict(),
    }
    command = [python, str(HERE / "setfit_contender.py")]
    done = subprocess.run(command, input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True)
    return float(done.stdout.split()[-1])


def own_score(task: Task, arm: str, seed: int, args: argparse.Namespace) -> float:
    model = {"words": None, "taught": None, "frozen": "frozen"}.get(arm, "auto")
    words = {"vectors": args.english if task.lang == "en" else None} if model is None else {}
    # A teacher is the model "auto" on the same rows, so that run's model is kept to serve as one.
    kept = cache_dir("benchmarks") / digest(task.train.to_dict(), seed, versions.fingerprint())
    teacher = (kept if kept.exists() else "auto") if arm == "taught" else None
    settings = Settings(
        model=model or task.word_model, teacher=teacher, lang=task.lang, metric=task.metric, **words
    )
    classifier = fit(
        ta.augment(task.train, ta.auto(task.train, task.lang, seed)) if arm == "copies" else task.train,
        unlabelled=task.unlabelled if arm in ("unlabelled", "taught") else None,
        method=None if arm in ("plain", "frozen") else "auto",
        settings=settings,
        seed=seed,
        say=print,
    ).classifier
    if arm == "auto" and "taught" in args.arms:
        classifier.save(kept)
    with fast_autocast():  # a quarter of the time, for a few predictions in a thousand
        return classifier.score(task.test).score


def stored() -> list[dict[str, str]]:
    return list(csv.DictReader(RESULTS.read_text().splitlines())) if RESULTS.exists() else []


def cell(name: str, arm: str, column: str = "score") -> str:
    """A mean. Where fewer than three seeds stand behind a score, their number follows it."""
    values = [float(run[column]) for run in stored() if (run["data"], run["arm"]) == (name, arm)]
    if not values or column == "seconds":
        return f"{fmean(values):,.0f}" if values else ""
    return f"{100 * fmean(values):.1f}" + (f" ({len(values)})" if len(values) < 3 else "")


def tables() -> dict[str, list[list[str]]]:
    titles = {name: title for name, (title, _) in TASKS.items()}
    rivalled = [name for name in TASKS if cell(name, "setfit")]
    return {
        "few-labels": [
            ["Data", *ARMS.values()],
            *([title, *(cell(name, arm) for arm in ARMS)] for name, title in titles.items()),
        ],
        "headline": [
            [
                "Labelled rows",
                "Frozen embeddings",
                "SetFit",
                "Best published",
                "hf_textaug",
                "With unlabelled rows",
            ],
            *(
                [
                    titles[name],
                    cell(name, "frozen"),
                    cell(name, "setfit"),
                    PUBLISHED.get(name, ""),
                    f"**{cell(name, 'auto')}**",
                    cell(name, "unlabelled"),
                ]
                for name in rivalled
            ),
        ],
        "seconds": [
            ["Data", "`auto`", "SetFit"],
            *(
                [titles[name], *(cell(name, arm, "seconds") for arm in ("auto", "setfit"))]
                for name in rivalled
            ),
        ],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("tasks", nargs="+", help=", ".join(TASKS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=["words", "frozen", "auto"])
    parser.add_argument("--english", help="the word model's English vectors (default: the package's)")
    parser.add_argument("--setfit-python", default=sys.executable, help="of an environment with SetFit")
    args = parser.parse_args()
    datasets.disable_progress_bars()
    if not RESULTS.exists():
        RESULTS.write_text("data,arm,seed,score,seconds\n")
    for seed, name, arm in ((s, n, a) for s in range(args.seeds) for n in args.tasks for a in args.arms):
        if any((run["data"], run["arm"], run["seed"]) == (name, arm, str(seed)) for run in stored()):
            continue
        task, began = TASKS[name][1](args.data, seed), time.monotonic()
        found = (
            setfit_score(task, seed, args.setfit_python)
            if arm == "setfit"
            else own_score(task, arm, seed, args)
        )
        with RESULTS.open("a") as file:
            print(name, arm, seed, f"{found:.4f}", round(time.monotonic() - began), sep=",", file=file)


if __name__ == "__main__":
    main()

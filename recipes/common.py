"""What the recipes share: their options, their result files, and their tables."""

import argparse
import shlex
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from datasets import Dataset
from tokenizers import normalizers

import hf_textaug as ta
from hf_textaug.models import Settings, fit, is_main_process, without_paths

PUBLISHED = Path(__file__).parent / "results"
SOURCE = "a folder, or a data set on the Hub as NAME or NAME:CONFIG"
KEY = ("data", "setup", "model", "method", "fraction", "seed")
Row = dict[str, Any]


def parser(description: str | None, name: str, seeds: int) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    made.add_argument("-o", "--output", type=Path, default=Path("runs", name), help="where runs are kept")
    made.add_argument("--seeds", type=int, default=seeds)
    made.add_argument("--workers", type=int, help="runs at a time")
    made.add_argument("--quick", action="store_true", help="a few rows and one seed, to see that it works")
    made.add_argument("--save-model", action="store_true", help="train and save the model, not the table")
    made.add_argument("--default", action="store_true", help="train this package's default model instead")
    return made


def read(source: str, split: str = "train", file: str | None = None, **options: Any) -> Any:
    """One split. `file` settles it in a folder that has several files for that split."""
    if Path(source).exists():
        named = file and Path(source, file).exists()
        return ta.read(Path(source, file) if named else source, split=split, **options)
    name, _, config = source.partition(":")
    return ta.read(name, config=config or None, split=split)


def rows_for(args: argparse.Namespace, rows: Any) -> Any:
    return rows.shuffle(seed=0, keep_in_memory=True).take(min(len(rows), 60)) if args.quick else rows


class Results:
    """A small CSV file with a row for each run. New runs replace their like and leave the others."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows = _as_text(ta.read(path)) if path.exists() else []

    def add(self, args: argparse.Namespace, data: str, runs: Iterable[Row]) -> None:
        new = _as_text({"data": data, "setup": args.setup, **run} for run in runs)
        self.rows = list({tuple(map(row.get, KEY)): row for row in self.rows + new}.values())
        if is_main_process():
            ta.write(Dataset.from_list(self.rows), self.path, overwrite=True)

    def study(self, args: argparse.Namespace, data: str, train: Any, test: Any, **design: Any) -> None:
        model = design["settings"].model
        folder = args.output / f"{data}-{model}"
        found = ta.study(
            train, test, output=folder, models=[], seeds=args.seeds, workers=args.workers, **design
        )
        kept = ("method", "fraction", "seed", "rows", "steps", "score")
        self.add(args, data, ({"model": model, **{n: getattr(run, n) for n in kept}} for run in found.runs))

    def default(
        self, args: argparse.Namespace, data: str, train: Any, test: Any, dev: Any = None, **told: Any
    ) -> None:
        """What `hf-textaug train` does when it is told only the language and the metric."""
        for seed in range(args.seeds):
            if not self.matching(data=data, setup=args.setup, seed=seed):
                found = fit(
                    train, dev, test, method="auto", settings=Settings(**told), seed=seed, progress=True
                )
                run = {"model": found.classifier.run["settings"]["encoder"], "seed": seed}
                self.add(args, data, [run | {"score": found.test.score}])

    def matching(self, **wanted: Any) -> list[Row]:
        (values,) = _as_text([wanted])
        return [row for row in self.rows if values.items() <= row.items()]

    def each(self, *names: str, **wanted: Any) -> list[Row]:
        """The values that these columns take together."""
        found = dict.fromkeys(tuple(row[name] for name in names) for row in self.matching(**wanted))
        return [dict(zip(names, values, strict=True)) for values in found]

    def seeds(self, **wanted: Any) -> str:
        """How many seeds stand behind each method's cell."""
        counts = {len(self.matching(**wanted | method)) for method in self.each("method", **wanted)}
        return " or ".join(map(str, sorted(counts)))

    def scores(self, **wanted: Any) -> list[float]:
        return [100 * float(row["score"]) for row in self.matching(**wanted)]

    def cell(self, **wanted: Any) -> str:
        """The mean score in points, with half the range of the seeds."""
        if not (scores := self.scores(**wanted)):
            return "not run"
        return f"{fmean(scores):.1f}" + f" ± {(max(scores) - min(scores)) / 2:.1f}" * (len(scores) > 1)


def _as_text(rows: Iterable[Row]) -> list[Row]:
    return [{name: f"{v:.5g}" if isinstance(v, float) else str(v) for name, v in row.items()} for row in rows]


def markdown(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def beside_default(defaults: Results, own: Results, papers: dict[str, float]) -> dict[str, str]:
    """The table of the runs of `--default`. `papers` holds the paper's best score on each data set."""

    def best(data: str) -> str:
        cells = own.each("setup", "model", "method", data=data, fraction=1)
        means = [fmean(own.scores(data=data, fraction=1, **cell)) for cell in cells]
        return f"{max(means):.1f}" if means else "not run"

    def row(runs: Row) -> list[str]:
        data, seeds = runs["data"], str(len(defaults.matching(**runs)))
        theirs = f"{papers[data]:.1f}" if data in papers else ""
        return [data, theirs, best(data), defaults.cell(**runs), f"`{runs['model']}`", seeds]

    head = ["Data", "The paper's best", "The best above", "Default `train`", "Its encoder", "Seeds"]
    return {
        f"This package's default model, on all the rows, with {setup['setup']}": markdown(
            head, [row(runs | setup) for runs in defaults.each("data", "model", **setup)]
        )
        for setup in defaults.each("setup")
    }


def save_model(
    args: argparse.Namespace, data: str, train: Any, test: Any, cleaner: Any = None, **how: Any
) -> Any:
    """Train one model into the output folder. Its card gets the command that made it, without local paths.

    The rows have been through `cleaner`, a normalizer, which the model's tokenizer takes in so that it reads raw text.
    """
    if not is_main_process():
        return None
    folder = args.output / f"model-{data}-{how['settings'].model}"
    how |= {"name": data, "output": folder, "overwrite": True, "alone": True, "progress": True}
    result = fit(train, test=test, split_names={"test": data}, **how)
    if cleaner:
        backend = result.classifier.tokenizer.backend_tokenizer
        backend.normalizer = normalizers.Sequence([cleaner, backend.normalizer])
        result.classifier.save(folder)
    words = ["=".join(map(without_paths, word.split("="))) for word in sys.argv[1:]]
    command = shlex.join(["python", f"recipes/{Path(sys.argv[0]).name}", *words])
    with (folder / "README.md").open("a", encoding="utf-8") as card:
        card.write(f"\n## Rebuild\n\n```sh\n{command}\n```\n")
    print(f"Saved {folder}.")
    return result.classifier


def run(
    main: Callable[[argparse.Namespace], None],
    options: argparse.ArgumentParser,
    tables: Callable[[Path], dict[str, str]],
    setup: Sequence[str],
) -> None:
    """`setup` lists the options that change a score. Runs that differ in one never share a cell."""
    args = options.parse_args()
    changed = [name for name in (*setup, "quick") if getattr(args, name) != options.get_default(name)]
    named = [f"{name.replace('_', '-')} {without_paths(getattr(args, name))}" for name in changed]
    args.setup = ", ".join(words.removesuffix(" True") for words in named) or "default settings"
    if args.quick:
        args.output, args.seeds, args.epochs = args.output / "quick", 1, 1
    try:
        main(args)
    except ta.TextAugError as error:
        sys.exit(str(error))
    if is_main_process() and not args.save_model:
        print("\n\n".join(f"{title}\n\n{table}" for title, table in tables(args.output).items()))

"""What the recipes share: their options, their result files, and their tables."""

import argparse
import csv
import shlex
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import hf_textaug as ta
from hf_textaug.models import fit
from hf_textaug.models.card import without_paths
from hf_textaug.models.training import is_main_process
from hf_textaug.storage import whole

PUBLISHED = Path(__file__).parent / "results"
KEY = ("data", "model", "method", "fraction", "seed")


def parser(description: str | None, name: str, seeds: int) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    made.add_argument("-o", "--output", type=Path, default=Path("runs", name), help="where runs are kept")
    made.add_argument("--seeds", type=int, default=seeds)
    made.add_argument("--workers", type=int, help="runs at a time")
    made.add_argument("--quick", action="store_true", help="a few rows and one seed, to see that it works")
    made.add_argument("--save-model", action="store_true", help="train and save the model, not the table")
    return made


def rows_for(args: argparse.Namespace, rows: Any) -> Any:
    return rows.shuffle(seed=0, keep_in_memory=True).take(min(len(rows), 60)) if args.quick else rows


class Results:
    """A small CSV file with a row for each run. New runs replace their like and leave the others."""

    def __init__(self, path: Path) -> None:
        self.path = path
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        self.rows: list[dict[str, Any]] = list(csv.DictReader(lines))

    def add(self, rows: Iterable[dict[str, Any]]) -> None:
        rows = [
            {name: f"{value:.5g}" if isinstance(value, float) else str(value) for name, value in row.items()}
            for row in rows
        ]
        self.rows = list({tuple(map(row.get, KEY)): row for row in self.rows + rows}.values())
        if is_main_process():
            with whole(self.path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, list(self.rows[0]), lineterminator="\n")
                writer.writeheader()
                writer.writerows(self.rows)

    def study(self, args: argparse.Namespace, data: str, train: Any, test: Any, **design: Any) -> None:
        model = design["settings"].model
        seeds, folder = 1 if args.quick else args.seeds, args.output / f"{data}-{model}"
        found = ta.study(train, test, output=folder, seeds=seeds, workers=args.workers, **design)
        kept = ("method", "fraction", "seed", "rows", "steps", "score")
        self.add(
            {"data": data, "model": model, **{name: getattr(run, name) for name in kept}}
            for run in found.runs
        )

    def scores(self, **wanted: Any) -> list[float]:
        def matches(row: dict[str, Any]) -> bool:
            return all(row[name] == (f"{v:g}" if isinstance(v, float) else v) for name, v in wanted.items())

        return [float(row["score"]) for row in self.rows if matches(row)]

    def seeds(self, methods: Iterable[str], **wanted: Any) -> str:
        """How many seeds stand behind the cells of these methods that were run."""
        counts = sorted({len(self.scores(method=method, **wanted)) for method in methods} - {0})
        return " or ".join(map(str, counts))

    def cell(self, **wanted: Any) -> str:
        """The mean score in points, with half the range of the seeds."""
        scores = [100 * score for score in self.scores(**wanted)]
        if not scores:
            return "not run"
        spread = (max(scores) - min(scores)) / 2
        return f"{fmean(scores):.1f}" + f" ± {spread:.1f}" * (spread > 0)


def markdown(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def save_model(
    args: argparse.Namespace, title: str, train: Any, test: Any, note: str = "", **how: Any
) -> Any:
    """Train one model into the output folder. Its card gets the command that made it, without local paths."""
    if not is_main_process():
        return None
    folder = args.output / f"model-{title}"
    result = fit(train, test=test, output=folder, overwrite=True, alone=True, progress=True, **how)
    words = ["=".join(map(without_paths, word.split("="))) for word in sys.argv[1:]]
    command = shlex.join(["python", f"recipes/{Path(sys.argv[0]).name}", *words])
    with (folder / "README.md").open("a", encoding="utf-8") as card:
        card.write(f"\n## Rebuild\n\n```sh\n{command}\n```\n" + f"\n{note}\n" * bool(note))
    print(f"Saved {folder}.")
    return result.classifier


def run(
    main: Callable[[argparse.Namespace], Any],
    args: argparse.Namespace,
    tables: Callable[[Path], dict[str, str]],
) -> None:
    args.output = args.output / "quick" if args.quick else args.output
    try:
        main(args)
    except ta.TextAugError as error:
        sys.exit(str(error))
    if is_main_process() and not args.save_model:
        print("\n\n".join(f"{title}\n\n{table}" for title, table in tables(args.output).items()))

"""What `Paraphrase` is worth on Banking77's five-shot split: the share kept and the gain.

python benchmarks/paraphrase.py DATA --show 100

The gain is that of the model "frozen", trained with the kept rewrites and without.
"""

import argparse
from pathlib import Path

import datasets
from few_label_tasks import intents

import hf_textaug as ta
from hf_textaug.models import Settings, fit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print so many of the kept rewrites")
    args = parser.parse_args()
    datasets.disable_progress_bars()
    task = intents(args.data / "banking77_5shot")
    more = ta.augment(task.train, ta.Paraphrase(lang="en"), drop_duplicates=True)
    kept = [row for row in more if row["copy"]]
    print(f"Kept {len(kept)} of {len(task.train)}.")
    for row in kept[:: max(len(kept) // max(args.show, 1), 1)][: args.show]:
        print(f"{row['label']} | {task.train[row['source_index']]['text']} | {row['text']}")
    for name, rows in ("Without", task.train), ("With", more):
        score = fit(
            rows, test=task.test, settings=Settings(model="frozen", lang="en", metric="accuracy")
        ).test
        print(f"{name} them: {score.score:.1%}")


if __name__ == "__main__":
    main()

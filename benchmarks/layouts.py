"""What annotations cost: `RandomSwap` on the same words in each layout, beside a function that changes nothing.

taskset -c 0 python benchmarks/layouts.py DATA
"""

import argparse
import gc
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

import corpora
import datasets
from scale import best
from tables import record

import hf_textaug as ta

ROWS, ONE_BY_ONE = 20_000, 2000
COLUMNS = "Layout", "`map(batched=True)`", "`map` row by row", "A stream, batched"


def unchanged(rows: Any) -> dict[str, Any]:
    """It reads and writes the columns that an augmenter would."""
    return {name: rows[name] for name in rows if name != "label"}


def streamed(rows: datasets.Dataset, function: Any) -> None:
    deque(rows.to_iterable_dataset().map(function, batched=True), 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpus", choices=corpora.CORPORA, default="kbp37")
    args = parser.parse_args()
    datasets.disable_caching()
    datasets.disable_progress_bars()
    texts, swap, plain = corpora.texts(args.data, args.corpus, ROWS), ta.RandomSwap(), 0.0
    for layout, title in corpora.LAYOUTS.items():
        rows = datasets.Dataset(corpora.table(texts, layout))
        gc.freeze()  # or a sweep over all the imports would land on one side or the other
        batched = best(partial(rows.map, swap, batched=True), 5)
        plain = plain or batched
        cells = [f"{round(ROWS / batched, -3):,.0f} ({batched / plain:.1f}x)"]
        for count, run in (ONE_BY_ONE, rows.take(ONE_BY_ONE).map), (ROWS, partial(streamed, rows)):
            ours, least = (best(partial(run, function)) for function in (swap, unchanged))
            cells.append(f"{round(count / ours, -2):,.0f} ({ours / least:.1f}x)")
        record("layouts", dict(zip(COLUMNS, [title, *cells], strict=True)))


if __name__ == "__main__":
    main()

"""Every model-free augmenter, layout, language and interface, on one core, in nanoseconds a word.

taskset -c 0 python benchmarks/sweep.py DATA [--rows 1000000] [--full]
"""

import argparse
import contextlib
import io
import tempfile
import time
from collections import deque
from collections.abc import Callable
from dataclasses import fields
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import corpora
import datasets
import pyarrow.parquet as pq

import hf_textaug as ta
from hf_textaug.cli import main as command
from hf_textaug.policy import TEXT_METHODS

NEURAL = ("back-translate", "contextual-words")  # see neural.py
MOST_ROWS = {"string": 1000, "map": 1000, "online": 120_000}  # these take a row or a few at a time
SCRATCH = tempfile.TemporaryDirectory()


def command_line(aug: ta.Augmenter, ds: datasets.Dataset) -> Callable[[], Any]:
    """In this process; start-up is timed by scale.py."""
    source, target, saved = (str(Path(SCRATCH.name, name)) for name in ("in.parquet", "out.parquet", "saved"))
    pq.write_table(ds.data.table, source)
    aug.save_pretrained(saved)
    return lambda: command(
        ["augment", source, "-o", target, "--method", saved, "--no-original", "--overwrite"]
    )


def strings(aug: ta.Augmenter, ds: datasets.Dataset, one_by_one: bool) -> Callable[[], Any]:
    texts = ds.to_dict()[ds.column_names[0]]
    return (lambda: list(map(aug, texts))) if one_by_one else lambda: aug(texts)


def online(aug: ta.Augmenter, ds: datasets.Dataset) -> Callable[[], Any]:
    def epoch() -> None:
        fresh = ta.online(ds, aug)
        for start in range(0, len(ds), 32):  # as a loader asks
            fresh.__getitems__(list(range(start, min(start + 32, len(ds)))))

    return epoch


INTERFACES: dict[str, Callable[[ta.Augmenter, datasets.Dataset], Callable[[], Any]]] = {
    "string": lambda aug, ds: strings(aug, ds, True),
    "list": lambda aug, ds: strings(aug, ds, False),
    "map": lambda aug, ds: lambda: ds.map(aug),
    "batched map": lambda aug, ds: lambda: ds.map(aug, batched=True),
    "Arrow map": lambda aug, ds: lambda: ds.with_format("arrow").map(aug, batched=True),
    "stream": lambda aug, ds: lambda: deque(ds.to_iterable_dataset().map(aug, batched=True).iter(1000), 0),
    "augment": lambda aug, ds: lambda: ta.augment(ds, aug, keep_original=False),
    "online": online,
    "command": command_line,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--full", action="store_true", help="every combination, not one factor at a time")
    args = parser.parse_args()
    datasets.disable_caching()
    datasets.disable_progress_bars()

    @cache
    def data(corpus: str, layout: str, rows: int) -> tuple[datasets.Dataset, int]:
        texts = corpora.texts(args.data, corpus, rows)
        return datasets.Dataset(corpora.table(texts, layout)), sum(len(text.split()) for text in texts)

    def cell(name: str, corpus: str, layout: str, rows: int, interface: str) -> str:
        lang, takes = corpora.CORPORA[corpus][0], {setting.name for setting in fields(TEXT_METHODS[name])}
        bare = interface in ("string", "list")
        if (bare and (layout not in ("plain", "markers") or "pool" in takes)) or (
            lang != "en" and name in ("eda", "synonyms")
        ):
            return ""
        if name == "tssr" and lang != "en":  # these have no default tagger
            return ""
        rows = min(rows, MOST_ROWS.get(interface, rows))
        ds, words = data(corpus, layout, rows)
        run, seconds = INTERFACES[interface](TEXT_METHODS[name](lang=lang).fit(ds), ds), []
        for _ in range(2 if rows > 100_000 else 3):  # the first also compiles and fills caches
            start = time.perf_counter()
            with contextlib.redirect_stderr(io.StringIO()):
                run()
            seconds.append(time.perf_counter() - start)
        return f"{min(seconds) / words * 1e9:,.0f}"

    names = [name for name in TEXT_METHODS if name not in NEURAL]
    if args.full:
        cases = list(product(names, corpora.CORPORA, corpora.LAYOUTS, (100, args.rows)))
    else:
        cases = [(name, "sst2", "markers", args.rows) for name in names]
        cases += [
            ("random-swap", "sst2", layout, args.rows) for layout in corpora.LAYOUTS if layout != "markers"
        ]
        cases += [
            ("random-swap", corpus, "plain", args.rows) for corpus in ("banking77", "absabank", "indore")
        ]
        cases += [("random-swap", "sst2", "plain", rows) for rows in (100, 1_000_000)]
    print(f"| Augmenter | Corpus | Layout | Rows | {' | '.join(INTERFACES)} |")
    print("|---|---|---|--:|" + "--:|" * len(INTERFACES))
    for case in cases:
        cells = " | ".join(cell(*case, interface) for interface in INTERFACES)
        print(f"| {' | '.join(case[:3])} | {case[3]:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()

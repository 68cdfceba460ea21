"""Start-up, growth with size, memory, and the gain from a second core.

python benchmarks/scale.py DATA [--only start cores]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import corpora
import datasets
import pyarrow as pa
import pyarrow.compute as pc
from tables import record

import hf_textaug as ta

# Runs the command line, then prints its own peak memory. A parent's figure would include the parent.
MEASURED = "import sys, re; from hf_textaug.cli import main; assert not main(sys.argv[1:]); "
MEASURED += r"print(re.search(r'VmHWM:\s*(\d+)', open('/proc/self/status').read())[1])"


def best(run: Callable[[], Any], repeats: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        run()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def python(*arguments: Any, **variables: str) -> str:
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        check=True,
        capture_output=True,
        text=True,
        env=os.environ | variables,
    ).stdout


def start(texts: list[str], scratch: Path) -> None:
    (scratch / "small.txt").write_text("\n".join(texts[:100]), encoding="utf-8")
    augment = (
        "augment",
        scratch / "small.txt",
        "-o",
        scratch / "small.csv",
        "--method",
        "random-swap",
        "--overwrite",
    )
    for name, arguments in {
        "`import hf_textaug`": ("-c", "import hf_textaug"),
        "`hf-textaug --help`": ("-m", "hf_textaug", "--help"),
        "`hf-textaug augment` of 100 rows, with swaps": ("-m", "hf_textaug", *augment),
    }.items():
        record("start", {"What": name, "Seconds": f"{best(partial(python, *arguments), 5):.2f}"})


def first_use(texts: list[str], scratch: Path) -> None:
    """With nothing compiled yet; and the model commands, whose time is mostly that of their imports."""
    rows, model = labelled(texts[:100], scratch / "rows.csv"), scratch / "model"
    python("-m", "hf_textaug", "train", rows, "-o", model, "--vectors", "none", "--epochs", 1)

    def cold(*arguments: Any) -> None:
        python(*arguments, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=scratch))

    command = ("-m", "hf_textaug")
    for imports, runs in {
        "import datasets": {
            "The first variant of a string after installing": (
                "-c",
                "import hf_textaug as ta; ta.RandomSwap()('a very small dog')",
            ),
            "The first `hf-textaug augment` of 100 English rows": (
                *command,
                "augment",
                rows,
                "-o",
                scratch / "out.csv",
                "--overwrite",
            ),
        },
        "from transformers import BertForSequenceClassification": {
            f"`hf-textaug {name}` of 100 rows, with a CNN": (*command, name, model, rows)
            for name in ("predict", "evaluate")
        },
    }.items():
        floor = best(partial(python, "-c", imports))
        for name, arguments in runs.items():
            taken = best(partial(cold, *arguments), 2)
            record(
                "start",
                {"What": name, "Seconds": f"{taken:.1f}", "Beside": f"{taken / floor:.1f}x `{imports}`"},
            )


def labelled(texts: list[str], path: Path) -> Path:
    labels = ["long" if len(text) > 100 else "short" for text in texts]
    ta.write(datasets.Dataset.from_dict({"text": texts, "label": labels}), path)
    return path


def show(what: str, result: str) -> None:
    record("size", {"What": what, "Result": result})


def show_cost(name: str, *arguments: Any) -> None:
    began = time.perf_counter()
    peak = int(python("-c", MEASURED, *arguments).split()[-1])
    show(name, f"{peak / 1024:,.0f} MB at most, in {time.perf_counter() - began:.0f} s")


def predicting(texts: list[str], scratch: Path) -> None:
    model, rows = scratch / "model", labelled(texts[:1000], scratch / "rows.csv")
    python("-m", "hf_textaug", "train", rows, "-o", model, "--vectors", "none", "--epochs", 1)
    for count in (100_000, 1_000_000):
        source = labelled(texts[:count], scratch / f"{count}.parquet")
        show_cost(
            f"`hf-textaug predict` of {count:,} rows, with a CNN",
            "predict",
            model,
            source,
            "-o",
            scratch / f"{count}.csv",
        )


def unlabelled(data: Path, scratch: Path) -> None:
    pool = scratch / "pool.txt"
    pool.write_text(
        "\n".join(" ".join(text.split()) for text in corpora.texts(data, "banking77", 100_000)),
        encoding="utf-8",
    )
    train = ("train", data / "banking77_5shot/train_5", "-o", scratch / "model", "--lang", "en")
    show_cost("`hf-textaug train` on 385 rows and 100,000 unlabelled ones", *train, "--unlabelled", pool)


def training(data: Path, scratch: Path) -> None:
    """The default model at its heaviest: long rows, a multilingual encoder and the adversarial step."""
    rows = ta.read(data / "indore_hi/hindi_indore.tsv").shuffle(0, keep_in_memory=True).take(1000)
    ta.write(rows, source := scratch / "rows.jsonl")
    show_cost(
        "`hf-textaug train` on 1,000 Hindi relations",
        "train",
        source,
        "-o",
        scratch / "model",
        "--lang",
        "hi",
    )


def growth(texts: list[str], scratch: Path) -> None:
    words = " ".join(texts[:20_000]).split()
    for aug in (ta.RandomSwap(lang="en"), ta.Typos(), ta.EDDA(lang="en")):
        sets = [datasets.Dataset.from_dict({"text": texts[:rows]}) for rows in (100_000, 1_000_000)]
        few, many = (best(partial(ds.map, aug, batched=True)) for ds in sets)
        # Four copies, so that EDDA does each of its operations on both texts.
        short, long = (best(partial(aug.variants, " ".join(words[:n]), 4), 9) for n in (10_000, 100_000))
        show(f"`{type(aug).__name__}` on a million rows, beside 100,000", f"{many / few:.1f} times the time")
        show(
            f"`{type(aug).__name__}` on a text of 100,000 words, beside 10,000",
            f"{long / short:.1f} times the time",
        )


def large_file(texts: list[str], path: Path, millions: int) -> Path:
    column = pa.array(texts)
    parts = (pa.table({"text": pc.binary_join_element_wise(column, str(n), " ")}) for n in range(millions))
    ta.write((part.slice(row, 50_000) for part in parts for row in range(0, len(part), 50_000)), path)
    return path


def cores(texts: list[str], scratch: Path) -> None:
    file, aug = large_file(texts, scratch / "cores.parquet", 4), ta.EDDA(lang="en")
    ds = datasets.Dataset.from_parquet(str(file), cache_dir=scratch)
    command = (
        "-m",
        "hf_textaug",
        "augment",
        file,
        "-o",
        scratch / "out.parquet",
        "--overwrite",
        "--method",
        "edda",
    )
    for name, run in {
        "`map`": lambda n: ds.map(aug, batched=True, num_proc=n if n > 1 else None),
        "`ta.augment`": lambda n: ta.augment(ds, aug, num_proc=n if n > 1 else None),
        "the command": lambda n: python(*command, "--lang", "en", "--num-proc", n),
    }.items():
        one, two = (best(partial(run, n), 2) for n in (1, 2))
        show(f"A second core for {name}, with `EDDA` on {len(ds):,} rows", f"{one / two:.1f} times as fast")


def memory(texts: list[str], scratch: Path) -> None:
    for ending in ("parquet", "csv", "jsonl"):
        source, target = large_file(texts, scratch / f"in.{ending}", 10), scratch / f"out.{ending}"
        name = f"`EDDA` on 10 million rows, from one `.{ending}` file to another"
        show_cost(name, "augment", source, "-o", target, "--method", "edda", "--lang", "en")
        source.unlink()
        target.unlink()


def main() -> None:
    on_texts, on_corpora = (start, first_use, growth, cores, memory, predicting), (training, unlabelled)
    parts = {part.__name__: part for part in (*on_texts, *on_corpora)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="*", choices=parts, default=list(parts))
    args = parser.parse_args()
    datasets.disable_caching()
    datasets.disable_progress_bars()
    texts = corpora.texts(args.data, "sst2", 1_000_000)
    for name in args.only:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](args.data if parts[name] in on_corpora else texts, Path(scratch))


if __name__ == "__main__":
    main()

"""hf_textaug beside its peers: the same texts, rate and core, in one run.

python benchmarks/versus.py DATA --peers peers/bin/python --vectors en_core_web_lg
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import corpora
from gensim.models import KeyedVectors
from tables import record

import hf_textaug as ta

Job = dict[str, Any]
TITLES = {
    "semeval": "SemEval",
    "kbp37": "KBP37",
    "sst2": "SST-2",
    "banking77": "Banking77",
    "absabank": "ABSAbank (Swedish, long)",
    "indore": "IndoRE (Hindi)",
    "swap": "`RandomSwap`",
    "delete": "`RandomDelete`",
    "typos": "`Typos`",
    "synonyms": "`Synonyms`",
    "eda": "`EDA`",
    "similar": "`SimilarWords`",
    "edda": "`EDDA`",
}
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1"
)


def run(python: str, jobs: list[Job], cache: Path) -> list[dict[str, float]]:
    done = subprocess.run(
        [python, Path(__file__).with_name("contender.py")],
        input=json.dumps(jobs),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
        env=os.environ | ONE_THREAD | {"HF_TEXTAUG_CACHE": str(cache)},
        preexec_fn=lambda: os.sched_setaffinity(0, {max(os.sched_getaffinity(0))}),
    )
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]


def ratio(speed: float, peer: dict[str, float]) -> str:
    times = speed / peer["best"]
    return f"{times:.1f}x" if times < 10 else f"{times:,.0f}x"


def described(ours: dict[str, float], peer: dict[str, float]) -> str:
    """Rows a second, and their ratio. How many words each side edits shows whether they do like work."""
    print(f"Words edited a row: {ours['edits']:.1f}, and by the peer {peer['edits']:.1f}")
    return f"{round(ours['best'], -3):,.0f} ({ratio(ours['best'], peer)})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", required=True, help="the Python of the environment in peers.txt")
    parser.add_argument(
        "--vectors", required=True, help="English vectors, of which the first 100,000 are used"
    )
    parser.add_argument("--only", nargs="*", default=["noise", "wordnet", "vectors", "string"])
    args = parser.parse_args()
    scratch = tempfile.TemporaryDirectory()
    cache, file = Path(scratch.name, "cache"), str(Path(scratch.name, "vectors.bin"))
    source = ta.Vectors.load(args.vectors)
    keyed = KeyedVectors(source.dim)
    keyed.add_vectors([word.replace(" ", "_") for word in source.words[:100_000]], source.matrix[:100_000])
    keyed.save_word2vec_format(file, binary=True)

    def job(library: str, work: str, corpus: str, rows: int, interface: str = "map", passes: int = 3) -> Job:
        texts, lang = corpora.texts(args.data, corpus, rows), corpora.CORPORA[corpus][0]
        how = {"library": library, "work": work, "interface": interface, "passes": passes}
        return how | {"texts": texts, "lang": lang, "vectors": file}

    def compare(table: str, cases: list[tuple[str, str, int, int, str]], interface: str = "map") -> None:
        ours = run(
            sys.executable, [job("hf_textaug", w, c, rows, interface) for w, c, rows, _, _ in cases], cache
        )
        peers = run(args.peers, [job(peer, w, c, rows, interface) for w, c, _, rows, peer in cases], cache)
        for (work, corpus, rows, *_), mine, theirs in zip(cases, ours, peers, strict=True):
            record(
                table, {"Input": f"{TITLES[corpus]}, {rows:,} rows", TITLES[work]: described(mine, theirs)}
            )

    noise = ("swap", "delete", "typos")
    if "noise" in args.only:
        sizes = [
            ("semeval", 100),
            ("semeval", 1_000_000),
            ("banking77", 50_000),
            ("absabank", 20_000),
            ("indore", 20_000),
        ]
        compare(
            "fast-aug", [(work, corpus, rows, rows, "fast-aug") for work in noise for corpus, rows in sizes]
        )
    if "string" in args.only:
        works = {**dict.fromkeys(noise, 2000), "synonyms": 200, "similar": 20}
        compare("nlpaug", [(work, "sst2", 2000, rows, "nlpaug") for work, rows in works.items()], "string")
    # Dictionary look-ups are cached, so each state of the cache gets a process of its own.
    looked_up = {"wordnet": ("synonyms", "eda"), "vectors": ("similar", "edda")}
    cases = [
        (work, corpus)
        for kind in args.only
        for work in looked_up.get(kind, ())
        for corpus in ("semeval", "kbp37")
    ]
    rows = {
        "synonyms": 8000,
        "eda": 8000,
        "similar": 200,
        "edda": 400,
    }  # the peer's speed does not depend on this
    peers = run(
        args.peers, [job("textaugment", work, corpus, rows[work], passes=2) for work, corpus in cases], cache
    )
    for (work, corpus), peer in zip(cases, peers, strict=True):
        for stored in cache.rglob("*.sqlite*"):
            stored.unlink()
        cold, warm = (
            run(sys.executable, [job("hf_textaug", work, corpus, 8000)], cache)[0] for _ in range(2)
        )
        cells = {
            "Augmenter and corpus": f"{TITLES[work]}, {TITLES[corpus]}",
            "First pass": ratio(cold["first"], peer),
            "First pass of the next process": ratio(warm["first"], peer),
            "Rows a second in later passes": described(warm, peer),
        }
        record("textaugment", cells)


if __name__ == "__main__":
    main()

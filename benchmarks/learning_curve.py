"""Draw docs/learning-curve.svg, as a study's report would, from the SemEval runs that gains.py published.

python benchmarks/learning_curve.py
"""

import csv
from pathlib import Path

from hf_textaug.experiments import Study
from hf_textaug.experiments.report import learning_curve
from hf_textaug.experiments.runs import Run

ROOT = Path(__file__).parent.parent
FRACTIONS, SEEDS = ("0.1", "0.5", "1"), 3  # the seeds that all three fractions have

runs = [
    Run(
        row["method"],
        float(fraction),
        int(row["seed"]),
        0,
        0,
        "SemEval-2010 F1",
        float(row["score"]),
        None,
        {},
        0,
    )
    for fraction in FRACTIONS
    for row in csv.DictReader(
        (ROOT / f"benchmarks/results/gains/semeval-cnn-{fraction}.csv").read_text().splitlines()
    )
    if int(row["seed"]) < SEEDS
]
picture = learning_curve(Study(runs, "the CNN", "online", "en", 2717, [], {}, {}))
(ROOT / "docs/learning-curve.svg").write_text(picture, encoding="utf-8")

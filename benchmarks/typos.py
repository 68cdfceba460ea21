"""What typos in a fifth of the words cost the default model, trained with typos and without, at equal steps.

python benchmarks/typos.py DATA trec banking77 --seeds 3
"""

import argparse
from pathlib import Path
from statistics import fmean

import datasets
from few_label_tasks import TASKS
from tables import record

import hf_textaug as ta
from hf_textaug.models import Settings, fit

POLICIES = {"trained as usual": None, "trained with typos": ta.Typos(rate=0.2, unprotect="cues")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("tasks", nargs="+", choices=TASKS)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    datasets.disable_progress_bars()
    for name, (policy, method) in ((name, item) for name in args.tasks for item in POLICIES.items()):
        found = []
        for seed in range(args.seeds):
            task = TASKS[name][1](args.data, seed)
            model = fit(
                task.train, method=method, settings=Settings(lang=task.lang, metric=task.metric), seed=seed
            )
            found.append(ta.robustness(model.classifier, task.test, {"typos": ta.Typos(rate=0.2)}))
        clean, under = fmean(each.clean for each in found), fmean(each.under["typos"].score for each in found)
        scores = {"Clean": f"{100 * clean:.1f}", "With typos in a fifth of the words": f"{100 * under:.1f}"}
        record(
            "typos", {"The model `auto`": f"{TASKS[name][0]}, {policy}", "Seeds": str(args.seeds)} | scores
        )


if __name__ == "__main__":
    main()

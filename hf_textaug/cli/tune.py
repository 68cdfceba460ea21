"""Search for the pipeline that suits your data, and save it for --method DIR."""

import argparse

from .inputs import read_options
from .roles import commas, say
from .study import add_shared_options
from .train import training_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("train", metavar="TRAIN", help="a file, a folder or a Hub data set")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the folder for the pipeline")
    parser.add_argument(
        "--budget", type=float, default=600, metavar="SECONDS", help="time to spend (default: 600)"
    )
    parser.add_argument("--trials", type=int, default=200, metavar="N", help="the most pipelines to try")
    parser.add_argument("--methods", type=commas, metavar="A,B", help="text methods (default: all that suit)")
    parser.add_argument(
        "--seeds", type=int, default=4, metavar="N", help="fresh seeds to confirm on (default: 4)"
    )
    add_shared_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..experiments.tuning import tune
    from ..io import check_output, read
    from ..models import is_main_process

    check_output(args.output, overwrite=True, inputs=[args.train])
    found = tune(
        read(args.train, **read_options(args)),
        output=args.output,
        budget=args.budget,
        trials=args.trials,
        methods=args.methods,
        seeds=args.seeds,
        settings=training_settings(args),
        workers=args.workers,
        overwrite=args.overwrite,
        say=say,
    )
    if is_main_process():
        advice = f"Use it with --method {args.output}." if found.helps else "It changes nothing."
        print(f"{found}\nSaved a pipeline in {args.output}. {advice}")

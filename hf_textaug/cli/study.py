"""Find out what to train, and whether augmentation helps. If it is cut short, the same command resumes."""

import argparse
from pathlib import Path

from .inputs import add_read_options, read_options
from .roles import add_role_options, commas, say
from .train import add_training_options, held_out, training_settings, unlabelled_rows


def fractions(value: str) -> list[float]:
    return [float(item[:-1]) / 100 if item.endswith("%") else float(item) for item in commas(value)]


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    """Those that `tune` has too."""
    parser.add_argument(
        "--workers", type=int, metavar="N", help="runs at a time (default: one for each core)"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace what is in DIR")
    add_training_options(parser)
    add_role_options(parser)
    add_read_options(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("train", metavar="TRAIN", help="a file, a folder or a Hub data set")
    parser.add_argument(
        "-o", "--output", metavar="DIR", required=True, help="for results.csv and report.html"
    )
    parser.add_argument("--test", help="the rows to score on (default: a fifth of TRAIN is held back)")
    parser.add_argument("--dev", help="the rows that choose the epoch (default: cut from each fraction)")
    parser.add_argument("--unlabelled", metavar="FILE", help="more rows, without labels")
    parser.add_argument(
        "--models",
        type=commas,
        metavar="A,B",
        help="other models to compare with frozen embeddings, or none (default: auto, unless a model is named)",
    )
    parser.add_argument(
        "--methods",
        type=commas,
        metavar="A,B",
        help="names, names joined by +, or saved pipelines (default: auto and two that suit the rows)",
    )
    parser.add_argument(
        "--fractions",
        type=fractions,
        default=[0.5, 1],
        metavar="F,G",
        help="shares of TRAIN (default: 0.5,1)",
    )
    parser.add_argument("--seeds", type=int, default=3, metavar="N", help="runs of each (default: 3)")
    add_shared_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..experiments import study
    from ..experiments.results import FILES
    from ..io import check_output, read
    from ..models import is_main_process

    for name in FILES:
        check_output(
            Path(args.output, name),
            overwrite=True,
            inputs=filter(None, (args.train, args.dev, args.test, args.unlabelled)),
        )
    dev, test = held_out(args)
    named = read_options(args) | ({"unlabelled": args.unlabelled} if args.unlabelled else {})
    found = study(
        read(args.train, **read_options(args)),
        test,
        dev=dev,
        output=args.output,
        unlabelled=unlabelled_rows(args),
        models=args.models,
        methods=args.methods,
        fractions=args.fractions,
        seeds=args.seeds,
        settings=training_settings(args),
        workers=args.workers,
        overwrite=args.overwrite,
        say=say,
        source={"train": args.train, **named},
    )
    if is_main_process():
        print(f"{found}\nThe report is {Path(args.output, 'report.html')}.")

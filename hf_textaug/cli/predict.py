"""Label rows with a trained model."""

import argparse
from collections import deque
from itertools import chain

from ..errors import TextAugError
from .evaluate import printable
from .inputs import add_read_options, read_options
from .roles import add_role_options, role_options, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="DIR", help="a model's folder, or its name on the Hub")
    parser.add_argument("input", metavar="IN", help="a file, or a data set on the Hub")
    parser.add_argument(
        "-o",
        "--output",
        help="a table of the rows and their predictions (default: print one prediction a line)",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an existing output")
    parser.add_argument(
        "--entities",
        metavar="TAGGER",
        help="for a relation model on raw text: a model that finds the entities",
    )
    add_role_options(parser)
    add_read_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..io import check_output, tables, write
    from ..models import Classifier, is_main_process
    from ..models.labelling import PREDICTION, Labeller

    if args.output:
        check_output(args.output, overwrite=args.overwrite, inputs=[args.input, args.model])
    parts = tables(args.input, empty_rows=True, **read_options(args))
    first = next(parts)
    if args.output and PREDICTION in first.column_names:
        raise TextAugError(f"{args.input} already has a column named {PREDICTION!r}. Rename it.")
    labeller = Labeller.of(Classifier.load(args.model), first, args.entities, role_options(args))
    labelled = labeller.stream(chain([first], parts))
    if not is_main_process():
        deque(labelled, 0)  # it does its share, and the first process writes
    elif args.output:
        write((labeller.table(*part) for part in labelled), args.output, overwrite=args.overwrite)
    else:
        for _, predictions, _ in labelled:
            print("".join(f"{printable(labeller.as_text(each))}\n" for each in predictions), end="")
    say(labeller.described())

"""Score a trained model on labelled rows."""

import argparse
import json
from dataclasses import asdict

from .inputs import add_read_options, read_options
from .roles import add_role_options, commas, role_options, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="DIR", help="a model's folder, or its name on the Hub")
    parser.add_argument("test", metavar="TEST", help="a file, or a data set on the Hub (its test split)")
    parser.add_argument("--metric", help="default: the one used in training")
    parser.add_argument(
        "--under",
        nargs="?",
        const=(),
        type=commas,
        metavar="A,B",
        help="also score under these methods (default: typos, change-case and, with entities, mention-replace)",
    )
    parser.add_argument("--lang", help="for those methods (default: the model's)")
    parser.add_argument("--json", action="store_true", help="print JSON, with scores from 0 to 1")
    add_role_options(parser)
    add_read_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..io import read
    from ..models import Classifier

    rows = read(args.test, **{"split": "test", **read_options(args)})
    classifier = Classifier.load(args.model)
    examples = classifier.examples(rows, **role_options(args)).accepted()
    say(examples.schema.described(test=len(examples)))
    scores = classifier.score(examples, args.metric)
    perturbed = None
    if args.under is not None:
        from ..experiments import robustness

        perturbed = robustness(classifier, examples, args.under or None, lang=args.lang, metric=args.metric)
    if args.json:
        under = {"under": asdict(perturbed)["under"]} if perturbed else {}
        print(json.dumps({**asdict(scores), "rows": len(examples), **under}))
        return
    print(f"{scores.metric}: {scores.score:.2%} on {len(examples):,} rows")
    if scores.per_class:
        print("\n    F1  class")
    for label, f1 in scores.per_class.items():
        print(f"{f1:6.1%}  {printable(label)}")
    if perturbed:
        print(f"\n{perturbed}")


def printable(text: str) -> str:
    """A label on one line, and without characters that a terminal would obey."""
    return "".join(
        char if char.isprintable() or char in "\u200c\u200d" else ascii(char)[1:-1] for char in text
    )

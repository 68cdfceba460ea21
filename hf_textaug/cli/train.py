"""Train a classifier. If it is cut short, the same command resumes."""

import argparse
import json
from itertools import combinations
from pathlib import Path
from typing import Any

from .inputs import add_read_options, read_options
from .roles import add_role_options, role_options, say

_SETTINGS = """model teacher vectors lang tagger freeze epochs batch_size learning_rate precision protocol copies
    dev_share metric"""


def _option(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name.replace("-", "_"), json.loads(value)
    except ValueError:
        return name.replace("-", "_"), value


def add_training_options(parser: argparse.ArgumentParser) -> None:
    """The options behind `Settings`."""
    group = parser.add_argument_group("training", "The defaults suit the model and the amount of data.")
    group.add_argument(
        "--model",
        help="auto (the default of train), frozen, cnn, att-blstm, deep-cnn, svm or a Hub encoder",
    )
    group.add_argument("--teacher", help="auto, a classifier or an encoder, to label rows for a small model")
    group.add_argument(
        "--vectors", help="for a word model: a file, a spaCy pipeline or an encoder; 'none' learns them"
    )
    group.add_argument("--lang", help="the language of the text, such as en or sv")
    group.add_argument("--tagger", help="nltk, a spaCy pipeline, a Hub model or a CoNLL-U treebank")
    group.add_argument(
        "--freeze", action=argparse.BooleanOptionalAction, help="keep the word vectors as they are"
    )
    group.add_argument("--epochs", type=int)
    group.add_argument("--batch-size", type=int, help="rows for each process")
    group.add_argument("--learning-rate", type=float)
    group.add_argument(
        "--precision", choices=["fp32", "bf16", "fp16"], help="default: bf16 where it is faster"
    )
    group.add_argument(
        "--protocol", choices=["online", "paper"], help="new variants each epoch, or appended copies"
    )
    group.add_argument(
        "--copies", type=int, help="appended copies of each row, for --protocol paper and the SVM"
    )
    group.add_argument(
        "--dev-share",
        type=float,
        help="the share of the rows that chooses the epoch (default: 0.1; for auto, none of few rows)",
    )
    group.add_argument("--metric", help="default: the one that the labels call for")
    group.add_argument(
        "--option",
        type=_option,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a setting of the model, such as num_filters=512, or layer=6 for the SVM",
    )


def training_settings(args: argparse.Namespace) -> Any:
    from ..models import Settings

    given = {name: value for name in _SETTINGS.split() if (value := getattr(args, name)) is not None}
    return Settings(**given, options=dict(args.option), roles=role_options(args))


def held_out(args: argparse.Namespace) -> tuple[Any, Any]:
    """The rows of --dev and of --test; None for one that is not given."""
    from ..io import read

    dev, test = (
        read(source, **{**read_options(args), "split": split}) if source else None
        for source, split in ((args.dev, "validation"), (args.test, "test"))
    )
    return dev, test


def unlabelled_rows(args: argparse.Namespace) -> Any:
    """The options for reading are those of TRAIN, and apply here only to a file of the same kind."""
    from ..io import read

    if not args.unlabelled:
        return None
    alike = Path(args.unlabelled).suffix == Path(args.train).suffix
    return read(args.unlabelled, **(read_options(args) if alike else {}))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("train", metavar="TRAIN", help="a file, or a data set on the Hub")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the folder for the model")
    parser.add_argument("--dev", help="rows that choose the epoch (default: cut from TRAIN)")
    parser.add_argument("--unlabelled", metavar="FILE", help="more rows, without labels")
    parser.add_argument("--test", help="rows to score at the end, for the model card")
    parser.add_argument(
        "--method", default="auto", help="auto (default), none, names joined by +, or a saved pipeline"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier model in DIR")
    parser.add_argument("--push-to-hub", metavar="REPO", help="upload the model and its card")
    parser.add_argument(
        "--private",
        action="store_true",
        default=None,
        help="make a new REPO private, and refuse a public one",
    )
    add_training_options(parser)
    add_role_options(parser)
    add_read_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..data.splits import shared_rows
    from ..io import check_output, read
    from ..models import Examples, fit, is_main_process
    from ..serialization import check_private

    check_output(
        args.output, overwrite=True, inputs=filter(None, (args.train, args.dev, args.test, args.unlabelled))
    )
    if args.push_to_hub and args.private:
        check_private(args.push_to_hub)  # before the training that it would waste
    dev, test = held_out(args)
    train, settings = read(args.train, **read_options(args)), training_settings(args)
    splits = {"training": train, "dev": dev, "test": test}
    schema = Examples.of(train, **settings.roles).schema
    for (first, seen), (second, rows) in combinations(splits.items(), 2):
        if seen and rows and (shared := len(shared_rows(seen, rows, schema))):
            say(f"{shared:,} {second} row(s) are also {first} rows, which flatters the score.")
    result = fit(
        train,
        dev,
        test,
        unlabelled=unlabelled_rows(args),
        method=args.method,
        settings=settings,
        seed=args.seed,
        output=args.output,
        overwrite=args.overwrite,
        name=args.train,
        split_names={"dev": args.dev, "test": args.test},
        progress=True,
        schema=schema,
        say=say,
    )
    if not is_main_process():
        return
    for split, scores in (("dev", result.dev), ("test", result.test)):
        if scores:
            print(f"{split} {scores.metric}: {scores.score:.2%}")
    print(f"Saved the model in {args.output}" + (f" (epoch {result.epoch})." if result.epoch else "."))
    if args.push_to_hub:
        print("Pushed it to", result.classifier.push_to_hub(args.push_to_hub, private=args.private))

"""The options that choose and set up an augmenter, which `augment` and `preview` share."""

import argparse
from typing import TYPE_CHECKING, Any

from ..errors import TextAugError
from .roles import commas

if TYPE_CHECKING:
    from ..augmenters import Augmenter

_SETTINGS = ("rate", "pos", "unprotect", "vectors", "tagger")
_ROLES = ("text", "label", "id", "spans", "passthrough", "class_names")


def _named(value: str) -> dict[str, list[str]]:
    column, _, names = value.partition("=")
    return {column: commas(names)}


def add_method_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("method")
    group.add_argument(
        "--method",
        default="auto",
        metavar="NAME|DIR",
        help="auto (default), none, a name such as edda, or a folder",
    )
    group.add_argument("--lang", help="the text's language code, such as sv")
    group.add_argument("--seed", type=int, help="another seed gives other variants")
    group.add_argument("--rate", type=float, help="the share of words to edit")
    group.add_argument("--pos", type=commas, metavar="TAGS", help="edit only these parts of speech: NOUN,ADJ")
    group.add_argument(
        "--protect", action="append", metavar="TEXT", help="a word or phrase to keep; repeatable"
    )
    group.add_argument(
        "--unprotect", type=commas, metavar="KINDS", help="protections to lift: entities,numbers"
    )
    group.add_argument("--vectors", help="a vector file, spaCy pipeline or name")
    group.add_argument("--tagger", help="nltk, a spaCy pipeline, a Hub model or a CoNLL-U treebank")
    group = parser.add_argument_group("columns", "These are found by name unless given.")
    for role, meaning in (
        ("text", "the text or tokens"),
        ("label", "the label"),
        ("id", "ids to seed the rows by"),
    ):
        group.add_argument(f"--{role}", metavar="COLUMN", help=meaning)
    group.add_argument(
        "--spans", type=commas, metavar="COLUMNS", help="ranges, end excluded, or their starts"
    )
    group.add_argument("--class-names", type=_named, metavar="COLUMN=A,B", help="the names of numbered tags")
    group.add_argument("--passthrough", type=commas, metavar="COLUMNS", help="columns that are not offsets")


def build_augmenter(args: argparse.Namespace, data: Any) -> "Augmenter":
    from ..augmenters import NAMES, Compose, by_name
    from ..augmenters.composition import protecting
    from ..data.auto import auto

    settings, roles = (
        {n: v for n in names if (v := getattr(args, n)) is not None} for names in (_SETTINGS, _ROLES)
    )
    if args.method == "auto":
        augmenter = auto(data, lang=args.lang, seed=args.seed or 0, **roles)
    elif args.method == "none":
        augmenter = Compose([])
    else:
        augmenter = by_name(args.method, lang=args.lang, seed=args.seed, **settings)
    for name in settings:
        if args.method not in NAMES or name not in augmenter.settings():
            raise TextAugError(
                f"The method {args.method} takes no --{name}. Leave it out, or choose another method."
            )
    return protecting(augmenter, tuple(args.protect or ())).on(**roles)

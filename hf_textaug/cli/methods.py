"""The options that choose and set up an augmenter, which `augment` and `preview` share."""

import argparse
from typing import TYPE_CHECKING, Any

from .roles import add_role_options, commas, role_options

if TYPE_CHECKING:
    from ..augmenters import Augmenter

_SETTINGS = ("rate", "pos", "unprotect", "vectors", "tagger", "model", "base_url")


def add_method_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("method")
    group.add_argument(
        "--method",
        default="auto",
        metavar="NAME|DIR",
        help="auto (default), noisy, none, names such as edda or random-swap+typos, or a saved pipeline",
    )
    group.add_argument("--lang", help="the text's language code, such as sv")
    group.add_argument("--seed", type=int, help="another seed gives other variants")
    group.add_argument("--rate", type=float, help="the share of words to edit")
    group.add_argument("--pos", type=commas, metavar="TAGS", help="edit only these parts of speech: NOUN,ADJ")
    group.add_argument(
        "--protect", action="append", metavar="TEXT", help="a word or phrase to keep; repeatable"
    )
    group.add_argument(
        "--unprotect", type=commas, metavar="KINDS", help="protections to lift: entities,numbers,cues"
    )
    group.add_argument("--vectors", help="a vector file, spaCy pipeline or name")
    group.add_argument("--tagger", help="nltk, a spaCy pipeline, a Hub model or a CoNLL-U treebank")
    group.add_argument("--model", help="the model of paraphrase or contextual-words")
    group.add_argument("--base-url", metavar="URL", help="an OpenAI-compatible server for paraphrase")
    add_role_options(parser)


def build_augmenter(args: argparse.Namespace, data: Any) -> "Augmenter":
    from ..augmenters import Compose
    from ..augmenters.composition import protecting
    from ..policy import MethodParser
    from ..schema import Schema

    settings = {name: getattr(args, name) for name in _SETTINGS if getattr(args, name) is not None}
    roles = role_options(args)
    method = MethodParser(
        data,
        lambda: Schema.infer(data, **roles),
        roles,
        {"lang": args.lang, "seed": args.seed, **settings},
        required=settings,
        no_embeddings="which only training has",
    ).parse(args.method)
    return protecting(method.text or Compose([]).on(**roles), tuple(args.protect or ()))

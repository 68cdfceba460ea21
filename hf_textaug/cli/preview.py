"""Show what a method does to a file's first rows."""

import argparse
import os
import re
import sys
from collections.abc import Iterable

from .inputs import add_read_options, read_options
from .methods import add_method_options, build_augmenter
from .roles import say

# Control characters would drive the terminal, and direction overrides would reorder what it shows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_COLOURED, _PLAIN = ("\x1b[31;9m{}\x1b[0m", "\x1b[32;1m{}\x1b[0m"), ("[-{}-]", "{{+{}+}}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="IN", help="a file, a folder or a Hub data set")
    parser.add_argument("--rows", type=int, default=8, metavar="N", help="rows to show (default: 8)")
    parser.add_argument("--copies", type=int, default=2, metavar="N", help="variants of each (default: 2)")
    parser.add_argument("--color", choices=("auto", "always", "never"), default="auto")
    add_method_options(parser)
    add_read_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..augmenters.checks import check_integer
    from ..data.copies import Copier
    from ..data.streaming import Input
    from ..schema.changes import stretches
    from ..schema.sentences import sentences

    source = Input(args.input, read_options(args))
    copier = Copier.planned(source, build_augmenter(args, source), args.copies)
    table, _ = copier(next(iter(source)).slice(0, check_integer("--rows", args.rows, 1)), 0)
    schema = copier.schema
    say(schema.described(input=table["copy"].to_pylist().count(0)))
    wanted = (sys.stdout.isatty() or os.environ.get("FORCE_COLOR")) and not os.environ.get("NO_COLOR")
    styles = _COLOURED if args.color == "always" or (args.color == "auto" and wanted) else _PLAIN
    original = ""
    for row, text in zip(table.to_pylist(), sentences(schema, table), strict=True):
        if row["copy"]:
            print("  >", _marked(stretches(original, text), styles) if text != original else "(unchanged)")
        else:
            label, original = f" [{row[schema.label]}]" if schema.label else "", text
            if row["source_index"]:
                print()
            print(_escaped(f"{row['source_index']}{label} {text}"))


def _marked(stretches: Iterable[tuple[str, str, str]], styles: tuple[str, str]) -> str:
    return "".join(
        style.format(_escaped(text))
        for stretch in stretches
        for text, style in zip(stretch, ("{}", *styles), strict=True)
        if text
    )


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda match: repr(match[0])[1:-1], text)

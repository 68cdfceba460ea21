"""The `hf-textaug` command. These modules parse arguments; the work is done elsewhere.

A command is a module with `add_arguments(parser)` and `run(args)`. It imports the rest of the package
inside `run`, so that `--help` stays quick.
"""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import TextAugError
from ..versions import RELEASE

COMMANDS = ("augment", "preview", "train", "evaluate", "predict", "study", "tune")


def build_parser(names: Sequence[str] = COMMANDS) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hf-textaug", description="Augment labelled text, train on it, and learn whether it helped."
    )
    parser.add_argument("--version", action="version", version=RELEASE)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in names:
        module = import_module(f".{name}", __name__)
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else list(argv)
    args = build_parser([word for word in words[:1] if word in COMMANDS] or COMMANDS).parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack the text's script, as on Windows
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args.run(args)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 0
    except (TextAugError, OSError) as error:
        print(f"hf-textaug: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("hf-textaug: interrupted", file=sys.stderr)
        return 130
    return 0

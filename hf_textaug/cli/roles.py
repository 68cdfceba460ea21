"""The options that say which column is which, and the line that says what was understood."""

import argparse
import os
import sys
from typing import Any

_ROLES = ("text", "label", "task", "tags", "spans", "per_token", "turns", "id", "pos_tags", "passthrough")


def commas(value: str) -> list[str]:
    return [item.strip() for item in value.split(",") if item.strip()]


def _named(value: str) -> tuple[str, list[str]]:
    column, _, names = value.partition("=")
    return column, commas(names)


def add_role_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("columns", "These are found by name unless given.").add_argument
    add("--text", metavar="COLUMNS", help="the text, tokens or messages; for a pair, first,second")
    add("--label", metavar="COLUMN", help="what a model learns to predict")
    add("--task", help="what that column holds: classes, relation, multi-label, number, tags or spans")
    add("--tags", metavar="COLUMN", help="a tag for each token")
    add("--spans", type=commas, metavar="COLUMNS", help="ranges, end excluded, or their starts")
    add("--per-token", type=commas, metavar="COLUMNS", help="other lists with a value for each token")
    add("--turns", type=commas, metavar="SPEAKERS", help="whose messages are edited (default: user)")
    add("--id", metavar="COLUMN", help="ids to seed the rows by")
    add("--pos-tags", metavar="COLUMN", help="parts of speech, in the place of a tagger")
    add("--passthrough", type=commas, metavar="COLUMNS", help="columns to leave as they are")
    add(
        "--class-names",
        type=_named,
        action="append",
        metavar="COLUMN=A,B",
        help="the names of numbered labels",
    )


def role_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments for `Schema.infer`."""
    roles = {role: getattr(args, role) for role in _ROLES} | {"class_names": dict(args.class_names or ())}
    return {role: value for role, value in roles.items() if value}


def say(line: str) -> None:
    """On standard error, from the first of a launcher's processes."""
    if int(os.environ.get("RANK", 0)) == 0:
        print(line, file=sys.stderr)

"""The options that say which column is which."""

import argparse
from typing import Any

_ROLES = ("text", "label", "tags", "id", "spans", "passthrough")


def commas(value: str) -> list[str]:
    return [item.strip() for item in value.split(",") if item.strip()]


def add_role_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("columns", "These are found by name unless given.")
    group.add_argument("--text", metavar="COLUMN", help="the text or tokens")
    group.add_argument("--label", metavar="COLUMN", help="the label")
    group.add_argument("--tags", metavar="COLUMN", help="a tag for each token")
    group.add_argument("--id", metavar="COLUMN", help="ids to seed the rows by")
    group.add_argument("--spans", type=commas, metavar="COLUMNS", help="ranges of tokens, end excluded")
    group.add_argument("--passthrough", type=commas, metavar="COLUMNS", help="columns that are not offsets")


def role_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments for `Augmenter.on`."""
    return {role: value for role in _ROLES if (value := getattr(args, role)) is not None}

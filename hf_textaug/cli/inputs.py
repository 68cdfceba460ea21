"""The options for reading files, which every command shares."""

import argparse
from typing import Any

_OPTIONS = ("format", "split", "config", "encoding", "delimiter", "header", "quoting", "sheet")


def add_read_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files", "These are worked out from the file unless given.")
    group.add_argument(
        "--format",
        help="csv, tsv, xlsx, json, jsonl, parquet, conll, conllu, semeval, iecsil, seq, rasa, brat, "
        "labelled-lines or lines",
    )
    group.add_argument("--split", help="the split of a folder or a Hub data set (default: train)")
    group.add_argument("--config", help="the configuration of a Hub data set")
    group.add_argument("--encoding", help="such as cp1251, where it is guessed wrongly")
    group.add_argument("--delimiter", help="the character between cells, or 'tab'")
    switch = argparse.BooleanOptionalAction
    group.add_argument("--header", action=switch, help="whether the first row names the columns")
    group.add_argument("--quoting", action=switch, help="whether quotes enclose cells, or are plain text")
    group.add_argument("--sheet", help="the sheet of a workbook")


def read_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments for `read` and `tables`."""
    return {name: getattr(args, name) for name in _OPTIONS if getattr(args, name) is not None}

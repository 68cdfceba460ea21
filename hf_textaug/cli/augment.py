"""Write a file's rows, each followed by its augmented copies."""

import argparse
import os
import sys

from .inputs import add_read_options, read_options
from .methods import add_method_options, build_augmenter
from .roles import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="IN", help="a file, a folder or a Hub data set")
    add("-o", "--output", required=True, metavar="OUT", help="a file, whose ending gives its format")
    add("--overwrite", action="store_true", help="replace existing output")
    add("--copies", type=int, metavar="N", help="variants of each row (default: 1)")
    add("--no-original", action="store_true", help="write the copies only")
    add("--only-label", action="append", metavar="LABEL", help="copy only rows with this label; repeatable")
    add("--relabel", metavar="LABEL", help="the label of each copy that differs from its row")
    add("--balance", action="store_true", help="fill up small classes to the size of the largest")
    add("--drop-duplicates", action="store_true", help="leave out copies that repeat their row or its copies")
    add("--edits", action="store_true", help="add a column that lists each copy's edits")
    add("--num-proc", type=int, default=1, metavar="N", help="cores to use (default: 1)")
    add(
        "--part-rows",
        type=int,
        metavar="N",
        help="make OUT a folder of Parquet parts of N input rows, of which a rerun does only the missing; "
        "under accelerate launch this is on, with 100000",
    )
    add_method_options(parser)
    add_read_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..augmenters.checks import check_integer
    from ..data.copies import Copier
    from ..data.streaming import PART_ROWS, CopyJob, Input
    from ..io import check_output

    rank, world = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    in_parts = world > 1 or args.part_rows is not None
    check_output(args.output, overwrite=args.overwrite or in_parts, inputs=[args.input])
    source = Input(args.input, read_options(args))
    augmenter = build_augmenter(args, source)
    augmenter = augmenter.on(edits="edits") if args.edits else augmenter
    augmenter = augmenter.on(relabel=args.relabel) if args.relabel else augmenter
    copier = Copier.planned(
        source, augmenter, args.copies, not args.no_original, args.only_label, args.balance
    )
    job = CopyJob(source, copier, args.drop_duplicates, check_integer("--num-proc", args.num_proc, 1, 1024))
    if in_parts:
        part_rows = PART_ROWS if args.part_rows is None else check_integer("--part-rows", args.part_rows, 1)
        job.to_parts(args.output, rank, world, part_rows, args.overwrite)
    else:
        job.to_file(args.output, args.overwrite)
    say(copier.schema.described(input=job.summary.rows_in))  # the rows are counted as they stream past
    print(f"Process {rank}: {job.summary}" if world > 1 else job.summary, file=sys.stderr)

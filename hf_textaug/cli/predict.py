"""Label rows with a trained model."""

import argparse

from ..errors import TextAugError
from .evaluate import printable
from .inputs import add_read_options, read_options
from .roles import add_role_options, role_options, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="DIR", help="a model's folder, or its name on the Hub")
    parser.add_argument("input", metavar="IN", help="a file, or a data set on the Hub")
    parser.add_argument(
        "-o",
        "--output",
        help="a table of the rows and their predictions (default: print one prediction a line)",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an existing output")
    add_role_options(parser)
    add_read_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..io import check_output, read, write
    from ..models import Classifier

    rows = read(args.input, empty_rows=True, **read_options(args))
    if args.output:
        check_output(args.output, overwrite=args.overwrite, inputs=[args.input, args.model])
        if "prediction" in rows.column_names:
            raise TextAugError(f"{args.input} already has a column named 'prediction'. Rename it.")
    classifier = Classifier.load(args.model)
    examples = classifier.examples(rows, **role_options(args))
    say(examples.schema.described(input=len(rows)))
    predictions, confidences = classifier.predict_with_confidence(examples)
    if not args.output:
        for prediction in predictions:
            print(printable(classifier.target.as_text(prediction)))
        return
    rows = rows.add_column("prediction", predictions)
    if None not in confidences:
        name = "prediction_confidence" if "confidence" in rows.column_names else "confidence"
        rows = rows.add_column(name, [round(confidence or 0.0, 4) for confidence in confidences])
    write(rows, args.output, overwrite=args.overwrite)

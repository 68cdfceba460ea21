"""Label rows with a trained model."""

import argparse
from typing import Any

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
    parser.add_argument(
        "--entities",
        metavar="TAGGER",
        help="for a relation model on raw text: a model that finds the entities",
    )
    add_role_options(parser)
    add_read_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..io import check_output, read, write
    from ..models import Classifier
    from ..schema.json_values import dumps

    rows = read(args.input, empty_rows=True, **read_options(args))
    if args.output:
        check_output(args.output, overwrite=args.overwrite, inputs=[args.input, args.model])
        if "prediction" in rows.column_names:
            raise TextAugError(f"{args.input} already has a column named 'prediction'. Rename it.")
    classifier = Classifier.load(args.model)
    roles, columns = role_options(args), {}
    if args.entities or classifier.reads_documents(rows, **roles):
        say(f"Finding the relations among the entities of {len(rows):,} rows.")
        predictions = classifier.predict_relations(rows, args.entities, **roles)
        as_text: Any = dumps
    else:
        examples, as_text = classifier.examples(rows, **roles), classifier.target.as_text
        say(examples.schema.described(input=len(rows)))
        predictions, confidences = classifier.predict_with_confidence(examples)
        if None not in confidences:
            name = "prediction_confidence" if "confidence" in rows.column_names else "confidence"
            columns[name] = [round(confidence or 0.0, 4) for confidence in confidences]
    if not args.output:
        for prediction in predictions:
            print(printable(as_text(prediction)))
        return
    for name, values in ({"prediction": predictions} | columns).items():
        rows = rows.add_column(name, values)
    write(rows, args.output, overwrite=args.overwrite)

"""An intent classifier from five rows a class, and a small CNN that it teaches on unlabelled text.

python recipes/intents.py FOLDER
"""

import argparse
from pathlib import Path

import common

import hf_textaug as ta
from hf_textaug.models import Settings

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("data", type=Path, help="with the splits train_5 and test, and train for its texts")
parser.add_argument("-o", "--output", type=Path, default=Path("runs", "intents"))
args = parser.parse_args()

name, told = args.data.name, {"lang": "en", "metric": "accuracy"}
train, test, others = (ta.read(args.data / split) for split in ("train_5", "test", "train"))
common.save_model(args, name, train, test, method="auto", settings=Settings(model="auto", **told))

taught = Settings(model="cnn", teacher=args.output / f"model-{name}-auto", **told)
common.save_model(args, name, train, test, method="auto", settings=taught, unlabelled=others["text"][:])

"""Augment a data set that does not fit in memory, from file to file.

python recipes/everyday/stream.py examples/reviews.csv augmented.parquet
"""

import sys

import hf_textaug as ta

source, output = sys.argv[1:]
rows = ta.read(source, streaming=True)  # an IterableDataset; a name on the Hub works too
ta.write(ta.augment(rows, ta.RandomSwap(), copies=2), output)

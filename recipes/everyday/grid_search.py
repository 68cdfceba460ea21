"""Let scikit-learn say whether copies help, from a pandas DataFrame. No scored fold is ever augmented.

python recipes/everyday/grid_search.py examples/reviews.csv
"""

import sys

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import hf_textaug as ta
from hf_textaug.models import AugmentedClassifier

frame = pd.read_csv(sys.argv[1])
print(ta.augment(frame, ta.auto(frame)).head())  # a DataFrame comes back

model = AugmentedClassifier(make_pipeline(TfidfVectorizer(), LinearSVC()))
grid = [{"copies": [0]}, {"copies": [4], "augmenter": ["auto", "random-delete", ta.Typos(rate=0.2)]}]
search = GridSearchCV(model, grid, cv=3, error_score="raise").fit(frame["text"], frame["label"])
print("Best:", search.best_params_, search.best_score_)

"""Share a pipeline and a model on the Hub, and load them again. Log in first, with `hf auth login`.

python recipes/everyday/share.py examples/relations.jsonl YOUR_NAME/relations
"""

import sys

import hf_textaug as ta
from hf_textaug.models import Classifier, Settings, fit

source, repo = sys.argv[1:]
ds = ta.read(source)
pipeline = ta.Compose([ta.MentionReplace(p=0.5), ta.ContextCrop(p=0.5)]).fit(ds)
result = fit(ds, method=pipeline, settings=Settings(model="cnn", vectors="none", epochs=5))

# The pool of mentions and the model's vocabulary hold training text, so these start out private.
pipeline.push_to_hub(f"{repo}-augmenter", private=True)
result.classifier.push_to_hub(repo, private=True)

variant = ta.Augmenter.from_pretrained(f"{repo}-augmenter")(ds[0])["sentence"]
print(variant, Classifier.load(repo).predict([variant]))

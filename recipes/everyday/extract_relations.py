"""From annotated documents to the relations in raw text: a tagger finds the entities, and a classifier links them.

python recipes/everyday/extract_relations.py examples/documents.jsonl auto "Nora Lind works for Volvo in Lund."
"""

import sys

import hf_textaug as ta
from hf_textaug.models import Settings, fit

source, model, text = sys.argv[1:]
documents = ta.read(source)  # each with its entities and a list of relations

tagger = fit(documents, method="auto", settings=Settings(model=model, roles={"task": "spans"})).classifier
linker = fit(documents, method="auto", settings=Settings(model=model)).classifier

for relation in linker.predict_relations(text, entities=tagger):
    print(relation["head"]["text"], relation["label"], relation["tail"]["text"], relation["confidence"])

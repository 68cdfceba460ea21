"""What release 0.1.0 saved opens whole. It wrote `format_1` and the results expected of it: never rewrite them."""

import json
import re
from pathlib import Path

import pytest
from datasets import Dataset

import hf_textaug as ta
from hf_textaug.models import Classifier

STORED = Path(__file__).parent / "format_1"
EXPECTED = json.loads((STORED / "expected.json").read_bytes())


@pytest.mark.parametrize("name", ["tagger", "encoder-tagger", "entity-marker", "span-relations", "svm"])
def test_a_model_predicts_as_it_did_and_after_saving_again(name, tmp_path):
    rows = Dataset.from_list(EXPECTED[name]["rows"])
    Classifier.load(STORED / name).save(tmp_path)
    for folder in (STORED / name, tmp_path):
        classifier = Classifier.load(folder)
        assert classifier.predict(rows) == EXPECTED[name]["predictions"]
        assert classifier.score(rows).score == pytest.approx(EXPECTED[name]["score"])


@pytest.mark.parametrize("name", ["auto-relations", "auto-tags", "auto-reviews"])
def test_a_fitted_pipeline_gives_the_variants_that_it_gave(name, tmp_path):
    ta.Augmenter.from_pretrained(STORED / name).save_pretrained(tmp_path)
    for folder in (STORED / name, tmp_path):
        pipeline = ta.Augmenter.from_pretrained(folder)
        assert pipeline(EXPECTED[name]["rows"], copy=1) == EXPECTED[name]["variants"]


def test_a_study_reads_as_it_did():
    """But for its intervals, which now allow for the number of comparisons, as its verdicts did."""
    now, then = str(ta.Study.load(STORED / "study")), EXPECTED["study"]["printed"]
    interval = re.compile(r"\(\S+ to \S+\) *")
    assert interval.sub("", now) == interval.sub("", then)

import os
from pathlib import Path

import pytest
from hypothesis import settings

# The models are tiny and the tests run side by side, so more threads would only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("HF_DATASETS_DISABLE_PROGRESS_BARS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def outside_folder(variable, what):
    """A folder that a fresh clone lacks. CI provides them all, so there a missing one is a failure."""
    if folder := os.environ.get(variable):
        return Path(folder)
    stop = pytest.fail if os.environ.get("HF_TEXTAUG_REQUIRE_DATA") else pytest.skip
    stop(f"needs {what}: set {variable}")


@pytest.fixture(scope="session")
def corpora():
    return outside_folder("HF_TEXTAUG_DATA", "the public corpora listed in CONTRIBUTING.md")


@pytest.fixture(scope="session")
def nltk_data():
    return outside_folder("NLTK_DATA", "NLTK's WordNet and English tagger")


@pytest.fixture(scope="session")
def spacy_english():
    return outside_folder("HF_TEXTAUG_SPACY_EN", "the folder of the spaCy pipeline en_core_web_lg")


@pytest.fixture(scope="session")
def spacy_swedish():
    return outside_folder("HF_TEXTAUG_SPACY_SV", "the folder of the spaCy pipeline sv_core_news_lg")

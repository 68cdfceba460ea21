import os
import socket
import sys
from pathlib import Path

import hub_stand_in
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


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with hub_stand_in.serve() as served:
        served.connect(monkeypatch, tmp_path)
        yield served


@pytest.fixture
def launcher(monkeypatch):
    """The start of a command that runs two processes on the loopback interface."""
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"--main_process_ip 127.0.0.1 --main_process_port {listener.getsockname()[1]}"
    return [sys.executable, *f"-m accelerate.commands.launch --multi_gpu --num_processes 2 {address}".split()]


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

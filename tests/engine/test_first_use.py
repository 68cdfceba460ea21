"""Kernels before they are compiled, without a place for their cache, and with a damaged one."""

import os
import subprocess
import sys

import numpy as np
import pytest
import toy_tasks

import hf_textaug as ta
from hf_textaug.engine import compiled

SCRIPT = """
import numpy as np
from hf_textaug.engine.compiled import find_bytes
print(find_bytes(np.arange(300_000).astype(np.uint8), 7, 7)[0])
"""


def run(script, **variables):
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("task", [toy_tasks.sentences, toy_tasks.tags, toy_tasks.relations])
def test_kernels_give_the_same_results_as_plain_python(monkeypatch, task):
    rows = task(12)
    if "text" in rows.column_names:
        rows = rows.map(lambda row: {"text": f"An élan, हिन्दी 🙂 [a b](c) www.a.se {row['text']}."})
    steps = [
        ta.auto(rows, "en"),
        ta.auto(rows, "en", noisy=True),
        ta.RandomSwap(),
        ta.RandomDelete(),
        ta.Typos(),
    ]

    def copies(run):
        for kernel in compiled._KERNELS:
            monkeypatch.setattr(kernel, "run", getattr(kernel, run))
        with np.errstate(over="ignore"):
            return ta.augment(rows, ta.Compose(steps), 2).to_list()

    assert copies("function") == copies("compiled")


def test_a_first_small_job_compiles_nothing(tmp_path):
    (variant, *_) = run(
        "import hf_textaug as ta; print(ta.RandomSwap()('big car'))", NUMBA_CACHE_DIR=str(tmp_path)
    )
    assert variant == "car" and not list(tmp_path.rglob("*.nbi"))


def test_an_empty_index_is_made_again(tmp_path):
    run(SCRIPT, NUMBA_CACHE_DIR=str(tmp_path))
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    assert run(SCRIPT, NUMBA_CACHE_DIR=str(tmp_path)) == ["7"] and index.stat().st_size


def test_nothing_needs_to_be_writable(tmp_path):
    (blocked := tmp_path / "file").touch()
    script = SCRIPT + "from hf_textaug.storage import cache_dir; print(cache_dir('a').is_dir())"
    places = {name: str(blocked / "below") for name in ("NUMBA_CACHE_DIR", "HF_TEXTAUG_CACHE")}
    assert run(script, NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator", **places) == ["7", "True"]

"""The eight guarantees, for every registered augmenter in every layout."""

import json
import os
import pickle
import random
import re
import subprocess
import sys
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pytest
from augmenters import matrix
from augmenters.matrix import AUGMENTERS, LAYOUTS, build, dataset, text_column, words
from datasets import Dataset, DatasetDict
from datasets.fingerprint import Hasher

import hf_textaug as ta
from hf_textaug.inference.chat import Chat

every_augmenter = pytest.mark.parametrize("name", AUGMENTERS)
every_layout = pytest.mark.parametrize("layout", LAYOUTS)


@pytest.fixture(autouse=True)
def scripted_chat(monkeypatch):
    """A real chat model makes nothing of these rows. This one exchanges one word for another."""

    def replies(_, requests):
        texts = (request.messages[-1]["content"].removeprefix("Rewrite: ") for request in requests)
        return [re.sub(r"\b(doctor|nurse|story|large|obtain)\b", "other", text, count=1) for text in texts]

    monkeypatch.setattr(Chat, "replies", replies)


def prepared(name, layout, rows=80, **settings):
    ds = dataset(layout, 8 if name in matrix.NEURAL else rows)
    return build(name, **settings).fitted(ds), ds


def pairs(name, layout, **settings):
    aug, ds = prepared(name, layout, 2000 if name in matrix.CHOOSY else 80, **settings)
    return list(zip(ds.to_list(), ds.map(aug, batched=True).to_list(), strict=True))


@every_augmenter
@every_layout
def test_annotations_and_protected_words_survive(name, layout):
    check_survival(name, layout, pairs(name, layout))


@pytest.mark.parametrize("name", ["RandomSwap", "BackTranslate"])
def test_an_augmenter_that_changes_nothing_fails_the_matrix(name):
    with pytest.raises(AssertionError, match="changed"):
        check_survival(name, "markers", pairs(name, "markers", p=0))


def check_survival(name, layout, edited):
    entities = LAYOUTS[layout][1]
    for before, after in edited:
        if name in matrix.EDIT_ENTITIES:
            assert len(entities(after)) == len(entities(before))
            assert set(entities(after)) <= set(matrix.NAMES)
        else:
            assert entities(after) == entities(before)
        assert all(
            after[key] == before[key] for key in ("label", "id", "question", "shelves") if key in before
        )
        assert all(words(after))

        kept = matrix.NEGATIONS + ([] if name in matrix.DROP_CONTEXT else matrix.PROTECTED)
        found = [
            [word for word in (w.strip(",!.") for w in words(row)) if word in kept] for row in (before, after)
        ]
        assert found[0] == found[1]
    idle = (name in matrix.NEED_ENTITIES and layout == "plain") or (
        layout == "answers" and name in ("MentionReplace", "ContextSplice", *matrix.CHOOSY)
    )
    changed = sum(before != after for before, after in edited)
    assert (changed == 0) == idle, f"{changed} rows changed"


@pytest.mark.parametrize(
    "name", sorted(set(AUGMENTERS) - matrix.REWRITE_ROWS - matrix.NEED_ENTITIES - matrix.CHOOSY - {"Compose"})
)
def test_text_away_from_the_edits_is_identical(name):
    rng = random.Random(0)
    gaps = [" ", "  ", "\t", "\n\n", "\u00a0", " \r\n"]
    texts = ["".join(w + rng.choice(gaps) for w in rng.choices(matrix.ORDINARY, k=40)) for _ in range(6)]
    aug = build(name, **{"rate": 0.01} if "rate" in build(name).settings() else {})
    for before, after in zip(texts, aug(texts), strict=True):
        if "rate" in aug.settings():  # one edit, which a swap makes in two places and an article may follow
            blocks = SequenceMatcher(
                None, *(re.split(r"(\s+)", t) for t in (before, after)), False
            ).get_opcodes()
            assert sum(max(j - i, m - k) for action, i, j, k, m in blocks if action != "equal") <= 6
        assert (
            not Counter(re.findall(r"\s+", after)) - Counter(re.findall(r"\s+", before)) - Counter({" ": 40})
        )


@pytest.mark.parametrize("name", sorted(matrix.NEED_ENTITIES - {"ContextInsert"}))
def test_entity_aware_edits_leave_the_rest_identical(name):
    for before, after in pairs(name, "markers"):
        texts = (re.sub(r"\ban\b", "a", row["sentence"]) for row in (before, after))
        old, new = (re.split(r"</?e[12]>", text) for text in texts)
        assert old[2] == new[2]
        assert old[::2] == new[::2] if name == "MentionReplace" else old[1:4] == new[1:4]


@pytest.mark.parametrize(
    ("name", "layout"),
    [(n, k) for n in AUGMENTERS for k in LAYOUTS if n not in matrix.NEURAL or k in ("markers", "tags")],
)
def test_output_does_not_depend_on_batches_order_or_format(name, layout):
    aug, ds = prepared(name, layout, rows=24)
    expected = ds.map(aug, batched=True).to_list()
    assert ds.map(aug).to_list() == expected
    for size in (1, 2, 5) if layout == "extra lists" else (5,):
        assert ds.with_format("arrow").map(aug, batched=True, batch_size=size).to_list() == expected
        assert ds.map(aug, batched=True, batch_size=size).to_list() == expected
    assert list(ds.to_iterable_dataset().map(aug)) == expected
    backwards = ds.select(range(len(ds))[::-1])
    assert aug.fitted(backwards)(backwards.to_dict()) == Dataset.from_list(expected[::-1]).to_dict()


@every_augmenter
def test_global_generators_are_neither_read_nor_changed(name):
    aug, ds = prepared(name, "markers", rows=24)
    outputs = []
    for seed in (1, 2):
        random.seed(seed)
        np.random.seed(seed)
        outputs.append(aug(ds.to_dict()))
        assert random.random() == random.Random(seed).random()
        assert np.random.random() == np.random.RandomState(seed).random()
    assert outputs[0] == outputs[1]


@every_augmenter
def test_the_fingerprint_changes_with_settings_but_not_with_use(name):
    aug, ds = prepared(name, "markers", rows=24)
    before = Hasher.hash(aug), aug.digest
    aug(ds.to_dict())
    assert (Hasher.hash(aug), aug.digest) == before
    for other in (prepared(name, "markers", rows=24, seed=1)[0], aug.on(id="id")):
        assert Hasher.hash(other) != before[0] and other.digest != before[1]


def describe(names):
    described = {}
    for name in names:
        aug, ds = prepared(name, "markers", rows=24)
        described[name] = [Hasher.hash(aug), aug.digest, aug(ds.to_dict())]
    return described


def test_another_process_has_the_same_fingerprints_and_output():
    names = [
        n
        for n in AUGMENTERS
        if n not in matrix.NEURAL and (n not in matrix.NEED_WORDNET or "NLTK_DATA" in os.environ)
    ]
    code = (
        f"import json; from augmenters.test_guarantees import describe; print(json.dumps(describe({names})))"
    )
    env = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": str(Path(__file__).parents[1])}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == describe(names)


@pytest.mark.parametrize("name", sorted(set(AUGMENTERS) - matrix.NEURAL))
def test_workers_give_the_same_output(name):
    aug, ds = prepared(name, "tags", rows=24)
    assert ds.map(aug, batched=True, num_proc=2).to_list() == ds.map(aug, batched=True).to_list()


def test_the_kernels_stay_within_their_arrays(tmp_path):
    """Numba checks no bounds by default, so a read past the end could pass every other test."""
    neural = " or ".join(matrix.NEURAL)
    chosen = ["-k", f"(survive or nothing_to_edit) and not ({neural})", "-q", "-p", "no:cacheprovider"]
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", __file__, *chosen]
    done = subprocess.run(command, env=os.environ | checked, capture_output=True, text=True)
    assert done.returncode == 0 and list(tmp_path.rglob("*.nbc")), done.stdout[-3000:]


@every_augmenter
def test_rows_with_nothing_to_edit_come_back(name):
    texts = ["", "  ", None, "2024 !!", "https://a.example not {x}"]
    aug, _ = prepared(name, "markers")
    assert aug({"text": texts, "label": [0] * 5})["text"] == texts
    assert aug({"tokens": [[], None, ["7", "!"]], "label": [0] * 3})["tokens"] == [[], None, ["7", "!"]]
    assert aug({"text": "Thanks", "label": 0})["text"].strip()


@every_augmenter
def test_only_the_training_split_is_touched_or_learned_from(name):
    train = prepared(name, "markers", rows=24)[1]
    test = Dataset.from_list(
        [row | {"sentence": "Zq <e1>Zq</e1> Zq <e2>Zq</e2> Zq"} for row in train], train.features
    )
    out = ta.augment(DatasetDict(train=train, test=test), build(name), copies=2)
    assert out["test"].select_columns(test.column_names).to_list() == test.to_list()
    assert len(out["train"]) == 3 * len(train)
    assert "Zq" not in " ".join(out["train"]["sentence"])


@every_augmenter
def test_saving_keeps_the_behaviour_and_holds_only_data(name, tmp_path):
    aug, ds = prepared(name, "spans", rows=24)
    aug = aug.on(id="id")
    aug.save_pretrained(tmp_path)
    loaded = ta.Augmenter.from_pretrained(tmp_path)
    assert loaded(ds.to_dict()) == aug(ds.to_dict()) == pickle.loads(pickle.dumps(aug))(ds.to_dict())
    assert loaded.digest == aug.digest
    assert {path.suffix for path in tmp_path.rglob("*.*")} <= {".json", ".safetensors", ".md"}


@every_augmenter
@pytest.mark.parametrize("layout", ["markers", "tags"])
def test_the_edits_column_turns_the_original_into_the_variant(name, layout):
    aug, ds = prepared(name, layout, rows=24)
    for before, after in zip(ds, ds.map(aug.on(edits="edits"), batched=True), strict=True):
        text, variant = (
            r[text_column(r)] if layout == "markers" else " ".join(words(r)) for r in (before, after)
        )
        for edit in reversed(after["edits"]):
            assert text[edit["start"] : edit["end"]] == edit["old"] != edit["new"]
            text = text[: edit["start"]] + edit["new"] + text[edit["end"] :]
        assert text == variant

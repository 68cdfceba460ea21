import json
import re
import shutil
from pathlib import Path

import pytest
from augmenters.matrix import AUGMENTERS, NEURAL, build, dataset, vectors
from hub_stand_in import TOKEN, serve

import hf_textaug as ta
from hf_textaug.policy import MethodParser
from hf_textaug.versions import EDITS

HERE = Path(__file__).parent


def pipeline():
    steps = [
        ta.MentionReplace(),
        ta.ContextSplice(p=0.5),
        ta.OneOf([ta.EDDA(vectors=vectors()), ta.Typos()], weights=[2, 1]),
    ]
    return ta.Compose(steps, protect=["big house", re.compile(r"B\d+", re.I)], seed=3).fit(
        dataset("markers", 6)
    )


def seeded_outputs(name):
    ds = dataset("markers", 3)
    return build(name).fit(ds)(ds.to_dict(), copy=1)["sentence"]


@pytest.mark.parametrize("name", sorted(set(AUGMENTERS) - NEURAL))
def test_seeded_outputs_change_only_with_the_behaviour_version(name):
    recorded = json.loads((HERE / f"behaviour_{EDITS}.json").read_bytes())
    assert seeded_outputs(name) == recorded[name]


def test_a_pipeline_of_format_1_loads_whole():
    loaded = ta.Augmenter.from_pretrained(HERE / "format_1")
    assert [type(step).__name__ for step in loaded.walk()] == [
        "Compose",
        "MentionReplace",
        "ContextSplice",
        "OneOf",
        "EDDA",
        "Typos",
    ]
    assert (loaded.seed, loaded.steps[2].weights, loaded.protect[0]) == (3, (2, 1), "big house")
    assert "truck" in loaded.steps[2].steps[0].vectors.neighbours(["car"], 4)[0]
    assert not loaded.needs_fit
    assert loaded(dataset("markers", 6).to_dict()) != dataset("markers", 6).to_dict()


def test_push_and_pull(monkeypatch, tmp_path):
    aug, rows = pipeline(), dataset("markers", 6).to_dict()
    with serve() as hub:
        hub.connect(monkeypatch, tmp_path)
        aug.push_to_hub("me/pipeline")
        assert ta.Augmenter.from_pretrained("me/pipeline")(rows) == aug(rows)
        with pytest.raises(ta.TextAugError, match="neither a folder nor"):
            ta.Augmenter.from_pretrained("me/other")
    files = hub.repos["me/pipeline"]
    assert b"holds training text" in files["README.md"]
    for secret in (TOKEN, str(Path.home()), str(tmp_path.parent), "/tmp"):
        assert not any(secret.encode() in content for content in files.values())


def test_saving_spares_other_files_and_a_users_own_card(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    ta.Typos().save_pretrained(tmp_path)
    assert (tmp_path / "README.md").read_text() == "mine"
    named = MethodParser(None, None, {}, {"seed": 4, "lang": "sv"}).parse(str(tmp_path))
    assert named.text.settings() == ta.Typos(seed=4).settings()


def test_repr_rebuilds_the_pipeline():
    aug = ta.OneOf([ta.Typos(kinds="drop", lang="sv"), ta.RandomSwap(rate=0.3)], seed=2).on(text="body")
    assert eval(repr(aug), {name: getattr(ta, name) for name in AUGMENTERS}).digest == aug.digest


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"weights"', '"wieghts"', "Did you mean 'weights'"),
        ('"Typos"', '"os.system"', "Unknown augmenter"),
        ('"format_version": 1', '"format_version": 99', "Upgrade"),
        ('"roles": {', '"extra": 1, "roles": {', "Unknown setting"),
        ('"tagger": null', '"tagger": "/etc/hostname"', "not a saved resource"),
        ('"files": "', '"files": "../', "outside"),
        ('"p": 0.5', '"p": "half"', "p must be"),
        ('"p": 0.5', '"p": ' + "[" * 100_000, "damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_a_strangers_settings_are_checked(tmp_path, old, new, message):
    settings = shutil.copytree(HERE / "format_1", tmp_path / "copy") / "augmenter.json"
    assert old in settings.read_text(encoding="utf-8")
    settings.write_text(settings.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(ta.TextAugError, match=message):
        ta.Augmenter.from_pretrained(settings.parent)


def test_what_is_not_data_is_not_saved(tmp_path):
    with pytest.raises(ta.TextAugError, match="cannot be saved"):
        ta.Typos().on(tokenizer=str.split).save_pretrained(tmp_path)
    assert not list(tmp_path.iterdir())


def test_nesting_and_slow_patterns_are_limited(monkeypatch):
    aug = ta.Typos()
    with pytest.raises(ta.TextAugError, match="at most 16 deep"):
        for _ in range(17):
            aug = ta.Compose([aug])
    monkeypatch.setattr("hf_textaug.augmenters.editor.PATTERN_SECONDS", 0.05)
    with pytest.raises(ta.TextAugError, match="Simplify"):
        ta.Typos(protect=re.compile(r"(a|aa)+\1b"))("a" * 80 + " b")


if __name__ == "__main__":  # after raising EDITS; see CONTRIBUTING.md
    outputs = {name: seeded_outputs(name) for name in AUGMENTERS if name not in NEURAL}
    text = json.dumps(outputs, ensure_ascii=False, indent=1)
    (HERE / f"behaviour_{EDITS}.json").write_text(text + "\n", encoding="utf-8")

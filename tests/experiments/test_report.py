import os
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from hf_textaug.experiments import Study
from hf_textaug.experiments.report import learning_curve, page
from hf_textaug.experiments.runs import Run

TRAP = '<img src=x onerror="document.title=1">'
HINDI = "<e1>भारत</e1> की राजधानी <e2>दिल्ली</e2> है।"
GAINS = {"none": 0, "auto": 0.06, TRAP: -0.2}
RUNS = [
    Run(method, fraction, seed, 100, 10, "macro_f1", score, score, {TRAP: score, "läge" * 20: 1 - score}, 1)
    for method, gain in GAINS.items()
    for fraction in (0.1, 0.5, 1.0)
    for seed in range(3)
    for score in [0.5 + fraction / 5 + gain * (1 + seed / 20) + seed / 100]
]
EXAMPLES = {
    "auto": [[HINDI, HINDI.replace("राजधानी", "नगरी")], [f"Växjö är fint {TRAP}", f"Växjö fint {TRAP}"]]
}
STUDY = Study(RUNS, "cnn", "online", "hi", 500, [3], dict.fromkeys(GAINS, f"print({TRAP!r})"), EXAMPLES)


def test_the_recommendation_goes_by_dev_scores():
    assert STUDY.recommended == "auto"
    assert replace(STUDY, runs=[replace(run, dev=1 - run.score) for run in RUNS]).recommended == TRAP


def test_one_seed_one_fraction_and_no_dev_rows():
    single = replace(
        STUDY, runs=[replace(run, dev=None) for run in RUNS if run.seed == 0 and run.fraction == 1]
    )
    assert "<h1>One seed gives no verdict.</h1>" in page(single)
    assert "Recommended" not in page(single) + str(single)
    assert len(ElementTree.fromstring(learning_curve(single)).findall(".//{*}circle")) == 3


def test_the_page_in_a_browser_at_phone_width(tmp_path):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("HF_TEXTAUG_REQUIRE_DATA") else pytest.skip)("needs chromium on PATH")
    STUDY.save(tmp_path)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 360, "height": 640}
        )
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto((tmp_path / "report.html").as_uri())
        assert tab.locator("h1").inner_text() == f"auto helps; {TRAP} hurts."
        assert tab.locator("h1").bounding_box()["y"] < 100
        assert tab.locator("img, script").count() == 0 and len(requests) == 1
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360
        assert [text.strip() for text in tab.locator("del").all_inner_texts()] == ["राजधानी", "är"]
        assert tab.locator(".example").first.inner_text().startswith("<e1>भारत</e1> की")
        assert tab.locator("svg circle").count() == 9

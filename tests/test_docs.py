"""The manual's examples run, and the outputs that it shows are true."""

import doctest
import re
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest
from augmenters.matrix import AUGMENTERS

import hf_textaug as ta
from hf_textaug.models.training.auto import encoders
from hf_textaug.models.training.auto.encoders import Family

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
# The examples of the released manual. Programs that follow it must keep running, so these are never edited.
RELEASED = sorted((ROOT / "tests/released/manual").glob("*.md"))
SMALL = encoders.ENGLISH.small
BLOCK = re.compile(r"^```(python|pycon)\n(.*?)^```", re.M | re.S)


class AnyOutput(doctest.OutputChecker):
    def check_output(self, want, got, optionflags):
        return bool(got) == bool(want)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES + RELEASED if BLOCK.search(text_of(page))],
    ids=lambda page: f"{page.parent.name}/{page.name}",
)
def test_examples(page, tmp_path, monkeypatch, request):
    blocks = BLOCK.findall(text_of(page))
    if any(re.search(r"Synonyms|EDA\b|[wW]ord[nN]et|nltk", code) for _, code in blocks):
        request.getfixturevalue("nltk_data")
    if page.parent.name == "guides":  # they train the default model, for which one small encoder stands in
        monkeypatch.setattr(encoders, "family_for", lambda lang: Family((SMALL,), SMALL, SMALL, SMALL))
    if page.name == "share.md":
        request.getfixturevalue("hub")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "example", module := ModuleType("example"))
    for kind, code in blocks:
        if kind == "python":
            exec(compile(code, page.name, "exec"), vars(module))
        else:
            session = doctest.DocTestParser().get_doctest(code, vars(module), page.name, None, 0)
            # Variants change with the version of the edits, so those of the released manual need only run.
            runner = doctest.DocTestRunner(AnyOutput() if page in RELEASED else None, verbose=False)
            assert not runner.run(session, clear_globs=False).failed
            vars(module).update(session.globs)


@pytest.mark.parametrize("name", AUGMENTERS)
def test_every_augmenter_is_in_the_gallery(name):
    assert f"ta.{name}(" in text_of(ROOT / "docs/augmenters.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", text_of(page), flags=re.S)
    assert [
        to for to in re.findall(r"\]\((?!http|#)([^)#]+)", prose) if not (page.parent / to).exists()
    ] == []


def test_the_readmes_copies_are_what_augment_makes():
    made = set()
    for name in ("relations.jsonl", "annotated.jsonl", "reviews.csv"):
        rows = ta.read(ROOT / "examples" / name)
        texts = ta.augment(rows, ta.auto(rows, lang="en"))[ta.Schema.infer(rows).texts[0].column][:]
        made.update(zip(texts[::2], texts[1::2], strict=True))
    shown = re.findall(r"^\| `(.+?)` \| `(.+?)`", text_of(ROOT / "README.md"), re.M)
    assert len(shown) == 3 and made.issuperset(shown)

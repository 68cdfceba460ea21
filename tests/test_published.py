"""The manual's figures are those of the benchmarks' result files."""

import runpy

import pytest


@pytest.fixture(autouse=True)
def benchmarks(monkeypatch, request):
    monkeypatch.syspath_prepend(request.config.rootpath / "benchmarks")


def test_the_pages_show_every_result_file(request):
    publish = runpy.run_path(str(request.config.rootpath / "benchmarks/publish.py"))
    pages = publish["pages"]()
    for path, text in pages.items():
        assert path.read_text(encoding="utf-8") == text, "run benchmarks/publish.py"
    for file in publish["tables"].FOLDER.iterdir():
        assert "".join(pages.values()).count(f"<!-- table: {file.stem} -->") == 1


def test_a_new_measurement_replaces_only_its_own_cells(monkeypatch, tmp_path):
    import tables

    monkeypatch.setattr(tables, "FOLDER", tmp_path)
    tables.record("speed", {"Input": "a, b", "Swap": "1"})
    tables.record("speed", {"Input": "c", "Typos": "2"})
    tables.record("speed", {"Input": "a, b", "Typos": "3"})
    tables.record("speed", {"Input": "c", "Typos": "4"})
    assert tables.stored("speed") == [["Input", "Swap", "Typos"], ["a, b", "1", "3"], ["c", "", "4"]]

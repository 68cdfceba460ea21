import runpy
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def test_the_results_page_shows_the_result_files(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    gains, few_labels = (runpy.run_path(str(BENCHMARKS / name)) for name in ("gains.py", "few_labels.py"))
    page = gains["PAGE"].read_text(encoding="utf-8")
    assert page.count("<!-- table: ") == 3 and gains["with_tables"](page) == page
    pages = "".join(path.read_text(encoding="utf-8") for path in few_labels["PAGES"])
    assert all(f"<!-- {name} -->\n\n|" in pages for name in few_labels["tables"]())
    assert few_labels["with_tables"](pages) == pages

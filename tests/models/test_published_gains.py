import runpy
from pathlib import Path


def test_the_results_page_shows_the_result_files():
    gains = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "gains.py"))
    page = gains["PAGE"].read_text(encoding="utf-8")
    assert page.count("<!-- table: ") == 3 and gains["with_tables"](page) == page

"""Write the tables of the README and the manual, from the result files in benchmarks/results/.

python benchmarks/publish.py
"""

import re
from pathlib import Path

import few_labels
import gains
import tables

ROOT = Path(__file__).parent.parent
PAGES = ["README.md", "docs/results.md", "docs/performance.md", "docs/languages.md"]
_MARKED = re.compile(r"(<!-- table: ([\w-]+) -->\n\n)(?:\|.*\n)*")


def markdown(table: tables.Table) -> str:
    """Columns of figures are aligned to the right."""
    head, *rows = table
    columns = list(zip(*rows, strict=True))[1:]
    rule = [
        "--:" if all(re.match(r"$|[-+*]*\d\S*( \(.*)?$", cell) for cell in cells) else "---"
        for cells in columns
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in (head, ["---", *rule], *rows))


def pages() -> dict[Path, str]:
    """Each page as it should read, with the table after each `<!-- table: NAME -->` made anew."""
    summed = few_labels.tables() | gains.tables()

    def table(mark: re.Match[str]) -> str:
        return mark[1] + markdown(summed.get(mark[2]) or tables.stored(mark[2]))

    return {ROOT / name: _MARKED.sub(table, (ROOT / name).read_text(encoding="utf-8")) for name in PAGES}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")

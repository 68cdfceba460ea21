"""The measured cells of the manual's tables. Each table is a file in results/tables, which publish.py reads."""

import csv
from pathlib import Path

FOLDER = Path(__file__).parent / "results" / "tables"
Table = list[list[str]]  # its head, and then its rows


def stored(name: str) -> Table:
    file = FOLDER / f"{name}.csv"
    return list(csv.reader(file.read_text(encoding="utf-8").splitlines())) if file.exists() else []


def record(name: str, cells: dict[str, str]) -> None:
    """Print some cells of a row, and keep them in the place of earlier ones. The first cell names the row."""
    print(f"{name}: " + "; ".join(f"{column}: {cell}" for column, cell in cells.items()), flush=True)
    head, *old = stored(name) or [[]]
    rows = {row[0]: dict(zip(head, row, strict=True)) for row in old}
    rows.setdefault(next(iter(cells.values())), {}).update(cells)
    with (FOLDER / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys([*head, *cells])), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows.values())


def on_device(name: str) -> str:
    """What was timed on a GPU has a table of its own."""
    import torch

    return f"{name}-gpu" if torch.cuda.is_available() else name
